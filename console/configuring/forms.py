"""What each form asks, in the words of somebody who looks after trading partners."""

from dataclasses import dataclass, replace
from typing import get_args

from console.configuring.fields import (
    DISPATCHED,
    Authority,
    Certificate,
    Choice,
    Choices,
    Currency,
    Field,
    Flag,
    Folder,
    Ids,
    Lines,
    Number,
    PrivateKey,
    PublicKeys,
    Secret,
    Secrets,
    Url,
    Urls,
)
from crossdock.config.as2 import CipherName
from crossdock.config.endpoint import Endpoint
from crossdock.config.partners import ACCEPT, REVIEW, Partner
from crossdock.config.polls import Scheduled
from crossdock.config.site import Organization
from crossdock.site import Settings


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    fields: tuple[Field, ...]


def _named(*values: str) -> dict[str, str]:
    return {value: value for value in values}


def _rare(*fields: Field) -> tuple[Field, ...]:
    return tuple(replace(field, is_rare=True) for field in fields)


KEY = Field(
    "short_name",
    "Short name",
    "Letters, digits and hyphens, with no space. It cannot be changed here later.",
    required=True,
)
NAME = Field("name", "Name", "As people call it.")
IDS = Ids(
    "ids",
    "Interchange ids",
    "One on each line, as qualifier/id, such as 02/WXYZ. They are ISA05 and ISA06, or UNB02, of what it sends.",
)
CURRENCY = Currency("currency", "Currency", "Three letters, such as USD, for its invoices that state none.")
AS2_ID = Field("id", "Its AS2 id", "As in the AS2-From header of its messages. Letter case counts.", required=True)
AS2_URL = Url("url", "Its AS2 address", "Where it takes our messages.", required=True, is_address=True)
CERTIFICATE = Certificate(
    "certificates",
    "Its certificate",
    "PEM, DER or .p7b. Get it from the partner by a way that you trust: it is what proves who sends the bills.",
)
USERNAME = Field("username", "User name", "What it signs in with.", required=True)
PASSWORD = Secret("password", "Password", "Copy it for the partner now. It is never shown again.", makes="password")
PUBLIC_KEYS = PublicKeys("public_keys", "Its public keys", "In place of a password, or as well. One on each line.")
WEBHOOK_SECRETS = Secrets(
    "secrets",
    "Signing secret",
    "Copy it for the partner now. It is never shown again. Earlier ones work until you remove them.",
    required=True,
    makes="webhook",
)
DOCUMENT_HINT = "Such as 210, INVOIC or Invoice. A star (*) is every other type."
ACKNOWLEDGE = Flag("acknowledge", "Acknowledge them", "With a 997, 999 or CONTRL.")

_AUTHORITY = Authority("ca_file", "Certificate authority", "As PEM, if its HTTPS certificate is not a public one.")
_RETRIES = _rare(
    Number("attempts", "Attempts", "By default 4 for a destination, and a day's worth for a partner."),
    Field("retry_every", "Time between attempts", "Such as 30s, 5m or 2h. By default 5m.", of=Endpoint),
    Field("timeout", "Time to wait for an answer", "Such as 30s or 5m. By default 60s.", of=Endpoint),
)
_FILES_HINT = "It may hold ${partner.key}, ${txnType} or ${date}."


def _when_auth(*kinds: str) -> tuple[str, tuple[str, ...]]:
    return "auth.type", kinds


_AUTH = {"": "Nothing", "basic": "A user name and password", "bearer": "A bearer token", "api_key": "An API key"}
_WEBHOOK = (
    Url("url", "Address", "Each is sent there as a POST.", required=True, is_address=True),
    Choice("auth.type", "We identify ourselves with", options=_AUTH, is_address=True),
    Field("auth.username", "User name", required=True, when=_when_auth("basic")),
    Secret("auth.password", "Password", required=True, when=_when_auth("basic")),
    Secret("auth.token", "Token", required=True, when=_when_auth("bearer")),
    Secret("auth.key", "Key", required=True, when=_when_auth("api_key", "signature")),
    Secret("auth.passphrase", "The key's passphrase", when=_when_auth("signature")),
    *_rare(
        Field(
            "auth.header",
            "Header for it",
            "If it is not the usual one.",
            when=_when_auth("basic", "bearer", "api_key", "signature"),
            is_address=True,
        ),
        _AUTHORITY,
    ),
)
_SFTP_ACCOUNT = (
    Field("host", "Server", "Its name or address, such as sftp.example.com.", required=True, is_address=True),
    Number("port", "Port", default="22", is_address=True),
    PublicKeys(
        "host_key",
        "The server's host key",
        "If you do not have it, save and test the connection. That shows its fingerprint, for its owner to confirm.",
    ),
    Field("username", "User name", required=True),
    Secret("password", "Password"),
    Field("path", "Folder on that server", "By default, where the account starts."),
    *_rare(
        PrivateKey("key", "Our private key", "In place of a password, or as well."),
        Secret("passphrase", "The key's passphrase"),
    ),
)
_FOLDER = Folder("path", "Folder", f"Within the site's {DISPATCHED}/ folder. {_FILES_HINT}", required=True)
_PLEX = (
    Url("url", "Address of the Plex service", "Plex has one for tests and a live one.", required=True, is_address=True),
    Secret("api_key", "API key", required=True),
    Field("customer_id", "Customer id", required=True),
    Field("mailbox_id", "Mailbox id", required=True),
    *_rare(_AUTHORITY),
)
_EVERY = Field("every", "How often", "Such as 30s, 5m or 2h.", default="5m", of=Scheduled)

