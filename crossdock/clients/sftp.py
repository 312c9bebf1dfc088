"""A session on somebody else's SFTP server, whose host key is verified before we say who we are."""

import asyncio
import getpass
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

import asyncssh
from asyncssh import SFTPClient, SFTPClientFile, SSHClientConnection, SSHKey
from asyncssh.public_key import get_default_public_key_algs

from crossdock.clients import CallError
from crossdock.config.sftp import SftpAccount
from crossdock.credentials import ssh_keys

CONNECT_SECONDS = 30
# OpenSSH's own default was the same until 8.8, and the servers of many carriers know no other.
LEGACY_HOST_KEY = b"ssh-rsa"


class Session(NamedTuple):
    connection: SSHClientConnection
    sftp: SFTPClient


class _Verifier(asyncssh.SSHClient):
    def __init__(self, account: SftpAccount) -> None:
        self._account = account
        self.shown = ""

    def validate_host_public_key(self, host: str, addr: str, port: int, key: SSHKey) -> bool:
        self.shown = f"{key.get_algorithm()} {key.get_fingerprint()}"
        return ssh_keys.is_among(key, self._account.host_key)


async def connect(account: SftpAccount) -> Session:
    """Nothing is taken from ~/.ssh or an agent."""
    verifier, passphrase = _Verifier(account), account.passphrase and account.passphrase.reveal()
    keys = [await asyncio.to_thread(_private_key, account.key.reveal(), passphrase)] if account.key else None
    # A server shows one of its keys, so ask first for the kinds that we can check.
    known = [kind for one in account.host_key for key in ssh_keys.keys_in(one) for kind in key.sig_algorithms]
    usual = [b"ssh-ed25519", *get_default_public_key_algs(), LEGACY_HOST_KEY]
    kinds = [kind.decode() for kind in dict.fromkeys([*known, *usual]) if kind in usual]
    _name_local_user()
    try:
        connection = await asyncssh.connect(
            account.host,
            account.port,
            username=account.username,
            password=account.password.reveal() if account.password else None,
            client_keys=keys,
            client_factory=lambda: verifier,
            known_hosts=([], [], []),
            server_host_key_algs=kinds,
            x509_trusted_certs=None,
            config=None,
            agent_path=None,
            gss_host=None,
            connect_timeout=CONNECT_SECONDS,
            keepalive_interval=30,
            utf8_decode_errors="replace",  # banners and error texts come in any character set
        )
    except asyncssh.HostKeyNotVerifiable:
        raise CallError(
            f"{account.host}:{account.port} shows the host key {verifier.shown}, which is not under `host_key`: "
            "add it there once the server's owner has confirmed it"
        ) from None
    try:
        return Session(connection, await connection.start_sftp_client())
    except BaseException:
        connection.abort()
        raise


@asynccontextmanager
async def opened(sftp: SFTPClient, path: str | bytes, mode: str) -> AsyncIterator[SFTPClientFile]:
    """Past a time limit the file is left open: a server that has stalled would not answer the close either."""
    file = await sftp.open(path, mode)
    try:
        yield file
    except Exception:
        with suppress(asyncssh.Error, OSError):
            await file.close()
        raise
    await file.close()


@contextmanager
def explained(account: SftpAccount, doing: str) -> Iterator[None]:
    """Turns whatever SSH or the network raises into an error that says where, and at what."""
    try:
        yield
    except (asyncssh.Error, OSError) as error:
        reason = "it took too long" if isinstance(error, TimeoutError) else str(error)[:200] or type(error).__name__
        raise CallError(f"{account.host}:{account.port}: cannot {doing}: {reason}") from None


def _name_local_user() -> None:
    """asyncssh will not connect for a uid that has no name, which is usual in a container."""
    try:
        getpass.getuser()
    except KeyError, OSError:
        os.environ["LOGNAME"] = "crossdock"


@lru_cache(64)
def _private_key(text: str, passphrase: str | None) -> SSHKey:
    """Cached, since a passphrase is slow on purpose."""
    try:
        return asyncssh.import_private_key(text, passphrase)
    except ValueError as error:
        raise CallError(f"`key` cannot be used ({error}): give a private key, as {{file: PATH}}") from None
