"""X12 and EDIFACT as plain bytes, written without our writer."""

from crossdock.simulation.documents import interchange
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read
from tests.syntax.bills import documents_in


def x12(*segments, **envelope):
    return interchange([segments or ["B3**INV-1"]], **envelope)


def edifact(*segments, syntax="UNOC:3", una="", charset="latin-1"):
    segments = segments or ("BGM+380+INV-1",)
    envelope = [f"UNB+{syntax}+THEM:ZZ+US:ZZ+260914:0830+7", "UNH+1+INVOIC:D:96A:UN"]
    return (una + "'".join([*envelope, *segments, f"UNT+{len(segments) + 2}+1", "UNZ+1+7", ""])).encode(charset)


def wrap(data, width, line_end=b"\n"):
    return line_end.join(data[at : at + width] for at in range(0, len(data), width))


def content(data, *options):
    """The elements between the one document's header and trailer, which must have no error around them."""
    [document] = documents_in(data, *options)
    assert [issue for issue in document.envelope_issues if issue.severity == "error"] == []
    return document.segments()[1:-1]


def findings(data):
    return [issue.message for document in documents_in(data) for issue in document.envelope_issues]


def outcomes(source, *options):
    """Each interchange's texts, or its error."""
    found = read(source, *options)
    return [
        [document.text for document in each.documents] if isinstance(each, Received) else str(each) for each in found
    ]
