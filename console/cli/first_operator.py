"""A site's first user, whose password is shown once."""

import sys

from console.cli import output
from crossdock.credentials.passwords import FIRST_USER, first_operator
from crossdock.records import accounts
from crossdock.site import Site


def announce(site: Site) -> None:
    if password := first_operator(site.records):
        address = site.loaded.config.listen.console_url
        output.say(f"Sign in at {address} as {FIRST_USER}, with {password} (it is shown only this once).")


def announce_on_a_terminal(site: Site) -> None:
    """Under a supervisor, standard output is the log, which is no place for a password."""
    if sys.stdout.isatty():
        announce(site)
    elif not site.records.read_now(accounts.listed):
        output.complain(f"The console has no user yet. Add one: crossdock users add {FIRST_USER} --role admin")
    warn_if_no_admin(site)


def warn_if_no_admin(site: Site) -> None:
    """A site that was made before there was such a role has none."""
    if site.records.read_now(accounts.listed) and not site.records.read_now(accounts.has_admin):
        output.complain(f"note: {accounts.NO_ADMIN}")
