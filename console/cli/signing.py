"""Whose a command is. Anyone can type any name, so only a token makes it a person's."""

import os
from getpass import getuser
from typing import NamedTuple

from crossdock.errors import CrossdockError
lazy from crossdock.records import accounts
lazy from crossdock.site import Site

TOKEN = "CROSSDOCK_TOKEN"


class Signer(NamedTuple):
    actor: str
    person: str | None


def signer(site: Site, by: str = "") -> Signer:
    if not (token := os.environ.get(TOKEN, "").strip()):
        return Signer(by or getuser(), None)
    visitor = site.records.read_now(accounts.visitor, token, is_token=True)
    if not visitor or not visitor.may_act or visitor.partners is not None:
        raise CrossdockError(f"{TOKEN} is not the valid token of a user who may act for every partner")
    if by not in ("", visitor.name):
        raise CrossdockError(f"{TOKEN} is a token of {visitor.name}, so leave out --by")
    return Signer(visitor.actor, visitor.person)
