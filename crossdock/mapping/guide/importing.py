"""A schema written out as a spec, in the same language that a person would use."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.guide.biztalk_schema import Element, Part, Schema, Segment
from crossdock.mapping.guide.rules import UNLIMITED, Range
from crossdock.mapping.guide.segment_targets import ANYWHERE, reference

_PLAIN = re.compile(r"[A-Za-z0-9.][\w ./()-]*(?<! )", re.ASCII)
_WIDTH = 120


def spec_text(schema: Schema, source: str, base: str | None, inherited: Dictionary) -> str:
    """`base` is the spec whose map it takes, if there is one for its type."""
    segments = [part.segment for part in all_parts(schema.parts)]
    variants = Counter(segment.tag for segment in set(segments))
    alike = {segment.tag: segment for segment in segments if variants[segment.tag] == 1}
    lines = [
        f"# Imported from {_scalar(source)}. Put your own rules in a spec that extends this one.",
        f"title: {_scalar(f'{schema.title or schema.document} ({_release(schema)})')}",
        *([f"extends: {base}"] if base else [f"standard: {schema.standard}", f'document: "{schema.document}"']),
    ]
    if directory := re.fullmatch(r"([DS])(\d\d[A-C])", schema.release.upper()):
        lines.append(f"version: {directory[1]}:{directory[2]}:UN")
    lines += ["", "guideLayout: >-", *_wrapped(_layout(schema.parts), "  ")]
    lines += ["", "guide:", *_indented([*_structure(schema.parts, alike)])]
    for tag, segment in alike.items():
        lines += _indented(_rule(ANYWHERE + tag, _segment_settings(segment), _element_rules(segment)))
    if schema.code_lists:
        lines += ["", "codeLists:"]
        for name, codes in schema.code_lists.items():
            lines += _wrapped(f'"{name}": [{", ".join(map(_code, codes))}]', "  ", "    ")
    if entries := list(_dictionary(segments, inherited, schema.standard, has_map=bool(base))):
        lines += ["", "segments:", *_indented(entries)]
    return "\n".join([*lines, ""])


def all_parts(parts: tuple[Part, ...]) -> Iterator[Part]:
    for part in parts:
        yield part
        yield from all_parts(part.loop or ())


def _release(schema: Schema) -> str:
    return schema.release + "0" * (schema.standard == "x12" and len(schema.release) == 5)


def _layout(parts: tuple[Part, ...]) -> str:
    words = []
    for segment, (least, most), loop in parts:
        word = segment.tag + (("!" if least else "?") if most == 1 else "+" if least else "")
        words.append(word if loop is None else f"({f'{word} {_layout(loop)}'.strip()})")
    return " ".join(words)


def _structure(parts: tuple[Part, ...], alike: dict[str, Segment]) -> Iterator[str]:
    """What the layout's marks cannot say, and the elements of a segment that differs from place to place."""
    places, seen = Counter(part.segment.tag for part in parts), Counter[str]()
    for segment, occurs, loop in parts:
        tag = segment.tag
        seen[tag] += 1
        settings, inner = [], list(_structure(loop or (), alike))
        if occurs.least > (places[tag] == 1) or occurs.most not in (1, UNLIMITED):
            settings.append(f"occurs: {_range(occurs)}")
        if tag not in alike:
            settings, inner = settings + _segment_settings(segment), _element_rules(segment) + inner
        if settings or inner:
            yield from _rule(f"{tag}(place={seen[tag]})" if places[tag] > 1 else tag, settings, inner)


def _rule(path: str, settings: list[str], each: list[str]) -> list[str]:
    if not each:
        return [f"{path}: {{{', '.join(settings)}}}"]
    return [f"{path}:", *_indented([*settings, "each:", *_indented(each)])]


def _segment_settings(segment: Segment) -> list[str]:
    return [*_name_and_notes(segment.name, segment.notes), "otherElements: forbidden"]


def _name_and_notes(name: str, notes: tuple[str, ...]) -> list[str]:
    return [f"name: {_scalar(name)}"] * bool(name) + [f"syntax: {' '.join(notes)}"] * bool(notes)


def _element_rules(segment: Segment) -> list[str]:
    lines = []
    for element in segment.elements:
        inner = [
            line
            for part in element.components * (not element.unused)
            for line in _rule(reference(segment.tag, element.position, part.position), _element_settings(part), [])
        ]
        lines += _rule(reference(segment.tag, element.position), _element_settings(element), inner)
    return lines


def _element_settings(element: Element) -> list[str]:
    settings = _name_and_notes(element.name, element.notes)
    if element.unused:  # a subset's advice, which BizTalk does not enforce either
        return [*settings[:1], "usage: forbidden", "severity: warning"]
    stated = {
        "usage": "required" * element.required,
        "type": element.type,
        "length": _range(element.length) if element.length != Range() else "",
        "pattern": element.pattern and json.dumps(element.pattern),
        "codes": element.code_list and json.dumps(element.code_list),
    }
    return settings + [f"{key}: {value}" for key, value in stated.items() if value]


def _dictionary(segments: list[Segment], inherited: Dictionary, standard: str, *, has_map: bool) -> Iterator[str]:
    """What `segments` lacks, so that fields can be added. What a map reads already keeps its type."""
    entries: dict[str, dict[str, str]] = {}
    for segment in segments:
        known = inherited.get(segment.tag)
        own = entries.setdefault(segment.tag, {} if known else {"name": _scalar(segment.name)})
        for element in segment.elements:
            if element.components and standard == "x12" and not (known and element.position in known.composites):
                for part in element.components:
                    was = known and part.position == 1 and known.elements.get((element.position, None))
                    own[f"{element.position:02}.{part.position}"] = _entry(part, was.type if was else "AN" * has_map)
            elif not has_map and not (known and any(index == element.position for index, _ in known.elements)):
                own |= {f"{element.position:02}.{part.position}": _entry(part) for part in element.components}
                own |= {} if element.components else {f"{element.position:02}": _entry(element)}
    for tag, own in entries.items():
        if own:
            yield from (f"{tag}:", *(f"  {key}: {text}" for key, text in own.items()))


def _entry(element: Element, kind: str = "") -> str:
    name = element.name.lstrip("0123456789!? ") or "element"
    return _scalar(f"{kind or ('an' if element.type == 'a' else element.type)} {name}")


def _range(stated: Range) -> str:
    least, most = stated
    return str(least) if least == most else f"{least or ''}..{'' if most == UNLIMITED else most}"


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def _code(code: str) -> str:
    """With its spaces escaped, so that no line is broken within it."""
    return code if code.isalnum() and code.isascii() else json.dumps(code).replace(" ", r"\x20")


def _indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def _wrapped(text: str, first: str, later: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(_WIDTH, first, later or first, break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(text)
