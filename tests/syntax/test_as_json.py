import json

from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import encode

from crossdock.syntax.as_json import content_of
from crossdock.syntax.envelope import COMPONENT, ELEMENT, SEGMENT, Document, Group, Interchange

ELEMENTS = st.lists(st.text('a],é"\\\t', max_size=2) | st.text("a[", max_size=1), min_size=1, max_size=3)
GROUP = Group(interchange=Interchange(standard="edifact"))


@given(st.lists(st.lists(ELEMENTS, min_size=1, max_size=2), min_size=1, max_size=2))
def test_an_element_is_its_text_or_the_list_of_its_components(segments):
    text = SEGMENT.join(ELEMENT.join(map(COMPONENT.join, segment)) for segment in segments)

    written = json.loads(encode(content_of(Document(GROUP, "INVOIC", "1", "", text))))

    assert written["segments"] == [[parts if len(parts) > 1 else parts[0] for parts in one] for one in segments]
