"""A partner's `envelope` settings and test mode, applied to what is written for it."""

from typing import Any

from msgspec.structs import replace

from crossdock.config.envelope import SIGNS, EnvelopeSettings
from crossdock.config.site import Config
from crossdock.config.values import Secret
from crossdock.errors import CrossdockError
from crossdock.syntax import charsets, edifact
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Delimiters
from crossdock.syntax.outgoing import Addressing, Credential, OutboundDocument
from crossdock.syntax.x12 import FIRST_WITH_REPETITION

X12_DELIMITERS = Delimiters(segment=b"~", element=b"*", component=b">", repetition=b"^")
# The qualifiers for which an ISA holds "additional data identification" and "password".
ISA_QUALIFIERS = {"authorization": "03", "password": "01"}
LONGEST_PASSWORD = {"x12": 10, "edifact": 14}


def addressing_for(
    config: Config, key: str, standard: str, document_type: str, *, test: bool, release: str = ""
) -> Addressing:
    """For a document that is ours from the start. An X12 `release` stands in for that of the settings."""
    partner = config.partners[key]
    envelope, x12 = partner.envelope.of(document_type), standard == "x12"
    envelope = envelope.model_copy(update={"release": release}) if release else envelope
    theirs = envelope.receiver or next(iter(partner.ids), None)
    if theirs is None:
        raise CrossdockError(f"partner {key} has no interchange id to address: give it `ids`")
    usual = Addressing(
        standard=standard,
        sender=config.organization.ids[0].identity,
        receiver=theirs.identity,
        interchange_version="",
        delimiters=X12_DELIMITERS if x12 else edifact.DEFAULT,
        test=test,
    )
    addressing = _with_settings(usual, envelope, set(EnvelopeSettings.model_fields), key)
    return replace(addressing, charset=partner.encoding or addressing.charset)


def addressing_of_reply(config: Config, key: str, mirrored: Addressing, document_type: str) -> Addressing:
    """A turnaround goes back the way that its order came, but for what the `envelope` says of its own type."""
    own = config.partners[key].envelope.documents.get(document_type) if key in config.partners else None
    return _with_settings(mirrored, own, own.model_fields_set, key) if own else mirrored


def with_partner_settings(config: Config, key: str, unsealed: OutboundDocument) -> OutboundDocument:
    """With what every interchange to this partner carries, an acknowledgement too. Passwords are read now."""
    if (partner := config.partners.get(key)) is None:
        return unsealed
    envelope, to = partner.envelope.of(unsealed.type), unsealed.addressing
    to = replace(
        to,
        test=to.test or partner.test_mode,
        password=_credential(to, key, "password", envelope.password, envelope.password_qualifier),
        # An acknowledgement that asked for one would be answered without end.
        request_acknowledgement=False if unsealed.type in ACKNOWLEDGEMENTS else envelope.request_acknowledgement,
    )
    if to.standard == "x12":
        given = _credential(to, key, "authorization", envelope.authorization, envelope.authorization_qualifier)
        to = replace(to, authorization=given)
    return replace(unsealed, addressing=to)


def _with_settings(to: Addressing, envelope: EnvelopeSettings, names: set[str], key: str) -> Addressing:
    """Those of the settings that are named."""
    x12 = to.standard == "x12"
    effects: dict[str, dict[str, Any]] = {
        "sender": {"sender": envelope.sender.identity} if envelope.sender else {},
        "receiver": {"receiver": envelope.receiver.identity} if envelope.receiver else {},
    }
    if x12:
        effects |= {
            "group_sender": {"group_sender": envelope.group_sender},
            "group_receiver": {"group_receiver": envelope.group_receiver},
            "release": {"release": envelope.release, "interchange_version": envelope.release[:5]},
        }
    else:
        effects |= {
            "sender_routing": {"sender_routing": (envelope.sender_routing,)},
            "receiver_routing": {"receiver_routing": (envelope.receiver_routing,)},
            "application_reference": {"application_reference": envelope.application_reference},
            "message_version": {"message_version": envelope.message_version},
            "syntax": {"syntax_identifier": envelope.syntax, "charset": charsets.EDIFACT.get(envelope.syntax, "utf-8")},
            "syntax_version": {"interchange_version": envelope.syntax_version},
        }
    to = replace(to, **{name: value for setting in names & effects.keys() for name, value in effects[setting].items()})
    if x12 and any(len(one.qualifier) != 2 or len(one.id) > 15 for one in (to.sender, to.receiver)):
        raise CrossdockError(
            f"an ISA needs a qualifier of 2 characters and an id of at most 15: check {key}'s `envelope`"
        )
    chosen = {name: sign.encode() for name in SIGNS if (sign := getattr(envelope, name))}
    signs = replace(to.delimiters, **chosen)
    usual, first_with_repetition = (X12_DELIMITERS, FIRST_WITH_REPETITION) if x12 else (edifact.DEFAULT, "4")
    repetition = (signs.repetition or usual.repetition) if to.interchange_version >= first_with_repetition else b""
    return replace(to, delimiters=replace(signs, repetition=repetition), mirrored=to.mirrored and not chosen)


def _credential(to: Addressing, key: str, name: str, secret: Secret | None, qualifier: str | None) -> Credential:
    """No message here may show any of the secret."""
    x12 = to.standard == "x12"
    if secret is None:
        return Credential((qualifier or "") if x12 else "", "")
    try:
        text = secret.reveal()
    except CrossdockError as error:
        raise CrossdockError(f"partners.{key}.envelope.{name}: {error}") from None
    longest, signs = LONGEST_PASSWORD[to.standard], (getattr(to.delimiters, sign) for sign in SIGNS if x12)
    if len(text) > longest or not (text.isascii() and text.isprintable()):
        raise CrossdockError(f"partners.{key}.envelope.{name} must be at most {longest} printable ASCII characters")
    if any(sign and sign in text.encode() for sign in signs):
        raise CrossdockError(f"partners.{key}.envelope.{name} holds one of the delimiters, which X12 cannot escape")
    return Credential(qualifier or (ISA_QUALIFIERS[name] if x12 else ""), text)
