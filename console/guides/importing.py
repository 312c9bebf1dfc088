"""A schema file becomes a spec in a site's folder, once that spec is known to compile."""

import re
from io import BytesIO
from pathlib import Path

from crossdock.errors import CrossdockError
from crossdock.files import durable, yaml_file
from crossdock.files.site_folder import SPECS
from crossdock.mapping.catalog import BUILT_IN, SHARED, Catalog, spec_files
from crossdock.mapping.guide.biztalk_schema import Schema, SchemaError, read_schema
from crossdock.mapping.guide.importing import all_parts, spec_text
from crossdock.mapping.segment_form import SegmentForm

_NAME = re.compile(r"\w[\w-]*(/\w[\w-]*)*", re.ASCII)


def import_schema(file: Path, name: str, site: Path, *, replace: bool) -> list[str]:
    """Gives what to tell the person."""
    if not _NAME.fullmatch(name) or SHARED in name.split("/"):
        raise CrossdockError(f"{name!r} cannot name a spec: use letters, digits, - and /, as in acme/DESADV")
    if not site.is_dir():
        raise CrossdockError(f"{site} is not a folder: `crossdock init --site {site}` makes a site there")
    try:
        schema = read_schema(file.read_bytes())
    except SchemaError as error:
        raise CrossdockError(f"{file}: {error}") from None
    existing = spec_files(site / SPECS).get(name)
    if existing and not replace:
        raise CrossdockError(f"{existing} exists: choose another name, or replace it with --force")
    catalog = Catalog.of_site(site / SPECS)
    others = {other: table for other, table in catalog.own.items() if other != name}
    usual = f"{schema.standard}/{schema.document}"
    if name != usual and name in spec_files(BUILT_IN):
        raise CrossdockError(f"{name} is a built-in spec for another type, and this schema is for {usual}")
    base, text = _spec_for(schema, file.name, usual, Catalog(others, catalog.lookups))
    try:
        Catalog(others | {name: yaml_file.load(text, "the imported spec")}, catalog.lookups).get(name)
    except yaml_file.PlacedError as error:
        raise CrossdockError(f"{file} cannot be made into a spec: {error}") from None
    path = existing or site / SPECS / f"{name}.yaml"
    path.unlink(missing_ok=True)
    durable.create(path, BytesIO(text.encode()))
    places = len(list(all_parts(schema.parts)))
    return [
        f"Wrote {path}: {schema.document} {schema.release}, {places} segments, {len(schema.code_lists)} code lists.",
        f"It maps as {base} does." if base else "It has no `fields` yet, so its data is the document's segments.",
        f"Try it with `crossdock check FILE --spec {name}`, then put `spec: {name}` on a route.",
    ]


def _spec_for(schema: Schema, source: str, usual: str, others: Catalog) -> tuple[str | None, str]:
    """The spec that it extends, if any, and its text. With none, it still gets the standard's shared files."""
    mapped = others.get(usual)
    bare = yaml_file.load(f"standard: {schema.standard}", source)
    inherited = mapped or Catalog(others.own | {usual: bare}).get(usual)
    assert inherited
    assert isinstance(inherited.form, SegmentForm)
    base = usual if mapped and mapped.fields else None
    return base, spec_text(schema, source, base, inherited.form.dictionary)
