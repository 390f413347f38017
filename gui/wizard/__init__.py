"""The six pages that set up a new model."""
