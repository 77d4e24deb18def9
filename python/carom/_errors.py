class InputError(ValueError):
    """Bad input: where it is, what was found, and what would work. Nothing has been changed."""

    __module__ = "carom"


class RunError(RuntimeError):
    """A run has failed, or its result could not be written. What it had committed can be loaded."""

    __module__ = "carom"
