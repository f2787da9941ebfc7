"""Action labels."""
