"""Documents written in a line, and what specs make of them."""

import io
import json
from datetime import UTC, datetime

from msgspec.structs import replace

from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import refusal, write_document
from crossdock.mapping.spec import Circumstances
from crossdock.syntax.envelope import COMPONENT, ELEMENT, Delimiters, Identity, Received
from crossdock.syntax.envelope import ReadOptions as Options
from crossdock.syntax.issues import errors
from crossdock.syntax.outgoing import Addressing, OutboundDocument, seal
from crossdock.syntax.reader import read
from crossdock.syntax.writer import UnwritableError

BUILT_IN = Catalog()
NOW = datetime(2026, 3, 9, 14, 5, tzinfo=UTC)

_SIGNS = {"x12": ("*", ">"), "edifact": ("+", ":")}
_DELIMITERS = {"x12": Delimiters(b"~", b"*", b">"), "edifact": Delimiters(b"'", b"+", b":", release=b"?")}


def catalog(files):
    return Catalog({name: yaml_file.load(text, f"specs/{name}.yaml") for name, text in files.items()}).checked()


def own_spec(text):
    return catalog({"own": text}).get("own")


def sealed(spec, body, release="004010", component=None):
    standard = spec.file.standard
    addressing = Addressing(
        standard=standard,
        sender=Identity("ZZ", "SELLER"),
        receiver=Identity("ZZ", "BUYER"),
        interchange_version="00401" if standard == "x12" else "3",
        release=release,
        syntax_identifier="UNOC",
        delimiters=replace(_DELIMITERS[standard], component=component or _DELIMITERS[standard].component),
    )
    group, version = spec.file.group, spec.file.version
    return seal(
        OutboundDocument(addressing=addressing, type=spec.file.document, group_type=group, version=version, body=body),
        1,
        1,
        NOW,
    )


def documents_in(data):
    found = read(io.BytesIO(data), Options())
    return [document for received in found if isinstance(received, Received) for document in received.documents]


def shown(spec, body):
    element, component = _SIGNS[spec.file.standard]
    return "~".join(body).replace(ELEMENT, element).replace(COMPONENT, component)


class Reading:
    def __init__(self, spec, document):
        opened = spec.open(document, Circumstances())
        self.mapped, self.findings = spec.map(opened, Circumstances()), spec.check(opened)
        self.data = self.mapped.data and json.loads(self.mapped.data)
        self.errors = errors(self.findings or [])
        self.faults = [(issue.severity, issue.code, issue.segment) for issue in self.findings or []]
        self.messages = [issue.message for issue in (self.findings or []) + self.mapped.issues]


def reading(spec, text, release="004010"):
    """`text` is the segments between header and trailer, with `~` between them. `spec` may be a built-in type."""
    spec = BUILT_IN.get(f"x12/{spec}") if isinstance(spec, str) else spec
    element, component = _SIGNS[spec.file.standard]
    body = [part.strip() for part in text.replace(element, ELEMENT).replace(component, COMPONENT).split("~")]
    return Reading(spec, *documents_in(sealed(spec, body, release)))


def write_body(spec, data, release=""):
    """For tests of the writer, whose data need only be what would be accepted if it came in."""
    body, findings = write_document(spec, data, release)
    tolerated = ("total_mismatch", "element_too_long", "findings_cut_off")
    if faults := [issue for issue in findings if not issue.rule and issue.code not in tolerated]:
        raise UnwritableError(refusal(spec, faults))
    return body


def read_back(spec, data, release="004010"):
    return Reading(spec, *documents_in(sealed(spec, write_body(spec, data, release), release, component=b"{")))
