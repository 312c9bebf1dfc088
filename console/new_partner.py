"""`crossdock partner add`: text put into crossdock.yaml, so that its comments and layout stay as they are."""

import re
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from console.new_site import secret_files, write_secrets
from crossdock.config.loading import load_config, parse_config
from crossdock.errors import CrossdockError
from crossdock.site_files import CONFIG_FILE
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, UnreadableError
from crossdock.syntax.reader import read

# The heading, and the indentation of the first partner under it.
_PARTNERS = re.compile(
    r"^partners:[ \t]*(?:\{\}[ \t]*)?(#.*)?(?:\n|\Z)(?=(?:\s*(?:#.*)?\n)*?( *)[^\s#]|)", re.MULTILINE
)


def add_partner(root: Path, key: str, sample: Path, action: str) -> tuple[str, list[str]]:
    """Gives the text that was added, and what is left for the user to do."""
    config = load_config(root)
    if key in config.partners:
        raise CrossdockError(f"there is a partner {key!r} already")
    documents = []
    for found in read(sample.read_bytes(), config.read_options(None)):
        if isinstance(found, UnreadableError):
            raise CrossdockError(f"{sample}: {found}")
        documents += found.documents
    draft = yaml.safe_dump(
        {key: _settings(key, documents, action)}, sort_keys=False, default_flow_style=None, width=120
    )

    text = (root / CONFIG_FILE).read_text("utf-8-sig")
    text += "" if _PARTNERS.search(text) else "\npartners:\n"
    text = _PARTNERS.sub(
        lambda found: f"partners:{' ' + found[1] if found[1] else ''}\n{indent(draft, found[2] or '  ')}", text, 1
    )
    parse_config(text.encode(), root)  # nothing is written unless it would load
    write_secrets(root, key)
    (root / f".{CONFIG_FILE}").write_text(text, "utf-8")
    (root / f".{CONFIG_FILE}").chmod((root / CONFIG_FILE).stat().st_mode)
    (root / f".{CONFIG_FILE}").replace(root / CONFIG_FILE)

    receivers = {document.group.interchange.receiver for document in documents}
    remarks = [
        f"The file is addressed to {one}: add that to organization.ids, or it will be held."
        for one in receivers
        if one and not config.is_ours(one)
    ]
    return draft, [*remarks, "Its webhook secret and SFTP password are in the files named above."]


def _settings(key: str, documents: list[Document], action: str) -> dict[str, Any]:
    senders = dict.fromkeys(filter(None, (document.group.interchange.sender for document in documents)))
    kinds = {document.type: document.standard for document in documents if document.type not in ACKNOWLEDGEMENTS}
    secret, password = secret_files(key)
    return {
        "ids": [{"qualifier": sender.qualifier, "id": sender.id} for sender in senders],
        "inbound": {
            "webhook": {"secrets": [{"file": secret}]},
            "sftp": {"username": key, "password": {"file": password}},
        },
        "outbound": {"type": "mailbox"},
        "routes": [
            {"document": kind, "action": action, "acknowledge": standard in ("x12", "edifact")}
            for kind, standard in kinds.items()
        ],
    }
