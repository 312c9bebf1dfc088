"""What the partners do, and what must come of it."""

from dataclasses import replace

from console import operating
from console.demo.stage import Stage, expect, scene, screen
from console.views import trace_text
from crossdock.acts.requests import ActRequest
from crossdock.as2.credentials import make_key
from crossdock.credentials import certificates
from crossdock.records import outbound, quarantine
from crossdock.records.schema import now
from crossdock.sending.originating import Order
from crossdock.simulation.documents import (
    freight_invoice,
    interchange,
    purchase_order,
    shipment_status,
    tender_response,
)
from crossdock.simulation.other_syntaxes import edifact_invoice, json_invoice, ubl_invoice
from crossdock.tracing import traces

NEW_CERTIFICATE = "abcd-new.crt"


async def one_bill_in_four_guises(stage: Stage) -> None:
    invoice = freight_invoice("INV-1001")

    scene("ABCD Freight posts invoice INV-1001 to the webhook.")
    [first] = await stage.post("abcd", "event-1", interchange([invoice]))
    expect(first.status == "accepted", f"It is {first.status}, as {first.id}.")
    taken = [(document["data"]["invoiceNumber"], document["data"]["total"]) for document in stage.audit.documents()]
    expect(taken == [("INV-1001", "1245.00")], f"The audit system has it as JSON: {taken}.")
    answer = await _collected(stage)
    expect("AK9*A*1*1*1" in answer, f"The carrier collects a 997 over SFTP, which accepts it: {answer}")

    scene("The carrier misses our 202, and posts the same event again.")
    [again] = await stage.post("abcd", "event-1", interchange([invoice]))
    expect(again.id == first.id, "It gets the same receipt, and no second workflow starts.")

    scene("The carrier sends it once more over AS2, with new control numbers and other delimiters.")
    await stage.as2.send(interchange([invoice], control=2, separator="|", terminator="\n"))
    [twin] = await stage.documents_of(await stage.last_delivery())
    expect(twin.duplicate_of == first.id, f"The signed MDN verifies, and it is a {twin.status}: {twin.note}.")

    scene("The carrier drops three invoices on SFTP: one good, one dated 31 September, and INV-1001 at a new price.")
    three = [
        freight_invoice("INV-1002", cents=98_750),
        freight_invoice("INV-1003", cents=216_400, date="20260931"),
        freight_invoice("INV-1001", cents=131_000),
    ]
    good, bad, rebill = await stage.drop("abcd", "invoices.edi", interchange(three, control=3))
    expect(good.dispatch == "dispatched", f"INV-1002 is {good.status} and {good.dispatch}.")
    expect(bad.cause == "not_conformant", f"INV-1003 is held, {bad.note}.")
    expect(rebill.related_to == first.id, f"INV-1001 is held as {rebill.note}.")
    answer = await _collected(stage)
    expect("AK4*6**8" in answer and "AK9*P*3*3*2" in answer, f"The 997 rejects INV-1003, and says where: {answer}")

    scene("An operator approves the re-bill by mistake.")
    approval = ActRequest(verb="approve", actor="demo", ids=[rebill.id])
    [line] = (await operating.perform(stage.site, stage.temporal, approval)).lines
    expect(not line.done, f"It is refused: {line.outcome}.")
    numbers = [document["number"] for document in stage.audit.documents()]
    expect(numbers == ["INV-1001", "INV-1002"], f"The audit system has each bill just once: {numbers}.")


async def two_orders(stage: Stage) -> None:
    scene("Example Stores sends an order, and another while the ERP is down.")
    order = interchange([purchase_order("PO-7001")], kind="850", sender="ZZ/STORES")
    [first] = await stage.post("stores", "order-1", order)
    reply = await stage.site.records.read(outbound.find, outbound.turnaround_id(first.id))
    answer = _segments(reply.data if reply else b"", "BAK")
    expect("PO-7001" in answer, f"Once the first is dispatched, an 855 answers it: {answer}")

    stage.audit.statuses["/erp"] = 503
    order = interchange([purchase_order("PO-7002", lines=5)], kind="850", sender="ZZ/STORES", control=2)
    [second] = await stage.post("stores", "order-2", order)
    del stage.audit.statuses["/erp"]
    reply = await stage.site.records.read(outbound.find, outbound.turnaround_id(second.id))
    expect(second.dispatch == "failed" and not reply, "The second's dispatch fails, so no 855 promises the goods.")


