"""Who may use the console: users, their sessions and API tokens, and the limit on guessing a password."""

import re
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Literal, get_args

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Connection, exists, func, select

from crossdock.errors import CrossdockError
from crossdock.records import approvals, events, zones
from crossdock.records.database import equalities
from crossdock.records.events import Event
from crossdock.records.schema import guesses, now, partner_keys, passes, users

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each can do all that those before it can

SESSION_LASTS = timedelta(hours=12)
GUESSES_COUNT_FOR = timedelta(minutes=15)
# The tight limit is on the pair, so that a stranger cannot easily lock a user out.
MOST_GUESSES = {("name", "address"): 5, ("name",): 50, ("address",): 100}

NO_ADMIN = "this site has no admin. To make one, run `crossdock users role NAME admin` on the server"

_NAME = re.compile(r"[a-z0-9][a-z0-9_.@+-]{0,99}")
_SESSION = passes.c.label.is_(None)
_IS_ADMIN = (users.c.role == "admin", users.c.disabled_at.is_(None))
_HAS_ADMIN = exists().where(*_IS_ADMIN).correlate(None)


class DisabledError(CrossdockError):
    pass


class User(Struct, frozen=True):
    name: str
    role: Role
    created_at: datetime
    partners: tuple[str, ...] | None  # None is every partner
    time_zone: str | None
    issuer: str | None  # the OpenID Connect provider, for a user who has no password here
    disabled_at: datetime | None
    signed_in_at: datetime | None
    issued_by: tuple[str, ...] | None  # the admins who may know the password: see `vouching`
    password_chosen_at: datetime | None

    @property
    def access(self) -> str:
        return described(self.role, self.partners)


class Token(Struct, frozen=True):
    holder: str
    label: str
    role: Role | None
    created_at: datetime
    expires_at: datetime | None
    issued_by: tuple[str, ...] | None  # the admins who may know it


class Visitor(Struct, frozen=True):
    """Whoever has shown a session or a token."""

    name: str
    role: Role
    token: str | None
    partners: frozenset[str] | None = None  # None is every partner
    time_zone: str | None = None  # None is the site's
    issued_by: tuple[str, ...] = ()  # the admins who may know the password or token that was shown
    site_has_admin: bool = True

    @property
    def person(self) -> str | None:
        """Who this counts as, where an act takes two people."""
        return None if self.issued_by else self.name

    @property
    def may_be(self) -> tuple[str, ...]:
        """Everyone who could be behind it, and so could know what it is shown."""
        return self.name, *self.issued_by

    @property
    def may_act(self) -> bool:
        return self.role != "viewer"

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def actor(self) -> str:
        return f"{self.name} (token {self.token})" if self.token else self.name


def listed(connection: Connection) -> list[User]:
    return _users(connection)


def get(connection: Connection, name: str) -> User | None:
    return next(iter(_users(connection, users.c.name == name)), None)


def existing(connection: Connection, name: str) -> User:
    if user := get(connection, name):
        return user
    raise CrossdockError(f"there is no user {name!r}: `crossdock users list` shows them")


def add(
    connection: Connection,
    name: str,
    role: Role,
    password_hash: str,
    actor: str,
    *,
    partners: Collection[str] = (),
    time_zone: str | None = None,
    issued_by: Collection[str] = (),
) -> None:
    _require_plain(name, "a user's name")
    if is_taken(connection, name):
        raise CrossdockError(f"the name {name!r} is taken")
    _require_sound(connection, role, partners)
    settings = {
        "partners": _names(partners),
        "time_zone": time_zone and zones.named(time_zone),
        "issued_by": _names(issued_by),
    }
    connection.execute(users.insert().values(name=name, role=role, password_hash=password_hash, **settings))
    note(connection, actor, f"{name} is added, as {described(role, partners)}")


def add_first(connection: Connection, name: str, password_hash: str) -> bool:
    if listed(connection):
        return False
    add(connection, name, "admin", password_hash, events.SYSTEM)
    return True


def is_taken(connection: Connection, name: str) -> bool:
    return name == events.SYSTEM or get(connection, name) is not None


def has_admin(connection: Connection) -> bool:
    return bool(connection.scalar(select(_HAS_ADMIN)))


def remove(connection: Connection, name: str, actor: str) -> None:
    existing(connection, name)
    withdraw_requests(connection, name, actor)
    connection.execute(passes.delete().where(passes.c.holder == name))
    connection.execute(users.delete().where(users.c.name == name))
    note(connection, actor, f"{name} is removed")


