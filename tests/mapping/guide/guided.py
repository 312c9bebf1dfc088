"""Specs with a few rules, and what those rules find."""

import textwrap

from tests.mapping.documents import Reading, documents_in, own_spec, reading

ORDER = "BEG*00*SA*PO1**20270104~{heading}PO1*1*10*EA*2.50**UP*614141000012~{line}PO1*2*4*CA*1**VN*A~CTT*2"
EDIFACT_ORDER = "BGM+220+PO1+9~DTM+137:20270104:102~{heading}LIN+1++4012345000009:EN~QTY+21:5~{line}UNS+S"


def guided(base, rules, rest=""):
    """Its first rule is on line 3."""
    return own_spec(f"extends: {base}\nguide:\n{textwrap.indent(textwrap.dedent(rules).strip(), '  ')}\n{rest}")


def order(heading="", line="", text=ORDER):
    return text.format(heading=heading and heading + "~", line=line and line + "~")


def found(spec, text, release="004010"):
    is_tree = text.lstrip()[0] in "<{"
    read = Reading(spec, *documents_in(text.encode())) if is_tree else reading(spec, text, release)
    return [issue for issue in read.findings if issue.rule]


def places(issues):
    return [(issue.code, issue.segment, issue.position, issue.element) for issue in issues]
