"""Timings beside established peers, and studies on simulated cohorts."""