async def a_load(stage: Stage) -> None:
    scene("We tender a load to ABCD Freight, which accepts it and reports on it.")
    stops = [
        {"reason": "LD", "parties": [{"code": "SF", "name": "RIVERSIDE PAPER MILL"}]},
        {"reason": "UL", "parties": [{"code": "ST", "name": "NORTHGATE DISTRIBUTION"}]},
    ]
    tender = {"shipmentId": "LOAD-77", "purpose": "00", "carrier": "ABCD", "paymentMethod": "prepaid", "stops": stops}
    queued = await operating.send(stage.site, stage.temporal, Order("abcd", "x12/204", tender, None, False), "demo")
    written = _segments(queued.written.data, "B2*")
    expect("LOAD-77" in written, f"A 204 is written from JSON: {written}")
    await stage.post("abcd", "event-2", interchange([tender_response("LOAD-77")], kind="990", control=4))
    statuses = [shipment_status("LOAD-77", "AF", "DAYTON*OH"), shipment_status("LOAD-77", "X1", "JOLIET*IL")]
    await stage.post("abcd", "event-3", interchange(statuses, kind="214", control=5))
    expect(len(stage.audit.documents("/tracking")) == 3, "Its 990 and two 214s go to the tracking system.")

    scene("The carrier bills the load under its PRO number alone, and we pay the bill.")
    bill = freight_invoice("INV-1077", cents=184_000, shipment="PRO-LOAD-77")
    [billed] = await stage.post("abcd", "event-4", interchange([bill], control=6))
    expect(billed.dispatch == "dispatched", f"INV-1077 is {billed.status} and {billed.dispatch}.")
    paid = [{"referenceType": "IV", "reference": "INV-1077", "paid": "1840.00"}]
    payment = {
        "traceNumber": "PAY-4410",
        "handling": "I",
        "total": "1840.00",
        "direction": "credit",
        "method": "ACH",
        "lines": paid,
    }
    queued = await operating.send(stage.site, stage.temporal, Order("abcd", "x12/820", payment, None, False), "demo")
    written = _segments(queued.written.data, "RMR")
    expect("INV-1077" in written, f"An 820 tells the carrier what is paid: {written}")
    await stage.sftp("abcd").collect()

    scene("Somebody asks what became of the load: crossdock trace LOAD-77")
    found = await stage.site.records.read(traces.find, stage.site.loaded, "LOAD-77")
    for line in trace_text.as_lines(found):
        screen.print(f"  {line}")
    types = [document.type for trace in found for document in trace.documents]
    expect(types == ["204", "990", "214", "214", "210", "820"], "The trace runs from the tender to the payment.")


async def other_syntaxes(stage: Stage) -> None:
    scene("Invoices come in EDIFACT, UBL and JSON.")
    found = await stage.post("ocean", "ocean-1", edifact_invoice("OL-55810", "3420.00"))
    found += await stage.post("courier", "courier-1", ubl_invoice("EC-301", "86.40"))
    found += await stage.post("courier", "courier-2", json_invoice("EC-302", "42.15"))
    bills = [f"{one.number} {one.total} {one.currency}" for one in found]
    expect(bills == ["OL-55810 3420.00 EUR", "EC-301 86.40 EUR", "EC-302 42.15 USD"], f"All have one shape: {bills}.")
    causes = [one.cause for one in found]
    expect(
        causes == [None, "routed_to_review", "routed_to_review"], "The courier's two wait for approval, by its route."
    )


async def a_new_carrier(stage: Stage) -> None:
    scene("WXYZ Express, a new carrier, sends a test, a day's invoices, a stranger's, and a file that is cut short.")

    def file(*invoices: list[str], control: int, sender: str = "02/WXYZ", test: bool = False) -> bytes:
        return interchange(invoices, sender=sender, control=control, test=test).replace(b"ABCD", b"WXYZ")

    day = [freight_invoice(f"W-{5000 + n}", cents=41_000 + 7_315 * (n * 7 % 17)) for n in range(1, 13)]
    whole = file(freight_invoice("W-TEST"), control=1, test=True) + file(*day, control=2)
    whole += file(freight_invoice("W-5013", cents=67_250), control=3).replace(b"*035*WXYZ", b"*035")
    whole += file(freight_invoice("Q-88", cents=30_900), control=4, sender="02/QRST")
    found = await stage.drop("wxyz", "monday.edi", whole)
    causes = [one.cause for one in found if one.cause]
    held = ["test_traffic", "not_conformant", "unknown_sender"]
    expect(causes == held, f"{len(found) - len(causes)} are dispatched, and the rest are held: {', '.join(causes)}.")
    found = await stage.drop("wxyz", "tuesday.edi", file(freight_invoice("W-5014"), control=5)[:400])
    cut = await stage.last_delivery()
    expect(cut.status == "failed" and not found, f"The cut file is kept, and none of it is processed: {cut.error}.")


async def a_new_key(stage: Stage) -> None:
    scene("ABCD Freight signs an AS2 message with a key that it has not told us of.")
    renewed = replace(stage.as2, key=make_key("ABCD", now()))
    certificates.save(stage.site.root / NEW_CERTIFICATE, [renewed.key.certificate])
    await renewed.post(renewed.prepare(interchange([freight_invoice("INV-1004", cents=77_300)], control=7)).message)
    refused = await stage.site.records.read(quarantine.unresolved, "abcd")
    expect(len(refused) == 1, f"It is refused, and kept in quarantine: {'; '.join(one.reason for one in refused)}.")


SCENES = (one_bill_in_four_guises, two_orders, a_load, other_syntaxes, a_new_carrier, a_new_key)


async def _collected(stage: Stage) -> str:
    return _segments(b"".join((await stage.sftp("abcd").collect()).values()), "AK")


def _segments(data: bytes, start: str) -> str:
    return " ".join(segment for segment in data.decode().split("~") if segment.startswith(start))
