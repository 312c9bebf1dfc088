"""The syntaxes that a spec can be written for."""

from typing import Any, Protocol

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.definition import Field, SpecFile
from crossdock.mapping.key_paths import KeyPaths
from crossdock.mapping.scope import Scope
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.tree_form import TreeForm
from crossdock.syntax.envelope import XML_STANDARDS, Document
lazy from crossdock.mapping.tables.form import TableForm
lazy from crossdock.mapping.xpaths import XPaths


class Form(Protocol):
    """A syntax, as a spec sees it."""

    @property
    def scope(self) -> Scope: ...

    def open(self, document: Document, nesting: int) -> Any: ...

    def root(self, opened: Any) -> Any: ...


def form_for(file: SpecFile, fields: tuple[Field, ...], table: Table) -> Form | None:
    if file.standard in ("x12", "edifact"):
        return SegmentForm(file, table)
    if file.standard == "json":
        return TreeForm(KeyPaths(file.formats.get("decimal", ".")), fields)
    if file.standard == "csv":
        return TableForm(file, table, fields)
    if file.standard in XML_STANDARDS:
        return TreeForm(XPaths(file.namespaces), fields)
    if file.standard == "*":
        return None
    known = ", ".join(("x12", "edifact", *XML_STANDARDS, "csv"))
    raise PlacedError(table.place_of("standard"), f"the standard must be {known} or json")
