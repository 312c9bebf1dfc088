"""A guide's rules arranged as a printed guide has them: by segment, in the order of the document, and in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.guide.compiler import target_of
from crossdock.mapping.guide.dependencies import dependencies
from crossdock.mapping.guide.lengths import Lengths
from crossdock.mapping.guide.rules import UNLIMITED, Range, Rule
from crossdock.mapping.guide.segment_targets import ANYWHERE, SegmentContext, qualifiers, reference
from crossdock.mapping.guide.segment_tests import TOP
from crossdock.mapping.guide.targets import Context, Target, Value
from crossdock.mapping.layout import Slot
from crossdock.mapping.segment_paths import Condition

REQUIRED, OPTIONAL, CONDITIONAL, NOT_USED = "Required", "Optional", "Conditional", "Not used"
_CHECK_DIGITS = {
    "gtin": "a GTIN of 8, 12, 13 or 14 digits, with its check digit",
    "gln": "a GLN of 13 digits, with its check digit",
    "sscc": "an SSCC of 18 digits, with its check digit; 00 may come before it",
}


class Codes(NamedTuple):
    lead: str
    meanings: dict[str, str]
    name: str  # under `codeLists`, if it is there


@dataclass
class Entry:
    """A row of a table: an element, or a path in XML or JSON."""

    reference: str
    name: str = ""
    usage: str = OPTIONAL
    type: str = ""
    length: str = ""
    sentences: list[str] = field(default_factory=list)
    codes: list[Codes] = field(default_factory=list)


@dataclass(eq=False)
class Card:
    """A segment in one place and with one qualifier. The document itself has no tag."""

    tag: str = ""
    slot: Slot | None = None  # None: wherever it stands
    qualifier: str = ""
    parent: Card | None = None
    conditions: tuple[Condition, ...] = ()
    name: str = ""
    usage: str = OPTIONAL
    most: int = UNLIMITED
    sentences: list[str] = field(default_factory=list)
    entries: dict[tuple[object, ...], Entry] = field(default_factory=dict)
    children: list[Card] = field(default_factory=list)
    closed: bool = False  # elements that are not listed must be empty
    anchor: str = ""
    general: Card | None = None  # whose rules hold for this one too

    @property
    def is_loop(self) -> bool:
        return bool(self.slot and self.slot.children is not None)

    @property
    def trail(self) -> list[Card]:
        return [*self.parent.trail, self.parent] if self.parent and self.parent.tag else []

    def child(self, tag: str, slot: Slot | None, qualifier: str = "") -> Card:
        for card in self.children:
            if (card.tag, card.slot, card.qualifier) == (tag, slot, qualifier):
                return card
        self.children.append(card := Card(tag, slot, qualifier, self))
        card.most = 1 if slot and slot.once else UNLIMITED
        card.usage = REQUIRED if slot and slot.required and not qualifier else OPTIONAL
        return card

    def descendants(self) -> Iterator[Card]:
        for card in self.children:
            yield card
            yield from card.descendants()


def segment_cards(rules: list[Rule], context: SegmentContext, lengths: Lengths, *, whole_layout: bool) -> Card:
    """`lengths` are those of one release."""
    top = Card(slot=context.layout.root)
    _place_rules(rules, context, top, "", "")
    anywhere = {card.tag: card for card in top.children if card.slot is None and not card.qualifier}
    _complete(top, context.scope.dictionary.limited(lengths), anywhere, whole_layout, count(1))
    return top


def in_reading_order(top: Card) -> list[Card]:
    """The cards that have something to say. One for a segment in any place comes where that first stands."""
    cards = (one for card in top.descendants() for one in (card.general, card))
    return list(dict.fromkeys(card for card in cards if card and card.anchor))


def tree_entries(rules: list[Rule], context: Context, within: str, separator: str, when: str = "") -> Iterator[Entry]:
    for rule in rules:
        target = target_of(rule, context)
        inner = target.hops[-1].context if target.hops else context
        path = separator.join(part for part in (within, rule.path) if part not in ("", "."))
        entry, condition = Entry(path or "The document"), _condition(rule, when)
        _describe(entry, rule, inner, target.value, condition)
        entry.sentences[:0] = _times(rule, condition, Range(0, UNLIMITED))
        yield entry
        yield from tree_entries(rule.each, inner, path, separator, condition)


def _place_rules(rules: list[Rule], context: SegmentContext, holder: Card, when: str, chosen: str) -> None:
    """`chosen` says which pairs or values of the holder's own segment the rules are about."""
    for rule in rules:
        target = target_of(rule, context)
        card, inner, condition, among = holder, context, _condition(rule, when), chosen
        for number, hop in enumerate(target.hops):
            assert isinstance(hop.context, SegmentContext)
            if hop.kind == "same":
                own = hop.context.conditions[len(inner.conditions) :]
                among = f"where {qualifiers(hop.context.tag, own)}" if own else ""
                among = f"in any pair {among}".strip() if hop.context.paired else among
            else:
                anywhere = rule.path.startswith(ANYWHERE) and not number
                qualifier = qualifiers(hop.context.tag, hop.context.conditions)
                card = card.child(hop.context.tag, None if anywhere else hop.context.slots[0], qualifier)
                card.conditions = hop.context.conditions
                if rule.required and card.usage != REQUIRED:
                    card.usage = CONDITIONAL if condition else REQUIRED
            inner = hop.context
        _apply(rule, target, card, inner, condition, among)
        _place_rules(rule.each, inner, card, condition, among)


