"""`crossdock partner add`: text put into crossdock.yaml, so that its comments and layout stay as they are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from console import keyring
from console.new_site import secret_files, write_secrets, write_spec
from crossdock.as2.credentials import Certificate, Key
from crossdock.assessment.stages import assess
from crossdock.config.loading import load_config, parse_config
from crossdock.config.partners import REVIEW
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE, KEYS, SPECS
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.reader import read


@dataclass(frozen=True)
class As2:
    id: str
    url: str
    certificate: Path


@dataclass(frozen=True, kw_only=True)
class Newcomer:
    key: str
    sample: Path
    name: str | None
    currency: str | None
    action: str
    on_approve: str | None
    as2: As2 | None  # without it, the partner gets an SFTP account and a webhook secret


@dataclass(frozen=True)
class Quirk:
    """What the spec for one type of document finds wrong in the sample."""

    own_spec: str
    base: str
    finding: str


def add_partner(root: Path, new: Newcomer) -> tuple[str, list[str]]:
    """Gives the text that was added, and what is left for the user to do. Nothing is written unless it would load."""
    config = load_config(root)
    if new.key in config.partners:
        raise CrossdockError(f"there is a partner {new.key!r} already")
    documents = [*_documents(new.sample, config)]
    quirks = _quirks(new.key, documents, Catalog.of_site(root / SPECS))
    trusted = _certificates(root, new.key, new.as2.certificate) if new.as2 else []
    settings = {**_identity(new, documents), **_connection(new), "routes": _routes(new, config, documents, quirks)}
    draft = yaml.safe_dump({new.key: settings}, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)
    text = _with_partner((root / CONFIG_FILE).read_text("utf-8-sig"), draft)
    parse_config(text.encode(), root)

    if trusted:
        certificates.save(root / _certificate_file(new.key), trusted)
    else:
        write_secrets(root, new.key)
    for quirk in quirks.values():
        write_spec(root, quirk.own_spec, new.key, quirk.base)
    _replace(root / CONFIG_FILE, text)
    return draft, [*_left_to_do(new, config, documents, quirks)]


def _documents(sample: Path, config: Config) -> Iterator[Document]:
    for found in read(sample.read_bytes(), config.read_options(None)):
        if isinstance(found, UnreadableError):
            raise CrossdockError(f"{sample}: {found}")
        yield from found.documents


def _quirks(key: str, documents: list[Document], specs: Catalog) -> dict[str, Quirk]:
    """By document type."""
    examiner, found = Examiner(specs), dict[str, Quirk]()
    for document in documents:
        base = specs.default_name(document.standard, document.type)
        if document.type in {*found, *ACKNOWLEDGEMENTS} or base != f"{document.standard}/{document.type}":
            continue
        assessment = assess(examiner.plan(document), document)
        if assessment.plan.spec and assessment.valid and (faults := errors(assessment.issues)):
            found[document.type] = Quirk(f"{key}-{document.type}", base, faults[0].message)
    return found


def _certificate_file(key: str) -> str:
    return f"{KEYS}/{key}.crt"


def _certificates(root: Path, key: str, given: Path) -> Sequence[Key | Certificate]:
    kept = root / _certificate_file(key)
    if kept.exists() and not kept.samefile(given):
        raise CrossdockError(f"{kept} is there already: move it away, or name it as the certificate")
    return keyring.read_file(given)


def _identity(new: Newcomer, documents: list[Document]) -> dict[str, Any]:
    senders = dict.fromkeys(filter(None, (document.group.interchange.sender for document in documents)))
    ids = [{"qualifier": sender.qualifier, "id": sender.id} for sender in senders]
    return {name: value for name, value in (("name", new.name), ("ids", ids), ("currency", new.currency)) if value}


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


def _routes(new: Newcomer, config: Config, documents: list[Document], quirks: dict[str, Quirk]) -> list[dict[str, Any]]:
    on_approve = new.on_approve
    if new.action == REVIEW and not on_approve:
        if len(config.destinations) != 1:
            raise CrossdockError("name a destination, or `accept`, with --action or --on-approve")
        [on_approve] = config.destinations
    kinds = {document.type: document.standard for document in documents if document.type not in ACKNOWLEDGEMENTS}
    routes = [
        {
            "document": kind,
            "spec": quirks[kind].own_spec if kind in quirks else None,
            "action": new.action,
            "on_approve": on_approve,
            "acknowledge": standard in ("x12", "edifact"),
        }
        for kind, standard in kinds.items()
    ]
    return [{name: value for name, value in route.items() if value} for route in routes]


def _with_partner(text: str, draft: str) -> str:
    """After the last partner, and indented as that one is."""
    text = re.sub(r"^partners:[ \t]*\{\}", "partners:", text.rstrip("\n") + "\n", flags=re.MULTILINE)
    section = re.search(r"^partners:.*\n(?:(?:(?:#.*)?\n)*[ \t].*\n)*", text, re.MULTILINE)
    if not section:
        return f"{text}\npartners:\n{indent(draft, '  ')}"
    first = re.search(r"^( +)[^\s#]", section[0], re.MULTILINE)
    return text[: section.end()] + indent(draft, first[1] if first else "  ") + text[section.end() :]


def _replace(path: Path, text: str) -> None:
    """In one step, so that a running site never reads half of it."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}")
    draft.touch(0o600)
    draft.write_text(text, "utf-8")
    draft.chmod(path.stat().st_mode)
    draft.replace(path)


def _left_to_do(new: Newcomer, config: Config, documents: list[Document], quirks: dict[str, Quirk]) -> Iterator[str]:
    for receiver in dict.fromkeys(document.group.interchange.receiver for document in documents):
        if receiver and not config.is_ours(receiver):
            yield f"The file is addressed to {receiver}: add that to organization.ids, or it will be held."
    for kind, quirk in quirks.items():
        yield f"Its {kind} would be held: {quirk.finding}."
        yield f"  If it always writes so, allow that in {SPECS}/{quirk.own_spec}.yaml, and try `crossdock check`."
    if new.as2:
        yield "Give it our certificate: crossdock certs export > ours.crt"
    else:
        yield "Give it its webhook secret or its SFTP password, from the files named above."
    yield f"All else that it needs to connect: crossdock partner sheet {new.key} --host YOUR-PUBLIC-NAME"
