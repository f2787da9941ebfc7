"""People over time."""