def _apply(rule: Rule, target: Target, card: Card, context: Context, condition: str, among: str) -> None:
    lead, counted = " ".join(filter(None, (among, condition))), bool(target.hops and not among)
    if counted and not condition and not (target.value and rule.forbidden):
        card.most = min(card.most, rule.occurs.most)
    if counted or rule.says.occurs:
        card.sentences += _times(rule, lead, Range(1, card.most))
    if value := target.value:
        blank = Entry(reference(card.tag, value.element, value.component))
        _describe(card.entries.setdefault((value.element, value.component or 0), blank), rule, context, value, lead)
        return
    whole = Entry("", card.name, card.usage)
    _describe(whole, rule, context, None, lead)
    card.name, card.usage = whole.name, whole.usage
    card.sentences += whole.sentences
    card.closed |= rule.says.other_elements == "forbidden" and not lead


def _times(rule: Rule, condition: str, shown: Range) -> list[str]:
    """Unless the table's columns say it all."""
    least, most = rule.occurs
    if rule.forbidden or (least <= 1 and (most == UNLIMITED or (most == shown.most and not condition))):
        return []
    return [_sentence(condition, f"occurs {rule.occurs} time{'s' * (most != 1)}")]


def _describe(entry: Entry, rule: Rule, context: Context, value: Value | None, condition: str) -> None:
    says, clauses = rule.says, list[str]()
    entry.name = _capitalized(says.name) or entry.name
    if (rule.required or rule.forbidden) and not condition:
        entry.usage = REQUIRED if rule.required else NOT_USED
    elif rule.required or rule.forbidden:
        entry.usage = CONDITIONAL if entry.usage == OPTIONAL else entry.usage
        clauses.append("required" if rule.required else "not used")
    if condition:
        clauses += [f"of type {says.type}"] * bool(says.type) + [f"{rule.length} characters"] * bool(says.length)
    else:
        entry.type, entry.length = says.type or entry.type, _length(rule.length) if says.length else entry.length
    clauses += [f"matches `{says.pattern}`"] * bool(says.pattern)
    clauses += [_CHECK_DIGITS[says.check_digit]] if says.check_digit else []
    clauses += ["never the same value twice"] * says.unique
    margin = f", give or take {says.tolerance}" * bool(says.tolerance)
    figures = {"equals": says.equals, "at least": says.at_least, "at most": says.at_most}
    clauses += [f"{words} `{figure}`{margin}" for words, figure in figures.items() if figure]
    entry.sentences += [_sentence(condition, "; ".join(clauses))] * bool(clauses)
    entry.sentences += [_sentence(condition, str(one), keep_case=True) for one in dependencies(rule, context, value)]
    for level, kinds in says.levels.items():
        holder = "The top level is" if level == TOP else f"A level {level} holds only"
        entry.sentences.append(_sentence(condition, f"{holder} {' or '.join(kinds)}"))
    if rule.codes:
        lead = _sentence(condition, "only these").removesuffix(".") + ":" if condition else ""
        entry.codes.append(Codes(lead, rule.codes, says.codes if isinstance(says.codes, str) else ""))
    entry.sentences += [_sentence("", says.note.removesuffix("."))] * bool(says.note)
    entry.sentences += ["This is advice, and draws only a warning."] * (says.severity == "warning")


