import pytest

from crossdock.syntax.envelope import ReadOptions, Received
from crossdock.syntax.reader import read

ISA = f"ISA*00*{'':10}*00*{'':10}*02*{'A':15}*ZZ*{'B':15}*260914*0900*U*00401*000000001*0*P*>~"


def x12(body, sets=1):
    one = f"ST*810*1~{body}SE*{body.count('~') + 2}*1~"
    return f"{ISA}GS*IN*A*B*20260914*0900*1*X*004010~{one * sets}GE*{sets}*1~IEA*1*000000001~"


@pytest.mark.parametrize("chunk", [500, 1_000_000])
@pytest.mark.parametrize("end", ["", "\r\n"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (x12("IT1*1~" * 101), "100 segments (limits.document_parts)"),
        (x12(f"IT1{'*1' * 50}~" * 9), "400 elements and components"),
        (x12(f"NTE**{'a' * 400}~" * 60), "20,000 bytes (limits.document_bytes)"),
        (x12("", sets=201), "200 documents or groups"),
        ("UNB+UNOC:3+A+B+260914:0900+1'UNH+1+INVOIC:D:96A:UN'" + "LIN+1'" * 101 + "UNT+103+1'UNZ+1+1'", "100 segments"),
    ],
    ids=range(5),
)
def test_an_interchange_with_too_long_a_document_is_refused_and_the_next_is_read(text, cause, end, chunk):
    data = (text + x12("IT1*1~" * 98, sets=3)).replace("~", "~" + end).encode()

    refused, sound = read(data, ReadOptions(chunk, document_bytes=20_000, document_parts=100))

    assert cause in str(refused)
    assert isinstance(sound, Received)
    assert len(sound.documents) == 3
