"""Passwords: making, hashing and testing them."""

from functools import cache
from secrets import choice

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from crossdock.errors import CrossdockError
from crossdock.records import accounts
from crossdock.records.database import Database

FIRST_USER = "admin"
SHORTEST = 12

_HASHER = PasswordHasher()
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def first_operator(records: Database) -> str | None:
    """Make `FIRST_USER` if there is no user yet. Its password is given this once, and is kept nowhere."""
    if records.read_now(accounts.listed):
        return None
    password = generated()
    return password if records.write_now(accounts.add_first, FIRST_USER, hashed(password)) else None


def generated() -> str:
    return "-".join("".join(choice(_UNMISTAKABLE) for _ in range(5)) for _ in range(4))


def hashed(password: str) -> str:
    if len(password) < SHORTEST:
        raise CrossdockError(f"a password needs at least {SHORTEST} characters")
    return _HASHER.hash(password)


def is_right(password: str, password_hash: str | None) -> bool:
    """It takes as long for a user who does not exist."""
    try:
        return _HASHER.verify(password_hash or _decoy(), password)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hashed(generated())
