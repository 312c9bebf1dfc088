"""XPath 1.0, for the specs of XML documents."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from lxml import etree

from crossdock.mapping.fields import MappingError
from crossdock.mapping.scope import Needs, PathError
from crossdock.mapping.tree_form import Find
from crossdock.syntax.issues import Fault
from crossdock.syntax.xml_documents import Element, tidy, tree_of

_LITERAL = re.compile(r"'[^']*'|\"[^\"]*\"")
_PREFIX = re.compile(r"([^\W\d][\w.-]*+):(?!:)")
_PREDICATE = re.compile(r"\[[^\[\]]*\]")
_FROM_A_CHILD = re.compile(r"(?:([^\W\d][\w.-]*):)?([^\W\d][\w.-]*)(?:/[\w.:@*/-]+)?")


class XPaths:
    def __init__(self, namespaces: dict[str, str]) -> None:
        self._namespaces = namespaces

    def open(self, text: str) -> Element:
        return tree_of(text)

    def compile(self, path: str) -> Find:
        # libxml2 looks a prefix up only on reaching it, which might be months from now.
        for prefix in _PREFIX.findall(_LITERAL.sub("", path)):
            if prefix not in (*self._namespaces, "xml"):
                raise PathError(f"the prefix {prefix!r} in {path!r} is not under `namespaces`")
        try:
            evaluate = etree.XPath(path, namespaces=self._namespaces, regexp=False)
            sample = evaluate(etree.Element("sample"))
        except (etree.XPathError, TypeError, ValueError) as error:
            raise PathError(f"{path!r} is not XPath 1.0: {error}") from None
        if isinstance(sample, float):
            raise PathError(f"{path!r} gives a floating-point number, which is not exact: select the text instead")

        def find(node: Any) -> list[Any]:
            try:
                found = evaluate(node)
            except (etree.XPathError, TypeError) as error:
                raise MappingError(Fault.FIELD_MISSING, f"the spec's path {path} cannot be followed: {error}") from None
            return found if isinstance(found, list) else [str(found).lower() if isinstance(found, bool) else found]

        return find

    def keys(self, node: Any) -> Iterable[str]:
        return dict.fromkeys([str(child.tag) for child in node]) if isinstance(node, Element) else ()

    def needs(self, path: str) -> Needs:
        """Known where each of its alternatives starts at a child by name. Any other XPath may look anywhere."""
        bare = _LITERAL.sub("", path)
        while (shorter := _PREDICATE.sub("", bare)) != bare:
            bare = shorter
        starts = [_FROM_A_CHILD.fullmatch(one.strip()) for one in bare.split("|")]
        if not all(starts) or any(start[1] and start[1] not in self._namespaces for start in filter(None, starts)):
            return None
        return frozenset(
            f"{{{self._namespaces[start[1]]}}}{start[2]}" if start[1] else start[2] for start in filter(None, starts)
        )

    def text(self, node: Any) -> str:
        if not isinstance(node, Element):
            return tidy(str(node))
        return tidy("".join(node.itertext()) if len(node) else node.text)

    def is_value(self, node: Any) -> bool:
        return not (isinstance(node, Element) and len(node))

    def lines(self, root: Any) -> Callable[[Any], int | None]:
        return _line


def _line(node: Any) -> int | None:
    """An attribute or a text stands on its element's line, and a computed string on none."""
    element = node if isinstance(node, Element) or not hasattr(node, "getparent") else node.getparent()
    return element.sourceline if isinstance(element, Element) else None
