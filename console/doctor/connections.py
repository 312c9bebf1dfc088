"""Trying the way to somebody else's server or program, and stopping short of giving it anything."""

import asyncio
import os
import shutil
import ssl
from collections.abc import Awaitable
from pathlib import Path

from pydantic import HttpUrl

from crossdock.clients import sftp
from crossdock.config.as2 import OutboundAs2
from crossdock.config.endpoint import Folder
from crossdock.config.outboxes import FolderOutbox
from crossdock.config.plex import PlexMailbox
from crossdock.config.scripts import Program
from crossdock.config.sftp import SftpAccount
from crossdock.config.values import Section
from crossdock.config.webhooks import Webhook
from crossdock.errors import CrossdockError

TYPES = ("as2", "folder", "plex", "script", "sftp", "webhook")  # those that `probe` can try


def probe(section: Section, root: Path) -> tuple[Awaitable[str], str] | None:
    """What to try for a section, and the advice if that fails. None if the section is no connection."""
    match section:
        case Webhook() | OutboundAs2() | PlexMailbox():
            return _reach(section.url, section.ca_file), "see to `url`, the firewall, and `ca_file` for a private CA"
        case SftpAccount():
            return _sign_in(section), "see to `host`, `host_key` and the credentials with the server's owner"
        case Program():
            return asyncio.to_thread(_find, section.command[0], root), "install it, or make it executable"
        case Folder():
            return asyncio.to_thread(_may_write, section.path, root), "let the worker's user write there"
        case FolderOutbox():
            return asyncio.to_thread(_may_write, str(section.path), root), "let the worker's user write there"
    return None


async def _reach(url: HttpUrl, ca_file: Path | None) -> str:
    """Any request might be taken for a document, so none is made. A URL's path may hold a token, and is not shown."""
    trust = ssl.create_default_context(cafile=ca_file) if url.scheme == "https" else None
    _, writer = await asyncio.open_connection((url.host or "").strip("[]"), url.port, ssl=trust)
    writer.transport.abort()
    return f"{url.host}:{url.port} {'shows a good certificate' if trust else 'takes connections'}; no request was made"


async def _sign_in(account: SftpAccount) -> str:
    with sftp.explained(account, "sign in"):
        (await sftp.connect(account)).connection.close()
    return f"signed in at {account.host}:{account.port}"


def _find(program: str, root: Path) -> str:
    if not (found := shutil.which(root / program if "/" in program else program)):
        raise CrossdockError(f"there is no program {program} that can be run")
    return f"{found} is there; it was not run"


def _may_write(template: str, root: Path) -> str:
    fixed = root / template.partition("${")[0]
    nearest = next(folder for folder in (fixed, *fixed.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise CrossdockError(f"{nearest} is not a folder that can be written to")
    return f"{nearest} can be written to"
