"""A value that does not mean what its type says."""

from crossdock.syntax.issues import Fault


class MisreadError(Exception):
    """The reason completes "B307 is '1.5', which ..."."""

    def __init__(self, fault: Fault, reason: str) -> None:
        super().__init__(fault, reason)
        self.fault, self.reason = fault, reason
