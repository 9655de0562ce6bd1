"""Errors that every layer shares."""


class InputError(Exception):
    """A command cannot run. The message names the cause and is meant for the user."""


class Unsupported(Exception):
    """A formula was read but cannot be worked with. The message says why."""


class Misfit(Unsupported):
    """Shapes do not fit at the sizes that were tried."""
