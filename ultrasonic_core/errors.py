"""The error that a user can put right."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
