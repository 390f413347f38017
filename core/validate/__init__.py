"""Splits, tuning and the measures of performance on unseen patients."""
