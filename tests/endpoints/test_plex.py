import json
import socket

import pytest

from crossdock.endpoints.transmission import FinalSendError, SendError
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in

INVOICE = interchange([freight_invoice("INV-1")], control=7)
ORDER = "UNB+UNOC:3+A+B+260916:0830+42'UNH+1+ORDERS:D:96A:UN'NAD+BY+++MÜLLER'UNT+3+1'UNZ+1+42'"


def body(original):
    return json.dumps({"original": original}).encode()


@pytest.fixture
async def plex():
    async with plex_stand_in() as plex:
        yield plex


@pytest.mark.parametrize(
    ("data", "expected"),
    [(INVOICE, ("X12", "210", "70001", "000000007")), (ORDER.encode("latin-1"), ("EDIFACT", "ORDERS", "1", "42"))],
)
async def test_a_document_is_logged_added_and_received(sender, plex, data, expected):
    await sender.send(plex.settings, body(data.decode("latin-1")))

    [log] = plex.received
    assert plex.documents[log] == data
    assert tuple(map(plex.logs[log].get, ("standard", "documentName", "documentNumber", "interchangeNo"))) == expected


async def test_each_retry_resumes_where_the_last_attempt_failed(sender, plex):
    plex.faults = {"create_log": [429, 503], "add_document": [500, 0], "receive": [503]}
    send = await sender.new(body(INVOICE.decode()))

    for _ in range(5):
        with pytest.raises(SendError) as raised:
            await sender.attempt(plex.settings, send)
        assert raised.type is SendError
        await sender.clear_intent(send)
    for _ in range(2):
        await sender.attempt(plex.settings, send)

    assert plex.received == list(plex.logs)
    assert plex.calls == ["create_log"] * 3 + ["add_document"] * 3 + ["receive"] * 2


@pytest.mark.parametrize("fault", [0, 504])
async def test_a_log_that_may_have_been_made_is_not_made_again_unasked(sender, plex, fault):
    plex.faults = {"create_log": [fault]}
    send = await sender.new(body(INVOICE.decode()))

    for _ in range(2):
        with pytest.raises(FinalSendError, match="may have been delivered"):
            await sender.attempt(plex.settings, send)
    assert plex.calls == ["create_log"]

    await sender.clear_intent(send)
    await sender.attempt(plex.settings, send)
    assert len(plex.received) == 1


async def test_a_wrong_key_and_a_document_that_is_not_edi_say_so(sender, plex):
    with pytest.raises(SendError, match=r"answered HTTP 401$"):
        await sender.send(plex.settings | {"api_key": "wrong"}, body(INVOICE.decode()))
    with pytest.raises(FinalSendError, match="X12 and EDIFACT"):
        await sender.send(plex.settings, body('{"invoiceNumber": "1"}'))
    assert plex.logs == {}


@pytest.mark.parametrize(("scheme", "is_in_doubt"), [("https", False), ("http", True)])
async def test_a_time_out_leaves_doubt_only_once_a_connection_is_made(sender, plex, scheme, is_in_doubt):
    send = await sender.new(body(INVOICE.decode()))
    with socket.create_server(("127.0.0.1", 0)) as silent:  # it answers neither a TLS greeting nor a request
        url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(SendError) as raised:
            await sender.attempt(plex.settings | {"url": url, "timeout": "1s"}, send)

    assert ("may have been delivered" in str(raised.value), raised.value.refused) == (is_in_doubt, not is_in_doubt)
