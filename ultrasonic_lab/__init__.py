"""The `ultrasonic` command, and all that runs the stages together."""
