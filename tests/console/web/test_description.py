"""The API against its OpenAPI description, with requests that Schemathesis makes from that alone."""

import asyncio
import os
import sys
from pathlib import Path

from console import operating
from tests.console.web.busy_site import served

# A longer run takes other options here, such as `--max-examples 200 --seed 7`.
OPTIONS = os.environ.get("CROSSDOCK_SCHEMATHESIS", "--phases fuzzing --max-examples 4 --seed 1").split()

# Without real ids, nearly every answer would be a 404.
SETTINGS = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "403", "404", "409"]
"""
BOUND = """
[dictionaries.{name}]
values = {values}

[[operations]]
include-path-regex = "^/api/{name}/[{{]id"
parameters = {{ "path.id" = {{ dictionary = "{name}", probability = 0.8 }} }}
"""


async def test_schemathesis_finds_no_failure(busy_site, tmp_path, temporal, monkeypatch):
    monkeypatch.setattr(operating, "PARKED_SECONDS", 0.05)
    monkeypatch.setattr(operating, "SEND_SECONDS", 0.5)
    ids = {name: list(some) for name, some in busy_site.ids.items()}
    ids |= {"partners": ["abcd", "van"], "queues": ["audit", "partner:abcd"]}
    bound = (BOUND.format(name=name, values=values) for name, values in ids.items())
    (tmp_path / "schemathesis.toml").write_text(SETTINGS + "".join(bound))

    async with served(busy_site, tmp_path / "site", temporal) as console:
        token = console.token("admin", "schemathesis").headers["Authorization"]
        process = await asyncio.create_subprocess_exec(
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{console.url}/api/openapi.json"),
            *("--header", f"Authorization: {token}", "--checks", "all", "--generation-database", "none", *OPTIONS),
            cwd=tmp_path,
            env=os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("schemathesis_checks.py"))},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        not_allowed = await console.api.ask("DELETE", "/api/quarantine/dismiss")
        null = await console.api.ask("GET", "/api/documents?status=null")
        said = (await process.communicate())[0].decode()

    (tmp_path / "report.txt").write_text(said)
    assert process.returncode == 0, said
    assert (not_allowed.status, not_allowed.headers["Allow"]) == (405, "POST")
    assert null.status == 400
    assert ("GET", "/api/documents/{id}") in console.reached
