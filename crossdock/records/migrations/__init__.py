"""Brings the records to this version's schema, with Alembic, whenever a site is opened."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text
lazy from alembic import command
lazy from alembic.config import Config

from crossdock.errors import CrossdockError

FOLDER = Path(__file__).parent
# A file is named after its revision, so the usual case needs no Alembic, which is slow to import.
REVISIONS = sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found not in REVISIONS:
        raise CrossdockError(f"these records are at revision {found}, from a newer Crossdock: upgrade this one")
    return bool(found == REVISIONS[-1])


def upgrade(connection: Connection) -> None:
    command.upgrade(alembic_config(connection), "head")


def revision_of(records_format: int | None) -> str:
    """A format is known by the number of its migration. By default it is this version's."""
    if records_format is not None and not 1 <= records_format <= len(REVISIONS):
        raise CrossdockError(f"there is no format {records_format}: the formats are 1 to {len(REVISIONS)}")
    return REVISIONS[(records_format or 0) - 1]


def downgrade(connection: Connection, revision: str) -> None:
    if revision != REVISIONS[-1]:
        command.downgrade(alembic_config(connection), revision)


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config
