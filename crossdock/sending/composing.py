"""JSON to a document for a partner, by a spec. What comes out is checked as if a partner had sent it."""

from datetime import UTC, datetime

from msgspec.structs import replace

from crossdock.config.envelope import Envelope
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import write_body
from crossdock.mapping.fields import Data
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.syntax import charsets, edifact
from crossdock.syntax.envelope import Delimiters, UnreadableError
from crossdock.syntax.issues import errors, summary
from crossdock.syntax.outgoing import Addressing, OutboundDocument, seal
from crossdock.syntax.reader import read
from crossdock.syntax.x12 import FIRST_WITH_REPETITION

X12_DELIMITERS = Delimiters(segment=b"~", element=b"*", component=b">", repetition=b"^")


def spec_to_write(specs: Catalog, name: str, standard: str = "x12") -> Spec:
    """`name` is a spec's, or a document type in the given standard."""
    spec = specs.get(name if "/" in name or name in specs.names else f"{standard}/{name}")
    if spec is None:
        raise CrossdockError(f"spec {name!r} not found, or disabled: `crossdock specs` lists them")
    if spec.file.standard not in ("x12", "edifact"):
        raise CrossdockError(f"spec {spec.name} cannot write: only X12 and EDIFACT specs can")
    return spec


def compose(spec: Spec, data: Data, addressing: Addressing) -> OutboundDocument:
    if spec.file.standard != addressing.standard:
        raise CrossdockError(f"spec {spec.name} does not write {addressing.standard}")
    unsealed = OutboundDocument(
        addressing=addressing,
        type=spec.file.document,
        group_type=spec.file.group if addressing.standard == "x12" else "",
        version=spec.file.version,
        body=write_body(spec, data, addressing.release),
    )
    found = next(read(seal(unsealed, 1, 1, datetime.now(UTC))))
    if isinstance(found, UnreadableError):
        raise CrossdockError(f"the {unsealed.type} would be unreadable: {found}")
    [document] = found.documents
    if faults := errors(document.envelope_issues + (spec.check(spec.open(document, Circumstances())) or [])):
        raise CrossdockError(f"the {unsealed.type} would not be conformant: {summary(faults)}")
    return unsealed


def addressing_for(config: Config, key: str, standard: str, *, test: bool) -> Addressing:
    partner = config.partners[key]
    envelope, x12 = partner.envelope, standard == "x12"
    theirs = envelope.receiver or next(iter(partner.ids), None)
    if theirs is None:
        raise CrossdockError(f"partner {key} has no interchange id to address: give it `ids`")
    sender, receiver = (envelope.sender or config.organization.ids[0]).identity, theirs.identity
    if x12 and any(len(one.qualifier) != 2 or len(one.id) > 15 for one in (sender, receiver)):
        raise CrossdockError(
            f"an ISA needs a qualifier of 2 characters and an id of at most 15: check {key}'s `envelope`"
        )
    version = envelope.release[:5] if x12 else envelope.syntax_version
    return Addressing(
        standard=standard,
        sender=sender,
        receiver=receiver,
        group_sender=envelope.group_sender,
        group_receiver=envelope.group_receiver,
        interchange_version=version,
        release=envelope.release if x12 else "",
        syntax_identifier="" if x12 else envelope.syntax,
        charset=partner.encoding or ("utf-8" if x12 else charsets.EDIFACT.get(envelope.syntax, "utf-8")),
        delimiters=_delimiters(envelope, version, x12=x12),
        test=test,
    )


def _delimiters(envelope: Envelope, version: str, *, x12: bool) -> Delimiters:
    chosen = envelope.model_dump(include={"segment", "element", "component", "repetition"}, exclude_none=True)
    usual, first_with_repetition = (X12_DELIMITERS, FIRST_WITH_REPETITION) if x12 else (edifact.DEFAULT, "4")
    delimiters = replace(usual, **{name: sign.encode() for name, sign in chosen.items()})
    return delimiters if version >= first_with_repetition else replace(delimiters, repetition=b"")
