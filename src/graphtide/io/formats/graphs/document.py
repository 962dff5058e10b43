"""A graph file's nodes and links, whatever its format, and how they become a network."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.errors import InputError
from graphtide.io import limits
from graphtide.io.errors import MissingAttributeError
from graphtide.io.formats.graphs._sides import Sides, find_sides
from graphtide.io.wording import quoted, some
from graphtide.network import Clock, Network, Origin, forever
from graphtide.network.modes import UNNAMED, labels_apart

Direction = Literal["directed", "undirected", "mutual"]
Span = tuple[Any, Any, float | None]
"""A stored start, an end (None if open) and a weight."""


class Item(NamedTuple):
    """A node with its one id, or a link with the ids of its two ends."""

    ids: tuple[str | None, ...]
    values: dict[str, Any]
    line: int
    spans: list[Span] | None = None
    """When it exists, if the file says."""


class Period(NamedTuple):
    """When a file that is one slice of a history holds, as it is written."""

    start: str
    end: str | None = None
    step: int = 0
    """How long the moment ``end`` itself lasts."""


@dataclass
class Document:
    name: str
    format: str
    directed: bool = False
    values: dict[str, Any] = field(default_factory=dict)
    nodes: list[Item] = field(default_factory=list)
    links: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    two_way: list[bool] = field(default_factory=list)
    """Marks the links that go both ways if the file is read as directed."""
    period: Period | None = None
    is_igraph: bool = False
    demands: list[tuple[Any, Any, Any, int]] = field(default_factory=list)
    """Each has the ids of two nodes, a volume and a line. There can be far more than links."""
    unit: float | None = None
    """The bit/s in one unit of traffic or capacity."""

    def error(self, cause: str, hint: str, line: int | None = None) -> InputError:
        return InputError(cause, hint=hint, file=self.name, line=line)

    def check_cells(self, defaults: int, items: int) -> None:
        """A small file can give very many items very many default values."""
        if defaults * items > limits.MAX_DEFAULT_CELLS:
            raise self.error(f"it has {defaults:,} defaults for {items:,} items", "Keep fewer.")

    def direct(self, each: Iterable[Direction], default: Direction) -> None:
        """Take the direction from those of the links."""
        directions = list(each)
        kinds = set(directions) or {default}
        self.directed = "directed" in kinds and "undirected" not in kinds
        is_mixed = "directed" in kinds
        self.two_way = [d == "mutual" or (is_mixed and d == "undirected") for d in directions]

    def note_parents(self, parents: dict[int, list[str | None]]) -> None:
        """Flatten a hierarchy, given the ids of each node's parents by the node's place."""
        if parents:
            names = dict(zip((node.ids[0] for node in self.nodes), self._names(), strict=True))
            for place, ids in parents.items():
                text = "; ".join(names.get(each, str(each)) for each in ids)
                self.nodes[place].values.setdefault("parent", text)
            self.notes.append(
                "Nested nodes were flattened: the attribute parent names their group."
            )

    def _names(self) -> list[str]:
        """igraph's ids only count the nodes, and their names are in ``name``."""
        is_counted = all(node.ids[0] == f"n{place}" for place, node in enumerate(self.nodes))
        has_labels = any("label" in node.values for node in self.nodes)
        is_named = self.is_igraph or (not has_labels and (is_counted or self.format == "GML"))
        key = "name" if is_named and all("name" in n.values for n in self.nodes) else "label"
        names = (node.values.get(key, "") for node in self.nodes)
        texts = (str(int(n) if key == "name" and _is_whole(n) else n).strip() for n in names)
        return [text or str(node.ids[0]) for text, node in zip(texts, self.nodes, strict=True)]

    def labels(self, sides: Sides | None = None) -> list[str]:
        """A shared name gets the prefix of its side, or else the id too, as in ``None#7``."""
        names = self._names()
        if sides is not None:
            text, order = pl.Series(names), np.argsort(sides.side, kind="stable")
            first, second = (text.filter(sides.side == side) for side in (0, 1))
            apart = labels_apart(first, second, sides.names)
            names = pl.concat(apart).gather(np.argsort(order)).to_list()
        counts = Counter(names)
        if shared := [quoted(name) for name, count in counts.items() if count > 1]:
            self.notes.append(f"Nodes that share a label were kept apart by id: {some(shared)}.")
        for place, (name, node) in enumerate(zip(names, self.nodes, strict=True)):
            if counts[name] > 1:
                name = f"{name}#{node.ids[0]}"
                while name in counts:
                    name += "#"
                names[place], counts[name] = name, 1
        return names

    def ends(self) -> list[tuple[int, int]]:
        """Each link as the positions of two nodes."""
        index: dict[str | None, int] = {}
        for node in self.nodes:
            if node.ids[0] is None or node.ids[0] in index:
                raise self.error("a node has no id of its own", "Give it one.", node.line)
            index[node.ids[0]] = len(index)
        for link in self.links:
            for end in link.ids:
                if end not in index:
                    cause = "lacks an end" if end is None else f"ends at no node, {quoted(end)}"
                    raise self.error(f"a link {cause}", "Give it two nodes' ids.", link.line)
        return [(index[link.ids[0]], index[link.ids[1]]) for link in self.links]

    def number(self, value: Any, line: int) -> float | None:
        if value is None:
            return None
        try:
            if math.isfinite(number := float(value)):
                return number
        except (ValueError, OverflowError):
            pass
        raise self.error(f"the weight {quoted(value)} is not a finite number", "Correct it.", line)

    def amount(self, what: str, text: str, line: int, *, signed: bool = False) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if math.isfinite(value) and (signed or value >= 0):
            return value
        fault = "is negative" if math.isfinite(value) else "is not a finite number"
        raise self.error(f"the {what} {quoted(text)} {fault}", "Correct it.", line)

    def link_by_demands(self) -> None:
        """Let a file of demands alone be read as the network of its traffic."""
        if self.demands and not self.links:
            self.links = [Item((a, b), {"weight": v}, line) for a, b, v, line in self.demands]
            self.directed = True
            self.notes.append("It is a demand matrix, and each demand is taken as a link.")

    def place_on_earth(self) -> None:
        """Take ``x`` and ``y`` as longitude and latitude, unless their range shows a drawing."""
        placed = [node.values for node in self.nodes if {"x", "y"} <= node.values.keys()]
        if all(abs(each["x"]) <= 360 and abs(each["y"]) <= 90 for each in placed):
            for each in placed:
                each["Longitude"], each["Latitude"] = each.pop("x"), each.pop("y")

    def attribute(self, wanted: Any, *usual: str) -> str | None:
        """The link attribute that the user names, or else the first usual one that there is."""
        if wanted is False:
            return None
        names = {name.lower(): name for link in self.links for name in link.values}
        if wanted is None:
            return next((names[name] for name in usual if name in names), None)
        if str(wanted).lower() not in names:
            known = some([quoted(name) for name in names.values()], shown=12) if names else "none"
            cause, hint = f"no link has {quoted(wanted)}", f"Their attributes are {known}."
            raise MissingAttributeError(cause, hint=hint, file=self.name)
        return names[str(wanted).lower()]

    def _direction_note(self, directed: bool) -> list[str]:
        if not any(self.two_way):
            return []
        if directed:
            return ["Each mutual or undirected link was read as two, one each way."]
        is_mixed = not self.directed and not all(self.two_way)
        return ["Only some links are directed, so the file counts as undirected."] * is_mixed

    def network(
        self,
        *,
        directed: bool | None,
        two_mode: bool | None,
        clock: Clock,
        columns: dict[str, str],
        account: Sequence[str],
    ) -> Network:
        """For when every link has its ``spans``."""
        directed = self.directed if directed is None else directed
        ends, names, rows = self.ends(), self._names(), [node.values for node in self.nodes]
        links = [
            (*pair, span)
            for pair, link in zip(ends, self.links, strict=True)
            for span in link.spans or ()
        ]
        count = len(links)
        if directed and any(self.two_way):
            both = zip(ends, self.links, self.two_way, strict=True)
            mirrored = [(b, a, link) for (a, b), link, two_way in both if two_way and a != b]
            links += [(b, a, span) for b, a, link in mirrored for span in link.spans or ()]
        spells = [(at, span) for at, node in enumerate(self.nodes) for span in node.spans or ()]
        try:
            pairs = np.array(ends, np.int64).reshape(-1, 2)
            sides = find_sides(
                rows,
                self.values,
                pairs,
                names,
                self.notes,
                two_mode=two_mode,
                is_igraph=self.is_igraph,
            )
            labels = self.labels(sides)
            notes = (*account, *self._direction_note(directed), *self.notes)
            origin = Origin(self.name, count, columns, notes)
            return assemble(
                labels,
                rows,
                links,
                spells,
                directed=directed,
                clock=clock,
                origin=origin,
                sides=sides,
            )
        except InputError as error:
            error.file = self.name
            raise


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer()


