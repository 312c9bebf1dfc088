import random
from hashlib import sha256

import pytest

from crossdock.files.compression import DICTIONARY, HEADER_BYTES, LONGEST_SMALL, MAGIC, compress, decompress, size_of

VALUES = [b"", b"ISA", MAGIC, MAGIC + b"no frame", random.Random(1).randbytes(999), b"7" * (LONGEST_SMALL + 1)]


@pytest.mark.parametrize("value", [*VALUES, compress(b"twice " * 99)], ids=len)
@pytest.mark.parametrize("quickly", [False, True])
def test_any_bytes_come_back_as_they_were_and_their_header_gives_their_size(value, quickly):
    stored = compress(value, quickly=quickly)

    assert (decompress(stored), size_of(stored[:HEADER_BYTES], len(stored))) == (value, len(value))


def test_the_dictionary_is_the_one_that_stored_values_were_compressed_with():
    expected = "95c8cf2e998df34475ba1cf154ff080f4a67311789e48959596e2e78e693d3c9"

    assert sha256(DICTIONARY.read_bytes()).hexdigest() == expected
