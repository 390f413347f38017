"""The local SQLite store of trained models."""
