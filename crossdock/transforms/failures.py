"""How a transform fails on one document. These load without the JSONata library."""

from crossdock.errors import CrossdockError

SECONDS = 2.0


class TransformError(CrossdockError):
    pass


class TooSlowError(TransformError):
    pass


class UnknownCodeError(TransformError):
    def __init__(self, findings: list[str]) -> None:
        super().__init__(findings)
        self.findings = findings  # each names a table and a key

    def __str__(self) -> str:
        shown, more = self.findings[:5], len(self.findings) - 5
        return "; ".join(shown) + (f"; and {more} more" if more > 0 else "")
