"""Who gets in, and how much trying is put up with."""

import hmac
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import structlog
from asyncssh import SSHKey, SSHServer, SSHServerConnection
from asyncssh.constants import DISC_NO_MORE_AUTH_METHODS_AVAILABLE, DISC_TOO_MANY_CONNECTIONS
from asyncssh.saslprep import SASLPrepError, saslprep
from cachetools import TLRUCache

from crossdock.config.sftp import HostedSftp, SignInLimits
from crossdock.credentials import ssh_keys
from crossdock.errors import CrossdockError
from crossdock.site import Site
from edge.connections import Caps, open_files
from edge.gateway import Gateway
from edge.proxies import is_proxy
from edge.sftp.folders import Folders
from edge.sftp.session import Session

log = structlog.get_logger()

SHARE_OF_OPEN_FILES = 16  # for connections that have signed in, and as much for those that have not


class Door:
    """What one listener knows of its callers. A name is never locked for all addresses, or anyone could lock it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.connections: set[SSHServerConnection] = set()
        self.strangers: dict[SSHServerConnection, str] = {}
        self.signed_in: dict[SSHServerConnection, str] = {}  # with their partners
        self._most = open_files() // SHARE_OF_OPEN_FILES
        self._wrong: TLRUCache[tuple[str, str | None], int] = TLRUCache(
            100_000, lambda _caller, _count, moment: moment + self.limits.locked_for.total_seconds()
        )

    @property
    def limits(self) -> SignInLimits:
        return self._site.loaded.config.limits.sftp

    def is_crowded(self, address: str) -> bool:
        caps = Caps(self.limits.signing_in, self.limits.signing_in_per_address).within(self._most)
        is_shared = is_proxy(address, self._site.loaded.config.listen.trusted_proxies)
        waiting = Counter(self.strangers.values())
        return waiting.total() >= caps.in_all or (waiting[address] >= caps.per_address and not is_shared)

    def has_room_for(self, partner: str) -> bool:
        """Once it has signed in, a caller is known by its partner, whatever its address."""
        caps = Caps(self.limits.connections, self.limits.connections_per_partner).within(self._most)
        held = Counter(self.signed_in.values())
        return held.total() < caps.in_all and held[partner] < caps.per_address

    def is_locked(self, address: str, username: str) -> bool:
        return (
            self._wrong.get((address, username), 0) >= self.limits.wrong_passwords_per_name
            or self._wrong.get((address, None), 0) >= self.limits.wrong_passwords_per_address
        )

    def note_wrong_password(self, address: str, username: str) -> None:
        for caller in ((address, username), (address, None)):
            self._wrong[caller] = self._wrong.get(caller, 0) + 1

    def shut(self) -> None:
        for connection in list(self.connections):
            connection.close()


class SignIn(SSHServer):
    """One connection. What is not allowed here, such as forwarding, asyncssh refuses."""

    def __init__(self, gateway: Gateway, door: Door) -> None:
        self._gateway, self._door = gateway, door
        self._refusals = 0
        self._partners: dict[str, str] = {}  # by the names whose password or key has fitted
        self._sessions: set[Session] = set()

    def connection_made(self, conn: SSHServerConnection) -> None:
        self._connection, self._address = conn, str(conn.get_extra_info("peername", ("",))[0])
        if self._door.is_crowded(self._address):
            conn.disconnect(DISC_TOO_MANY_CONNECTIONS, "too many connections are signing in")
            return
        self._door.connections.add(conn)
        self._door.strangers[conn] = self._address

    def connection_lost(self, exc: Exception | None) -> None:
        self._door.connections.discard(self._connection)
        self._door.strangers.pop(self._connection, None)
        self._door.signed_in.pop(self._connection, None)

    def auth_completed(self) -> None:
        self._door.strangers.pop(self._connection, None)
        partner = self._partners[self._connection.get_extra_info("username")]
        if self._door.has_room_for(partner):
            self._door.signed_in[self._connection] = partner
        else:
            log.warning("too many SFTP connections (limits.sftp)", partner=partner, address=self._address)
            self._connection.disconnect(DISC_TOO_MANY_CONNECTIONS, "too many connections are open: close some")

    def password_auth_supported(self) -> bool:
        return True

    def public_key_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        def fits(account: HostedSftp) -> bool:
            return bool(account.password and hmac.compare_digest(_normal(account.password.reveal()), _normal(password)))

        if self._door.is_locked(self._address, username[:64]):
            self._connection.disconnect(DISC_NO_MORE_AUTH_METHODS_AVAILABLE, "too many wrong passwords: try later")
            return False
        if await self._admits(username, fits):
            return True
        self._door.note_wrong_password(self._address, username[:64])
        # Not the name as it was given: a client that is set up wrongly gives its password there.
        partner, _ = await self._account_named(username) or (None, None)
        log.warning("SFTP password refused", partner=partner, address=self._address)
        return False

    async def validate_public_key(self, username: str, key: SSHKey) -> bool:
        return await self._admits(username, lambda account: ssh_keys.is_among(key, account.public_keys))

    def session_requested(self) -> Session | bool:
        self._sessions = {session for session in self._sessions if not session.ended}
        if len(self._sessions) >= self._door.limits.sessions_per_connection:
            return False
        partner = self._partners[self._connection.get_extra_info("username")]
        session = Session(lambda channel: Folders(channel, self._gateway, partner))
        self._sessions.add(session)
        return session

    async def _account_named(self, username: str) -> tuple[str, HostedSftp] | None:
        for key, partner in (await self._gateway.site.config()).partners.items():
            if partner.inbound.sftp and _normal(partner.inbound.sftp.username) == _normal(username):
                return key, partner.inbound.sftp
        return None

    async def _admits(self, username: str, fits: Callable[[HostedSftp], bool]) -> bool:
        if found := await self._account_named(username):
            key, account = found
            try:
                if fits(account):
                    self._partners[username] = key
                    return True
            except CrossdockError as error:
                log.error("an SFTP sign-in cannot be checked", partner=key, error=str(error))
        self._refusals += 1
        if self._refusals >= self._door.limits.refusals_per_connection:
            self._connection.disconnect(DISC_NO_MORE_AUTH_METHODS_AVAILABLE, "too many failed sign-ins")
        return False


def _normal(text: str) -> bytes:
    """asyncssh does this to a caller's name, and to its password by one way of signing in and not by another."""
    with suppress(SASLPrepError):
        text = saslprep(text)
    return text.encode()
