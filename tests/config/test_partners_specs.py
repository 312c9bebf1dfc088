"""The spec that a partner's envelope names for a type is checked when the site is loaded."""

import shutil

import pytest

from crossdock.errors import CrossdockError
from crossdock.site import Settings
from tests.manual import ROOT


@pytest.mark.parametrize(("name", "said"), [("larkmoor/801", "not found"), ("larkmoor/856", "is for another type")])
def test_a_spec_that_cannot_write_the_type_is_a_mistake(name, said, tmp_path):
    shutil.copytree(ROOT / "examples/supplier", tmp_path, dirs_exist_ok=True)
    config = tmp_path / "crossdock.yaml"
    config.write_text(config.read_text().replace("larkmoor/810", name))

    with pytest.raises(CrossdockError, match=f"partners.larkmoor.envelope.documents.810: spec '{name}' {said}"):
        Settings.of_site(tmp_path).checked()
