import re

import pytest

from crossdock.simulation.documents import freight_invoice, interchange
from tests.command import crossdock

TIME = re.compile(rb'"received_at":"[^"]+"')
SITE = """
organization: {name: Example Shipper, ids: {qualifier: ZZ, id: SHIPPER}}
destinations: {audit: {type: folder, path: out}}
"""


@pytest.mark.parametrize("command", [["parse"], ["check", "--json"], ["check", "--destination", "audit"]], ids=" ".join)
def test_an_offline_command_prints_the_same_with_its_imports_deferred(tmp_path, command):
    (tmp_path / "crossdock.yaml").write_text(SITE)
    (tmp_path / "bill.edi").write_bytes(interchange([freight_invoice("INV-1")]))

    loaded, deferred = (crossdock(*command, "bill.edi", cwd=tmp_path, cold=cold) for cold in (False, True))

    assert b"INV-1" in deferred.stdout
    assert (deferred.returncode, deferred.stderr) == (loaded.returncode, loaded.stderr)
    assert TIME.sub(b"", deferred.stdout) == TIME.sub(b"", loaded.stdout)
