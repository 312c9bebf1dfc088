"""What an interchange's bytes mean as text."""

from crossdock.syntax.envelope import Interchange

# X12 declares no character set, and its extended one is Latin-1, of which Windows-1252 is the usual superset.
WESTERN = "cp1252"

# By UNB's syntax identifier.
EDIFACT = {
    "UNOA": "ascii",
    "UNOB": "ascii",
    "UNOC": WESTERN,
    "UNOD": "iso8859-2",
    "UNOE": "iso8859-5",
    "UNOF": "iso8859-7",
    "UNOG": "iso8859-3",
    "UNOH": "iso8859-4",
    "UNOI": "iso8859-6",
    "UNOJ": "iso8859-8",
    "UNOK": "iso8859-9",
    "UNOL": "iso8859-15",
    "UNOW": "utf-8",
    "UNOY": "utf-8",
}


def decode(data: bytes, declared: str) -> tuple[str, str]:
    """The text, and the character set that it turned out to be in.

    Partners label UTF-8 as UNOA or UNOC, and Latin-1 as anything. Text in an 8-bit set is next to never
    valid UTF-8 as well, so the bytes settle that much and the label the rest.
    """
    try:
        return data.decode(), "utf-8"
    except UnicodeDecodeError:
        charset = WESTERN if declared in ("ascii", "utf-8") else declared
        return data.decode(charset, "replace"), charset


def text_of(data: bytes, interchange: Interchange) -> str:
    return decode(data, interchange.charset)[0]
