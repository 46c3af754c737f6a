"""The one error that users are meant to read."""


class InputError(ValueError):
    """Refused input. The message names the column or key, the cause and the fix."""
