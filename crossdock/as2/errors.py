"""What an MDN can say of a message, and the error that carries it."""

from enum import StrEnum

from crossdock.errors import CrossdockError


class Disposition(StrEnum):
    PROCESSED = "processed"
    DUPLICATE = "processed/warning: duplicate-document"
    AUTHENTICATION_FAILED = "processed/error: authentication-failed"
    DECRYPTION_FAILED = "processed/error: decryption-failed"
    DECOMPRESSION_FAILED = "processed/error: decompression-failed"
    INTEGRITY_CHECK_FAILED = "processed/error: integrity-check-failed"
    INSUFFICIENT_SECURITY = "processed/error: insufficient-message-security"
    UNEXPECTED = "processed/error: unexpected-processing-error"
    UNSUPPORTED_FORMAT = "failed/Failure: unsupported format"
    UNSUPPORTED_MIC = "failed/Failure: unsupported MIC-algorithms"


class As2Error(CrossdockError):
    """The message is at fault. The error's text is for our operators, and `public` is what its sender is told."""

    def __init__(self, reason: str, disposition: Disposition = Disposition.UNEXPECTED, public: str = "") -> None:
        super().__init__(reason)
        self.disposition, self.public = disposition, public or reason


class SignatureError(As2Error):
    """There is a signature, and it does not verify."""

    def __init__(self, reason: str, disposition: Disposition = Disposition.AUTHENTICATION_FAILED) -> None:
        super().__init__(reason, disposition)


def shown(text: str) -> str:
    """A sender's text, made fit to stand in a reason."""
    return ascii(text[:200])
