import pytest

from crossdock.simulation.documents import interchange, shipment_status


def answer(code, shipment="LOAD88"):
    return [f"B1*ABCD*{shipment}*20260914*{code}"]


def stock(cases):
    return ["BIA*00*MB*R1*20260914", "LIN**VP*K1", f"QTY*33*{cases}*CA"]


def verdicts(documents):
    return [document.cause or document.status for document in documents]


@pytest.mark.both_stores
async def test_an_answer_that_goes_back_is_held_and_takes_no_force(office):
    found = [await office.receive(answer(code), kind="990") for code in "ADAA"]

    assert verdicts(found) == ["accepted", "accepted", "repeats_earlier", "duplicate"]
    assert (await office.act("replay", found[2]))[1].cause == "repeats_earlier"
    assert (await office.act("approve", found[2]))[1].status == "approved"
    assert (await office.receive(answer("D"), kind="990")).related_to == found[1].id


async def test_only_an_answer_on_the_same_shipment_comes_between(office):
    found = [await office.receive(one, kind="990") for one in (answer("A"), answer("D", "LOAD89"), answer("A"))]

    assert verdicts(found) == ["accepted", "accepted", "duplicate"]


async def test_the_same_envelope_again_is_a_duplicate_whatever_came_between(office):
    found = [await office.receive(answer(code), kind="990", control=ord(code)) for code in "ADA"]

    assert verdicts(found) == ["accepted", "accepted", "duplicate"]


@pytest.mark.both_stores
async def test_any_report_of_its_type_comes_between(office):
    found = [await office.receive(stock(cases), kind="846") for cases in (5, 5, 6, 5)]

    assert verdicts(found) == ["accepted", "duplicate", "accepted", "repeats_earlier"]


async def test_a_status_stays_a_duplicate_but_not_at_another_of_our_ids(office):
    left, arrived = (shipment_status("L1", code, "DAYTON*OH") for code in ("AF", "X1"))

    found = [await office.receive(one, kind="214") for one in (left, arrived, left)]
    found += [await office.receive(left, kind="214", receiver="ZZ/BRANCH") for _ in range(2)]

    assert verdicts(found) == ["accepted", "accepted", "duplicate", "accepted", "duplicate"]
    assert found[4].duplicate_of == found[3].id


@pytest.mark.parametrize("in_one_file", [False, True])
async def test_accepted_declined_and_accepted_again_as_a_carrier_sends_them(office, samples, in_one_file):
    files = [path.read_bytes() for path in sorted(samples.glob("cases/traffic/990-*.edi"))]
    files = [data.replace(b"CAAA", b"ABCD").replace(b"ACME   ", b"SHIPPER") for data in files]

    found = [one for data in ([b"".join(files)] if in_one_file else files) for one in await office.site.deliver(data)]

    assert verdicts(found) == ["accepted", "accepted", "repeats_earlier"]


async def test_an_answer_can_go_back_within_one_group(office):
    found = await office.receive(*map(answer, "ADA"), kind="990")

    assert verdicts(found) == ["accepted", "accepted", "repeats_earlier"]


async def test_its_twin_may_have_been_read_by_another_spec(office):
    office.configure({"document": "214", "receiver": "SHIPPER", "spec": "generic"})
    status = [shipment_status("L1", "AF", "DAYTON*OH")]

    found = await office.site.deliver(
        interchange(status, kind="214") + interchange(status, kind="214", receiver="ZZ/BRANCH")
    )

    assert verdicts(found) == ["accepted", "accepted"]
