"""XML to one document. No entity is expanded and no DTD is read, from a file or the network."""

import re
from collections.abc import Buffer, Iterator
from io import BytesIO
from typing import Any

from lxml import etree

from crossdock.syntax import charsets
from crossdock.syntax.document_size import LINES, check_bytes, check_count
from crossdock.syntax.envelope import (
    Document,
    Group,
    Identity,
    Interchange,
    ReadOptions,
    Received,
    UnreadableError,
    too_deep,
)
from crossdock.syntax.issues import quoted
from crossdock.syntax.known_names import TEST_MARKS, marks_a_test
from crossdock.syntax.xml_envelopes import open_envelope

Element = etree._Element

MOST_ATTRIBUTES = 256  # lxml lists them in quadratic time
LONGEST_NAMESPACE = 300
LONGEST_DTD = 100_000

_UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
_CII = ("urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:", "urn:ferd:CrossIndustryDocument:invoice:")
_SCHEMA_HINTS = re.compile(r"\{http://www\.w3\.org/2001/XMLSchema-instance\}\w*[sS]chemaLocation")
_TEST_TAGS = [f"{{*}}{name}" for name in TEST_MARKS]
_ENCODING = re.compile(rb"<\?xml\s[^>]{0,200}?encoding\s*=\s*[\"']([\w.:-]{1,40})")
_LONG_NAMESPACE = re.compile(
    rb"""xmlns(?::[^\s=:]++)?\s*+=\s*+(?:"[^"]{%d}|'[^']{%d})""" % (LONGEST_NAMESPACE + 1, LONGEST_NAMESPACE + 1)
)
# A long text is split into words a stretch at a time, each ending where a word does.
_STRETCH = 100_000
_STRETCHES = re.compile(rf".{{1,{_STRETCH}}}\S*+", re.DOTALL)
_NO_ENTITIES = "Entities are never expanded: write the text itself, or a character reference such as &#233;"


def read_xml(data: bytes, options: ReadOptions) -> Received:
    data, charset = _as_utf8(data, options)
    _check_size(data, options)
    root = _well_formed(data, options.nesting)
    envelope = open_envelope(root)
    root = envelope.document if envelope else root
    name = etree.QName(root)
    if name.localname == "cXML":
        interchange, kind = _cxml_envelope(root), etree.QName(_cxml_body(root)).localname
        etree.strip_elements(root, "{*}SharedSecret", "{*}CredentialMac", with_tail=False)
    else:
        namespace = name.namespace or ""
        standard = "ubl" if namespace.startswith(_UBL) else "cii" if namespace.startswith(_CII) else "xml"
        version = root.findtext("{*}UBLVersionID", "").strip()
        interchange, kind = Interchange(standard=standard, version=version, test=_is_test(root)), name.localname
    interchange.charset = charset
    if envelope:
        interchange.sender, interchange.receiver = envelope.sender, envelope.receiver
        interchange.control, interchange.header = envelope.control, envelope.header
        interchange.test, interchange.issues = interchange.test or envelope.test, envelope.issues
    group = Group(interchange=interchange)
    if interchange.standard == "cii":  # only shown and routed by, since the seller need not be who sent it
        group.sender, group.receiver = _cii_party(root, "Seller"), _cii_party(root, "Buyer")
    return Received(interchange, [Document(group, kind, "", "", _indented(root, options))])


def tree_of(text: str) -> Element:
    return etree.fromstring(text.encode(), _parser())


def canonical_form(document: Document) -> Iterator[list[Any]]:
    """What a document says, without its prefixes, white space, order of attributes or cXML header."""
    root = tree_of(document.text)
    return (
        [
            element.tag,
            {name: tidy(value) for name, value in sorted(element.items()) if not _SCHEMA_HINTS.fullmatch(name)},
            tidy(element.text),
            tidy(element.tail),
            len(element),
        ]
        for element in (_cxml_body(root) if document.standard == "cxml" else root).iter()
    )


def nested(element: Element) -> dict[str, Any]:
    """An element as plain JSON. Members that would be empty are left out."""
    name = etree.QName(element)
    members = {
        "name": name.localname,
        "namespace": name.namespace,
        "attributes": dict(element.items()),
        "text": (element.text or "").strip(),
        "children": list(map(nested, element)),
        "tail": (element.tail or "").strip(),
    }
    return {key: value for key, value in members.items() if value}


def tidy(text: str | None) -> str:
    if text and len(text) > _STRETCH:
        return " ".join(filter(None, (" ".join(found[0].split()) for found in _STRETCHES.finditer(text))))
    return " ".join(text.split()) if text else ""


def _parser() -> etree.XMLParser:
    # `huge_tree` admits an attached PDF. The limits that it lifts, on depth and entities, are ours to keep.
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )


def _as_utf8(data: bytes, options: ReadOptions) -> tuple[bytes, str]:
    """Not left to lxml: out of a JSON envelope or UTF-16, the text is UTF-8 whatever it declares."""
    check_bytes("the XML", len(data), options)
    found = _ENCODING.match(data)
    declared = options.encoding or (found[1].decode().lower() if found else "utf-8")
    try:
        text, charset = charsets.decode(data, declared)
    except LookupError, ValueError:
        raise UnreadableError(f"the XML declares the encoding {quoted(declared)}, which is not one we know") from None
    return data if charset == "utf-8" else text.encode(errors="replace"), charset


