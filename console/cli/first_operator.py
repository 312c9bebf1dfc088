"""A site's first user, whose password is shown once."""

import sys

from console.cli import output
from crossdock.passwords import FIRST_USER, first_operator
from crossdock.site import Site


def announce(site: Site) -> None:
    """It goes to standard output, apart from the log."""
    if password := first_operator(site.records):
        address = site.loaded.config.listen.console
        output.say(f"Sign in at http://{address} as {FIRST_USER}, with {password} (it is shown only this once).")
        sys.stdout.flush()
