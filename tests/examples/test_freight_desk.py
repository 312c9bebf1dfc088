"""The freight desk in examples/, run as its README says, and its tables saved in other ways."""

import csv
import shutil

import pytest
import yaml

from crossdock.assessment.stages import assess
from crossdock.intake.offline import Examiner
from crossdock.sending.outboxes.preview import preview
from crossdock.site import Settings
from crossdock.syntax.issues import errors
from crossdock.syntax.reader import read
from tests.examples.resaving import WAYS, respelt, text, workbook
from tests.harness import SECRET, eventually
from tests.manual import ROOT
from workers.polling import polling

SITE = ROOT / "examples/freight-desk"
BILLS = {"pinecrest": "pinecrest.csv", "abcd": "abcd-statement.csv"}


@pytest.fixture(scope="module")
def settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ABCD_PASSWORD", "PINECREST_PASSWORD"):
            patch.setenv(name, "a long enough password")
        yield Settings.of_site(SITE).checked()


def document(name):
    return (SITE / "documents" / name).read_bytes()


def rows_of(name):
    return list(csv.reader(document(name).decode().splitlines()))


def bills(settings, partner, data):
    examiner = Examiner(settings.specs, settings.config, partner)
    found = [one for received in read(data, examiner.read_options) for one in received.documents]
    assessed = [assess(examiner.plan(one), one) for one in found]
    return [([one.message for one in errors(each.issues)], each.mapped.data, each.fingerprint) for each in assessed]


def tenders(settings, data):
    found = preview(settings, settings.config.outboxes["tenders"], data)
    return [([finding.message for finding in one.findings], one.partner, one.data) for one in found]


async def imported(site, folder, count):
    """The rows that the TMS finds, once there are so many."""

    def probe():
        files = [file.read_text().splitlines() for file in (site.root / "tms" / folder).glob("[!.]*.csv")]
        rows = sorted(row for lines in files for row in lines[1:])
        return len(rows) >= count and ({lines[0] for lines in files}, rows)

    return await eventually(probe)


async def test_the_desk_runs_with_no_python(start_site, tmp_path):
    assert not list(SITE.rglob("*.py"))
    for folder in ("lookups", "specs", "transforms"):
        shutil.copytree(SITE / folder, tmp_path / "site" / folder)
    sections = yaml.safe_load((SITE / "crossdock.yaml").read_text())
    for partner in sections["partners"].values():
        partner["inbound"] = {"webhook": {"secrets": [SECRET]}}
    sections["outboxes"]["tenders"] |= {"ready": "renamed", "every": "1s"}
    (tmp_path / "site/tms/tenders").mkdir(parents=True)
    shutil.copy(SITE / "documents/tenders.csv", tmp_path / "site/tms/tenders")
    site = await start_site(**sections)

    async def both_tenders():
        return len(sent := await site.mailbox()) == 2 and "".join(sent)

    async with polling(site.gateway):
        sent = await eventually(both_tenders)
    assert "B2**ABCD**L7001**PP~" in sent
    assert "S5*2*UL~G62*02*20270114~N1*CN*Northgate Distribution~N4*Joliet*IL~" in sent

    for name in ("990.edi", "214.edi", "210.edi"):
        await site.deliver(document(name))
    await site.deliver(document("pinecrest.csv"), "pinecrest")
    statement = await site.deliver(document("abcd-statement.csv"))
    saved_again = await site.deliver(workbook(rows_of("pinecrest.csv")), "pinecrest")

    assert [(one.number, one.cause) for one in statement] == [("F-5001", "sent_again"), ("F-5003", None)]
    assert [one.status for one in saved_again] == ["duplicate"] * 3
    assert await imported(site, "loads", 4) == (
        {"Load,Vendor,Status,Date,Time,City"},
        [
            "L7001,V-0042,ACCEPTED,2027-01-11,,",
            "L7001,V-0042,DEPARTEDPICKUP,2027-01-13,09:15,DAYTON",
            "L7001,V-0042,UNLOADED,2027-01-14,14:05,JOLIET",
            "L7002,V-0042,DECLINED,2027-01-11,,",
        ],
    )
    assert await imported(site, "payables", 11) == (
        {"Vendor,Invoice,Date,Load,Account,Amount,Currency"},
        [
            "V-0042,F-5001,2027-01-15,L7001,5010,1120.50,USD",
            "V-0042,F-5001,2027-01-15,L7001,5020,124.50,USD",
            "V-0042,F-5002,2027-01-15,L6979,5010,640.00,USD",
            "V-0042,F-5002,2027-01-15,L6979,5020,70.25,USD",
            "V-0042,F-5003,2027-01-06,L6981,5010,2310.00,USD",
            "V-0107,00871,2027-01-08,L6990,5010,1100.00,USD",
            "V-0107,00871,2027-01-08,L6990,5020,145.50,USD",
            "V-0107,00872,2027-01-15,L6994,5010,980.00,USD",
            "V-0107,00872,2027-01-15,L6994,5020,98.00,USD",
            "V-0107,00872,2027-01-15,L6994,5030,75.00,USD",
            "V-0107,00873,2027-01-15,L6987,5020,-12.00,USD",
        ],
    )


@pytest.mark.parametrize("way", WAYS)
def test_its_tables_read_the_same_however_they_are_saved(settings, way):
    for partner, name in BILLS.items():
        clean = bills(settings, partner, document(name))
        assert not any(faults for faults, _, _ in clean)
        assert bills(settings, partner, WAYS[way](rows_of(name))) == clean
    clean = tenders(settings, document("tenders.csv"))
    assert [one[:2] for one in clean] == [([], "abcd")] * 2
    assert tenders(settings, WAYS[way](rows_of("tenders.csv"))) == clean


def test_a_date_that_nothing_settles_is_refused_by_its_column(settings):
    def american(name, *kept):
        return text(respelt([rows_of(name)[at] for at in (0, *kept)], "{:%m/%d/%Y}".format))

    [(faults, data, _)] = bills(settings, "pinecrest", american("pinecrest.csv", 1))
    assert (data, "the column 'Billed' has '01/08/2027', which could be" in faults[0]) == (None, True)
    [(faults, _, _)] = tenders(settings, american("tenders.csv", 3, 4))
    assert "'Date' in row 2 is '01/11/2027', which could be" in faults[0]


@pytest.mark.parametrize(("partner", "name"), BILLS.items())
def test_a_table_that_is_cut_off_anywhere_gives_no_other_amount(settings, partner, name):
    whole, examiner = document(name), Examiner(settings.specs, settings.config, partner)
    sound = {data for _, data, _ in bills(settings, partner, whole)}
    for length in range(1, len(whole)):
        for found in read(whole[:length], examiner.read_options):
            for one in (assess(examiner.plan(one), one) for one in getattr(found, "documents", ())):
                assert errors(one.issues) or one.mapped.imbalance or one.mapped.data in sound, whole[:length]
