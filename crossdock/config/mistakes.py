"""What to write instead, for each way in which a setting fails validation. No value is quoted: it may be a secret."""

from difflib import get_close_matches
from typing import get_args

from pydantic_core import ErrorDetails

from crossdock.config.outboxes import AnyOutbox
from crossdock.config.polls import Poll
from crossdock.config.transports import Destination, Outbound
from crossdock.config.values import Section
from crossdock.config.webhooks import Auth

_SECRET = "the secret itself, {env: NAME} or {file: PATH}"
_ID = '{qualifier: "02", id: ABCD}'
_ROUTE = '{document: "210", action: audit}'
_SIGN = "one character that is no letter, digit or space, in quotes"
_REFERENCE = "up to 35 ASCII characters"
_NAME = "a name of up to 64 letters, digits, dots, hyphens and underscores, which starts with a letter or digit"

# By the key, the settings that have a `type`.
_UNIONS: dict[str, object] = {
    "destinations": Destination,
    "outbound": Outbound,
    "outboxes": AnyOutbox,
    "polls": Poll,
    "auth": Auth,
}

# By the name of the section's class.
_SECTIONS = {"Id": f"an id with its qualifier, such as {_ID}", "Route": f"a route such as {_ROUTE}", "Secret": _SECRET}

# By the key, for the settings that must fit a pattern.
_FORMS = {
    "scac": "2 to 4 letters, such as ABCD",
    "currency": "a code of three letters, such as USD",
    "release": "a release of six digits, such as 004010",
    "syntax": "a syntax identifier from UNOA to UNOY",
    "message_version": "a version such as D:96A:UN",
    "id": "up to 128 ASCII characters",
    "username": "a name without a colon",
    "root": "the name of an XML element, such as documents",
    "env": "a variable's name of letters, digits and underscores, which starts with no digit",
    **dict.fromkeys(("approver", "from", "to"), "one e-mail address such as ap@example.com, or a list in brackets"),
    **dict.fromkeys(("segment", "element", "component", "repetition"), _SIGN),
    **dict.fromkeys(("sender_routing", "receiver_routing", "application_reference"), _REFERENCE),
    **dict.fromkeys(("authorization_qualifier", "password_qualifier"), "two digits or capital letters, such as 03"),
}
# By a part of the pattern, for those that many settings share.
_PATTERNS = {
    "{0,63}": _NAME,
    "sha|SHA": "sha1, sha224, sha256, sha384 or sha512",
    "[A-Za-z0-9]{1,64}": "a document type, such as 850 or ORDERS",
    "[A-Za-z0-9_.-]+": "a header's name, such as X-Signature",
}

# By the type of the error. The fields are those of its context.
_ADVICE = {
    "bool_parsing": "write true or false",
    "bool_type": "write true or false",
    "int_parsing": "write a whole number, in digits alone",
    "int_type": "write a whole number, in digits alone",
    "int_from_float": "write a whole number",
    "float_parsing": "write a number, such as 2.5",
    "decimal_parsing": "write a number, such as 2.50",
    "greater_than": "write more than zero",
    "greater_than_equal": "write {ge} or more",
    "less_than_equal": "write {le} or less",
    "literal_error": "write {expected}",
    "too_short": "this cannot be empty: give at least {min_length}",
    "string_type": "write one value, and put it in quotes if it starts with a bracket or a brace",
    "path_type": "write one path, and put it in quotes if it starts with a bracket or a brace",
    "time_delta_type": "write a number and a unit, such as 30s, 5m, 2h or 7d",
    "union_tag_invalid": "there is no such `type`: write one of {expected_tags}",
    "url_parsing": "write a whole URL, such as https://example.com/edi",
    "url_scheme": "write a URL that starts with https:// or http://",
    "url_type": "write one URL, such as https://example.com/edi",
    "ip_any_network": "write an address or a network, such as 10.0.0.5 or 10.0.0.0/24",
}


def explain(error: ErrorDetails) -> str:
    keys = [step for step in error["loc"] if isinstance(step, str) and step != "[key]"]
    key, context, written = keys[-1] if keys else "", error.get("ctx", {}), error["input"]
    match error["type"]:
        case "extra_forbidden":
            return _unknown_key(key)
        case "missing":
            return f"`{key}` is missing"
        case "union_tag_not_found" if types := _types(keys):
            return f"`type` is missing: add one of {types}"
        case "model_attributes_type" if types := _types(keys):
            kind = written if isinstance(written, str) and f"'{written}'" in types else "..."
            return f"write {{type: {kind}}} with its settings, where the type is one of {types}"
        case "tuple_type" | "list_type":
            example = f", as in `- {_ROUTE}`" if key == "routes" else ""
            return f"write a list: start each item with a dash and a space{example}"
        case "dict_type":
            return "write each as `name: settings` on a line of its own, with no dash in front"
        case "model_type":
            return f"write {_section(context['class_name'])}"
        case "string_pattern_mismatch":
            return f"write {_form(keys, context['pattern'])}"
        case kind if kind in _ADVICE:
            return _ADVICE[kind].format_map(context)
    message = error["msg"].removeprefix("Value error, ")
    return message[0].lower() + message[1:]


def _unknown_key(key: str) -> str:
    known = {field.alias or name for section in _sections(Section) for name, field in section.model_fields.items()}
    if key.partition(":")[0] in known - {key}:
        return "put a space after the colon"
    similar = [name for name in get_close_matches(key, known, 2, 0.8) if name != key]
    if key in known and not similar:
        return "unknown key in this place: see whether it is indented under the right section"
    return "unknown key" + (f": did you mean `{similar[0]}`?" if similar else "")


def _types(keys: list[str]) -> str:
    kinds = next((get_args(get_args(_UNIONS[key])[0]) for key in keys[-2:] if key in _UNIONS), ())
    return ", ".join(repr(name) for kind in kinds for name in get_args(kind.model_fields["type"].annotation))


def _section(name: str) -> str:
    if name in _SECTIONS:
        return _SECTIONS[name]
    fields = next(one.model_fields for one in _sections(Section) if one.__name__ == name)
    shown = [field.alias or key for key, field in fields.items() if field.is_required()] or [*fields][:2]
    return f"keys with their values and no dash in front, such as {{{', '.join(f'{key}: ...' for key in shown)}}}"


def _form(keys: list[str], pattern: str) -> str:
    shared = (form for part, form in _PATTERNS.items() if part in pattern)
    own = (_FORMS[key] for key in reversed(keys) if key in _FORMS)
    return next(shared, None) or next(own, f"it so that it fits the pattern {pattern}")


def _sections(base: type[Section]) -> list[type[Section]]:
    return [base, *(one for kind in base.__subclasses__() for one in _sections(kind))]