def typed(text: str, kind: str | None) -> Any:
    """A value as its declared type, or as text where it is not of that type."""
    try:
        if kind in ("int", "integer", "long", "short", "byte", "biginteger"):
            return int(text)
        if kind in ("float", "double", "bigdecimal"):
            return float(text)
    except ValueError:
        return text if text.strip() else None
    return text.strip().lower() in ("true", "1") if kind == "boolean" else text


def _attribute_table(rows: Sequence[dict[str, Any]], spent: Sequence[str]) -> pl.DataFrame | None:
    keys = dict.fromkeys(key for row in rows for key in row if key not in spent)
    if len(keys) > limits.MAX_COLUMNS or len(keys) * len(rows) > limits.MAX_ATTRIBUTE_CELLS:
        raise InputError(f"its nodes have {len(keys):,} attributes", hint="Keep fewer.")
    table = []
    for key in keys:
        values = [row.get(key) for row in rows]
        filled = [value for value in values if value is not None]
        if all(isinstance(value, bool) for value in filled):
            table.append(pl.Series(key, values, pl.Boolean))
        elif all(isinstance(v, float) or (isinstance(v, int) and abs(v) < 2**53) for v in filled):
            table.append(pl.Series(key, [v if v is None else float(v) for v in values], pl.Float64))
        else:
            table.append(pl.Series(key, [v if v is None else str(v) for v in values], pl.String))
    return pl.DataFrame(table) if table else None


