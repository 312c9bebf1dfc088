"""`OUTPUT COMMAND...`: prints the command's seconds and peak megabytes.

A process inherits its parent's peak, so the parent must be as small as this.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

with Path(sys.argv[1]).open("wb") as output:
    began = time.perf_counter()
    subprocess.run(sys.argv[2:], stdout=output, check=True)
    seconds = time.perf_counter() - began
sys.stdout.write(f"{seconds} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024}")
