"""What is not JSON: originals, proofs and metrics."""

import asyncio
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated

from aiohttp import web
from msgspec import Meta
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from console.limited_site import whole_gateway
from console.views import attachments, file_names
from console.views.file_names import saved_as
from console.web import queries
from console.web.calls import Call, ForbiddenError, NotFoundError, found, require_content
from console.web.queries import Asked, One
from crossdock.containers.detection import HEAD_BYTES
from crossdock.credentials import certificates
from crossdock.intake.originals import NoOriginalError, as_received
from crossdock.monitoring import metrics
from crossdock.proof import bundles
from crossdock.records import deliveries, documents, members, outbound, quarantine
from crossdock.records.schema import now
from crossdock.syntax import passwords
from crossdock.syntax.embedded import embedded_in
from crossdock.syntax.original import file_ending
from crossdock.syntax.outgoing import without_passwords

_MAY_HOLD_A_PASSWORD = "a file as it came may hold its sender's password, so this takes the operator role"


async def document_original(call: Call, asked: One) -> web.StreamResponse:
    """One document and its envelope, as they were received. For a viewer, its passwords are masked."""
    row = await queries.stored(call, asked.id)
    site = whole_gateway(call.gateway).site  # the file may hold other partners' documents, and none of them is given
    delivery = await site.records.read(deliveries.get, row.delivery)
    try:
        data = await asyncio.to_thread(as_received, site, delivery, row, masked=not call.visitor.may_act)
    except NoOriginalError as error:
        raise NotFoundError(str(error)) from None
    name = file_names.after_number(row.number or row.control or row.id, file_ending(row.standard))
    return web.Response(body=data, headers=saved_as(name))


class Numbered(One, frozen=True):
    number: Annotated[int, Meta(ge=1, le=10**6)]


async def embedded_attachment(call: Call, asked: Numbered) -> web.StreamResponse:
    """A file that a UBL or CII document holds as base64."""
    row = await queries.stored(call, asked.id)
    require_content(row.text, row.id)
    files = await asyncio.to_thread(embedded_in, documents.document_of(row))
    file = found(next(iter(files[asked.number - 1 :]), None), "attachment", str(asked.number))
    if not call.visitor.may_act and await asyncio.to_thread(passwords.stand_in, [file.content]):
        raise ForbiddenError(_MAY_HOLD_A_PASSWORD)
    return web.Response(body=file.content, headers=saved_as(attachments.file_name(file.name, file.media_type)))


async def delivery_attachment(call: Call, asked: Numbered) -> web.StreamResponse:
    """An attachment that came in a delivery's container. One that may hold a password is for operators."""
    member = await call.records.read(members.attachment, asked.id, asked.number)
    member = found(member, "attachment", f"{asked.id}/{asked.number}")
    require_content(member.sha256, asked.id)
    delivery = await call.records.read(deliveries.get, asked.id)
    name = attachments.file_name(attachments.name_of(member, delivery), member.media_type)
    return await _raw(call, member.sha256 or "", lambda _: name, restricted=member.restricted)


async def delivery_original(call: Call, asked: One) -> web.StreamResponse:
    """A delivery's bytes, exactly as they came. For operators."""
    delivery = found(await call.records.read(deliveries.find, asked.id), "delivery", asked.id)
    require_content(not delivery.pruned_at, delivery.id)
    first = await call.records.read(documents.brief_page, documents.Filter(delivery=delivery.id), limit=2)
    if (
        not delivery.filename
        and len(first) == 1
        and first[0].number
        and not await call.records.read(members.of_delivery, delivery.id)
    ):
        name = file_names.after_number(first[0].number, file_ending(first[0].standard))
    else:
        name = delivery.filename or delivery.id
    return await _raw(call, delivery.sha256, partial(file_names.after_senders, name))


async def quarantined_original(call: Call, asked: One) -> web.StreamResponse:
    """A refused message's bytes. For operators."""
    refused = found(await call.records.read(quarantine.find, asked.id), "quarantine record", asked.id)
    name = refused.headers.get(quarantine.FILENAME) or refused.id
    return await _raw(call, refused.sha256, partial(file_names.after_senders, name))


async def outbound_original(call: Call, asked: One) -> web.StreamResponse:
    """An outbound document's bytes. For a viewer, its passwords are masked."""
    written = found(await call.records.read(outbound.find, asked.id), "outbound document", asked.id)
    require_content(written.data, written.id)
    data = written.data if call.visitor.may_act else without_passwords(written.data)
    return web.Response(body=data, headers=saved_as(written.filename))


async def document_proof(call: Call, asked: One) -> web.StreamResponse:
    """A received document's evidence for a dispute, as a ZIP file. For operators."""
    row = await queries.stored(call, asked.id)
    return await _proof(call, row.id, row.number)


async def outbound_proof(call: Call, asked: One) -> web.StreamResponse:
    """An outbound document's evidence for a dispute, as a ZIP file. For operators."""
    written = found(await call.records.read(outbound.find, asked.id), "outbound document", asked.id)
    return await _proof(call, written.id, f"{written.type}-{written.interchange_control}")


async def our_certificate(call: Call, _: Asked) -> web.StreamResponse:
    """The certificate that we sign AS2 messages with."""
    certificate = certificates.signing_key(call.settings.config, now()).certificate
    return web.Response(body=certificate.pem, headers=saved_as("as2.crt"))


async def get_metrics(call: Call, _: Asked) -> web.StreamResponse:
    """Prometheus metrics."""
    body = await call.records.read(metrics.exposition, call.site, now())
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


async def _proof(call: Call, name: str, number: str | None) -> web.StreamResponse:
    if not call.visitor.may_act:
        raise ForbiddenError("a proof may hold passwords and other documents, so this takes the operator role")
    bundle = await call.records.read(bundles.gather, call.site, name)
    with TemporaryFile() as file:
        await asyncio.to_thread(bundles.write, bundle, file)
        file.seek(0)
        file_name = file_names.after_number(f"proof-{number or name}", "zip")
        return await _streamed(call, file, saved_as(file_name, "application/zip"))


async def _raw(
    call: Call, sha256: str, name_for: Callable[[bytes], str], *, restricted: bool = True
) -> web.StreamResponse:
    """`name_for` is given the file's first bytes."""
    if restricted and not call.visitor.may_act:
        raise ForbiddenError(_MAY_HOLD_A_PASSWORD)
    try:
        file = await asyncio.to_thread(call.site.raw.open, sha256)
    except FileNotFoundError:
        raise NotFoundError(f"the stored bytes are gone: restore {sha256} to the raw store") from None
    with file:
        head = await asyncio.to_thread(file.read, HEAD_BYTES)
        return await _streamed(call, file, saved_as(name_for(head)), head)


async def _streamed(call: Call, file: IO[bytes], headers: dict[str, str], head: bytes = b"") -> web.StreamResponse:
    response = web.StreamResponse(headers=headers)
    await response.prepare(call.request)
    await response.write(head)
    while chunk := await asyncio.to_thread(file.read, 1 << 20):
        await response.write(chunk)
    return response
