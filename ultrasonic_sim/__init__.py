"""A simulator of people, rooms and the echoes that they return."""