def _condition(rule: Rule, around: str) -> str:
    says = rule.says
    parts = {"when `{}`": rule.condition, "from release {}": says.since, "before release {}": says.before}
    return " and ".join(filter(None, (around, *(words.format(its) for words, its in parts.items() if its))))


def _sentence(condition: str, text: str, *, keep_case: bool = False) -> str:
    whole = f"{condition}: {text}" if condition else text
    is_path = keep_case and not condition and not whole.startswith(("exactly ", "at least ", "only "))
    return (whole if is_path else _capitalized(whole)) + "."


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _length(allowed: Range) -> str:
    least, most = allowed
    return str(allowed).replace(" to ", "\N{EN DASH}") if least or most == UNLIMITED else f"up to {most}"


def _complete(card: Card, known: Dictionary, anywhere: dict[str, Card], whole: bool, numbers: Iterator[int]) -> None:
    """Adds what the layout and the dictionary say, and puts all in order."""
    places = (card.slot and card.slot.children) or []
    general = card.general if card.general and card.general.slot else None
    for slot in places if card.usage != NOT_USED and not general else ():
        listed = [other for other in card.children if other.slot is slot]
        if not listed and (whole or slot.required or (slot.tag in anywhere and not card.tag)):
            card.child(slot.tag, slot)
    order = {slot: number for number, slot in enumerate(places)}
    card.children.sort(
        key=lambda one: (one.slot is None, order.get(one.slot or Slot(""), len(order)), bool(one.qualifier))
    )
    for child in card.children:
        plain = (one for one in card.children if one.slot is child.slot and one.tag == child.tag and not one.qualifier)
        child.general = next((one for one in (*plain, anywhere.get(child.tag)) if one is not child), None)
        segment = known.get(child.tag)
        name = child.name or (child.general and child.general.name) or (segment.name if segment else "")
        child.name = _capitalized(name)
        if child.entries or child.sentences or not child.general:
            _add_elements(child, known)
        if child.entries or child.sentences:
            child.anchor = f"{child.tag}-{next(numbers)}"
        _complete(child, known, anywhere, whole, numbers)


def _add_elements(card: Card, known: Dictionary) -> None:
    segment = known.get(card.tag)
    for (index, part), element in segment.elements.items() if segment and card.usage != NOT_USED else ():
        twins = [(index, part or 0), *[(index, 0 if part else 1)] * ((part or 1) == 1 and not card.closed)]
        entry = next((card.entries[key] for key in twins if key in card.entries), None)
        if element.type == "dtm" or (entry is None and (card.closed or card.general)):
            continue
        entry = entry or card.entries.setdefault(twins[0], Entry(element.reference))
        entry.name = entry.name or _capitalized(element.name)
        entry.usage = REQUIRED if element.required else entry.usage
        if not card.closed:
            entry.type = entry.type or element.type
            entry.length = entry.length or (f"up to {element.longest}" if element.longest else "")
    for index, part, codes, negated in card.conditions:
        entry = card.entries.get((index, part)) or card.entries.get((index, 0))
        if entry and not negated and all(codes) and not entry.codes:
            entry.usage, entry.codes = REQUIRED, [Codes("", dict.fromkeys(codes, ""), "")]
    card.entries = dict(sorted(card.entries.items()))
