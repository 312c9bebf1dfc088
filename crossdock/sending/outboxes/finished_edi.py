"""A document that another program has written, taken out of its envelope and checked as ours are."""

import re

from msgspec.structs import replace

from crossdock.config.outboxes import Outbox
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.spec import Circumstances
from crossdock.sending import originating
from crossdock.sending.addressing import addressing_for
from crossdock.sending.originating import Order, Request
from crossdock.site import Settings
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, COMPONENT, ELEMENT, SEGMENT, Document, element
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.issues import Issue, errors, quoted
from crossdock.syntax.outgoing import OutboundDocument


def requested(settings: Settings, outbox: Outbox, document: Document) -> Request:
    if document.standard not in ("x12", "edifact"):
        raise CrossdockError(f"it is {document.standard}, and only X12 and EDIFACT are sent")
    if document.type in ACKNOWLEDGEMENTS:
        raise CrossdockError(f"it is a {document.type}, and Crossdock writes acknowledgements itself")
    spec = outbox.spec or f"{document.standard}/{document.type}"
    test = outbox.test or document.group.interchange.test
    order = Order(_partner(settings.config, outbox, document), spec, {"edi": fingerprint(document)}, None, test)
    request = originating.requested(settings, order)
    if not request.spec.fits(document):
        raise CrossdockError(f"it is of the type {quoted(document.type)}, and this outbox is for {spec}")
    return request


def unwrap(config: Config, request: Request, document: Document) -> tuple[OutboundDocument, list[Issue], str]:
    """The document, the findings that refuse it, and its number. It keeps its release, for which it was written."""
    spec, partner, x12 = request.spec, request.order.partner, document.standard == "x12"
    segments = document.text.split(SEGMENT)
    header, body = segments[0].split(ELEMENT), segments[1:-1]
    version = element(header, 3) if x12 else ":".join(element(header, 2).split(COMPONENT)[1:])
    setting, release = ("release", document.group.version) if x12 else ("message_version", version)
    agreed = config.partners[partner].envelope.of(document.type)
    if setting in agreed.model_fields_set and release not in ("", getattr(agreed, setting)):
        raise CrossdockError(f"it is written in {quoted(release)}, and {partner} takes {getattr(agreed, setting)}")
    if x12 and release and not re.fullmatch(r"[0-9]{6}\w{0,6}", release):
        raise CrossdockError(f"GS08 is {quoted(release)}, which is no release")
    to = addressing_for(
        config, partner, document.standard, document.type, test=request.test, release=release if x12 else ""
    )
    if not x12:
        to = replace(to, delimiters=replace(to.delimiters, decimal=document.group.interchange.delimiters.decimal))
    group_type = spec.file.group if x12 else ""
    opened = spec.open(document, Circumstances())
    mapped = spec.map(opened, Circumstances())
    unsealed = OutboundDocument(
        addressing=to, type=document.type, group_type=group_type, version=version, body=body, numbers=mapped.numbers
    )
    findings = spec.guide.check_outbound(opened).issues if spec.guide else []
    return unsealed, [*errors(document.envelope_issues), *findings, *mapped.issues], mapped.number or ""


def _partner(config: Config, outbox: Outbox, document: Document) -> str:
    receiver = document.group.interchange.receiver
    addressed = receiver and config.partner_with(receiver)
    if outbox.partner and addressed not in (None, outbox.partner):
        raise CrossdockError(f"it is addressed to {addressed}, and this outbox is for {outbox.partner}")
    if not (partner := outbox.partner or addressed):
        raise CrossdockError(
            f"no partner has its receiver's id {quoted(str(receiver or ''))}, and the outbox names none"
        )
    return partner