def set_access(
    connection: Connection, name: str, actor: str, *, role: Role | None = None, partners: Collection[str] | None = None
) -> User:
    """What is not given stays. No `partners` at all means every partner."""
    user = _local(connection, name, "role and partners")
    role, keys = role or user.role, tuple(sorted(set(user.partners or () if partners is None else partners)))
    if (role, keys or None) != (user.role, user.partners):
        _require_sound(connection, role, keys, kept=user.partners or ())
        if role == "viewer":
            withdraw_requests(connection, name, actor)
        _update(connection, name, role=role, partners=keys or None)
        note(connection, actor, f"{name} is now {described(role, keys)}, and was {user.access}")
    return existing(connection, name)


def set_time_zone(connection: Connection, name: str, time_zone: str | None, actor: str) -> None:
    zone = zones.named(time_zone) if time_zone else None
    if existing(connection, name).time_zone != zone:
        _update(connection, name, time_zone=zone)
        note(connection, actor, f"{name} now has the time zone {zone or 'of the site'}")


def disable(connection: Connection, name: str, actor: str) -> None:
    """It ends the user's sessions. The tokens are refused until the user is enabled again."""
    if not existing(connection, name).disabled_at:
        withdraw_requests(connection, name, actor)
        _update(connection, name, disabled_at=now())
        close_sessions(connection, name)
        note(connection, actor, f"{name} is disabled")


def enable(connection: Connection, name: str, actor: str) -> None:
    if existing(connection, name).disabled_at:
        _update(connection, name, disabled_at=None)
        note(connection, actor, f"{name} is enabled")


def set_password(
    connection: Connection, name: str, password_hash: str, actor: str, *, issued_by: Collection[str] = ()
) -> None:
    """For somebody else. A command on the server has no `issued_by`, since whoever runs one is trusted."""
    _replace_password(connection, name, password_hash, actor, issued_by=_names(issued_by), password_chosen_at=None)


def choose_password(connection: Connection, name: str, password_hash: str) -> None:
    _replace_password(connection, name, password_hash, name, password_chosen_at=now())


def keeping_an_admin(connection: Connection, change: Callable[[Connection], object]) -> None:
    """So that the console cannot lock its admins out. A provider can be down, so one with a password must stay."""
    before = _users(connection, *_IS_ADMIN)
    change(connection)
    after = _users(connection, *_IS_ADMIN)
    if before and not after:
        raise CrossdockError(f"{before[0].name} is the last admin: make another user an admin first")
    if (local := [one for one in before if not one.issuer]) and all(one.issuer for one in after):
        raise CrossdockError(f"{local[0].name} is the last admin with a password: make another user an admin first")


def withdraw_requests(connection: Connection, name: str, actor: str) -> None:
    """Someone who may no longer act is not the first of two people either."""
    if count := approvals.remove_all_by(connection, name):
        note(connection, actor, f"requests by {name} for a second person's approval are withdrawn: {count:,}")


def rename_partner(connection: Connection, old: str, new: str) -> None:
    for user in listed(connection):
        if user.partners and old in user.partners:
            _update(connection, user.name, partners=sorted({*user.partners, new} - {old}))


def described(role: Role, partners: Collection[str] | None) -> str:
    return f"{role} for {', '.join(sorted(partners))}" if partners else role


def password_hash_of(connection: Connection, name: str) -> str | None:
    found: str | None = connection.scalar(select(users.c.password_hash).where(users.c.name == name))
    return found


def take_guess(connection: Connection, name: str, address: str) -> bool:
    """Counted before the password is tested, so that guesses made side by side cannot pass the limit."""
    connection.execute(guesses.delete().where(guesses.c.at < now() - GUESSES_COUNT_FOR))
    guess = {"name": _digest(name), "address": address}  # people type their password where the name goes
    for columns, most in MOST_GUESSES.items():
        alike = (guesses.c[column] == guess[column] for column in columns)
        if connection.execute(select(func.count()).where(*alike)).scalar_one() >= most:
            return False
    connection.execute(guesses.insert().values(at=now(), **guess))
    return True


def open_session(connection: Connection, name: str, address: str) -> str:
    if existing(connection, name).disabled_at:
        raise DisabledError("this account is disabled: ask an admin")
    _update(connection, name, signed_in_at=now())
    connection.execute(guesses.delete().where(guesses.c.name == _digest(name), guesses.c.address == address))
    connection.execute(passes.delete().where(_SESSION, passes.c.expires_at < now()))
    return _issue(connection, holder=name, expires_at=now() + SESSION_LASTS)


def close_session(connection: Connection, secret: str) -> None:
    connection.execute(passes.delete().where(_SESSION, passes.c.sha256 == _digest(secret)))


