"""Drafts the next migration from the schema: `python -m crossdock.records.migrations "What it adds"`."""

import sys

from alembic import command
from sqlalchemy import create_engine

from crossdock.records.migrations import REVISIONS, alembic_config, upgrade

if __name__ == "__main__":
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        command.revision(alembic_config(connection), sys.argv[1], autogenerate=True, rev_id=f"{len(REVISIONS) + 1:04}")
