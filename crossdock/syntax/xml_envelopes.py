"""Envelopes around an XML document: the Standard Business Document that Peppol uses, and OASIS's XHE."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml import etree

from crossdock.syntax.envelope import Identity, UnreadableError
from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.known_names import is_secret, names_a_secret, says_yes

Element = etree._Element

MOST_VALUES = 1000
LONGEST_VALUE = 1000

_PEPPOL_CONTENT = "{http://peppol.eu/xsd/ticc/envelope/1.0}"
_ISO_6523 = re.compile(r"(\d{4}):(.+)")  # a scheme's code and an id, as in 0088:9990000000011


class _Kind(NamedTuple):
    """Where an envelope has its parts, as paths from its root."""

    contents: str
    sender: str
    receiver: str
    scheme: str  # the attribute of an id
    control: str
    scopes: str  # each holds a name and then a value
    elsewhere: str  # what it says is sent apart


_SBDH = "StandardBusinessDocumentHeader"
_KINDS = {
    "{http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader}StandardBusinessDocument": _Kind(
        contents="*",
        sender=f"{{*}}{_SBDH}/{{*}}Sender/{{*}}Identifier",
        receiver=f"{{*}}{_SBDH}/{{*}}Receiver/{{*}}Identifier",
        scheme="Authority",
        control=f"{{*}}{_SBDH}/{{*}}DocumentIdentification/{{*}}InstanceIdentifier",
        scopes=f"{{*}}{_SBDH}/{{*}}BusinessScope/{{*}}Scope",
        elsewhere=f"{{*}}{_SBDH}/{{*}}Manifest/{{*}}ManifestItem/{{*}}UniformResourceIdentifier",
    ),
    "{http://docs.oasis-open.org/bdxr/ns/XHE/1/ExchangeHeaderEnvelope}XHE": _Kind(
        contents="{*}Payloads/{*}Payload/{*}PayloadContent",
        sender="{*}Header/{*}FromParty/{*}PartyIdentification/{*}ID",
        receiver="{*}Header/{*}ToParty/{*}PartyIdentification/{*}ID",
        scheme="schemeID",
        control="{*}Header/{*}ID",
        scopes="{*}Header/{*}BusinessScope/{*}BusinessScopeCriterion",
        elsewhere="{*}Payloads/{*}Payload/{*}PayloadExternalReference/{*}ID",
    ),
}


class Opened(NamedTuple):
    document: Element
    sender: Identity | None
    receiver: Identity | None
    control: str
    test: bool
    header: list[str]  # the envelope's name, then each of its other values as `path=value`
    issues: list[Issue]


def open_envelope(root: Element) -> Opened | None:
    """None, if this is no envelope."""
    if not (kind := _KINDS.get(str(root.tag))):
        return None
    document = _document(root, kind)
    sender, receiver, control = map(root.find, (kind.sender, kind.receiver, kind.control))
    values = list(islice(_values(root, "", (document, sender, receiver, control)), MOST_VALUES + 1))
    if len(values) > MOST_VALUES:
        raise UnreadableError(f"the {_name(root)} envelope has more than the limit of {MOST_VALUES:,} values")
    issues = [
        Issue("warning", "interchange", Fault.STRAY_TEXT, f"the envelope names {quoted(_text(one))}, which is not read")
        for one in root.iterfind(kind.elsewhere)
    ]
    test = any(map(_marks_a_test, root.iterfind(kind.scopes)))
    parties = _identity(sender, kind), _identity(receiver, kind)
    return Opened(document, *parties, _text(control), test, [_name(root), *values], issues)


def _document(root: Element, kind: _Kind) -> Element:
    """All else in the envelope would be neither mapped nor recorded, and yet travel with it."""
    contents = [one for one in root.iterfind(kind.contents) if _name(one) != _SBDH]
    found = [inner for one in contents for inner in (list(one) or [one] if _name(one) == "PayloadContent" else [one])]
    if len(found) != 1:
        raise UnreadableError(f"the {_name(root)} envelope must hold one document, and it holds {len(found):,}")
    [document] = found
    if str(document.tag).startswith(_PEPPOL_CONTENT) or _name(document) in ("PayloadContent", "EncryptedData"):
        raise UnreadableError(f"the {_name(root)} envelope holds {_name(document)} that is not plain XML")
    if document.tag in _KINDS or _name(document) == "cXML":
        raise UnreadableError(f"the {_name(root)} envelope holds another envelope, so either sender could be meant")
    return document


def _identity(element: Element | None, kind: _Kind) -> Identity | None:
    if element is None or not (name := _text(element)):
        return None
    coded = _ISO_6523.fullmatch(name)
    return Identity(coded[1], coded[2]) if coded else Identity(element.get(kind.scheme, "").strip()[:100], name)


def _marks_a_test(scope: Element) -> bool:
    """Neither standard has a field for it, so senders add a scope such as MESSAGE_STATUS Test or TESTINDICATOR true."""
    name, value, *_ = (*(_text(part).lower() for part in scope[:2]), "", "")
    return value == "test" or (name.startswith("test") and says_yes(value))


def _values(element: Element, path: str, taken: tuple[Element | None, ...], secret: bool = False) -> Iterator[str]:
    secret = secret or any(map(names_a_secret, (*element.values(), *(child.text for child in element))))

    def entry(name: str, text: str) -> str:
        return f"{name[:LONGEST_VALUE]}={'' if secret or is_secret(name) else text[:LONGEST_VALUE]}"

    for name, value in element.items():
        if not name.endswith("chemaLocation"):
            yield entry(f"{path}@{name.rpartition('}')[2]}", value)
    for text in (element.text, *(child.tail for child in element)):
        if text and not text.isspace():
            yield entry(path.removesuffix("/") or ".", text.strip())
    for child in element:
        if child not in taken:
            yield from _values(child, f"{path}{_name(child)}/", taken, secret)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").strip()[:LONGEST_VALUE]
