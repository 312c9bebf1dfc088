"""`python -m fuzz x12|edifact|mime|cms CORPUS [libFuzzer's options]`, with atheris installed."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["crossdock"]):
    from fuzz.targets import TARGETS

program, name, corpus, *options = sys.argv
target, seeds = TARGETS[name]
Path(corpus).mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    Path(corpus, f"seed-{number}").write_bytes(seed)
# Long inputs gather many features, and would otherwise be the ones that are mutated most.
atheris.Setup([program, corpus, "-entropic_scale_per_exec_time=1", *options], target)
atheris.Fuzz()
