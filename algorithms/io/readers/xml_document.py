"""Safe parsing of XML, and look-ups that ignore namespaces, which vary by schema version."""

import re
from typing import Any, TypeAlias

from lxml import etree

from ...core.translation import tr
from .numbers import number
from .record import FileError

Element: TypeAlias = Any


def parse_xml(data: bytes) -> Element:
    """The root of a document. No entity is expanded, and nothing outside it is opened."""
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise FileError(tr("The XML is damaged: {msg}.", msg=error.msg), error.lineno) from error
    if root.getroottree().docinfo.doctype:
        raise FileError(tr("XML with a DOCTYPE is refused, since it can declare entities."))
    return root


def local_name(element: Element) -> str:
    """An element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def all_named(element: Element, *names: str) -> list[Element]:
    """The element and its descendants that have any of the names, in order."""
    return list(element.iter(*(f"{{*}}{name}" for name in names)))


def find(element: Element | None, *path: str) -> Element | None:
    """The first descendant with each name in turn."""
    for name in path:
        if element is not None:
            element = next(element.iter(f"{{*}}{name}"), None)
    return element


def text_of(element: Element | None, *path: str) -> str:
    """The text of what `find` finds, or ""."""
    found = find(element, *path)
    return "" if found is None else (found.text or "").strip()


def number_of(element: Element | None, *path: str) -> float:
    """The number in what `find` finds, in the file's own unit, or NaN."""
    return number(text_of(element, *path))


def gml_position(element: Element | None) -> tuple[list[float], str]:
    """The coordinates (east, north, height; NaN where absent) and CRS of a GML point."""
    position = find(element, "pos")
    coordinates = [number(word) for word in [*text_of(position).split(), "", "", ""][:3]]
    named = [] if position is None else [position, *position.iterancestors()]
    name = next((node.get("srsName") for node in named if node.get("srsName")), "")
    code = re.search(r"(\d+)$", name)
    # These are ETRS89 and WGS 84 in degrees, for which GML puts the latitude first.
    if code and code[1] in ("4258", "4326", "4937", "4979"):
        coordinates[:2] = coordinates[1::-1]
    return coordinates, f"EPSG:{code[1]}" if code else ""
