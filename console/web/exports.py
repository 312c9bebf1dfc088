"""Documents and control totals as files for a spreadsheet."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import batched
from tempfile import TemporaryFile

from aiohttp import web

from console.views import exports, spreadsheet
from console.views.file_names import after_number, saved_as
from console.web import queries
from console.web.calls import Call
from console.web.queries import InPeriod, Searched, Which
from crossdock.records import documents, search

BYTE_ORDER_MARK = "\ufeff"  # without it Excel does not read UTF-8
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


async def search_csv(call: Call, asked: Searched) -> web.StreamResponse:
    """Every document that a search finds, as CSV."""
    places = await call.records.read(search.places, asked.wanted(call))
    return await _csv(call, _name(asked, "csv"), _rows(call, places))


async def search_xlsx(call: Call, asked: Searched) -> web.StreamResponse:
    """Every document that a search finds, as a workbook."""
    places = await call.records.read(search.places, asked.wanted(call), limit=spreadsheet.MOST_XLSX_ROWS + 1)
    spreadsheet.require_room_in_xlsx(len(places))
    rows = exports.for_a_workbook(exports.documents_at(call.records, places), call.settings.config)
    with TemporaryFile() as file:
        await asyncio.to_thread(spreadsheet.write_xlsx, rows, file)
        file.seek(0)
        return web.Response(body=await asyncio.to_thread(file.read), headers=saved_as(_name(asked, "xlsx"), XLSX))


async def documents_csv(call: Call, asked: Which) -> web.StreamResponse:
    """Every received document that matches, as CSV."""
    return await _csv(
        call, "documents.csv", _rows(call, await call.records.read(documents.serials, asked.filter(call)))
    )


async def report_csv(call: Call, asked: InPeriod) -> web.StreamResponse:
    """The lines of the control totals, as CSV."""
    return await _csv(call, "totals.csv", exports.of_totals((await queries.get_report(call, asked)).lines))


def _name(asked: InPeriod, ending: str) -> str:
    parts = (asked.partner, asked.since and f"from-{asked.since}", asked.until and f"to-{asked.until}")
    return after_number("-".join(["documents", *filter(None, parts)]), ending)


def _rows(call: Call, places: Sequence[int]) -> Iterable[Sequence[object]]:
    return exports.of_documents(exports.documents_at(call.records, places))


async def _csv(call: Call, name: str, rows: Iterable[Sequence[object]]) -> web.StreamResponse:
    response = web.StreamResponse(headers=saved_as(name, "text/csv; charset=utf-8"))
    await response.prepare(call.request)
    await response.write(BYTE_ORDER_MARK.encode())
    pieces = map(spreadsheet.as_csv, batched(rows, exports.BATCH, strict=False))
    while piece := await asyncio.to_thread(next, pieces, ""):
        await response.write(piece.encode())
    return response