def assemble(
    labels: Sequence[str],
    attributes: Sequence[dict[str, Any]],
    links: Sequence[tuple[int, int, Span]],
    spells: Sequence[tuple[int, Span]],
    *,
    directed: bool,
    clock: Clock,
    origin: Origin,
    sides: Sides | None = None,
) -> Network:
    spans = [link[2] for link in links] + [spell[1] for spell in spells]
    never = forever(float if any(isinstance(span[0], float) for span in spans) else int)
    time = [span[0] for span in spans]
    end = [never if span[1] is None else span[1] for span in spans]
    weight, count = [span[2] for span in spans], len(links)

    def weights(values: list[float | None], missing: float) -> list[float] | None:
        filled = [missing if value is None else value for value in values]
        return None if all(value is None for value in values) else filled

    net = Network.from_arrays(
        labels,
        [link[0] for link in links],
        [link[1] for link in links],
        time[:count],
        weight=weights(weight[:count], 1.0),
        end=None if time[:count] == end[:count] else end[:count],
        directed=directed,
        clock=clock,
        attributes=_attribute_table(attributes, ("label", *(sides.keys if sides else ()))),
        origin=origin,
        side=None if sides is None else sides.side,
        side_names=UNNAMED if sides is None else sides.names,
        keep_zero_weights=True,  # Until it is known what the weights stand for.
    )
    if not spells:
        return net
    nodes, loads = [node for node, _ in spells], weights(weight[count:], math.nan)
    return net.with_spells(nodes, time[count:], end[count:], loads, resume=True)
