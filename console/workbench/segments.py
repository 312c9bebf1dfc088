"""EDI laid out to be read and edited."""

import re

from crossdock.syntax.envelope import Delimiters


def a_segment_a_line(data: bytes, delimiters: Delimiters) -> bytes:
    end, release = re.escape(delimiters.segment), re.escape(delimiters.release)
    released = b"%s.|" % release if release else b""
    return re.sub(
        b"%s(%s)[\r\n]*" % (released, end),
        lambda found: found[1].strip(b"\r\n") + b"\n" if found[1] else found[0],
        data,
    )
