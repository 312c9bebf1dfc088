from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.files import yaml_file
from crossdock.files.yaml_edit import LayoutError, as_text, rewritten

TEXT = """\
# Société Générale 🚚
top: {a: 007, b: [x, 'y']}   # aligned
wrapped: {
  a: 1,  # one
  b: 2   # two
}
partners:
    abcd:
        currency: USD   # by default
        # between
        note: |
            two
            lines

        blank:   # nothing yet
        routes:
        - {document: "210"}   # bills
        # all the rest
        - document: "*"
          action: review
    # wxyz: {}
last: []  # none
"""


def data(text):
    return as_text(yaml_file.load(text, "test"))


def changed(change, text=TEXT):
    wanted = data(text)
    change(wanted)
    return rewritten(text, wanted)


def routes(wanted):
    return wanted["partners"]["abcd"]["routes"]


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (lambda d: d["top"].update(c="02"), "'y']}", "'y'], c: \"02\"}"),
        (lambda d: d["top"].pop("b"), ", b: [x, 'y']", ""),
        (lambda d: d["wrapped"].update(c=3), "b: 2 ", "b: 2, c: 3 "),
        (lambda d: d["partners"]["abcd"].update(currency="a: #b"), "USD", '"a: #b"'),
        (lambda d: d["partners"]["abcd"].pop("currency"), "        currency: USD   # by default\n", ""),
        (lambda d: d["partners"]["abcd"].update(blank=True), "blank:", "blank: true"),
        (lambda d: d["partners"].update(new={"name": "N"}), "review\n", 'review\n    new: {name: "N"}\n'),
        (lambda d: routes(d).insert(1, {"document": "A1"}), "# bills\n", "# bills\n        - {document: A1}\n"),
        (lambda d: d["last"].append("ab"), "last: []  # none\n", "last:  # none\n  - ab\n"),
    ],
)
def test_only_what_is_changed_is_written(change, before, after):
    assert changed(change) == TEXT.replace(before, after)


def test_an_item_that_moves_takes_its_comments_along():
    moved = changed(lambda wanted: routes(wanted).reverse())

    assert sorted(moved.splitlines()) == sorted(TEXT.splitlines())
    assert moved.index("# all the rest") < moved.index('"*"') < moved.index("# bills")


def test_a_file_from_windows_stays_one():
    def from_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    def change(wanted):
        wanted["new"] = "x"

    assert changed(change, from_windows(TEXT)) == from_windows(changed(change))


def test_mixed_line_ends_stay_and_no_last_one_is_added():
    assert changed(lambda d: d.update(b="two", d="four"), "a: 1\r\nb: 2\nc: 3") == "a: 1\r\nb: two\nc: 3\nd: four"


def test_a_change_to_an_anchor_does_not_reach_its_aliases():
    text = "a: &shared {url: old}\nb: *shared\n"

    assert data(changed(lambda d: d["a"].update(url="new"), text)) == {"a": {"url": "new"}, "b": {"url": "old"}}
    with pytest.raises(LayoutError):
        changed(lambda d: d.pop("a"), text)


TEXTS = st.text(st.characters(max_codepoint=0xD7FF), max_size=6)
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3))


def collections(value):
    if not isinstance(value, str):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from collections(part)


@settings(max_examples=150)
@given(st.data())
def test_any_change_reads_back_and_keeps_the_comments_outside_it(draws):
    wanted = deepcopy(data(TEXT))
    for _ in range(3):
        within = draws.draw(st.sampled_from([*collections(wanted)][1:] or [wanted]))
        places = [*within] if isinstance(within, dict) else range(len(within))
        if places and draws.draw(st.booleans()):
            place = draws.draw(st.sampled_from(places))
            within.pop(place) if draws.draw(st.booleans()) else within.__setitem__(place, draws.draw(VALUES))
        elif isinstance(within, dict):
            within[draws.draw(TEXTS)] = draws.draw(VALUES)
        else:
            within.insert(draws.draw(st.integers(0, len(within))), draws.draw(VALUES))

    text = rewritten(TEXT, wanted)

    assert data(text) == wanted
    assert rewritten(TEXT.replace("\n", "\r\n"), wanted) == text.replace("\n", "\r\n")
    assert all(comment in text for comment in ("# Société", "# aligned", "# wxyz", "# none"))