def close_sessions(connection: Connection, name: str) -> None:
    connection.execute(passes.delete().where(passes.c.holder == name, _SESSION))


def add_token(
    connection: Connection,
    name: str,
    label: str,
    role: Role | None,
    days: int | None,
    actor: str,
    *,
    issued_by: Collection[str] = (),
) -> str:
    if existing(connection, name).issuer:
        raise CrossdockError(f"{name} signs in at a provider, which could not end a token: add a user for the program")
    _require_plain(label, "a token's label")
    if any(token.label == label for token in tokens(connection, name)):
        raise CrossdockError(f"{name} has a token {label!r} already: revoke it first")
    note(connection, actor, f"{name} has a new token, {label}" + (f", as {role} at most" if role else ""))
    ends, others = now() + timedelta(days) if days else None, _names(set(issued_by) - {name})
    return _issue(connection, holder=name, label=label, role=role, expires_at=ends, issued_by=others)


def revoke_token(connection: Connection, name: str, label: str, actor: str) -> None:
    if not connection.execute(passes.delete().where(passes.c.holder == name, passes.c.label == label)).rowcount:
        raise CrossdockError(f"{name} has no token {label!r}")
    note(connection, actor, f"the token {label} of {name} is revoked")


def tokens(connection: Connection, name: str | None = None) -> list[Token]:
    query = select(passes).where(~_SESSION, *equalities(passes, holder=name)).order_by(*passes.c["holder", "label"])
    return convert(connection.execute(query).all(), list[Token], from_attributes=True)


def visitor(connection: Connection, secret: str, *, is_token: bool) -> Visitor | None:
    kind: ColumnElement[bool] = ~_SESSION if is_token else _SESSION
    of_pass = (passes.c.role.label("most"), passes.c.label, passes.c.issued_by.label("token_issued_by"))
    query = select(users, *of_pass, _HAS_ADMIN.label("has_admin")).where(
        passes.c.sha256 == _digest(secret),
        users.c.name == passes.c.holder,
        users.c.disabled_at.is_(None),
        kind,
        passes.c.expires_at.is_(None) | (passes.c.expires_at > now()),
    )
    row = connection.execute(query).first()
    if row is None:
        return None
    return Visitor(
        name=row.name,
        role=min(row.role, row.most or row.role, key=ROLES.index),
        token=row.label,
        partners=frozenset(row.partners) if row.partners else None,
        time_zone=row.time_zone,
        issued_by=tuple((row.token_issued_by if is_token else row.issued_by) or ()),
        site_has_admin=row.has_admin,
    )


def note(connection: Connection, actor: str, detail: str) -> None:
    events.add(connection, [Event(actor=actor, action="account", detail=detail)])


def _replace_password(connection: Connection, name: str, password_hash: str, actor: str, **columns: object) -> None:
    """It ends the user's sessions, and lifts any lock."""
    _local(connection, name, "password")
    _update(connection, name, password_hash=password_hash, **columns)
    close_sessions(connection, name)
    connection.execute(guesses.delete().where(guesses.c.name == _digest(name)))
    note(connection, actor, f"{name} has a new password")


def _names(names: Collection[str]) -> list[str] | None:
    return sorted(set(names)) or None


def _issue(connection: Connection, **columns: object) -> str:
    secret = f"crossdock_{token_urlsafe(32)}"
    connection.execute(passes.insert().values(sha256=_digest(secret), **columns))
    return secret


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def _require_plain(name: str, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise CrossdockError(f"{what} takes up to 100 small letters, digits and _ . @ + -")


def _require_sound(connection: Connection, role: Role, partners: Collection[str], kept: Collection[str] = ()) -> None:
    """A partner that has left the configuration may be `kept`, since its documents are still there."""
    if role == "admin" and partners:
        raise CrossdockError("an admin cannot be limited to partners, since an admin could lift the limit")
    if unknown := set(partners) - {*kept, *connection.scalars(select(partner_keys.c.key))}:
        raise CrossdockError(f"there is no partner {min(unknown)[:100]!r}")


def _users(connection: Connection, *conditions: ColumnElement[bool]) -> list[User]:
    rows = connection.execute(select(users).where(*conditions).order_by(users.c.name))
    return convert(rows.all(), list[User], from_attributes=True)


def _local(connection: Connection, name: str, what: str) -> User:
    user = existing(connection, name)
    if user.issuer:
        raise CrossdockError(f"{name} signs in at {user.issuer}: change the {what} there")
    return user


def _update(connection: Connection, name: str, **columns: object) -> None:
    connection.execute(users.update().where(users.c.name == name).values(**columns))
