import os
import random
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from subprocess import PIPE, Popen

import pytest

from crossdock.files.payload import Payload
from crossdock.raw.folder import RawFolder
from crossdock.raw.pack import LARGEST_PACKED, PACK, RawPack


@pytest.fixture
def root(tmp_path):
    return tmp_path / "raw"


@pytest.fixture
def raw(root):
    with closing(RawPack(root)) as store:
        yield store


def put(store, data):
    with Payload.of(data) as payload:
        return payload.sha256, store.put(payload)


def damage_file(root, sha256):
    next(root.rglob(sha256)).write_bytes(b"damaged")


def damage_row(root, _):
    with closing(sqlite3.connect(root / PACK)) as pack, pack:
        pack.execute("UPDATE payloads SET data = substr(data, 1, 9)")


@pytest.mark.parametrize("size", [0, 1, 700, LARGEST_PACKED, LARGEST_PACKED + 1])
def test_bytes_are_kept_exactly_and_once_and_only_large_ones_take_a_file(raw, root, size):
    data = random.Random(size).randbytes(size)

    (sha256, is_new), (_, is_new_again) = put(raw, data), put(raw, data)

    with closing(RawPack(root)) as other:
        assert (other.read(sha256), is_new, is_new_again) == (data, True, False)
    assert any(root.rglob(sha256)) == (size > LARGEST_PACKED)
    raw.delete(sha256)
    with pytest.raises(FileNotFoundError):
        raw.read(sha256)


def test_a_small_file_of_an_earlier_release_is_read_and_removed_where_it_is(raw, root):
    sha256, _ = put(RawFolder(root), b"earlier")

    assert (raw.read(sha256), put(raw, b"earlier")) == (b"earlier", (sha256, False))
    raw.delete(sha256)
    assert not [path for path in root.rglob("*") if path.is_file()]


def test_a_reader_writes_nothing(raw, root):
    sha256, _ = put(raw, b"stored")
    before = (root / f"{PACK}-wal").read_bytes()

    with closing(RawPack(root)) as other:
        assert other.read(sha256) == b"stored"

    assert (root / f"{PACK}-wal").read_bytes() == before


def test_what_is_deleted_gives_its_room_back(raw, root):
    hashes = [put(raw, random.Random(number).randbytes(LARGEST_PACKED))[0] for number in range(20)]

    raw.delete(*hashes)
    raw.close()

    assert (root / PACK).stat().st_size < 3 * LARGEST_PACKED


def test_of_writers_at_once_just_one_finds_each_payload_new(raw, root):
    def put_all(_):
        with closing(RawPack(root)) as store:
            return [put(store, b"%d" % number) for number in range(20)]

    with ThreadPoolExecutor(4) as threads:
        new = [sha256 for some in threads.map(put_all, range(4)) for sha256, is_new in some if is_new]

    assert sorted(int(raw.read(sha256)) for sha256 in new) == list(range(20))


def test_nothing_goes_into_a_pack_that_has_been_removed(raw, root):
    put(raw, b"before")
    shutil.rmtree(root)

    sha256, _ = put(raw, b"after")

    with closing(RawPack(root)) as other:
        assert other.read(sha256) == b"after"


def test_a_damaged_payload_counts_as_lost_until_its_file_is_restored(raw, root):
    sha256, _ = put(raw, b"ISA*" * 99)
    damage_row(root, sha256)

    with pytest.raises(FileNotFoundError):
        raw.read(sha256)
    put(RawFolder(root), b"ISA*" * 99)
    assert raw.is_intact(sha256)


def test_a_damaged_pack_takes_nothing_and_says_what_to_do(raw, root):
    sha256, _ = put(raw, b"lost")
    raw.close()
    (root / PACK).write_bytes(b"damaged" * 999)

    with pytest.raises(FileNotFoundError):
        raw.read(sha256)
    with pytest.raises(OSError, match="is damaged: take a backup"):
        put(raw, b"new")
    (root / PACK).rename(root / "aside")
    assert raw.read(put(raw, b"new")[0]) == b"new"


@pytest.mark.parametrize(("size", "damage"), [(700, damage_row), (LARGEST_PACKED + 1, damage_file)])
def test_bytes_that_come_again_replace_their_damaged_copy(raw, root, size, damage):
    sha256, _ = put(raw, b"x" * size)
    damage(root, sha256)

    assert put(raw, b"x" * size) == (sha256, False)
    assert raw.is_intact(sha256)


def test_bytes_that_come_again_as_their_old_file_is_pruned_are_kept(raw, root, monkeypatch):
    """Nothing stores bytes a second time once `put` has called them new."""
    put(raw, b"other")
    sha256, _ = put(RawFolder(root), b"earlier")
    delete_files = RawFolder.delete

    def delete_and_receive(store, *hashes):
        delete_files(store, *hashes)
        assert put(raw, b"earlier") == (sha256, True)

    monkeypatch.setattr(RawFolder, "delete", delete_and_receive)
    raw.delete(sha256)

    assert raw.read(sha256) == b"earlier"


def test_a_pack_that_is_moved_aside_while_in_use_keeps_its_log_and_a_new_one_works(raw, root):
    first, _ = put(raw, b"before")
    hold = (
        "import sqlite3, sys; pack = sqlite3.connect(sys.argv[1]); "
        "print(*pack.execute('SELECT count(*) FROM payloads'), flush=True); sys.stdin.read(); pack.close()"
    )
    with Popen([sys.executable, "-c", hold, root / PACK], stdin=PIPE, stdout=PIPE) as other_process:
        other_process.stdout.readline()
        aside = root / "aside"
        aside.mkdir()
        (root / PACK).rename(aside / PACK)
        second, _ = put(raw, b"after")

    [log] = root.glob(f"{PACK}-wal.*")
    log.rename(aside / f"{PACK}-wal")
    with closing(RawPack(aside)) as old, closing(RawPack(root)) as new:
        assert (old.read(first), new.read(second)) == (b"before", b"after")


def test_a_damaged_page_loses_only_the_payloads_on_it(raw, root):
    hashes = [put(raw, random.Random(number).randbytes(3000))[0] for number in range(9)]
    raw.close()
    with (root / PACK).open("r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(bytes(4096))

    assert all(map(raw.is_intact, hashes[:-1]))
    with pytest.raises(FileNotFoundError):
        raw.read(hashes[-1])
