"""Bots' parser on a file of 210s, with no output but the number that it found."""

import sys
from pathlib import Path

import edi_parser

result = edi_parser.parse_edi(Path(sys.argv[1]).read_text(), "x12", "envelope")
assert result["success"], result["errors"][:3]
sys.stdout.write(f"{result['message_count']}\n")
