"""What is left of an XML document."""

from collections.abc import Hashable, Iterator
from functools import cache
from threading import Lock
from typing import Any

from lxml import etree

from crossdock.mapping.definition import Field
from crossdock.mapping.fields import MappingError
from crossdock.mapping.scope import Cell
from crossdock.mapping.unmapped import xpath_parts
from crossdock.mapping.unmapped.tracing import Follow, Left, Used, compile_trace
from crossdock.mapping.xpaths import XPaths
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import Fault
from crossdock.syntax.known_names import TEST_MARKS, is_secret, names_a_secret
from crossdock.syntax.xml_documents import Element, tree_of

_XML = "http://www.w3.org/XML/1998/namespace"
_SCHEMA_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"
_PASSED = "crossdock-passed"

# What the reader takes for the envelope, the version and the mark of a test.
_READ_FIRST = etree.XPath(
    "*[local-name() = 'UBLVersionID'] | */*[local-name() = 'TestIndicator']/*"
    " | self::cXML/@payloadID | self::cXML/@version | self::cXML/*/@deploymentMode"
    " | self::cXML/Header/*[self::From or self::To]/Credential[1]/@domain"
    " | self::cXML/Header/*[self::From or self::To]/Credential[1]/Identity"
)


class _XmlTracer:
    """A value is known by its element, or by that and an attribute's name."""

    def __init__(self, namespaces: dict[str, str]) -> None:
        self._namespaces, self._paths = namespaces, XPaths(namespaces)
        self._follow = cache(self._compile)

    def enter(self, path: str) -> tuple[Follow[Any], _XmlTracer]:
        return self._follow(path), self

    def cell(self, path: str) -> tuple[Follow[str], Cell]:
        nodes, text_of = self._follow(path), self._paths.text

        def follow(start: Any) -> list[tuple[str, list[Hashable]]]:
            return [(text, used + _places(node)) for node, used in nodes(start) if (text := text_of(node))]

        return follow, Cell(path, follow, 0, str)

    def _compile(self, path: str) -> Follow[Any]:
        find = self._paths.compile(path)
        if not isinstance(etree.XPath(path, namespaces=self._namespaces)(etree.Element("sample")), list):
            parts = list(map(self._follow, xpath_parts.operands(path)))
            return lambda start: [
                (text, [place for part in parts for node, used in part(start)[:1] for place in used + _places(node)])
                for text in find(start)
            ]
        if predicates := xpath_parts.predicates(path):
            return self._with_conditions(path, predicates)
        return lambda start: [(node, []) for node in find(start)]

    def _with_conditions(self, path: str, predicates: list[xpath_parts.Predicate]) -> Follow[Any]:
        """After each condition goes another that is always true, and notes the elements that passed."""
        watched = path
        for number, predicate in sorted(enumerate(predicates), key=lambda pair: -pair[1].end):
            watched = f"{watched[: predicate.end]}[{_PASSED}({number}, .)]{watched[predicate.end :]}"
        compared = [list(map(self._follow, predicate.compared)) for predicate in predicates]
        passed: list[tuple[int, Any]] = []
        lock = Lock()  # the console's threads share a spec

        def note(_: object, number: float, nodes: list[Any]) -> bool:
            passed.append((int(number), nodes[0]))
            return True

        evaluate = etree.XPath(watched, namespaces=self._namespaces, extensions={(None, _PASSED): note})

        def follow(start: Any) -> list[tuple[Any, list[Hashable]]]:
            try:
                with lock:
                    passed.clear()
                    found, chosen = evaluate(start), passed.copy()
                    passed.clear()
            except (etree.XPathError, TypeError) as error:
                raise MappingError(Fault.FIELD_MISSING, str(error)) from None
            tested: dict[Element, list[Hashable]] = {}
            for number, element in chosen:
                if isinstance(element, Element):
                    nodes = (pair for operand in compared[number] for pair in operand(element))
                    tested.setdefault(element, []).extend(one for node, used in nodes for one in used + _places(node))
            return [(node, [place for above in _lineage(node) for place in tested.get(above, ())]) for node in found]

        return follow


def _lineage(node: Any) -> list[Element]:
    element = node if isinstance(node, Element) else node.getparent() if hasattr(node, "getparent") else None
    return [] if element is None else [element, *element.iterancestors()]


def _places(node: Any) -> list[Hashable]:
    """An element's text takes in its children's, and not its attributes."""
    if isinstance(node, Element):
        return list(node.iter())
    if not hasattr(node, "getparent") or (holder := node.getparent()) is None:
        return []
    return [(holder, node.attrname) if node.is_attribute else holder.getparent() if node.is_tail else holder]


class XmlValues:
    def __init__(self, namespaces: dict[str, str], fields: tuple[Field, ...]) -> None:
        self._trace = compile_trace(fields, _XmlTracer(namespaces))
        self._prefixes = {name: prefix for prefix, name in reversed(namespaces.items())} | {_XML: "xml"}

    def left_in(self, document: Document, nesting: int) -> Iterator[Left]:
        root = tree_of(document.text)
        used: Used = {place for node in _READ_FIRST(root) for place in _places(node)}
        if document.group.interchange.test:
            used.update((root, name) for name in TEST_MARKS)
            used.update(root.iterchildren(*(f"{{*}}{name}" for name in TEST_MARKS)))
        self._trace(root, used)
        return self._left(root, "", False, used)

    def _left(self, element: Element, path: str, secret: bool, used: Used) -> Iterator[Left]:
        if path:  # as in <Extrinsic name="password">, or a name and a value side by side
            secret = secret or any(map(names_a_secret, (*element.values(), *(child.text for child in element))))
        for name, text in element.items():
            if (element, name) not in used and text.strip() and not name.startswith(_SCHEMA_INSTANCE):
                yield Left(f"{path}@{self._step(name)}", text, secret or is_secret(name.rpartition("}")[2]))
        if element not in used:
            pieces = (element.text, *(child.tail for child in element))
            if text := next((piece.lstrip() for piece in pieces if piece and not piece.isspace()), ""):
                yield Left(f"{path}text()" if len(element) else path[:-1] or ".", text, secret)
        for child in element:
            tag = str(child.tag)
            yield from self._left(child, f"{path}{self._step(tag)}/", secret or is_secret(tag.rpartition("}")[2]), used)

    def _step(self, name: str) -> str:
        """With the spec's own prefix, or in a form that needs none."""
        namespace, _, local = name.removeprefix("{").rpartition("}")
        if not namespace:
            return local[:200]
        prefix = self._prefixes.get(namespace)
        return f"{prefix}:{local[:200]}" if prefix else f"*[local-name()='{local[:200]}']"
