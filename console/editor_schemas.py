"""JSON Schemas of crossdock.yaml and of spec files, made from the models that load them.

An editor sees YAML's own types, where the loaders see only text, so each schema is loosened to take either.
"""

from datetime import timedelta
from typing import Any

from msgspec import json
from pydantic.json_schema import GenerateJsonSchema

from crossdock.config.site import Config
from crossdock.config.values import Address
from crossdock.mapping.definition import FieldEntry, SpecFile
from crossdock.mapping.guide.rules import USAGES, RuleEntry
from crossdock.mapping.values import FIELD_TYPES

Schema = dict[str, Any]

DIALECT = "http://json-schema.org/draft-07/schema#"  # the one that every editor knows
_DEFINED = "#/definitions/"
_BLANK = {"type": ["null", "string"], "maxLength": 0}
_SCALARS: dict[str, Schema] = {
    "string": {"type": ["string", "number", "boolean"]},
    "integer": {"type": ["integer", "string"], "pattern": r"^[0-9_]+$"},
    "boolean": {"type": ["boolean", "string", "integer"]},
}


class _AsWritten(GenerateJsonSchema):
    """An editor offers a default for typing, so it must be in the form that the loader reads."""

    def encode_default(self, dft: Any) -> Any:
        if isinstance(dft, timedelta):
            return f"{dft.total_seconds():.0f}s"
        return str(dft) if isinstance(dft, Address) else dft if isinstance(dft, str | int) else None

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def of_config() -> Schema:
    schema = Config.model_json_schema(ref_template=_DEFINED + "{model}", schema_generator=_AsWritten)
    schema["definitions"] = schema.pop("$defs")
    return {"$schema": DIALECT} | _loosened(schema, partial=False) | {"title": "crossdock.yaml"}


def of_spec() -> Schema:
    """One file, which may leave anything to the spec that it extends."""
    models = [SpecFile, FieldEntry, RuleEntry]
    (_, entry, rule), definitions = json.schema_components(models, ref_template=_DEFINED + "{name}")
    one_rule = [{"enum": list(USAGES)}, rule]
    rules = {
        "type": "object",
        "additionalProperties": {"anyOf": [*one_rule, {"type": "array", "items": {"anyOf": one_rule}}]},
    }
    definitions[RuleEntry.__name__]["properties"]["each"] = rules
    top, settings = definitions.pop(SpecFile.__name__), definitions[FieldEntry.__name__]["properties"]
    fields = {"type": "object", "additionalProperties": {"anyOf": [settings["from"], entry]}}
    settings |= {"use": {"type": "string"}, "type": {"enum": list(FIELD_TYPES)}, "fields": fields}
    top["properties"] |= {
        "extends": {"type": "string"},
        "disabled": {"type": "boolean"},
        "fields": fields,
        "guide": rules,
        "sendingGuide": rules,
        "parts": {"type": "object", "additionalProperties": entry},
    }
    heading = {"$schema": DIALECT, "title": "A Crossdock spec", "description": "How a type of document is mapped."}
    return _loosened(top | heading | {"definitions": definitions}, partial=True)


def as_text(schema: Schema) -> bytes:
    return json.format(json.encode(schema), indent=1) + b"\n"


def _loosened(schema: Schema, *, partial: bool) -> Schema:
    """A key that is not required may be blank. In a `partial` file none is required, and a blank removes one."""

    def inner(part: Schema) -> Schema:
        return _loosened(part, partial=partial)

    def optional(part: Schema) -> Schema:
        notes = {key: value for key, value in inner(part).items() if key in ("default", "description")}
        return notes | {"anyOf": [inner(part), _BLANK]}

    loose = {key: value for key, value in schema.items() if key not in ("discriminator", "format")}
    loose |= _SCALARS.get(schema.get("type", ""), {})
    if schema.get("default") in (None, "", [], {}):
        loose.pop("default", None)
    if "enum" in schema:
        loose["enum"] = [*schema["enum"], *(int(choice) for choice in schema["enum"] if str(choice).isdigit())]
    if partial:
        loose.pop("required", None)
    for key, value in schema.items():
        match key:
            case "anyOf" | "oneOf":
                loose[key] = [*map(inner, value)]
            case "items":
                loose[key] = inner(value)
            case "additionalProperties" if isinstance(value, dict):
                loose[key] = optional(value) if partial else inner(value)
            case "definitions" | "patternProperties":
                loose[key] = {name: inner(part) for name, part in value.items()}
            case "properties":
                required = loose.get("required", ())
                loose[key] = {name: inner(part) if name in required else optional(part) for name, part in value.items()}
    return loose
