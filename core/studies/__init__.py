"""The clinical questions that can be asked."""
