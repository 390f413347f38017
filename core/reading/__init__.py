"""Files to tables to cohorts, with every problem found on the way."""
