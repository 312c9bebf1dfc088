import pytest
from alembic import command
from sqlalchemy import text

from crossdock.errors import CrossdockError
from crossdock.records.migrations import alembic_config, is_current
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
