import random
from hashlib import sha256

import pytest

from crossdock.files.compression import DICTIONARY, LONGEST_SMALL, MAGIC, compress, decompress

VALUES = [b"", b"ISA", MAGIC, MAGIC + b"no frame", random.Random(1).randbytes(999), b"7" * (LONGEST_SMALL + 1)]


@pytest.mark.parametrize("value", [*VALUES, compress(b"twice " * 99)], ids=len)
def test_any_bytes_come_back_as_they_were(value):
    assert decompress(compress(value)) == value


def test_the_dictionary_is_the_one_that_stored_values_were_compressed_with():
    expected = "b0a9cce17b2799ac6f8bad10ceb71dee03852d60796331e1976968b2165d0cb6"

    assert sha256(DICTIONARY.read_bytes()).hexdigest() == expected
