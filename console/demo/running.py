"""The demo from start to finish."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from aiohttp import ClientSession

from console import roles
from console.demo.stage import Stage, make_site, screen
from console.demo.story import NEW_CERTIFICATE, SCENES
from crossdock.credentials.passwords import FIRST_USER, first_operator
from crossdock.files.site_folder import DATA
from crossdock.runtime import logs
from crossdock.simulation.audit import audit_system
from crossdock.site import Site


@asynccontextmanager
async def played(folder: Path | None, *, stay: bool) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        root = folder or Path(stack.enter_context(TemporaryDirectory(prefix="crossdock-demo-")))
        audit = await stack.enter_async_context(audit_system())
        carriers_key = make_site(root, audit)
        logs.configure(stack.enter_context((root / DATA / "crossdock.log").open("w")))
        screen.print("Starting Temporal, a worker and the edge (the first time, Temporal is installed) ...")
        site = stack.enter_context(closing(Site(root)))
        running = await stack.enter_async_context(roles.everything(site))
        stage = Stage(running.gateway, await stack.enter_async_context(ClientSession()), carriers_key, audit)
        for play in SCENES:
            await play(stage)
        screen.print("\nEvery outcome is as it should be.", style="bold green")
        if stay:
            screen.print(_farewell(site))
        yield


def _farewell(site: Site) -> str:
    listen = site.loaded.config.listen
    return f"""
The site stays up until Ctrl-C.
  The console     http://{listen.console}  as {FIRST_USER}, with {first_operator(site.records)}
  Temporal's UI   http://{listen.temporal_ui}

Things to try, in the console or in another terminal:
  cd {quote(str(site.root))} && PATH={quote(str(Path(sys.executable).parent))}:$PATH
  crossdock alerts                                    # what needs a person
  crossdock trace LOAD-77                             # or PO-7001
  crossdock retry --partner stores                    # the ERP is back, and the 855 follows
  crossdock approve --partner courier
  crossdock certs import {NEW_CERTIFICATE} --partner abcd
  crossdock quarantine reprocess --all                # now that ABCD's new key is trusted
Or open W-5013 in Test mapping, and uncomment `rules` in its spec."""
