"""The one exception that is meant for people."""


class CrossdockError(Exception):
    """Something a user can put right. Its message is shown as it is, with no traceback."""
