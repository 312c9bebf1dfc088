"""Users who sign in at an OpenID Connect provider. Each is known by issuer and subject, and never by name."""

import re
from collections.abc import Collection
from itertools import count

from sqlalchemy import Connection, select

from crossdock.records import accounts, events
from crossdock.records.schema import users


def admit(
    connection: Connection, issuer: str, subject: str, wanted_name: str, role: accounts.Role, partners: Collection[str]
) -> str:
    """Adds the user, or brings the role and partners up to date. Gives the user's name, which never changes."""
    access = {"role": role, "partners": sorted(partners) or None}
    described = accounts.described(role, partners)
    user = _known(connection, issuer, subject)
    if user is None:
        name = _free_name(connection, wanted_name)
        connection.execute(users.insert().values(name=name, password_hash="", issuer=issuer, subject=subject, **access))
        accounts.note(connection, events.SYSTEM, f"{name} is added, as {described}, by the groups at {issuer}")
        return name
    if user.access != described:
        if role == "viewer":
            accounts.withdraw_requests(connection, user.name, events.SYSTEM)
        connection.execute(users.update().where(users.c.name == user.name).values(**access))
        accounts.note(
            connection,
            events.SYSTEM,
            f"{user.name} is now {described}, and was {user.access}, by the groups at {issuer}",
        )
    return user.name


def turn_away(connection: Connection, issuer: str, subject: str) -> None:
    """For someone who is in no group now. The sessions from before end too."""
    if user := _known(connection, issuer, subject):
        accounts.close_sessions(connection, user.name)
        accounts.withdraw_requests(connection, user.name, events.SYSTEM)
        accounts.note(connection, events.SYSTEM, f"{user.name} is refused, since no group at {issuer} gives a role")


def _known(connection: Connection, issuer: str, subject: str) -> accounts.User | None:
    name = connection.scalar(select(users.c.name).where(users.c.issuer == issuer, users.c.subject == subject))
    return accounts.get(connection, name) if name else None


def _free_name(connection: Connection, wanted: str) -> str:
    plain = re.sub(r"[^a-z0-9_.@+-]+", "-", wanted.lower()).lstrip("_.@+-")[:90] or "user"
    candidates = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
    return next(name for name in candidates if not accounts.is_taken(connection, name))
