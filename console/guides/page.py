"""A guide as one HTML page that needs no other file, and prints well."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from console.guides.outline import REQUIRED, Card, Entry, in_reading_order, segment_cards, tree_entries
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.guide.conformance import NEEDS
from crossdock.mapping.guide.lengths import greatest_lengths
from crossdock.mapping.guide.rules import UNLIMITED
from crossdock.mapping.guide.segment_targets import SegmentContext
from crossdock.mapping.spec import Spec
from crossdock.sending.addressing import addressing_for
from crossdock.syntax.outgoing import Addressing

MOST_CODES_IN_PLACE = 24  # a longer list that has a name is printed once, at the end
_STANDARDS = {"x12": "X12", "edifact": "UN/EDIFACT", "cxml": "cXML"}
_TYPES = {
    "AN": "text",
    "an": "text",
    "a": "letters",
    "ID": "a code",
    "R": "a number, with its decimal point if it has decimals",
    "RP": "a number, always with its decimal point",
    "n": "a number",
    "N0": "a whole number",
    **{f"N{places}": f"a number with {places} implied decimal place{'s' * (places > 1)}" for places in range(1, 10)},
    "DT": "a date, as CCYYMMDD",
    "TM": "a time, as HHMM or HHMMSS",
}


def page_of(spec: Spec, config: Config | None = None, partner: str | None = None) -> str:
    if spec.guide is None:
        raise CrossdockError(f"spec {spec.name} takes any document as it is, so it has no guide to print")
    file, rulebook = spec.file, spec.guide.rules
    release, envelope = file.version, list[tuple[str, str]]()
    if config and partner and file.standard in ("x12", "edifact"):
        to = addressing_for(config, partner, file.standard, file.document, test=False)
        release, envelope = to.release or to.message_version or file.version, _envelope(to)
    if isinstance(rulebook.context, SegmentContext):
        sending = spec.guide.sending_rules
        lengths = greatest_lengths([(sending.rules, sending.context)], release) if release else {}
        whole_layout = bool(file.guide_layout or not file.guide)
        top = segment_cards(rulebook.rules, rulebook.context, lengths, whole_layout=whole_layout)
        top.sentences += _older_rules(spec)
        entries = [entry for card in top.descendants() for entry in card.entries.values()]
    else:
        separator = "." if file.standard in ("json", "csv") else "/"
        top, entries = None, [*_required_paths(spec), *tree_entries(rulebook.rules, rulebook.context, "", separator)]
    long = (codes for entry in entries for codes in entry.codes if len(codes.meanings) > MOST_CODES_IN_PLACE)
    templates = Environment(
        loader=PackageLoader("console.guides", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"prose": _prose, "times": _times}
    return templates.get_template("page.html").render(
        file=file,
        organization=config.organization.name if config else "",
        partner=(config.partners[partner].name or partner) if config and partner else "",
        release=release,
        envelope=envelope,
        title=file.title or spec.name,
        standard=_STANDARDS.get(file.standard, file.standard.upper()),
        edition=spec.digest[:8],
        today=datetime.now(UTC).date(),
        top=top,
        cards=in_reading_order(top) if top else [],
        entries=entries,
        types={name: meaning for name, meaning in _TYPES.items() if any(entry.type == name for entry in entries)},
        code_lists={codes.name: codes.meanings for codes in long if codes.name},
    )


def _envelope(to: Addressing) -> list[tuple[str, str]]:
    """What the partner must know to address us. No password is printed."""
    rows = [("Our interchange id", str(to.sender)), ("Your interchange id", str(to.receiver))]
    if to.standard == "x12":
        groups = to.group_sender or to.sender.id, to.group_receiver or to.receiver.id
        return [*rows, ("Our group id", groups[0]), ("Your group id", groups[1])]
    return [*rows, ("Syntax", f"{to.syntax_identifier}:{to.interchange_version}")]


def _older_rules(spec: Spec) -> Iterator[str]:
    """Those under `rules` and `counts`."""
    rules = spec.file.rules
    yield from (f"`{rule}` must have a value." for rule in rules.require)
    for since, stated in rules.require_since.items():
        yield from (f"From release {since}, `{rule}` must have a value." for rule in stated)
    yield from (f"`{path}` is the number of {tag} segments." for path, tag in spec.file.counts.items())
    if spec.file.shape:
        yield "The total is the sum of the lines, charges and taxes."


def _required_paths(spec: Spec) -> Iterator[Entry]:
    for each, _, path in (rule.rpartition(NEEDS) for rule in spec.file.rules.require):
        yield Entry(path, usage=REQUIRED, sentences=[f"In each `{each}`."] if each else [])


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text)))


def _times(card: Card) -> str:
    return "" if not card.most else "any" if card.most == UNLIMITED else f"{card.most:,}"