ORGANIZATION = Form(
    "Our organization",
    "How partners know and address us.",
    (
        replace(NAME, required=True),
        Ids("ids", "Our interchange ids", "One on each line, such as ZZ/SHIPPER. We send as the first.", required=True),
        Field("as2.id", "Our AS2 id", "Every AS2 partner must be told if it changes."),
        Url("public.http", "Our public address", "For connection sheets, such as https://edi.example.com."),
        Field("public.sftp", "Our public SFTP server", "For connection sheets, such as sftp.example.com:22."),
        Field(
            "time_zone", "Time zone", "In which our days end, such as America/Chicago.", default="UTC", of=Organization
        ),
    ),
)
INBOUND = {
    "as2": Form(
        "AS2",
        "It posts its messages to our AS2 address.",
        (
            AS2_ID,
            CERTIFICATE,
            Flag(
                "require_signature", "Its messages must be signed", "Otherwise anybody can send as it.", default="true"
            ),
            Flag("require_encryption", "Its messages must be encrypted"),
            Urls(
                "receipts.urls",
                "Addresses for its receipts",
                "Only if it asks for asynchronous MDNs. One on each line.",
                is_address=True,
            ),
            *_rare(
                Flag("require_mdn", "Its messages must ask for a receipt"),
                Field("receipts.username", "User name at those addresses"),
                Secret("receipts.password", "Password at those addresses"),
            ),
        ),
    ),
    "sftp": Form("SFTP", "It signs in to our SFTP server, and uploads its files.", (USERNAME, PASSWORD, PUBLIC_KEYS)),
    "webhook": Form("Webhook", "It posts its files to us, and signs each request.", (WEBHOOK_SECRETS,)),
}
OUTBOUND = {
    "as2": Form(
        "AS2",
        "We post to its AS2 server.",
        (
            AS2_URL,
            Flag("sign", "Sign our messages", default="true"),
            Flag("encrypt", "Encrypt our messages", default="true"),
            Choice(
                "mdn",
                "Receipt (MDN) that we ask for",
                options={"signed": "A signed one", "unsigned": "An unsigned one", "none": "None"},
                default="signed",
            ),
            *_rare(
                Field("id", "Its AS2 id", "Only if it does not send to us over AS2, or has another id for receiving."),
                replace(CERTIFICATE, hint="Only if it does not send to us over AS2, or has another for receiving."),
                Choice("digest", "Digest", options=_named("sha-256", "sha-384", "sha-512", "sha-1"), default="sha-256"),
                Choice("cipher", "Cipher", options=_named(*get_args(CipherName)), default="aes256-cbc"),
                Flag("compress", "Compress our messages"),
                Url("mdn_url", "Address for asynchronous receipts", "Our AS2 address, as the partner reaches it."),
                Field("username", "User name", "If its server asks for one."),
                Secret("password", "Password"),
                _AUTHORITY,
            ),
            *_RETRIES,
        ),
    ),
    "mailbox": Form(
        "Our SFTP server", "It collects its files from /outbound, with its account on our SFTP server.", ()
    ),
    "sftp": Form("Its SFTP server", "We sign in to its server, and upload each file.", (*_SFTP_ACCOUNT, *_RETRIES)),
    "webhook": Form("Webhook", "We post each file to it.", (*_WEBHOOK, *_RETRIES)),
    "folder": Form("Folder", "We write each file to a folder, for another program to carry.", (_FOLDER,)),
}
POLLS = {
    "sftp": Form(
        "SFTP",
        "We sign in to its server, and fetch the files that are new.",
        (
            *_SFTP_ACCOUNT,
            _EVERY,
            Lines("files", "Files to fetch", "One pattern on each line, such as *.edi.", default="*"),
            Choice(
                "after",
                "Once a file is fetched",
                options={"leave": "Leave it there", "archive": "Move it to the archive folder", "delete": "Delete it"},
                default="leave",
            ),
            Field("archive", "Archive folder", default="archive", when=("after", ("archive",))),
        ),
    ),
    "plex": Form("Plex", "We fetch its documents from a mailbox in Plex.", (*_PLEX, _EVERY)),
}


