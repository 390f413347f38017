"""Ways to fit a cohort. Tuning is part of a learner, so it cannot escape the training fold."""