def _check_size(data: bytes, options: ReadOptions) -> None:
    """Comments count as elements, and any `=` as an attribute: both can only make a count too high."""
    check_bytes("the XML", len(data), options)
    if len(data) > options.document_parts:
        elements = data.count(b"<") - data.count(b"</")
        check_count("the XML", "elements", elements, options)
        check_count("the XML", "elements and attributes", elements + data.count(b"="), options, 2)
    if _LONG_NAMESPACE.search(data):  # it is repeated in the name of every element
        raise UnreadableError(f"an XML namespace is longer than the limit of {LONGEST_NAMESPACE} characters")
    if b"<!DOCTYPE" in data:
        last = max(data.rfind(b"<!ELEMENT"), data.rfind(b"<!ATTLIST"))
        if last >= 0 and len(data) > LONGEST_DTD and not 0 <= data.find(b"<", last + 1) <= LONGEST_DTD:
            raise UnreadableError(f"the DTD within the XML is longer than the limit of {LONGEST_DTD:,} bytes")


class _Output(BytesIO):
    """Indenting and escaping can make a text several times longer, so it is held to the limit as it is written."""

    def __init__(self, options: ReadOptions) -> None:
        super().__init__()
        self._options = options

    def write(self, data: Buffer, /) -> int:
        check_bytes("the XML, once indented,", self.tell(), self._options)
        return super().write(data)


def _indented(root: Element, options: ReadOptions) -> str:
    """An element a line, so that a finding has a line to show."""
    etree.indent(root)
    output = _Output(options)
    with etree.xmlfile(output, encoding="utf-8") as file:
        file.write(root, with_tail=False)
    text = str(output.getbuffer(), "utf-8")
    check_count("the XML", "lines", text.count("\n"), options, LINES)
    return text


def _well_formed(data: bytes, nesting: int) -> Element:
    if b"<!DOCTYPE" in data and b"<!ENTITY" in data:
        raise UnreadableError(f"the XML declares an entity. {_NO_ENTITIES}")
    parser = _parser()
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep("XML", nesting) from None
        raise UnreadableError(f"the XML is cut short or not well formed: {tidy(error.msg)[:200]}") from None
    for entry in parser.error_log:
        if "ENTITY" in entry.type_name:
            raise UnreadableError(f"line {entry.line} of the XML uses an entity. {_NO_ENTITIES}")
        if entry.level_name != "WARNING":
            raise UnreadableError(f"the XML is not well formed: {tidy(entry.message)[:200]}, line {entry.line}")
    if root.xpath(f"boolean({'/*' * (nesting + 1)})"):
        raise too_deep("XML", nesting)
    if root.xpath(f"boolean(//*/@*[{MOST_ATTRIBUTES + 1}])"):
        raise UnreadableError(f"an XML element has more than the limit of {MOST_ATTRIBUTES} attributes")
    return root


def _is_test(root: Element) -> bool:
    """CII has an indicator, and any word in it but a no counts. Other XML may have a flag at its root."""
    contexts = root.iterchildren("{*}ExchangedDocumentContext", "{*}SpecifiedExchangedDocumentContext")
    indicators = (one for context in contexts for one in context.iterchildren("{*}TestIndicator"))
    if any("".join(one.itertext()).strip().lower() not in ("", "false", "0") for one in indicators):
        return True
    flags = [*root.items(), *((etree.QName(one).localname, one.text or "") for one in root.iterchildren(*_TEST_TAGS))]
    return any(marks_a_test(name, text) for name, text in flags)


def _cii_party(root: Element, role: str) -> str:
    party = f"*/*/{{*}}{role}TradeParty"
    return (tidy(root.findtext(f"{party}/{{*}}GlobalID")) or tidy(root.findtext(f"{party}/{{*}}ID")))[:100]


def _cxml_envelope(root: Element) -> Interchange:
    modes = (part.get("deploymentMode", "production") for part in root)
    return Interchange(
        standard="cxml",
        sender=_credential(root, "From"),
        receiver=_credential(root, "To"),
        control=root.get("payloadID", ""),
        version=root.get("version", ""),
        test=any(mode.strip() != "production" for mode in modes),
    )


def _credential(root: Element, party: str) -> Identity | None:
    credential = root.find(f"{{*}}Header/{{*}}{party}/{{*}}Credential")
    if credential is None or not (name := tidy(credential.findtext("{*}Identity"))):
        return None
    return Identity(tidy(credential.get("domain")), name)


def _cxml_body(root: Element) -> Element:
    """A second request would be neither mapped nor recorded, and yet travel with the first."""
    parts = [child for holder in root.iterchildren("{*}Request", "{*}Message", "{*}Response") for child in holder]
    bodies = [part for part in parts if etree.QName(part).localname != "Status"] or parts
    if len(bodies) != 1:
        raise UnreadableError(f"a cXML file must hold one request, and this holds {len(bodies)}")
    return bodies[0]
