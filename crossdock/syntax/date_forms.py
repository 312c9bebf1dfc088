"""The form in which a partner writes its dates, such as DD.MM.YYYY."""

import re
from functools import cache

_PART = re.compile("(YYYY|YY|MMM|MM?|DD?)")


@cache
def date_pattern(form: str) -> re.Pattern[str]:
    """Its groups are D, M, Y and `time`, since one may follow the date."""
    pieces = _PART.split(form.upper())
    parts, between = pieces[1::2], pieces[::2]
    if sorted(part[0] for part in parts) != ["D", "M", "Y"] or any(map(str.isalnum, "".join(between))):
        raise ValueError("write the day, month and year once each, as in DD.MM.YYYY, MM/DD/YY or DD-MMM-YYYY")
    short = r"\d\d?" if all(between[1:-1]) else r"\d\d"
    patterns = {"YYYY": r"\d{4}", "YY": r"\d\d", "MMM": "[A-Za-z]{3}"}
    groups = [f"(?P<{part[0]}>{patterns.get(part, short)})" for part in parts]
    whole = "".join(re.escape(text) + group for text, group in zip(between, [*groups, ""], strict=True))
    return re.compile(whole + r"(?:[ T](?P<time>\d\d?:.*))?", re.ASCII)
