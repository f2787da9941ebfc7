"""Data types, sensor profiles and conversions that every stage shares."""
