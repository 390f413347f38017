"""Filling gaps and encoding: learned from training rows, then replayed."""
