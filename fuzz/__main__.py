"""`python -m fuzz TARGET CORPUS [libFuzzer's options]`. It needs g++ and Debian's libclang-rt-dev."""

import sys
from pathlib import Path

import crossdock
from fuzz import libfuzzer
from fuzz.targets import TARGETS

program, name, corpus, *options = sys.argv
target, seeds = TARGETS[name]
Path(corpus).mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    Path(corpus, f"seed-{number}").write_bytes(seed)
# Slow inputs, such as PDFs, would otherwise take most of the time.
usual = ["-entropic_scale_per_exec_time=1", "-timeout=20"]
libfuzzer.run(target, Path(crossdock.__file__).parent, [program, corpus, *usual, *options])
