"""The JSON Schema of what a spec maps a document to."""

from typing import Any

from crossdock.mapping import invoice_shape
from crossdock.mapping.definition import Field, Source
from crossdock.mapping.dictionary import Element
from crossdock.mapping.nesting import with_nested_form
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.segment_paths import parse
from crossdock.mapping.spec import Spec

Schema = dict[str, Any]

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_FORMS: dict[str, Schema] = {
    "decimal": {"pattern": r"^-?\d+(\.\d+)?$"},
    "amount": {"pattern": r"^-?\d+\.\d{2,}$"},
    "date": {"format": "date"},
    "datetime": {"pattern": r"^\d{4}-\d\d-\d\d(T.+)?$"},
    "time": {"pattern": r"^\d\d:\d\d(:\d\d)?$"},
}
_NUMBERS = ("R", "RP", "n", *(f"N{places}" for places in range(10)))
_ELEMENT_FORMS = dict.fromkeys(_NUMBERS, "decimal") | {"DT": "date", "TM": "time"}


def json_schema(spec: Spec) -> Schema:
    """Every key is always there. One that the document has no value for is null, or an empty list."""
    heading = {"$schema": _DIALECT, "title": spec.file.title or spec.name}
    if spec.form is None:
        segments = {"type": "array", "items": {"type": "array"}}
        return heading | {"type": "object", "properties": {"segments": segments}, "required": ["segments"]}
    return with_nested_form(spec, heading | _object(spec, spec.fields, ""))


def _object(spec: Spec, fields: tuple[Field, ...], prefix: str) -> Schema:
    properties = {field.name: _field(spec, field, prefix + field.name) for field in fields}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _field(spec: Spec, field: Field, path: str) -> Schema:
    one = _value(spec, field, path) if field.fields is None else _object(spec, field.fields, path + ".")
    if spec.file.shape and field.is_list and not (field.sources or field.fields):
        one = {"type": "object"}  # only the arithmetic adds to it
    if field.is_list:
        return {"type": "array", "items": one} | ({"minItems": 1} if field.required else {})
    if field.required or field.default or (field.fields is not None and not field.within):
        return one
    return one | {"type": [one["type"], "null"]} | ({"enum": [*one["enum"], None]} if "enum" in one else {})


def _value(spec: Spec, field: Field, path: str) -> Schema:
    paths = ", ".join(dict.fromkeys(source.path for source in field.sources))
    schema: Schema = {"type": "string"} | ({"description": f"From {paths}"} if paths else {})
    if field.take == "join":
        return schema
    if field.type == "integer":
        return schema | {"type": "integer"}
    if spec.file.shape and path == "kind":
        return schema | {"enum": list(invoice_shape.KINDS)}
    if spec.file.shape and path in invoice_shape.AMOUNTS:
        return schema | _FORMS["amount"]
    if names := _names(field):
        settled = ["allowance"] if spec.file.shape and path.endswith("charges.kind") else []
        return schema | {"enum": list(dict.fromkeys([*names, *settled]))}
    return schema | (_FORMS.get(form_of(spec, field) or "", {}) if field.type or not field.default else {})


def form_of(spec: Spec, field: Field) -> str | None:
    """Such as `date` or `decimal`: the field's type, or else that of its elements, if they agree."""
    forms = {_form(source, _element(spec, source)) for source in field.sources} or {field.type}
    return forms.pop() if len(forms) == 1 else None


def _names(field: Field) -> list[str]:
    """All that a field can be, if each of its paths goes through a closed table of codes."""
    if field.type or not field.sources or any(s.codes is None or s.unknown == "keep" for s in field.sources):
        return []
    meanings = [meaning for source in field.sources for meaning in (source.codes or {}).values()]
    return list(filter(None, [*meanings, field.default]))


def _form(source: Source, element: Element | None) -> str | None:
    return source.type or (_ELEMENT_FORMS.get(element.type) if element and source.codes is None else None)


def _element(spec: Spec, source: Source) -> Element | None:
    form = spec.form
    return form.scope.element(parse(source.path, to_value=True)[-1]) if isinstance(form, SegmentForm) else None
