"""Schemas in BizTalk's form, written for the tests, and a sound message for any such schema."""

from lxml import etree

XS = "{http://www.w3.org/2001/XMLSchema}"


def _notes(text, kind="recordInfo", inner=""):
    return f'<xs:annotation><xs:appinfo><b:{kind} notes="{text}">{inner}</b:{kind}></xs:appinfo></xs:annotation>'


def _record(name, text, *children, rules=""):
    sequence = f"<xs:complexType><xs:sequence>{''.join(children)}</xs:sequence></xs:complexType>"
    return f'<xs:element name="{name}">{_notes(text, inner=rules)}{sequence}</xs:element>'


def _ref(name, least=0, most=1):
    return f'<xs:element minOccurs="{least}" maxOccurs="{most}" ref="{name}"/>'


def _field(name, text, kind, least=1, most=1, required=False):
    start = f'<xs:element minOccurs="{int(required)}" name="{name}"'
    if kind.startswith("ID_"):
        return f'{start} type="X12_{kind}">{_notes(text, "fieldInfo")}</xs:element>'
    lengths = f'<xs:minLength value="{least}"/><xs:maxLength value="{most}"/>'
    restricted = f'<xs:simpleType><xs:restriction base="X12_{kind}">{lengths}</xs:restriction></xs:simpleType>'
    return f"{start}>{_notes(text, 'fieldInfo')}{restricted}</xs:element>"


def _rule(kind, *subjects, qualifier=""):
    named = "".join(f'<b:Subject name="{subject}"/>' for subject in subjects)
    trigger = qualifier and f'qualifier="{qualifier}"'
    return f'<b:Rule subjects="X12ConditionDesignatorX_{kind}" {trigger}>{named}</b:Rule>'


def _codes(name, *codes):
    listed = "".join(f'<xs:enumeration value="{code}"/>' for code in codes)
    return f'<xs:simpleType name="X12_{name}"><xs:restriction base="X12_ID">{listed}</xs:restriction></xs:simpleType>'


def _amount(name, required):
    fields = _field("ZA101", "Kind_1", "ID_1", required=True), _field("ZA102", "Amount_2", "N2", 1, 6, required)
    return _record(name, "Amount", *fields)


def x12_schema(document="899"):
    """Of an invented transaction set."""
    parts = _ref("ZB", 1), _ref("ZA1", 0, 2), _ref("ZPLoop1", 1, 2), _ref("ZT", 1), _ref("ZA1_2", 1, "unbounded")
    header = _record("ST", "Header", _field("ST01", "Set", "AN"))
    notes = [
        _rule("Paired", "ZP02", "ZP03"),
        _rule("Required", "ZP02", "ZP04"),
        _rule("Exclusion", "ZP04", "C999"),
        _rule("Conditional", "ZP02", qualifier="ZP06"),
        _rule("ListConditional", "ZP02", "ZP05", qualifier="ZP07"),
    ]
    party = [_field(f"ZP{at:02}", f"Value {at}_9", "AN", 2, 5) for at in (1, 2, 3, 4)]
    party += [_ref("C999"), _field("ZP06", "Time_9", "TM", 4, 8), _field("ZP07", "Day: first_9", "DT", 8, 8)]
    unit = (
        _field("C99901", "Unit_1", "ID_1", required=True),
        *(_field(f"C9990{at}", "Factor_3", "R", 1, 3) for at in "23"),
    )
    return f"""<xs:schema xmlns:xs="{XS[1:-1]}" xmlns:b="http://schemas.microsoft.com/BizTalk/2003"
        xmlns="http://schemas.microsoft.com/BizTalk/EDI/X12/2006"
        targetNamespace="http://schemas.microsoft.com/BizTalk/EDI/X12/2006">
      <xs:annotation><xs:appinfo>
        <b:schemaInfo document_type="{document}" standards_version="00401" root_reference="X12_00401_{document}"/>
      </xs:appinfo></xs:annotation>
      {_record(f"X12_00401_{document}", "Trial &lt;set&gt;", header, *parts)}
      {_record("ZPLoop1", "Loop for Party", _ref("ZP", 1), _ref("ZA1_3"))}
      {_record("ZB", "Beginning", _field("ZB01", "Number_4", "AN", 2, 9, required=True))}
      {_record("ZT", "Totals", _field("ZT01", "Count_5", "N0", 1, 3))}
      {_record("ZP", "Party", *party, rules="".join(notes))}
      {_record("C999", "Unit", *unit, rules=_rule("Paired", "C99902", "C99903"))}
      {_amount("ZA1", False)}{_amount("ZA1_2", True)}{_amount("ZA1_3", False)}
      {_codes("ID_1", "AA", "B B", "01")}
    </xs:schema>"""


def fullest_message(path):
    """An EDIFACT message with every segment of the schema once, each with its mandatory and coded elements."""
    root = etree.parse(path).getroot()
    named = {child.get("name"): child for child in root if child.get("name")}

    def children(element):
        uses = element.findall(f"{XS}complexType/{XS}sequence/{XS}element")
        return [(use, named.get(use.get("ref"), use)) for use in uses]

    def value(use, element):
        if use.find(f"{XS}annotation//*[@Used='No']") is not None:
            return ""
        if inner := children(element):
            return ":".join(value(*part) for part in inner).rstrip(":")
        code = named.get(element.get("type"), element).find(f".//{XS}enumeration")
        return "1" if code is None else code.get("value")

    def segments(loop):
        for _, element in children(loop):
            name = element.get("name")
            if "Loop" in name:
                yield from segments(element)
            elif name[:3] in ("DTM", "UNS"):
                qualifier = value(*children(element)[0]).partition(":")[0]
                yield f"DTM+{qualifier}:20270104:102" if name[:3] == "DTM" else "UNS+S"
            elif name not in ("UNH", "UNT"):
                yield "+".join([name[:3], *(value(*part) for part in children(element))]).rstrip("+")

    info = root.find(".//{*}schemaInfo[@root_reference]")
    return info.get("document_type"), list(segments(named[info.get("root_reference")]))
