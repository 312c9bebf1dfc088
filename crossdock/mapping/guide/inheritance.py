"""A guide's section in several files, made ready to be merged setting by setting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crossdock.files.yaml_file import Table, merge
from crossdock.mapping.guide.rules import USAGES, VALUE_KEYS, usage_table

_ELEMENT = re.compile(r"([A-Z][A-Z0-9]{1,2})\d\d(?:\.\d\d?)?")
_PLACE = re.compile(r"\(place=\d+\)")
_CONDITIONS = ("when", "since", "before")
_REPLACED = ("usage", *VALUE_KEYS)


class _ElementRule(NamedTuple):
    """One that holds whatever the document's values are."""

    tag: str
    reference: str
    keys: tuple[str, ...]  # from the section, through each `each`
    holder: Table


def ready_to_merge(tables: list[Table], section: str) -> list[Table]:
    """Copies, in which a rule about an element has taken the place of earlier ones, however their paths are spelt."""
    copies = [_with_usages(table, section) for table in tables]
    layouts = (table.get(key) for key in ("guideLayout", "layout")[section != "guide" :] for table in tables[::-1])
    tags = re.findall(r"\w+", str(next(filter(None, layouts), "")))
    earlier: list[_ElementRule] = []
    for table in copies:
        own = list(_element_rules(table.get(section), ()))
        for rule in own:
            if rule.keys[0].startswith(f"//{rule.tag}") or tags.count(rule.tag) == 1:
                _replace([other for other in earlier if other.reference == rule.reference], rule)
        earlier += own
    return copies


def _with_usages(table: Table, key: str) -> Table:
    """With each `required` as `{usage: required}`, so that it is merged with a rule's other settings."""
    copy = merge([table])
    if isinstance(rules := table.get(key), Table):
        copy[key] = merge([rules])
        for path, rule in rules.items():
            if isinstance(rule, Table):
                copy[key][path] = _with_usages(rule, "each")
            elif rule in USAGES:
                copy[key][path] = usage_table(rule, rules.places[path])
    return copy


def _element_rules(rules: object, keys: tuple[str, ...]) -> Iterator[_ElementRule]:
    if not isinstance(rules, Table):
        return
    for path, rule in rules.items():
        is_plain = rule == "" or (isinstance(rule, Table) and not any(map(rule.get, _CONDITIONS)))
        if is_plain and "(" not in _PLACE.sub("", path):
            if found := _ELEMENT.fullmatch(path.rpartition("/")[2]):
                yield _ElementRule(found[1], found[0], (*keys, path), rules)
            yield from _element_rules(rule and rule.get("each"), (*keys, path))


def _replace(earlier: list[_ElementRule], rule: _ElementRule) -> None:
    """An empty value only removes."""
    settings = rule.holder[rule.keys[-1]]
    replaced = [key for key in _REPLACED if settings == "" or key in settings]
    for other in earlier:
        for key in replaced if other.holder[other.keys[-1]] else ():
            other.holder[other.keys[-1]].pop(key, None)
    for key in replaced if settings else ():
        if settings[key] == "":
            del settings[key]
