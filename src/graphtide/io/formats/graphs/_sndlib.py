"""Reading SNDlib's XML and native text (Orlowski, Wessäly, Pióro and Tomaszewski, 2010).

A link's ``capacity`` is what is installed. Further modules are offers, and not equipment.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from graphtide.io.formats.graphs.document import Document, Item
from graphtide.io.text.markup import line_of
from graphtide.io.wording import quoted

XML, NATIVE = "SNDlib XML", "SNDlib's native format"
_UNITS = {f"{prefix}BITPERSEC": 1e3**power for power, prefix in enumerate(("", *"KMGT"))}
_PAIR = r"\S+ \( ([^\s()]+) ([^\s()]+) \)"
_RECORDS = {
    "NODES": (re.compile(r"([^\s()]+)(?: \((?: (\S+) (\S+))? \))?"), "id ( longitude latitude )"),
    "LINKS": (
        re.compile(rf"{_PAIR} (\S+) \S+ \S+ \S+ \(([^()]*)\)"),
        "id ( source target ) capacity cost routing_cost setup_cost ( modules )",
    ),
    "DEMANDS": (
        re.compile(rf"{_PAIR} \S+ (\S+) \S+"),
        "id ( source target ) routing_unit value max_path_length",
    ),
}


def parse_xml(root: Element, name: str) -> Document:
    document = Document(name, XML, unit=_UNITS.get(root.findtext("meta/unit", "").strip()))
    nodes = root.find("networkStructure/nodes")
    if nodes is None or nodes.find("node") is None:
        raise document.error("it has no networkStructure with nodes", "Give an SNDlib network.")

    def number(element: Element, path: str, *, signed: bool = False) -> float | None:
        if (found := element.find(path)) is None:
            return None
        return document.amount(found.tag, found.text or "", line_of(found), signed=signed)

    for node in nodes.findall("node"):
        place = {axis: number(node, f"coordinates/{axis}", signed=True) for axis in "xy"}
        values = {axis: value for axis, value in place.items() if value is not None}
        document.nodes.append(Item((node.get("id", "").strip() or None,), values, line_of(node)))
    for link in root.findall("networkStructure/links/link"):
        installed = number(link, "preInstalledModule/capacity")
        is_offered = link.find("additionalModules/addModule") is not None
        document.links.append(Item(_ends(link), _capacity(installed, is_offered), line_of(link)))
    for demand in root.findall("demands/demand"):
        ends, volume = _ends(demand), number(demand, "demandValue")
        if None in (*ends, volume):
            hint = "Give it a source, a target and a demandValue."
            raise document.error("a demand is incomplete", hint, line_of(demand))
        document.demands.append((ends[0], ends[1], volume, line_of(demand)))
    if nodes.get("coordinatesType") != "pixel":
        document.place_on_earth()
    return _finished(document)


def parse_native(text: str, name: str) -> Document:
    document = Document(name, NATIVE)
    kind = re.match(r"\s*\?.{0,80}?type:\s*(\w{1,20})", text)
    if kind and kind[1].lower() != "network":
        raise document.error(f"it is an SNDlib {kind[1]}", "Give the network's file.")
    for section, record, line in _records(text, document):
        if section == "META" and (unit := re.fullmatch(r"unit ?= ?(\w+)", record)):
            document.unit = _UNITS.get(unit[1])
        if section not in _RECORDS:
            continue
        pattern, layout = _RECORDS[section]
        if (found := pattern.fullmatch(record)) is None:
            raise document.error(f"{quoted(record)} is out of shape", f"Write {layout}.", line)
        if section == "NODES":
            place = zip("xy", found.groups()[1:], strict=True)
            values = {k: document.amount("coordinate", v, line, signed=True) for k, v in place if v}
            document.nodes.append(Item((found[1],), values, line))
        elif section == "LINKS":
            room = _capacity(document.amount("capacity", found[3], line), bool(found[4].strip()))
            document.links.append(Item(found.groups()[:2], room, line))
        else:
            volume = document.amount("demand", found[3], line)
            document.demands.append((found[1], found[2], volume, line))
    if not document.nodes:
        raise document.error("it has no NODES", "Give an SNDlib network.")
    document.place_on_earth()
    return _finished(document)


def _records(text: str, document: Document) -> Iterator[tuple[str, str, int]]:
    """Each line within a section, with one space between its words and brackets."""
    section, depth, line = "", 0, 0
    for line, written in enumerate(text.split("\n"), 1):
        words = re.findall(r"[()]|[^\s(),]+", written.partition("#")[0])
        if not words or words[0].startswith("?"):
            continue
        if not depth and words[1:] not in (["("], ["(", ")"]):
            cause = f"{quoted(written.strip())} is in no section"
            raise document.error(cause, "Begin one, as with NODES (.", line)
        if not depth:
            section = words[0].upper()
        elif words != [")"]:
            yield section, " ".join(words), line
        # META holds free text, whose brackets need not match.
        if not (depth and section == "META" and "=" in written):
            depth = max(depth + words.count("(") - words.count(")"), 0)
    if depth:
        raise document.error(f"its section {quoted(section)} is cut short", "Fetch it again.", line)


def _capacity(installed: float | None, is_offered: bool) -> dict[str, float]:
    """With none installed it is unknown, since any number of the offered modules may be bought."""
    return {"capacity": installed or 0.0} if installed or not is_offered else {}


def _finished(document: Document) -> Document:
    arcs = {link.ids for link in document.links}
    document.directed = bool(arcs) and all(ids[::-1] in arcs for ids in arcs)
    # If nothing is installed anywhere, the file is a plan, and every link of it counts.
    if not any(link.values.get("capacity") for link in document.links):
        for link in document.links:
            link.values.clear()
    return document


def _ends(element: Element) -> tuple[str | None, ...]:
    return tuple(element.findtext(end, "").strip() or None for end in ("source", "target"))
