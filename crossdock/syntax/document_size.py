"""The limits on one document. Memory goes by the number of its parts far more than by its bytes, so both are held.

Each is checked by counting signs in the text, before any tree is built.
"""

from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, ReadOptions, UnreadableError

# Multiples of `document_parts`, so that one setting moves them all.
DOCUMENTS = 2  # in one interchange or JSON file, which is held until its end shows that it is whole
VALUES = 4
LINES = 8


class TooLargeError(UnreadableError):
    pass


def check_bytes(subject: str, size: int, options: ReadOptions, times: int = 1) -> None:
    if size > options.document_bytes * times:
        raise too_large(subject, options, times)


def check_count(subject: str, things: str, count: int, options: ReadOptions, times: int = 1) -> None:
    if count > options.document_parts * times:
        raise too_many(subject, things, options, times)


def too_large(subject: str, options: ReadOptions, times: int = 1) -> TooLargeError:
    setting = f"{times} times limits.document_bytes" if times > 1 else "limits.document_bytes"
    return TooLargeError(f"{subject} is larger than the limit of {options.document_bytes * times:,} bytes ({setting})")


def too_many(subject: str, things: str, options: ReadOptions, times: int = 1) -> TooLargeError:
    setting = f"{times} times limits.document_parts" if times > 1 else "limits.document_parts"
    return TooLargeError(
        f"{subject} has more than the limit of {options.document_parts * times:,} {things} ({setting})"
    )


class SegmentsSize:
    """An X12 or EDIFACT document, counted as its pieces come, so that one past a limit is never held whole."""

    def __init__(self, subject: str, options: ReadOptions) -> None:
        self._subject, self._options = subject, options
        self.safe_bytes = min(options.document_parts, options.document_bytes)  # no shorter one is past any limit
        self._pieces: list[bytes] = []
        self._counted = self._bytes = self._segments = self._values = 0

    def check(self, pieces: list[bytes]) -> None:
        """Given the same list again, it counts only what has been added."""
        if pieces is not self._pieces:
            self._pieces = pieces
            self._counted = self._bytes = self._segments = self._values = 0
        for piece in pieces[self._counted :]:
            self._bytes += len(piece)
            self._segments += piece.count(ord(SEGMENT))
            self._values += sum(piece.count(ord(sign)) for sign in (ELEMENT, COMPONENT, REPETITION))
        self._counted = len(pieces)
        check_bytes(self._subject, self._bytes, self._options)
        check_count(self._subject, "segments", self._segments, self._options)
        check_count(self._subject, "elements and components", self._values, self._options, VALUES)
