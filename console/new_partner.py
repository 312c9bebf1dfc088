"""`crossdock partner add`: text put into crossdock.yaml, so that its comments and layout stay as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from console import keyring
from console.new_site import secret_files, write_secrets, write_spec
from console.partner_sample import BILLS, Quirk, Sample, Sender, by_sender, columns_to_name, quirks_of, read_sample
from crossdock.as2.credentials import Certificate, Key
from crossdock.config.loading import load_config, parse_config
from crossdock.config.partners import REVIEW
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.files import durable, yaml_edit, yaml_file
from crossdock.files.site_folder import CONFIG_FILE, KEYS, SPECS
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Identity
from crossdock.syntax.interchanges import DIALECTS


@dataclass(frozen=True)
class As2:
    id: str
    url: str
    certificate: Path


@dataclass(frozen=True, kw_only=True)
class Newcomer:
    key: str
    sample: Path | None
    name: str | None
    currency: str | None
    action: str
    on_approve: str | None
    as2: As2 | None  # without it, the partner gets an SFTP account and a webhook secret
    ids: tuple[Identity, ...] = ()
    documents: tuple[str, ...] = ()  # types, beside those of the sample
    is_van: bool | None = None  # None: if its sample has several senders
    date_format: str | None = None
    decimal_mark: str | None = None


def add_partner(root: Path, new: Newcomer) -> tuple[str, list[str]]:
    """Gives the text that was added, and what is left for the user to do. Nothing is written unless it would load."""
    config = load_config(root)
    if new.key in config.partners:
        raise CrossdockError(f"there is a partner {new.key!r} already")
    specs = Catalog.of_site(root / SPECS)
    sample = read_sample(new.sample, config, specs) if new.sample else Sample([])
    own, *carried = by_sender(new.key, sample.documents, config, new.is_van)
    senders = [own, *(one for one in carried if one.key not in config.partners)]
    quirks = {one.key: quirks_of(one, specs, new.date_format, new.decimal_mark) for one in senders}
    if sample.columns:
        quirks[new.key][BILLS] = Quirk(f"{new.key}-{BILLS}", f"csv/{BILLS}", sample.lack)
    trusted = _certificates(root, new.key, new.as2.certificate) if new.as2 else []
    partners = {one.key: _settings(new, config, one, quirks[one.key], carried) for one in senders}
    before = (root / CONFIG_FILE).read_bytes().decode()
    written = yaml_file.load(before, CONFIG_FILE)
    text = yaml_edit.rewritten(before, written | {"partners": (written.get("partners") or {}) | partners})
    parse_config(text.encode(), root)

    if trusted:
        certificates.save(root / _certificate_file(new.key), trusted)
    else:
        write_secrets(root, new.key)
    for key, found in quirks.items():
        for quirk in found.values():
            if quirk.own_spec:
                write_spec(root, quirk.own_spec, key, quirk.base, columns_to_name(sample.columns, specs))
    durable.replace(root / CONFIG_FILE, text.encode())
    return yaml_edit.block(partners), [*_left_to_do(new, config, sample.documents, quirks)]


def is_acknowledged(document_type: str) -> bool:
    """X12 and EDIFACT are, and their types are digits or capitals."""
    return document_type == "*" or document_type.isupper() or document_type.isdigit()


def _settings(
    new: Newcomer, config: Config, sender: Sender, quirks: dict[str, Quirk], carried: list[Sender]
) -> dict[str, Any]:
    """Those whom a VAN carries have no connection of their own."""
    is_own = sender.key == new.key
    types = {one.type: one.standard in DIALECTS for one in sender.documents if one.type not in ACKNOWLEDGEMENTS}
    types |= {kind: False for kind in quirks if kind not in types}
    types |= {kind: is_acknowledged(kind) for kind in new.documents if kind not in types}
    if is_own and carried and not sender.documents:
        types = {}
    elif not types and not new.sample:
        types = {"*": True}
    ids = dict.fromkeys([*(new.ids if is_own else ()), *sender.ids])
    settings = {
        "name": is_own and new.name,
        "ids": [{"qualifier": one.qualifier, "id": one.id} for one in ids],
        "carries": is_own and [one.key for one in carried],
        "currency": types and new.currency,
        "date_format": new.date_format,
        "decimal_mark": new.decimal_mark,
        **(_connection(new) if is_own else {}),
        "routes": _routes(new, config, types, quirks),
    }
    return {name: value for name, value in settings.items() if value}


def _certificate_file(key: str) -> str:
    return f"{KEYS}/{key}.crt"


def _certificates(root: Path, key: str, given: Path) -> Sequence[Key | Certificate]:
    kept = root / _certificate_file(key)
    if kept.exists() and not kept.samefile(given):
        raise CrossdockError(f"{kept} is there already: move it away, or name it as the certificate")
    return keyring.read_file(given)


def _connection(new: Newcomer) -> dict[str, Any]:
    if new.as2:
        return {
            "inbound": {"as2": {"id": new.as2.id, "certificates": [_certificate_file(new.key)]}},
            "outbound": {"type": "as2", "url": new.as2.url},
        }
    secret, password = secret_files(new.key)
    return {
        "inbound": {
            "webhook": {"secrets": [{"file": secret}]},
            "sftp": {"username": new.key, "password": {"file": password}},
        },
        "outbound": {"type": "mailbox"},
    }


def _routes(new: Newcomer, config: Config, types: dict[str, bool], quirks: dict[str, Quirk]) -> list[dict[str, Any]]:
    """`types` says of each whether it is acknowledged."""
    on_approve = new.on_approve
    if new.action == REVIEW and not on_approve:
        if len(config.destinations) != 1:
            raise CrossdockError("name a destination, or `accept`, with --action or --on-approve")
        [on_approve] = config.destinations
    routes = [
        {
            "document": kind,
            "spec": quirks[kind].own_spec if kind in quirks else None,
            "action": new.action,
            "on_approve": on_approve,
            "acknowledge": acknowledges,
        }
        for kind, acknowledges in types.items()
    ]
    return [{name: value for name, value in route.items() if value} for route in routes]


def _left_to_do(
    new: Newcomer, config: Config, documents: list[Document], quirks: dict[str, dict[str, Quirk]]
) -> Iterator[str]:
    for receiver in dict.fromkeys(document.group.interchange.receiver for document in documents):
        if receiver and not config.is_ours(receiver):
            yield f"The file is addressed to {receiver}: add that to organization.ids, or it will be held."
    for key, found in quirks.items():
        for kind, quirk in found.items():
            yield f"{'Its' if key == new.key else f"{key}'s"} {kind} would be held: {quirk.finding}."
            remedy = "Name its columns" if quirk.base.startswith("csv/") else "If it always writes so, allow that"
            if quirk.own_spec:
                yield f"  {remedy} in {SPECS}/{quirk.own_spec}.yaml, and try `crossdock check --partner {key}`."
    if len(quirks) > 1:
        yield f"Each sender is a partner of its own. If they are one company, give {new.key} their ids instead."
    if not (new.sample or new.ids or new.is_van):
        yield "Before it sends X12 or EDIFACT, add its interchange id under `ids`, or its documents will be held."
    if new.as2:
        yield "Give it our certificate: crossdock certs export > ours.crt"
    else:
        yield "Give it its webhook secret or its SFTP password, from the files named above."
    yield f"All else that it needs to connect: crossdock partner sheet {new.key} --host YOUR-PUBLIC-NAME"
