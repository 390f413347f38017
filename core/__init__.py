"""Reading, fitting, validating and explaining. No Qt and no SQL."""

__version__ = "0.1.0"
