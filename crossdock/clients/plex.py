"""Plex's EDI API, as a third party's copy of its OpenAPI description gives it."""

from base64 import b64encode
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

import msgspec
from aiohttp import ClientSession

from crossdock.clients import UncertainError
from crossdock.clients.http import body_of, request
from crossdock.config.plex import PlexMailbox

# What an answer may hold beside a document, and so the most that a list of logs may take.
SPARE_BYTES = 64_000_000


class Log(msgspec.Struct):
    id: str | int


class _Document(msgspec.Struct, rename="camel"):
    raw_document: bytes | None = None


class PlexApi:
    def __init__(self, http: ClientSession, mailbox: PlexMailbox, within: timedelta) -> None:
        self._http, self._mailbox, self._within = http, mailbox, within

    async def logs(self, begin: datetime, end: datetime, **filters: str | None) -> list[str]:
        window = {"logDateBegin": f"{begin:%Y-%m-%dT%H:%M:%SZ}", "logDateEnd": f"{end:%Y-%m-%dT%H:%M:%SZ}"}
        query = {"mailboxId": self._mailbox.mailbox_id, **window, **{k: v for k, v in filters.items() if v}}
        return [str(log.id) for log in _decode(await self._call("GET", "logs", params=query), list[Log])]

    async def document(self, log: str, limit: int) -> bytes | None:
        answer = await self._call("GET", f"documents/{quote(log, safe='')}", most=limit * 4 // 3 + SPARE_BYTES)
        return _decode(answer, _Document).raw_document

    async def create_log(self, *, name: str, number: str, interchange: str, status: str) -> str | int:
        log = {"documentName": name, "documentNumber": number, "interchangeNo": interchange, "status": status}
        return _decode(await self._call("POST", "logs", json=log | {"mailboxId": self._mailbox.mailbox_id}), Log).id

    async def add_document(self, log: str | int, data: bytes, standard: str) -> None:
        document = {"rawDocument": b64encode(data).decode(), "standard": standard}
        await self._call("POST", f"documents/{quote(str(log), safe='')}", json=document)

    async def receive(self, log: str | int) -> None:
        await self._call("PUT", "logs/inbound-receive", json={"ediResourceIds": [log]})

    async def _call(self, method: str, path: str, most: int = SPARE_BYTES, **options: Any) -> bytes:
        mailbox = self._mailbox
        url = f"{str(mailbox.url).rstrip('/')}/edi/v1/{path}"
        headers = {
            "X-Plex-Connect-Api-Key": mailbox.api_key.reveal(),
            "X-Plex-Connect-Customer-Id": mailbox.customer_id,
        }
        async with request(
            self._http, method, url, within=self._within, ca_file=mailbox.ca_file, headers=headers, **options
        ) as response:
            return await body_of(response, most)


def _decode[T](answer: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(answer, type=kind)
    except msgspec.DecodeError as error:
        raise UncertainError(f"Plex's answer is not what its API describes: {error}") from None
