"""A real OpenID Connect provider on loopback: oidc-provider, installed once from npm into the cache of the user."""

import asyncio
import json
import os
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import mkdtemp

import platformdirs
from aiohttp import ClientSession, CookieJar
from yarl import URL

from workers.programs import find_or_install

PACKAGE = "oidc-provider@9.18.0"
SECRET = "tests only: a+b%c/d"


class Provider:
    def __init__(self, file):
        self.file, self.issuer = file, None
        self.knows({})

    def knows(self, people, other_key=False):
        """Each person's claims, by subject. With `other_key`, it publishes a key that it does not sign with."""
        self.file.write_text(json.dumps({"people": people, "other_key": other_key}))

    async def answer(self, request, subject):
        """Goes through its pages as a person would, or cancels as nobody. Gives the address that it sends back to."""
        async with ClientSession(cookie_jar=CookieJar(unsafe=True)) as browser:
            address, form = URL(request), None
            while address.origin() == URL(self.issuer):
                async with browser.request("POST" if form else "GET", address, data=form, allow_redirects=False) as got:
                    if "Location" in got.headers:
                        address, form = address.join(URL(got.headers["Location"])), None
                    elif subject is None:
                        address /= "abort"
                    else:
                        prompt = re.search(r'name="prompt" value="(\w+)"', await got.text())[1]
                        form = {"prompt": prompt, "login": subject, "password": "any"}
            return address


@asynccontextmanager
async def running_provider(folder):
    node = await find_or_install("node", "nodejs>=26")
    provider = Provider(folder / "directory.json")
    script = Path(__file__).with_suffix(".mjs")
    arguments = (script, await _installed(node), provider.file, SECRET)
    process = await asyncio.create_subprocess_exec(node, *arguments, stdout=PIPE, stderr=DEVNULL)
    try:
        provider.issuer = (await process.stdout.readline()).decode().strip()
        assert provider.issuer.startswith("http://127.0.0.1:"), "the provider did not start"
        yield provider
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def _installed(node):
    cache = platformdirs.user_cache_path("crossdock", ensure_exists=True)
    if not (cache / PACKAGE).exists():
        draft, path = cache / mkdtemp(prefix="npm-", dir=cache), f"{node.parent}{os.pathsep}{os.environ['PATH']}"
        command = (
            shutil.which("npm", path=path),
            "install",
            "--prefix",
            draft,
            "--ignore-scripts",
            "--no-audit",
            PACKAGE,
        )
        npm = await asyncio.create_subprocess_exec(*command, env=os.environ | {"PATH": path})
        assert await npm.wait() == 0
        # The link comes last, so that an install which was interrupted is never used.
        (draft / "link").symlink_to(draft)
        (draft / "link").replace(cache / PACKAGE)
    return cache / PACKAGE
