"""Who may use the console: users, their sessions and API tokens, and the limit on guessing a password."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Literal, get_args

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Connection, func, select

from crossdock.errors import CrossdockError
from crossdock.records import events
from crossdock.records.database import equalities
from crossdock.records.events import Event
from crossdock.records.schema import guesses, now, passes, users

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each can do all that those before it can

SESSION_LASTS = timedelta(hours=12)
GUESSES_COUNT_FOR = timedelta(minutes=15)
# The tight limit is on the pair, so that a stranger cannot easily lock a user out.
MOST_GUESSES = {("name", "address"): 5, ("name",): 50, ("address",): 100}

_NAME = re.compile(r"[a-z0-9][a-z0-9_.@+-]{0,99}")
_SESSION = passes.c.label.is_(None)


class User(Struct, frozen=True):
    name: str
    role: Role
    created_at: datetime


class Token(Struct, frozen=True):
    holder: str
    label: str
    role: Role | None
    created_at: datetime
    expires_at: datetime | None


class Visitor(Struct, frozen=True):
    """Whoever has shown a session or a token."""

    name: str
    role: Role
    token: str | None
    partners: frozenset[str] | None = None  # None is every partner
    time_zone: str | None = None  # None is the site's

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
    return convert(connection.execute(select(users).order_by(users.c.name)).all(), list[User], from_attributes=True)


def add(
    connection: Connection,
    name: str,
    role: Role,
    password_hash: str,
    actor: str,
    *,
    partners: Collection[str] = (),
    time_zone: str | None = None,
) -> None:
    _require_plain(name, "a user's name")
    if name == events.SYSTEM or password_hash_of(connection, name):
        raise CrossdockError(f"the name {name!r} is taken")
    connection.execute(
        users.insert().values(
            name=name, role=role, password_hash=password_hash, partners=sorted(partners) or None, time_zone=time_zone
        )
    )
    _note(connection, actor, f"{name} is added, as {role}")


def add_first(connection: Connection, name: str, password_hash: str) -> bool:
    if listed(connection):
        return False
    add(connection, name, "admin", password_hash, events.SYSTEM)
    return True


def remove(connection: Connection, name: str, actor: str) -> None:
    _require_user(connection, name)
    connection.execute(passes.delete().where(passes.c.holder == name))
    connection.execute(users.delete().where(users.c.name == name))
    _note(connection, actor, f"{name} is removed")


def set_role(connection: Connection, name: str, role: Role, actor: str) -> None:
    _require_user(connection, name)
    connection.execute(users.update().where(users.c.name == name).values(role=role))
    _note(connection, actor, f"{name} is now {role}")


def set_password(connection: Connection, name: str, password_hash: str, actor: str) -> None:
    """It ends the user's sessions, and lifts any lock."""
    _require_user(connection, name)
    connection.execute(users.update().where(users.c.name == name).values(password_hash=password_hash))
    connection.execute(passes.delete().where(passes.c.holder == name, _SESSION))
    connection.execute(guesses.delete().where(guesses.c.name == _digest(name)))
    _note(connection, actor, f"{name} has a new password")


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
    connection.execute(guesses.delete().where(guesses.c.name == _digest(name), guesses.c.address == address))
    connection.execute(passes.delete().where(_SESSION, passes.c.expires_at < now()))
    return _issue(connection, holder=name, expires_at=now() + SESSION_LASTS)


def close_session(connection: Connection, secret: str) -> None:
    connection.execute(passes.delete().where(_SESSION, passes.c.sha256 == _digest(secret)))


def add_token(connection: Connection, name: str, label: str, role: Role | None, days: int | None, actor: str) -> str:
    _require_user(connection, name)
    _require_plain(label, "a token's label")
    if any(token.label == label for token in tokens(connection, name)):
        raise CrossdockError(f"{name} has a token {label!r} already: revoke it first")
    _note(connection, actor, f"{name} has a new token, {label}")
    return _issue(connection, holder=name, label=label, role=role, expires_at=now() + timedelta(days) if days else None)


def revoke_token(connection: Connection, name: str, label: str, actor: str) -> None:
    if not connection.execute(passes.delete().where(passes.c.holder == name, passes.c.label == label)).rowcount:
        raise CrossdockError(f"{name} has no token {label!r}")
    _note(connection, actor, f"the token {label} of {name} is revoked")


def tokens(connection: Connection, name: str | None = None) -> list[Token]:
    query = select(passes).where(~_SESSION, *equalities(passes, holder=name)).order_by(*passes.c["holder", "label"])
    return convert(connection.execute(query).all(), list[Token], from_attributes=True)


def visitor(connection: Connection, secret: str, *, is_token: bool) -> Visitor | None:
    kind: ColumnElement[bool] = ~_SESSION if is_token else _SESSION
    query = select(users, passes.c.role.label("most"), passes.c.label).where(
        passes.c.sha256 == _digest(secret),
        users.c.name == passes.c.holder,
        users.c.disabled_at.is_(None),
        kind,
        passes.c.expires_at.is_(None) | (passes.c.expires_at > now()),
    )
    row = connection.execute(query).first()
    if row is None:
        return None
    role = min(row.role, row.most or row.role, key=ROLES.index)
    return Visitor(row.name, role, row.label, frozenset(row.partners) if row.partners else None, row.time_zone)


def _issue(connection: Connection, **columns: object) -> str:
    secret = f"crossdock_{token_urlsafe(32)}"
    connection.execute(passes.insert().values(sha256=_digest(secret), **columns))
    return secret


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def _require_plain(name: str, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise CrossdockError(f"{what} takes up to 100 small letters, digits and _ . @ + -")


def _require_user(connection: Connection, name: str) -> None:
    if not password_hash_of(connection, name):
        raise CrossdockError(f"there is no user {name!r}: `crossdock users list` shows them")


def _note(connection: Connection, actor: str, detail: str) -> None:
    events.add(connection, [Event(actor=actor, action="account", detail=detail)])
