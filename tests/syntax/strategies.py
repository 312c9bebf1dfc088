"""Interchanges with any content under any legal delimiters."""

from hypothesis import strategies as st

from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, Delimiters, Group, Interchange
from crossdock.syntax.writer import enclose, segment, write_interchange

SIGNS = "~*:>^+'?|!\\<{}[]@#$%&=;/\"()`\x1c\x1d\x1e\x1f\x07\x15"
X12_TEXT = "ABEISUNZ019 -é東"
EDIFACT_TEXT = X12_TEXT + SIGNS[:12]
STANDARDS = st.sampled_from(["x12", "edifact"])


@st.composite
def delimiters(draw, standard):
    signs = [sign.encode() for sign in draw(st.permutations(SIGNS))[:5]]
    signs[0] = draw(st.sampled_from([signs[0], signs[0], b"\n", b"\r"]))
    return Delimiters(*signs[: 4 if standard == "x12" else 5])


def bodies(standard):
    """A document's segments in canonical form. None ends in a blank, which is padding."""
    value = st.text(X12_TEXT if standard == "x12" else EDIFACT_TEXT, max_size=6)
    part = st.tuples(st.sampled_from([ELEMENT, ELEMENT, COMPONENT, REPETITION]), value).map("".join)
    one = st.tuples(st.sampled_from(["N1", "STC", "ISAA", "UNS", "FTX"]), st.lists(part, max_size=5).map("".join))
    return st.lists(one.map(lambda pair: (pair[0] + ELEMENT + pair[1]).rstrip(" ")), min_size=1, max_size=5)


def written(standard, signs, documents, control=1, sender="THEM"):
    """The bytes, and the text that each document should be read as."""
    number = f"{control:09}"
    interchange = Interchange(standard=standard, control=number, delimiters=signs)
    group = Group(interchange=interchange, control=number)
    if standard == "x12":
        parties = ["ZZ", sender, "ZZ", "US"]
        interchange.header = ["ISA", "00", "", "00", "", *parties, "260914", "0830", "", "00501", number, "0", "P", ""]
        group.header = ["GS", "IM", sender, "US", "20260914", "0830", number, "X", "005010"]
        header = segment("ST", "210", number)
    else:
        interchange.header = ["UNB", f"UNOW{COMPONENT}4", sender, "US", f"20260914{COMPONENT}0830", number]
        header = segment("UNH", number, "INVOIC")
    texts = [enclose(standard, header, number, body) for body in documents]
    return write_interchange(interchange, [(group, texts)]), texts


@st.composite
def interchanges(draw):
    standard = draw(STANDARDS)
    return written(standard, draw(delimiters(standard)), draw(st.lists(bodies(standard), min_size=1, max_size=3)))
