"""Specs by name: the built-in ones, and a site's own laid over them."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import specs
from crossdock.files import yaml_file
from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping import translations
from crossdock.mapping.guide.guides import GUIDE_SECTIONS
from crossdock.mapping.lookups import Lookups
from crossdock.mapping.spec import Spec, compiled
lazy from crossdock.mapping.guide.inheritance import ready_to_merge
lazy from crossdock.mapping.guide.shared_rules import is_built_in, places_of

BUILT_IN = Path(specs.__file__).parent
GENERIC = "generic"
SHARED = "shared"


def spec_files(folder: Path) -> dict[str, Path]:
    """The YAML files below a folder, by their spec names. An editor's hidden files are no specs."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            if name.endswith((".yaml", ".yml")) and not name.startswith("."):
                path = Path(parent, name)
                found[path.relative_to(folder).with_suffix("").as_posix()] = path
    return dict(sorted(found.items()))


@cache
def _built_in_files() -> dict[str, Path]:
    return spec_files(BUILT_IN)


@cache
def _built_in(name: str) -> Table:
    return yaml_file.load(_built_in_files()[name].read_bytes(), f"built-in {name}.yaml")


def _is_disabled(table: Table) -> bool:
    written = str(table.get("disabled", "false")).lower()
    if written not in ("true", "false"):
        raise PlacedError(table.places["disabled"], "expected true or false")
    return written == "true"


def _laid_over(tables: list[Table]) -> Table:
    """As any YAML is merged, except that a list of rules adds to those before it."""
    for section in ("guide", "sendingGuide"):
        if sum(section in table for table in tables) > 1:
            tables = ready_to_merge(tables, section)
    whole = yaml_file.merge(tables)
    _gather(whole.get("rules"), [table.get("rules") for table in tables])
    return whole


def _gather(merged: object, layers: list[Any]) -> None:
    layers = [layer for layer in layers if isinstance(layer, Table)]
    if (
        isinstance(merged, Table) and len(layers) > 1
    ):  # a lone table is not copied by merging, and is not ours to change
        for key, value in merged.items():
            stated = [layer.get(key) for layer in layers]
            if isinstance(value, list):
                merged[key] = [rule for rules in stated if isinstance(rules, list) for rule in rules]
            else:
                _gather(value, stated)


class Catalog:
    """A name is only ever looked up among the known ones, so a partner's document type cannot be a path."""

    def __init__(self, own: dict[str, Table] | None = None, lookups: Lookups | None = None) -> None:
        self.own, self.lookups = own or {}, lookups or Lookups()
        self._compiled: dict[str, Spec | None] = {}
        self.names = sorted(name for name in {*_built_in_files(), *self.own} if SHARED not in name.split("/"))

    @classmethod
    def of_site(cls, folder: Path) -> Catalog:
        files = spec_files(folder).items()
        own = {name: yaml_file.load(path.read_bytes(), f"specs/{name}{path.suffix}") for name, path in files}
        return cls(own, Lookups.of_site(folder.parent))

    def checked(self) -> Catalog:
        """Shows a site's mistakes now, and not when a spec is first used. A shared file may touch any spec."""
        specs = map(self.get, self.own if self.own.keys() <= set(self.names) else self.names)
        books = [book for spec in specs if spec and spec.guide for book in spec.guide.rulebooks]
        applied = {place for book in books for place in places_of(book.rules)}
        for rule in (rule for book in books for rule in book.passed_over):
            if rule.place not in applied and not is_built_in(rule.place):
                raise PlacedError(rule.place, f"no document type has {rule.path} here: correct the tag or the path")
        return self

    def default_name(self, standard: str, document_type: str) -> str:
        name = f"{standard}/{document_type}"
        return name if name in self.names or standard not in ("x12", "edifact") else GENERIC

    def is_bill(self, standard: str, document_type: str) -> bool:
        """By the built-in spec of its type, whatever a site's own says."""
        name = f"{standard}/{document_type}"
        return name in _built_in_files() and any("shape" in table for table in Catalog()._lineage(name, ()))

    def get(self, name: str) -> Spec | None:
        """The compiled spec, or None if there is none of that name or it is disabled."""
        if name not in self._compiled and name in self.names:
            disabled = name in self.own and _is_disabled(self.own[name])
            self._compiled[name] = None if disabled else self._compile(name)
        return self._compiled.get(name)

    def find(self, name: str, standard: str) -> Spec | None:
        """`name` is a spec's, or a document type in the given standard."""
        return self.get(name if "/" in name or name in self.names else f"{standard}/{name}")

    def _compile(self, name: str) -> Spec:
        table = _laid_over(self._lineage(name, ()))
        prefixes = (f"{SHARED}/", f"{table.get('standard')}/{SHARED}/")
        shared = [_built_in(other) for other in _built_in_files() if other.startswith(prefixes)]
        shared += [own for other, own in self.own.items() if other.startswith(prefixes)]
        whole = _laid_over([*shared, table])
        for key in ("extends", "disabled"):
            whole.pop(key, None)
        spec = compiled(name, whole)
        if spec.translations:
            translations.check(spec.translations, self.lookups)
            spec = compiled(name, whole, self.lookups.only({one.lookup.table for one in spec.translations}))
        if spec.guide is None and (section := next((key for key in GUIDE_SECTIONS if key in whole), None)):
            raise PlacedError(
                whole.places[section], "a guide needs a `standard` and a layout: extend a spec that has them"
            )
        return spec

    def _lineage(self, name: str, heirs: tuple[str, ...]) -> list[Table]:
        """A spec after all that it extends. A site's spec may extend the built-in one of its own name."""
        table = self.own[name] if name in self.own and name not in heirs else _built_in(name)
        base = table.get("extends")
        if not base:
            return [table]
        seen = (*heirs, name)
        if not isinstance(base, str) or not (base in _built_in_files() or (base in self.own and base not in seen)):
            raise PlacedError(table.places["extends"], f"there is no spec {base!r} to extend, or it extends this one")
        return [*self._lineage(base, seen), table]
