"""Which users count as a person, where an act takes two.

An admin who issues a password can sign in with it, and can then replace it as the user would. So the user counts only
once the password is replaced and somebody else has vouched that it was the user who did so.
"""

from datetime import datetime

from sqlalchemy import Connection

from crossdock.errors import CrossdockError
from crossdock.records import accounts
from crossdock.records.accounts import User, Visitor
from crossdock.records.schema import users


def obstacle(user: User, voucher: Visitor | None) -> str | None:
    """Why this admin cannot vouch for the user now. None as the `voucher` is a command on the server."""
    if not user.issued_by:
        return f"{user.name} counts as a person already"
    if not user.password_chosen_at:
        return f"{user.name} must first replace the password that an admin issued"
    if voucher and (voucher.person is None or voucher.name in user.issued_by):
        return (
            "it takes an admin who counts as a person and did not issue the password, or else "
            f"`crossdock users vouch {user.name}` on the server"
        )
    return None


def vouch(connection: Connection, name: str, actor: str) -> None:
    """By a command on the server."""
    _vouch(connection, accounts.existing(connection, name), None, actor)


def vouch_as(connection: Connection, name: str, admin: Visitor, seen: datetime) -> None:
    """`seen` is when the password was chosen, as the admin was shown it."""
    user = accounts.existing(connection, name)
    if user.password_chosen_at not in (None, seen):
        raise CrossdockError(f"the password of {name} has been changed since you opened the page: ask {name} again")
    _vouch(connection, user, admin, admin.actor)


def _vouch(connection: Connection, user: User, voucher: Visitor | None, actor: str) -> None:
    if problem := obstacle(user, voucher):
        raise CrossdockError(problem)
    connection.execute(users.update().where(users.c.name == user.name).values(issued_by=None))
    accounts.note(connection, actor, f"{user.name} is vouched for, and counts as a person")
