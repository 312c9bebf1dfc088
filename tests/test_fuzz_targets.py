import pytest

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_fuzz_target_finds_no_fault_in_its_seeds(name):
    target, seeds = TARGETS[name]

    assert {target(seed) for seed in seeds()} == {None}
