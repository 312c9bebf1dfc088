"""Every placeholder of an upload's path, filled from a recorded delivery."""

import re

import pytest

from crossdock.config import placeholders
from crossdock.records import sends
from crossdock.sending import packing
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import partner


async def test_each_placeholder_has_its_value(unattended):
    template = "/".join(f"${{{name}}}" for name in placeholders.NAMES)
    unattended.reconfigure(
        destinations={"audit": {"type": "folder", "path": template}},
        partners={"abcd": partner(name="A/B Freight", scac="abcd")},
    )
    found = await unattended.deliver(interchange([freight_invoice("INV-1"), freight_invoice("INV-2")]))
    site = unattended.site

    [lane] = await site.records.read(sends.lanes, found[0].delivery)
    await site.records.write(packing.pack, lane, [one.id for one in found], await site.config(), site.raw)

    [send] = await site.records.read(sends.where)
    day = f"{found[0].received_at:%Y-%m-%d}"
    assert re.fullmatch(
        rf"10001,10002/210/IM/{day}/{day}T\d\d-\d\d-\d\d\.\d{{3}}Z/"
        r"abcd/A_B Freight/ABCD/ABCD/02/Example Shipper/SHIPPER/ZZ/d1\.json",
        send.path,
    )


def test_an_unknown_placeholder_is_refused():
    with pytest.raises(ValueError, match=r"no placeholder \$\{partner.password\}"):
        placeholders.check_template("in/${partner.password}")
