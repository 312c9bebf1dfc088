import fcntl
import os
from contextlib import closing, suppress

import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from crossdock.records import engines, pause
from crossdock.records.database import Database


@pytest.fixture
def folder(unattended):
    descriptor = os.open(unattended.site.data, os.O_RDONLY)
    yield descriptor
    os.close(descriptor)


def is_locked(descriptor):
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        return False
    return True


def test_a_writer_keeps_others_out_until_its_commit_and_so_its_checkpoint_has_returned(unattended, folder):
    made, seen = engines.sqlite(unattended.site.data / "records.db"), []
    event.listen(made.writer, "reset", lambda driver, *_: seen.append((driver.in_transaction, is_locked(folder))))

    with closing(Database(made)) as records:
        records.write_now(pause.pause, "written")

        assert (seen, is_locked(folder)) == ([(False, True)], False)


def test_nothing_is_written_while_another_process_may_be_in_a_checkpoint(unattended, folder, monkeypatch, request):
    monkeypatch.setattr(engines, "SQLITE_WAIT_SECONDS", 0.05)
    records = Database(engines.sqlite(unattended.site.data / "records.db"))
    request.addfinalizer(records.close)
    fcntl.flock(folder, fcntl.LOCK_EX)

    with pytest.raises(OperationalError, match="database is locked"):
        records.write_now(pause.pause, "too soon")
    assert records.read_now(pause.reason) is None
    fcntl.flock(folder, fcntl.LOCK_UN)
    with pytest.raises(ZeroDivisionError):
        records.write_now(lambda _: 1 / 0)

    assert not is_locked(folder)
