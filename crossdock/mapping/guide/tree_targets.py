"""A rule's paths in XML and JSON: the map's own, cut into steps so that a rule applies within each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from crossdock.mapping.guide.targets import Hop, Location, Run, Target, Value, split_outside_brackets
from crossdock.mapping.scope import PathError
from crossdock.mapping.tree_form import Paths, last_name
from crossdock.mapping.values import Convert


class Tree:
    def __init__(self, paths: Paths, root: Any) -> None:
        self._paths, self._root = paths, root

    @cached_property
    def line_of(self) -> Callable[[Any], int | None]:
        return self._paths.lines(self._root)


@dataclass(frozen=True)
class TreeContext:
    paths: Paths
    standard: str
    conversions: Mapping[str, Convert]  # by type, in the partner's formats
    name: str = ""  # of the step that leads here. The document has none

    @property
    def separator(self) -> str:
        return "." if self.standard in ("json", "csv") else "/"

    def target(self, path: str, name: str = "") -> Target:
        if self.standard == "json" and (len(split_outside_brackets(path, "/")) > 1 or path.startswith("$.")):
            dotted = path.lstrip("$./").replace("/", ".")
            raise PathError(f"write {dotted}, with dots between keys. A key that has a slash goes in double quotes")
        self.paths.compile(path)  # so that a mistake is reported in the whole path
        hops, context = [], self
        for piece in self._pieces(path):
            hops.append(context._hop(piece))
            context = replace(self, name=piece)
        label = (context.name or "the document") + (f" ({name})" if name else "")
        value = Value(label, self.paths.text, bool, lambda text: [text] if text else [], context.at)
        return Target(hops, value._replace(conversions=self.conversions))

    def owns(self, path: str, subject: int = 0) -> bool:
        return path == "." or (self.separator == "/" and path.startswith(("@", "./@")))

    def reaches(self, path: str, subject: int = 0) -> bool:
        return True

    def is_surely_path(self, text: str) -> bool:
        """In XML, a name with a prefix that the spec declares is one."""
        try:
            has_prefix = self.separator == "/" and ":" in text and bool(self.paths.compile(text))
        except PathError:
            return False
        return has_prefix or text.startswith(("/", "./", "../", "@"))

    def at(self, node: Any, run: Run) -> Location:
        return Location(last_name(self.name), run.document.line_of(node))

    def describe(self, node: Any, run: Run) -> str:
        return f"the {last_name(self.name)} on line {run.document.line_of(node)}" if self.name else "the document"

    def _hop(self, piece: str) -> Hop:
        find = self.paths.compile(piece)

        def missing_at(holder: Any, run: Run) -> Location:
            return Location(last_name(piece), run.document.line_of(holder))

        return Hop("node", piece, lambda node, run: find(node), replace(self, name=piece), missing_at)

    def _pieces(self, path: str) -> list[str]:
        if path == ".":
            return []
        if any(len(split_outside_brackets(path, sign)) > 1 for sign in ("|", " " if self.separator == "/" else "|")):
            return [path]
        pieces, lead = list[str](), ""
        for piece in split_outside_brackets(path, self.separator):
            if piece in ("", "."):  # of an XPath's `/`, `//` or `.//`
                lead += ("./" if pieces and not lead else "") + piece + "/"
            else:
                pieces.append(lead + piece)
                lead = ""
        return pieces
