import subprocess

import pytest

from tests.as2.parties import key
from workers.programs import find_or_install


@pytest.fixture(scope="session")
async def openssl(tmp_path_factory):
    """Runs the program in a folder that holds ABCD.pem and SHIPPER.pem, and gives what it prints."""
    program, folder = await find_or_install("openssl", "openssl>=3"), tmp_path_factory.mktemp("openssl")
    for name in ("ABCD", "SHIPPER"):
        (folder / f"{name}.pem").write_bytes(key(name).pem)

    def run(arguments, data=b""):
        done = subprocess.run([program, *arguments.split()], input=data, capture_output=True, cwd=folder)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    run.folder = folder
    return run
