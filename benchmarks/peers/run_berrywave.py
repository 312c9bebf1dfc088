"""BerryWave's parse or acknowledgement of a file: `parse|ack INPUT OUTPUT`."""

import sys
from pathlib import Path

from berrywave import EdiService

job, source, target = sys.argv[1:]
if job == "parse":
    EdiService().edi_to_json_file(source, target)
else:
    Path(target).write_text(EdiService().acknowledge(Path(source).read_text(), response_type="997"))