def details(settings: Settings, key: str) -> Form:
    others = {other: known.name or other for other, known in settings.config.partners.items() if other != key}
    return Form(
        "Name and ids",
        "A document is this partner's if it has one of these ids as its sender.",
        (
            NAME,
            IDS,
            Field("scac", "SCAC", "Two to four letters, if it is a carrier.", of=Partner),
            CURRENCY,
            Flag("test_mode", "Mark all that we send it as test"),
            *_rare(
                Choice("acknowledge_with", "Acknowledge X12 with", options=_named("997", "999"), default="997"),
                Field("expect_every", "Alert if it is silent for", "Such as 12h or 7d.", of=Partner),
                Lines("approver", "Who gets its alerts", "One e-mail address on each line.", of=Partner),
                Field("date_format", "Dates in its tables, JSON or XML", "Such as MM/DD/YYYY.", of=Partner),
                Choice("decimal_mark", "Its decimal mark", options={"": "Not stated", ".": "1.50", ",": "1,50"}),
                Choices("carries", "It carries the files of", "As a VAN does.", options=others),
            ),
        ),
    )


def actions(settings: Settings) -> tuple[Choices, Choices]:
    places = {name: f"Send them to {name}" for name in settings.config.destinations} | {ACCEPT: "Only keep a record"}
    options = {REVIEW: "Hold each for a person to approve"} | places
    return (
        Choices(
            "action", "What to do with them", options=options, alone=(REVIEW, ACCEPT), default=REVIEW, required=True
        ),
        Choices(
            "on_approve", "Once approved", options=places, alone=(ACCEPT,), required=True, when=("action", (REVIEW,))
        ),
    )


def route(settings: Settings) -> Form:
    action, on_approve = actions(settings)
    specs = {"": "The usual one for the type"} | _named(*settings.specs.names)
    matches = {
        "": "As its other routes say",
        "tender": "Our load tenders",
        "order": "Our purchase orders",
        "never": "Nothing",
    }
    return Form(
        "Route",
        "What is done with one type of document from this partner. The first route that fits applies.",
        (
            Field("document", "Type of document", DOCUMENT_HINT, required=True),
            action,
            on_approve,
            ACKNOWLEDGE,
            Choice("spec", "Spec that reads them", options=specs),
            *_rare(
                Field("turnaround", "Answer each with", "A type or a spec, such as 855 for an order."),
                Choice("match.against", "Hold bills that do not match", options=matches),
                Lines(
                    "match.tolerance",
                    "Tolerance",
                    "An amount, a percentage or both, each on its own line, such as 25.00 and 2%.",
                    when=("match.against", ("tender", "order")),
                ),
                Flag("check_conformance", "Hold those that break the spec's rules", default="true"),
                replace(action, name="test_action", label="What to do with test documents"),
                Field("receiver", "Only those addressed to", "One of our interchange ids."),
                Field("group_receiver", "Only those with this GS03"),
            ),
        ),
    )


def destinations(settings: Settings) -> dict[str, Form]:
    transforms = _named(*settings.transforms.sources)
    contents = {"json": "The document as JSON", "original": "The document as it came", "both": "Both"}
    shapes = _rare(
        Choice("content", "What is sent", options=contents, default="json"),
        Choice(
            "per",
            "How they are grouped",
            options={
                "": "As usual: by file, unless a transform shapes each",
                "file": "By file",
                "document": "One by one",
            },
        ),
        Choice("transform", "Transform", "One from the site's transforms folder.", options={"": "None"} | transforms),
        Choice("format", "The transform's result is", options=_named("json", "csv", "xml"), default="json"),
    )
    partners = {key: known.name or key for key, known in settings.config.partners.items()}
    onward = (
        Choice("partner", "Partner", options={"": "Whichever the transform names"} | partners),
        Choice("transform", "Transform", "One from the site's transforms folder.", options=transforms, required=True),
        Choice("spec", "Spec", options={"": "Whichever the transform names"} | _named(*settings.specs.names)),
    )
    return {
        "webhook": Form("Webhook", "We post the documents to one of your systems.", (*_WEBHOOK, *shapes, *_RETRIES)),
        "sftp": Form("SFTP", "We upload the documents to a server.", (*_SFTP_ACCOUNT, *shapes, *_RETRIES)),
        "folder": Form("Folder", "We write the documents to a folder on this machine.", (_FOLDER, *shapes)),
        "plex": Form("Plex", "We put each document in a mailbox in Plex.", (*_PLEX, *_RETRIES)),
        "partner": Form("A partner", "We turn each document into another, and send that to a partner.", onward),
    }
