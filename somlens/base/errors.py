"""The error that bad input raises."""


class SomlensError(ValueError):
    """Bad input. The message is written for the user and says how to put it right."""
