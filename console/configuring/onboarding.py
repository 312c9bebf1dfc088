"""A new partner in one form, filled in from what it has sent already."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from console.configuring import editing, forms
from console.configuring.changes import Change
from console.configuring.fields import Answers, Choice, DocumentTypes, Field, MistakeError
from console.configuring.forms import KEY, Form
from console.configuring.tree import listed
from console.new_partner import is_acknowledged
from console.partner_sample import free_key
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import MdnRequest, unquoted
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Policy, unverified_payload
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.records.quarantine import Quarantined
from crossdock.site import Settings, Site
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Identity, Received
from crossdock.syntax.reader import read

MOST_BYTES = 4_000_000  # of a refused message that is opened for its ids
MOST_INTERCHANGES = 20

_CONNECTIONS = {
    "as2": "Over AS2",
    "sftp": "It uploads to our SFTP server",
    "webhook": "It posts to our webhook",
    "carried": "Through another partner's connection, such as a VAN's",
    "later": "I will set that up afterwards",
}
_WITH_A_WAY_BACK = ("as2", "sftp", "carried")


@dataclass
class Known:
    """What a newcomer's traffic says of it. None of it is verified."""

    answers: dict[str, str] = field(default_factory=dict)
    ids: list[Identity] = field(default_factory=list)
    other_receivers: list[str] = field(default_factory=list)  # what it calls us, where that is no id of ours


def form(settings: Settings) -> Form:
    def over(connection: str, prefix: str, *fields: Field) -> list[Field]:
        return [replace(one, name=prefix + one.name, when=("connection", (connection,))) for one in fields]

    partners = {"": "Choose one"} | {key: known.name or key for key, known in settings.config.partners.items()}
    receipts = next(one for one in forms.INBOUND["as2"].fields if one.name == "receipts.urls")
    return Form(
        "Add a partner",
        "Who it is, how its files reach us, and what is done with them. The rest can be set afterwards.",
        (
            replace(forms.NAME, required=True),
            KEY,
            forms.IDS,
            forms.CURRENCY,
            Choice("connection", "How its files reach us", options=_CONNECTIONS, required=True),
            *over("as2", "inbound.as2.", forms.AS2_ID, replace(forms.CERTIFICATE, required=True)),
            *over("as2", "outbound.", replace(forms.AS2_URL, hint="Where it takes our acknowledgements.")),
            *over("as2", "inbound.as2.", receipts),
            *over("sftp", "inbound.sftp.", forms.USERNAME, forms.PASSWORD, forms.PUBLIC_KEYS),
            *over("webhook", "inbound.webhook.", forms.WEBHOOK_SECRETS),
            *over("carried", "", Choice("carrier", "Whose connection", options=partners, required=True)),
            DocumentTypes("documents", "Types of document", f"One on each line. {forms.DOCUMENT_HINT}", required=True),
            *forms.actions(settings),
            replace(forms.ACKNOWLEDGE, when=("connection", _WITH_A_WAY_BACK)),
            Field("renamed_from", "Its earlier short name", "Only if it was a partner here before.", is_rare=True),
        ),
    )


def usual_answers(settings: Settings) -> dict[str, str]:
    only = "".join(settings.config.destinations) if len(settings.config.destinations) == 1 else ""
    return {"connection": "as2", "documents": "*", "action": "review", "on_approve": only, "acknowledge": "true"}


def add(change: Change, asked: Form, answers: Answers) -> None:
    problems: dict[str, str] = {}
    try:
        key = editing.new_name(change, ("partners",), answers)
    except MistakeError as error:
        key, problems = "partner", error.problems
    try:
        partner = editing.filled(change, asked.fields, {}, answers, key)
    except MistakeError as error:
        problems = error.problems | problems
    if problems:
        raise MistakeError(problems)

    connection, carrier, acknowledges = (partner.pop(name, None) for name in ("connection", "carrier", "acknowledge"))
    action = {"action": "review"} | {name: partner.pop(name) for name in ("action", "on_approve") if name in partner}
    del partner[KEY.name]
    if connection == "as2":
        partner["outbound"] = {"type": "as2"} | partner["outbound"]
    elif connection == "sftp":
        partner["outbound"] = {"type": "mailbox"}
    if acknowledges and not ("outbound" in partner or (carrier and change.before.way_out(carrier))):
        raise MistakeError({"acknowledge": "we have no way to send to it yet: leave this off, and set one up next"})
    partner["routes"] = [
        {"document": kind, **action, **({"acknowledge": True} if acknowledges and is_acknowledged(kind) else {})}
        for kind in sorted(partner.pop("documents"), key="*".__eq__)
    ]
    change.put(("partners", key), partner)
    if carrier:
        if carrier not in change.before.partners:
            raise MistakeError({"carrier": f"{carrier} is no longer a partner"})
        change.put(("partners", carrier, "carries"), [*listed(change.at(("partners", carrier, "carries"))), key])
    change.summary = f"Partner {key}: added"


def known_from_document(settings: Settings, document: Document, connection: str | None) -> Known:
    known = _known_from(settings, [document], "")
    if connection in settings.config.partners:
        known.answers |= {"connection": "carried", "carrier": connection}
    return known


def known_from_message(site: Site, settings: Settings, refused: Quarantined) -> Known:
    head, ours = Entity(refused.headers, b""), settings.config.organization.as2
    sender, receiver, documents = refused.claimed_sender, unquoted(head.get("AS2-To")), list[Document]()
    if refused.size <= MOST_BYTES:
        with suppress(As2Error, CrossdockError, OSError):  # the form is then filled in from the headers alone
            policy = Policy(keys=certificates.our_keys(settings.config), most_bytes=MOST_BYTES)
            payload = unverified_payload(Entity(refused.headers, site.raw.read(refused.sha256)), policy)
            for found in islice(read(bytes(payload), settings.read_options(None)), MOST_INTERCHANGES):
                documents += found.documents if isinstance(found, Received) else []
    known = _known_from(settings, documents, sender)
    known.answers |= {"connection": "as2", "inbound.as2.id": sender}
    known.answers["inbound.as2.receipts.urls"] = MdnRequest.of(head).url or ""
    if not ours or receiver != ours.id:
        known.other_receivers.append(receiver)
    return known


def _known_from(settings: Settings, documents: list[Document], name: str) -> Known:
    config, interchanges = settings.config, [document.group.interchange for document in documents]
    ids = [*dict.fromkeys(one.sender for one in interchanges if one.sender)]
    name = name or (ids[0].id if ids else "")
    answers = {
        "name": name,
        KEY.name: free_key(name, config.partners) if name else "",
        "ids": "\n".join(f"{one.qualifier}/{one.id}" for one in ids if not config.partner_with(one)),
    }
    if types := [*dict.fromkeys(one.type for one in documents if one.type not in ACKNOWLEDGEMENTS)]:
        answers["documents"] = "\n".join(types)
    receivers = (str(one.receiver) for one in interchanges if one.receiver and not config.is_ours(one.receiver))
    return Known(answers, ids, [*dict.fromkeys(receivers)])
