"""Reading networkx's node-link JSON, in which TopoHub keeps its topologies and their demands."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from graphtide.core.sources import glimpse
from graphtide.io.formats.graphs.document import Document, Item

_OBJECT = re.compile(r'\{\s*"')
_Name = str | int


class _Node(BaseModel):
    id: _Name
    name: _Name | None = None
    pos: list[FiniteFloat] = []


class _Link(BaseModel):
    model_config = ConfigDict(extra="allow")

    source: _Name
    target: _Name
    probability: Annotated[float, Field(ge=0, le=1)] | None = None


class _Graph(BaseModel):
    demands: dict[str, dict[str, Annotated[FiniteFloat, Field(ge=0)]]] = {}


class _File(BaseModel):
    directed: bool = False
    graph: _Graph = _Graph()
    nodes: Annotated[list[_Node], Field(fail_fast=True)]
    # Older versions of networkx write "links".
    edges: Annotated[
        list[_Link], Field(validation_alias=AliasChoices("edges", "links"), fail_fast=True)
    ]


def is_json(data: bytes) -> bool:
    return bool(_OBJECT.match(glimpse(data)))


def parse(text: bytes, name: str, directed: bool | None) -> Document:
    """``text`` is UTF-8. A node goes by its ``name``, or else by its ``id``."""
    document = Document(name, "node-link JSON")
    try:
        file = _File.model_validate_json(text)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:200] or "the file"
        raise document.error(
            f"it is neither node-link JSON nor a saved result ({place}: {first['msg']})",
            "Give what networkx.node_link_data makes, or a .json file written by -o.",
        ) from None
    no_line: Any = None
    document.demands = [
        (source, target, volume, no_line)
        for source, row in file.graph.demands.items()
        for target, volume in row.items()
    ]
    if any(volume and one != other for one, other, volume, _ in document.demands):
        document.notes.append("The traffic is that of its demands.")
    # A drawing's coordinates are left out, as far as their range shows them to be such.
    places = [node.pos for node in file.nodes if node.pos]
    on_earth = all(len(pos) == 2 and abs(pos[0]) <= 360 and abs(pos[1]) <= 90 for pos in places)
    if places and on_earth:
        document.notes.append("A node's pos is taken as longitude and latitude.")
    for node in file.nodes:
        site = zip(("Longitude", "Latitude"), node.pos if on_earth else (), strict=False)
        values: dict[str, Any] = {"label": "" if node.name is None else node.name, **dict(site)}
        document.nodes.append(Item((str(node.id),), values, no_line))
    for link in file.edges:
        values = link.model_dump(exclude={"source", "target"}, exclude_none=True)
        document.links.append(Item((str(link.source), str(link.target)), values, no_line))
    document.directed = file.directed if directed is None else directed
    return document
