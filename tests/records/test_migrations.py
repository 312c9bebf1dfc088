import pytest
from alembic import command
from sqlalchemy import LargeBinary, select, text, type_coerce

from crossdock.errors import CrossdockError
from crossdock.files.compression import MAGIC
from crossdock.records import mailboxes
from crossdock.records.migrations import alembic_config, downgrade, is_current, upgrade
from crossdock.records.schema import contents, envelopes, outbound, send_bodies
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site import Site

pytestmark = pytest.mark.both_stores


def test_the_migrations_give_the_schema(unattended):
    unattended.site.records.write_now(lambda connection: command.check(alembic_config(connection)))

    assert unattended.site.records.read_now(is_current)


def test_records_from_a_newer_version_are_refused(unattended):
    unattended.site.records.write_now(
        lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    )

    with pytest.raises(CrossdockError, match="newer Crossdock"):
        Site(unattended.root)


async def test_an_earlier_format_has_nothing_compressed_and_reads_the_same_when_it_is_upgraded(unattended):
    await unattended.deliver(interchange([freight_invoice(f"N{number}") for number in range(120)]))
    await unattended.attempt_sends()
    records = unattended.site.records
    columns = (*contents.c["text", "data"], envelopes.c.headers, outbound.c.data, send_bodies.c.body)

    def values(connection, *, as_stored):
        wanted = [type_coerce(column, LargeBinary) for column in columns] if as_stored else columns
        return sorted(value for one in wanted for value in connection.scalars(select(one)))

    before = records.read_now(values, as_stored=False)
    assert {value[:4] for value in records.read_now(values, as_stored=True)} == {MAGIC}
    [acknowledgement] = await unattended.mailbox()
    assert records.read_now(mailboxes.listed, "abcd")[0].size == len(acknowledgement)

    records.write_now(downgrade, "0017")
    assert records.read_now(values, as_stored=True) == before
    records.write_now(upgrade)
    assert records.read_now(values, as_stored=False) == before
    assert records.read_now(mailboxes.listed, "abcd")[0].size == len(acknowledgement)
