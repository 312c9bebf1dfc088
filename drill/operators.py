"""People who work the review queue through the API while the site is being killed: in bulk, and against each other.

None of them uses an override, so whatever they do, no bill may arrive twice.
"""

import asyncio
import sys
from itertools import count
from random import Random
from typing import Any

from aiohttp import ClientError, ClientSession, ClientTimeout

from drill.evidence import Evidence, Told
from drill.stage import Stage

REVIEWED = "HOOK"  # the carrier whose every bill waits for an approval
OPERATORS = 3
DOUBLE_CLICKS = 0.3


class Operators:
    def __init__(self, evidence: Evidence, http: ClientSession, url: str, token: str, seed: int) -> None:
        self._evidence, self._http, self._url = evidence, http, url
        self._headers, self._random = {"Authorization": f"Bearer {token}"}, Random(seed)
        self._acts, self._is_working = count(1), True

    @classmethod
    async def at(cls, stage: Stage, http: ClientSession, seed: int) -> Operators:
        role = next(role for role in stage.roles.values() if role.console)

        async def crossdock(*words: str) -> str:
            command = (sys.executable, "-m", "console", *words, "--site", str(role.folder))
            process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
            return (await process.communicate())[0].decode().strip()

        await crossdock("users", "add", "clerk", "--role", "operator")
        token = await crossdock("tokens", "add", "drill", "--user", "clerk")
        return cls(stage.evidence, http, f"http://{role.console}/api", token, seed)

    async def work(self) -> None:
        """Until `stop`, and then until every act that was asked for has its result."""
        await asyncio.gather(*(self._one_operator() for _ in range(OPERATORS)))

    def stop(self) -> None:
        self._is_working = False

    async def _one_operator(self) -> None:
        random = self._random
        while self._is_working:
            cause = random.choices(["routed_to_review", "sent_again", "not_conformant", None], [7, 1, 1, 1])[0]
            page = await self._insist("documents?limit=200&" + (f"cause={cause}" if cause else "status=duplicate"))
            ids = [document["id"] for document in page["items"]]
            self._evidence.reviewed.update(ids)
            await asyncio.sleep(random.uniform(0.1, 1.5))  # so that a colleague may get there first
            if cause == "routed_to_review" and random.random() < 0.3:
                await self._act("approve", {"filter": {"cause": cause}})
            elif len(ids) > (0 if cause else 1):  # a duplicate by itself would be an override
                verbs = {"routed_to_review": ["approve"], None: ["replay"]}.get(cause, ["approve", "replay", "reject"])
                await self._act(random.choice(verbs), {"ids": ids})

    async def _act(self, verb: str, chosen: dict[str, Any]) -> None:
        name = f"act-{next(self._acts)}"
        clicks = 2 if self._random.random() < DOUBLE_CLICKS else 1
        for lines in await asyncio.gather(
            *(self._insist(f"review/{verb}", chosen | {"id": name}) for _ in range(clicks))
        ):
            self._evidence.results.append(
                tuple(Told(name, verb, one["id"], one["done"], one["outcome"]) for one in lines)
            )

    async def _insist(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """The same request, with the same id, until it is answered."""
        while True:
            try:
                async with self._http.request(
                    "POST" if body else "GET",
                    f"{self._url}/{path}",
                    json=body,
                    headers=self._headers,
                    timeout=ClientTimeout(total=60),
                ) as response:
                    if response.status < 500:
                        assert response.ok, await response.text()
                        return await response.json()
            except ClientError, OSError:
                pass
            await asyncio.sleep(self._random.uniform(0.2, 1.0))
