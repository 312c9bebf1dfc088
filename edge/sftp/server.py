"""The listener and its host keys."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BytesIO
from pathlib import Path

import asyncssh

from crossdock.config.values import Address
from crossdock.errors import CrossdockError
from crossdock.files import durable
from crossdock.files.site_folder import KEYS
from edge.gateway import Gateway
from edge.sftp.sign_in import Door, SignIn

HOST_KEY_KINDS = {"ed25519": "ssh-ed25519", "ecdsa": "ecdsa-sha2-nistp256"}


@asynccontextmanager
async def serving_sftp(gateway: Gateway, address: Address) -> AsyncIterator[None]:
    keys, door = await asyncio.to_thread(host_keys, gateway.site.root), Door(gateway.site)
    try:
        listener = await asyncssh.listen(
            *address,
            server_factory=lambda: SignIn(gateway, door),
            server_host_keys=keys,
            server_version="Crossdock",
            config=None,
            encoding=None,
            gss_host=None,
            allow_pty=False,
            line_editor=False,
            agent_forwarding=False,
            login_timeout=door.limits.sign_in_within.total_seconds(),
            keepalive_interval=60,
            reuse_address=True,
            backlog=1024,
        )
    except OSError as error:
        raise CrossdockError(f"cannot listen on {address} (listen.sftp): {error.strerror}") from None
    try:
        yield
    finally:
        listener.close()
        door.shut()
        await listener.wait_closed()


def host_keys(root: Path) -> list[asyncssh.SSHKey]:
    """Every keys/sftp_host_*_key. They are made if there are none, and of two processes that race, one wins."""
    folder = root / KEYS
    try:
        if not any(folder.glob("sftp_host_*_key")):
            _make_host_keys(folder)
        return [asyncssh.read_private_key(path) for path in sorted(folder.glob("sftp_host_*_key"))]
    except (OSError, ValueError) as error:
        raise CrossdockError(f"cannot make or read the SFTP host keys, {folder}/sftp_host_*_key: {error}") from None


def _make_host_keys(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    for kind, algorithm in HOST_KEY_KINDS.items():
        key, path = asyncssh.generate_private_key(algorithm), folder / f"sftp_host_{kind}_key"
        if durable.create(path, BytesIO(key.export_private_key()), mode=0o600):
            path.with_suffix(".pub").write_bytes(key.export_public_key())
