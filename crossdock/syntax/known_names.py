"""What a name in a partner's own XML or JSON says of its value: that it marks a test, or that it is a secret."""

import re

_FLAGS = ("test", "isTest", "is_test", "testMode", "test_mode", "testIndicator", "test_indicator", "sandbox")
_LIVE_FLAGS = ("livemode", "liveMode", "live_mode")
_MODES = ("environment", "mode", "deploymentMode", "deployment_mode", "usageIndicator", "usage_indicator")
TEST_MARKS = frozenset(
    spelling for name in (*_FLAGS, *_LIVE_FLAGS, *_MODES) for spelling in (name, name[0].upper() + name[1:])
)

_SECRET = re.compile(
    r"pass_?(?:word|wort|wd|phrase|code)|pwd|secret(?!ar)|token|api[-_]?key|private[-_]?key|access[-_]?key"
    r"|credentialmac|authori[sz]ation$|(?<![a-z])(?:pass|pin|auth)$",
    re.IGNORECASE,
)


def says_yes(text: str) -> bool:
    return text.strip().lower() in ("true", "1", "yes", "y", "t", "test")


def marks_a_test(name: str, text: str) -> bool:
    if name not in TEST_MARKS:
        return False
    name, text = name[0].lower() + name[1:], text.strip().lower()
    if name in _MODES:  # a mode may be one of transport, where T is a truck
        return text in ("test", "testing", "sandbox", "staging") or (name.startswith("usage") and text == "t")
    return text in ("false", "0") if name in _LIVE_FLAGS else says_yes(text)


def is_secret(name: str) -> bool:
    return _SECRET.search(name) is not None


def names_a_secret(value: object) -> bool:
    """Whether a value is the name in a pair such as `{"name": "password", "value": ...}`."""
    return isinstance(value, str) and len(value) <= 30 and " " not in value and is_secret(value)
