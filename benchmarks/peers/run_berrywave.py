"""BerryWave's parse or acknowledgement of a file: `parse|ack INPUT OUTPUT RUNS`. Prints the seconds of each run."""

import sys
import time
from pathlib import Path

from berrywave import EdiService

job, source, target, runs = sys.argv[1:]
service = EdiService()
for _ in range(int(runs)):
    began = time.perf_counter()
    if job == "parse":
        service.edi_to_json_file(source, target)
    else:
        Path(target).write_text(service.acknowledge(Path(source).read_text(), response_type="997"))
    sys.stdout.write(f"{time.perf_counter() - began}\n")
