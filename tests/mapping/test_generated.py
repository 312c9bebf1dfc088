import json

from hypothesis import given
from hypothesis import strategies as st

from crossdock.mapping.generated import Code, RowCode
from crossdock.syntax.envelope import COMPONENT, REPETITION, component, element
from tests.mapping.documents import own_spec, reading

ELEMENTS = st.text("a \xa0" + COMPONENT + REPETITION, max_size=6)


@given(st.lists(ELEMENTS, max_size=3), st.integers(1, 3), st.integers(0, 3))
def test_generated_code_finds_the_value_that_the_plain_functions_find(elements, index, part):
    code, row = Code("row"), ["TAG", *elements]
    code.add(f"return {RowCode(code).text(index, part)}")

    whole = row[index] if index < len(row) else ""
    assert code.compiled("test")(row) == (component(whole, part) if part else element(row, index))


def test_text_from_a_spec_stays_text():
    text = "'] = 1 / 0\n\"{node}\\"
    fields = {text: {"from": "REF03", "default": text}, "value": "REF02"}
    spec = own_spec(
        json.dumps({"standard": "x12", "document": "900", "group": "ZZ", "layout": "REF", "fields": fields})
    )

    assert reading(spec, "REF*PO*P1").data == {text: text, "value": "P1"}
