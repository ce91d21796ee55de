"""Tools for checking, measuring and reading the two environments."""


class UserError(Exception):
    """A fault that the user can mend. The command prints it without a traceback."""
