import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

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
    with closing(sqlite3.connect(root / PACK)) as pack, pack:
        pack.execute("UPDATE payloads SET data = substr(data, 1, 9)")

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
    with pytest.raises(OSError, match="is damaged: move it aside"):
        put(raw, b"new")
    (root / PACK).rename(root / "aside")
    assert raw.read(put(raw, b"new")[0]) == b"new"
