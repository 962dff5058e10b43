"""One immutable log of timed events. The meaning of time is decided here, once.

- An event joins two nodes at a time. Events that share a time are simultaneous: their order in the
  log carries no meaning.
- A pair may repeat, and a node may meet itself. Both stay in the log. ``links()`` drops them.
- Without ``end`` an event is an instant. With it, the event lasts over ``[time, end)``, and is an
  instant if the two are equal. An event that never ends has the end ``forever(dtype)``.
- A removal ends every event of its pair that began strictly before it. It is stored as that
  ``end``. An event at the very time of a removal outlives it.
- A weight of 0 is no link, so such a row is no event. Its nodes stay.
- Nodes may have spells, outside which neither they nor their links exist.
- Nodes may be of two modes. Then every event goes from a node of side 0 to one of side 1.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.dataframes import to_pandas
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.network import _display, _graphs, _matrices, _projection, _tables, columns, spans
from graphtide.network._origin import Origin
from graphtide.network._roster import Roster, enrolled, extended
from graphtide.network._zeros import ZERO_WEIGHTS, ZeroRows, ends_with_zeros
from graphtide.network.clock import Clock, Moment
from graphtide.network.events import EventArrays, checked_events
from graphtide.network.modes import MODE_COLUMNS, UNNAMED, Modes, checked_modes
from graphtide.network.pairs import first_appearances
from graphtide.network.spells import Spells, checked_spells, lasting_ends, while_present


class Links(NamedTuple):
    """The first appearance of each pair, in time order, and the count of what that leaves out."""

    source: Ints
    target: Ints
    time: Times
    self_loops: int
    repeats: int


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Timed events between named nodes, in time order.

    Make one with ``graphtide.read`` or a ``from_`` method. The bare constructor checks nothing.
    """

    labels: pl.Series
    """Each node's name, as text. A node's index is its position here."""
    source: Ints
    """int32 node indices."""
    target: Ints
    time: Times
    """int64 or float64, ascending."""
    directed: bool = False
    clock: Clock = field(default_factory=Clock)
    weight: Floats | None = None
    end: Times | None = None
    """In the dtype of ``time``."""
    attributes: pl.DataFrame | None = None
    """A row a node, in the order of ``labels``."""
    origin: Origin | None = None
    spells: Spells | None = None
    """When nodes exist, and their weights. A view keeps the spells of its own time."""
    modes: Modes | None = None
    """The two sides, if there are two kinds of node."""
    zeros: ZeroRows | None = None
    """The rows that were set aside for a weight of 0, which only ``lasting`` reads."""
    roster: Roster | None = None
    """The nodes that a table of attributes lists, and that are not in the network."""

    def __post_init__(self) -> None:
        for name, array in self.events._asdict().items():
            if array is not None:
                object.__setattr__(self, name, columns.read_only(array))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickled arrays are writable, so a worker's copy is sealed again."""
        self.__dict__.update({name: value for name, value in state.items() if name != "_links"})
        self.__post_init__()

    @classmethod
    def from_arrays(
        cls,
        labels: Iterable[Any] | pl.Series,
        source: ArrayLike,
        target: ArrayLike,
        time: ArrayLike | None = None,
        *,
        directed: bool = False,
        clock: Clock | None = None,
        weight: ArrayLike | None = None,
        end: ArrayLike | None = None,
        removal: ArrayLike | None = None,
        attributes: pl.DataFrame | None = None,
        origin: Origin | None = None,
        side: ArrayLike | None = None,
        side_names: Sequence[str] = UNNAMED,
        keep_zero_weights: bool = False,
    ) -> "Network":
        """A checked network from a value an event. ``source`` and ``target`` index ``labels``.

        Events are sorted stably by ``time``, which holds numbers or ``datetime64`` values. Without
        it the rows are steps 1 to n. An ``end`` that is NaN, NaT or infinite is open. Rows where
        ``removal`` is true end the earlier events of their pair, and the other events then last
        forever. Removals that end nothing are counted in ``origin.notes``. ``side`` and
        ``side_names`` make a two-mode network, as in ``as_two_mode``. A row of ``weight`` 0 is no
        link, and is set aside unless ``keep_zero_weights``.

        An array of over a million values that needs no cast or sort is not copied. It is made
        read-only instead, so pass a copy if you mean to write to it later.
        """
        names = columns.node_labels(labels)
        if attributes is not None and attributes.height != len(names):
            raise InputError(
                f"attributes has {attributes.height:,} rows for {len(names):,} nodes",
                hint="Give a row a node, or match rows by label with with_attributes().",
            )
        given = source, target, time, weight, end
        events, clock, idle = checked_events(given, removal, len(names), directed, clock)
        if idle:
            note = f"Set aside {_display.counted(idle, 'removal')} with no earlier link to end."
            origin = (origin or Origin("arrays", np.size(source))).with_notes(note)
        modes = None
        if side is not None:
            events, modes = checked_modes(events, side, side_names, names, directed)
        net = cls(
            names,
            **events._asdict(),
            directed=directed,
            clock=clock,
            attributes=None if attributes is None else attributes.clone(),
            origin=origin,
            modes=modes,
        )
        return net if keep_zero_weights else net.without_zero_weights()

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        time: str | None = "time",
        weight: str | None = "weight",
        end: str | None = "end",
        directed: bool | None = None,
        two_mode: bool | None = None,
        keep_zero_weights: bool = False,
    ) -> "Network":
        """An event an edge, from any networkx graph. The keywords name edge attributes.

        Times are numbers, dates or ISO 8601 text. A missing weight is 1 and a missing end is open.
        Without times the edges become steps in networkx's order, which is seldom their history.
        Unless ``two_mode`` is False, a node attribute ``bipartite`` of 0 or 1 gives two modes.
        An edge of weight 0 is no link, unless ``keep_zero_weights``.
        """
        arrays = _graphs.graph_arrays(graph, time=time, weight=weight, end=end)
        arrays["directed"] = graph.is_directed() if directed is None else directed
        arrays |= _graphs.side_arrays(graph, arrays, two_mode)
        keep_zero_weights |= graph.graph.get(ZERO_WEIGHTS) == "keep"
        return cls.from_arrays(**arrays, keep_zero_weights=keep_zero_weights)

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        labels: Iterable[Any] | None = None,
        *,
        directed: bool | None = None,
        two_mode: bool | None = None,
    ) -> "Network":
        """One snapshot, at time 0, with an event for each entry that is not zero.

        By default the network is directed unless the matrix is symmetric. An oblong matrix, or
        any under ``two_mode=True``, is two modes: ``labels`` names its rows and then its columns.
        """
        return cls.from_arrays(**_matrices.matrix_arrays(matrix, labels, directed, two_mode))

    @property
    def node_count(self) -> int:
        return len(self.labels)

    @property
    def two_mode(self) -> bool:
        return self.modes is not None

    @property
    def event_count(self) -> int:
        return len(self.source)

    @property
    def start(self) -> Moment | None:
        """The time of the first event, as it was given. None without events."""
        return self.clock.show(self.time[0]) if self.event_count else None

    @property
    def last(self) -> Moment | None:
        """The time at which the last event begins. None without events."""
        return self.clock.show(self.time[-1]) if self.event_count else None

    def index_of(self, label: Any) -> int:
        """A node's index. Labels are text, so ``7`` finds ``"7"`` and never ``"007"``.

        With two modes, an id may have its side's prefix, and needs it if both sides have that id.
        """
        index = self.labels.index_of(str(label))
        if index is None and self.modes is not None:
            [index] = self.find_nodes([label])
        if index is None:
            hint = _display.label_hint(self.labels, str(label))
            raise InputError(f"no node is named {str(label)!r}", hint=hint)
        return index

    def find_nodes(self, names: Iterable[Any]) -> list[int | None]:
        """``index_of`` for many names, with None for each that no node has."""
        index = {label: node for node, label in enumerate(self.labels.to_list())}
        if (modes := self.modes) is None:
            return [index.get(str(name)) for name in names]
        return [modes.node_named(str(name), index) for name in names]

    def links(self) -> Links:
        """The distinct pairs (ordered, if directed), each at its first time, without self-loops."""
        return self._links

    @cached_property
    def _links(self) -> Links:
        keep = first_appearances(self.source, self.target, self.directed)
        dropped = self.event_count - int(np.count_nonzero(keep))
        if not dropped:
            return Links(self.source, self.target, self.time, 0, 0)
        loops = int(np.count_nonzero(self.source == self.target))
        source, target, time = (
            columns.read_only(array[keep]) for array in (self.source, self.target, self.time)
        )
        return Links(source, target, time, loops, dropped - loops)

    def window(
        self, start: Moment | date | None = None, stop: Moment | date | None = None
    ) -> "Network":
        """The events active at some time in ``[start, stop)``. None leaves that side open.

        Like every view, it keeps all nodes and their indices, and does not clip times or ends.
        """
        low = -np.inf if start is None else self.clock.parse(start)
        high = np.inf if stop is None else self.clock.parse(stop)
        if high < low:
            raise InputError(
                f"the window stops at {stop}, before it starts at {start}", hint="Swap the two."
            )
        return self._when(lambda time, end: spans.active_during(time, end, low, high))

    def until(self, moment: Moment | date) -> "Network":
        """Every event that began at or before ``moment``, even if it has ended by then."""
        return self._when(lambda time, _: spans.begun_by(time, self.clock.parse(moment)))

    def at(self, moment: Moment | date) -> "Network":
        """The events active at ``moment``.

        An event without an end is active only at its own time. For the state of a network that
        only grows, use ``until``.
        """
        return self._when(lambda time, end: spans.active_at(time, end, self.clock.parse(moment)))

    def present(self) -> Bools:
        """Marks the nodes that exist in this view: by their spells, or else by having an event."""
        marks = np.zeros(self.node_count, dtype=np.bool_)
        for nodes in (self.source, self.target) if self.spells is None else (self.spells.node,):
            marks[nodes] = True
        return marks

    def node_weights(self) -> Floats:
        """Each node's latest weight in this view. NaN where it is absent or has none."""
        weights = np.full(self.node_count, np.nan)
        if self.spells is not None and self.spells.weight is not None:
            nodes, latest = np.unique(self.spells.node[::-1], return_index=True)
            weights[nodes] = self.spells.weight[::-1][latest]
        return weights

    def with_spells(
        self,
        node: ArrayLike,
        time: ArrayLike,
        end: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        *,
        resume: bool = False,
    ) -> "Network":
        """Let each ``node`` (an index) exist over ``[time, end)``, with that ``weight``.

        An open spell lasts until the node's next one, and a node without any exists throughout.
        Events are cut to when both their ends exist. A removed node takes its links with it: they
        come back with the node only under ``resume``.
        """
        events, spells = checked_spells(
            self.events, self.node_count, self.clock, node, time, end, weight
        )
        events = while_present(events, spells, resume=resume)
        return replace(self, **events._asdict(), spells=spells)

    def lasting(self) -> "Network":
        """Events as states: each holds, with its weight, until its end or its pair's next row.

        That row may be one of weight 0, which ends the link and begins none.
        """
        if self.zeros is None:
            end = lasting_ends(self.events, self.directed)
        else:
            end = ends_with_zeros(self.events, self.labels, self.directed, self.zeros)
        net = replace(self, end=end)
        return net if self.spells is None else net.with_spells(*self.spells)

    def without_zero_weights(self) -> "Network":
        """Without the events of weight 0, but with their nodes. Reading does this by default."""
        if self.weight is None or self.weight.all():
            return self
        is_link = self.weight != 0
        zeros = ZeroRows(self.labels, *self.events.select(~is_link)[:3])
        origin = (self.origin or Origin("arrays", self.event_count)).with_zero_rows(len(zeros.time))
        return replace(self, **self.events.select(is_link)._asdict(), zeros=zeros, origin=origin)

    def without_isolates(self) -> "Network":
        """Only the nodes that take part in an event. Their indices change."""
        used = np.zeros(self.node_count, dtype=np.bool_)
        used[self.source] = used[self.target] = True
        return self.with_only(used)

    def with_only(self, used: Bools) -> "Network":
        """Only the marked nodes, which include all that have an event. Their indices change."""
        if used.all():
            return self
        index = np.cumsum(used, dtype=np.int32) - 1
        spells = self.spells and self.spells.select(used[self.spells.node])
        return replace(
            self,
            spells=spells and spells._replace(node=index[spells.node]),
            labels=self.labels.filter(used),
            source=index[self.source],
            target=index[self.target],
            attributes=None if self.attributes is None else self.attributes.filter(used),
            modes=self.modes and self.modes.select(used),
        )

    def listing(self, others: pl.DataFrame, side: Ints, covered: set[int]) -> "Network":
        """Note a table's rows for ``others`` than the network's nodes, whose labels come first.

        ``side`` is that of each, and ``covered`` has the sides that the table is about.
        """
        return replace(self, roster=extended(self.roster, others, side, covered))

    def with_roster(self) -> "Network":
        """With the nodes that only a table of attributes names. They come last."""
        if self.roster is None:
            return self
        net = replace(self, **enrolled(self.roster, self.labels, self.attributes, self.modes))
        return net if self.spells is None else net.with_spells(*self.spells)

    def as_directed(self) -> "Network":
        """The same events, each read as pointing from source to target. No reverse is added."""
        return self if self.directed else replace(self, directed=True)

    def as_undirected(self) -> "Network":
        """The same events with direction ignored, so that a reply is a repeat of its pair."""
        return replace(self, directed=False) if self.directed else self

    def as_two_mode(
        self, side: ArrayLike | None = None, names: Sequence[str] = UNNAMED
    ) -> "Network":
        """The same events, between two kinds of node with these ``names``.

        ``side`` is 0 or 1 for each node. By default the targets are side 1. An undirected event
        is turned, if need be, so that its source is on side 0.
        """
        if side is None:
            side = np.zeros(self.node_count, np.int8)
            side[self.target] = 1
        events, modes = checked_modes(self.events, side, names, self.labels, self.directed)
        return replace(self, **events._asdict(), modes=modes)

    def as_one_mode(self) -> "Network":
        """The same nodes and events, with their sides forgotten."""
        return self if self.modes is None else replace(self, modes=None)

    def project(self, side: str | int | None = None) -> "Network":
        """The undirected one-mode network of one side: authors linked by their papers, say.

        Two nodes get an event for each partner that they share, at the time when the later of them
        first links to it. Links that last give an event for each overlap. Weights play no part.
        ``side`` is a side's name, or ``"source"`` (the default) or ``"target"``.
        """
        if self.modes is None:
            raise UnsuitableError(
                "only a network of two modes has a projection", hint=phrase("Use {two_mode:True}.")
            )
        kept = 0 if side is None else self.modes.find(side)
        events = _projection.shared_partners(self.events, kept)
        net = replace(self, **events._asdict(), directed=False, modes=None, origin=None)
        return net.with_only(self.modes.side == kept)

    def check_one_mode(self, what: str, hint: str = "") -> None:
        """Refuse a two-mode network on behalf of ``what``, which has no answer for one."""
        if self.modes is not None:
            raise UnsuitableError(
                what + f" needs one kind of node, and this network has {self.modes.describe()}",
                hint=hint
                or "Project it onto one side first, by graphtide convert or Network.project.",
            )

    def with_attributes(self, frame: Any) -> "Network":
        """Add node attributes from a dataframe or dict whose first column holds node labels.

        In pandas the index may hold them instead. A node without a row gets nulls, rows for other
        nodes are not used, and a column replaces an attribute of the same name.
        """
        joined = _tables.joined_attributes(self.labels, self.attributes, frame)
        return replace(self, attributes=joined)

    def to_frame(self) -> pl.DataFrame:
        """A row an event: source, target, time, and weight and end if any. An open end is null.

        With two modes, the columns ``source_mode`` and ``target_mode`` name the sides. If links of
        weight 0 were kept, the column ``zero_weights`` says so.
        """
        declared = self.declarations().items()
        return self._event_table().with_columns(pl.lit(word).alias(key) for key, word in declared)

    def declarations(self) -> dict[str, str]:
        """What a file must say, beside the events, to be read back as this network."""
        declared = dict(zip(MODE_COLUMNS, self.modes.names, strict=True)) if self.modes else {}
        has_zeros = self.weight is not None and not self.weight.all()
        return declared | ({ZERO_WEIGHTS: "keep"} if has_zeros else {})

    def _event_table(self) -> pl.DataFrame:
        table = {
            "source": self.labels.gather(self.source),
            "target": self.labels.gather(self.target),
            "time": _tables.time_column(self.time, self.clock),
        }
        if self.weight is not None:
            table["weight"] = pl.Series(self.weight)
        if self.end is not None:
            table["end"] = _tables.time_column(self.end, self.clock)
        return pl.DataFrame(table)

    def to_pandas(self) -> Any:
        """``to_frame()`` as a pandas dataframe. It needs pandas, but not pyarrow."""
        return to_pandas(self.to_frame())

    def to_networkx(self, *, multigraph: bool = True) -> Any:
        """A multigraph with an edge an event, carrying ``time``, ``weight`` and ``end``.

        With ``multigraph=False``, an edge a pair: its first ``time``, its count of ``events`` and
        its summed ``weight``. Ended events are included, so take ``at()`` first for a snapshot.
        With two modes, each node's side is its attribute ``bipartite``, as networkx expects.
        """
        graph = _graphs.to_graph(
            self.labels, self.attributes, self._event_table(), self.directed, multigraph
        )
        graph.graph.update(self.declarations())
        if self.modes is not None:
            _graphs.mark_sides(graph, self.modes)
        return graph

    def to_scipy(self, *, weighted: bool = True, biadjacency: bool = False) -> Any:
        """A CSR array whose entry (i, j) is the total weight, or count, of events from i to j.

        It is symmetric if the network is undirected. A self-loop adds to the diagonal once.
        With two modes, ``biadjacency`` gives a row to each of ``modes.nodes(0)``, and a column to
        each of ``modes.nodes(1)``.
        """
        events = self.events if weighted else self.events._replace(weight=None)
        if not biadjacency:
            return _matrices.to_matrix(events, self.node_count, self.directed)
        if self.modes is None:
            cause = "a biadjacency matrix needs two modes, and this network has one"
            raise UnsuitableError(cause, hint="Give it sides first, with as_two_mode().")
        return _matrices.to_biadjacency(events, self.modes)

    @property
    def events(self) -> EventArrays:
        """The arrays that hold a value an event."""
        return EventArrays(self.source, self.target, self.time, self.weight, self.end)

    def _view(self, rows: spans.Rows) -> "Network":
        # The origin accounts for the whole file, so it would misdescribe a part.
        return replace(self, **self.events.select(rows)._asdict(), origin=None)

    def _when(self, pick: Callable[[Times, Times | None], spans.Rows]) -> "Network":
        view = self._view(pick(self.time, self.end))
        if self.spells is None:
            return view
        return replace(view, spells=self.spells.select(pick(self.spells.time, self.spells.end)))

    def __repr__(self) -> str:
        facts = [
            "directed" if self.directed else "undirected",
            self.modes.describe() if self.modes else _display.counted(self.node_count, "node"),
            _display.counted(self.event_count, "event"),
        ]
        if self.event_count:
            unit = "steps" if self.clock.kind == "step" else "times"
            facts.append(f"{unit} {self.start} to {self.last}")
        extras = {"weighted": self.weight, "with ends": self.end, "with node spells": self.spells}
        facts += [name for name, value in extras.items() if value is not None]
        if self.attributes is not None:
            more = self.attributes.width - _display.NAMED_ATTRIBUTES
            named = self.attributes.columns[: _display.NAMED_ATTRIBUTES]
            facts.append(f"attributes {named}" + f" and {more:,} more" * (more > 0))
        return f"<Network: {', '.join(facts)}>"

    def _repr_html_(self) -> str:
        lines = [repr(self), *([self.origin.describe()] if self.origin else [])]
        return _display.notebook_view(lines, self._view(slice(_display.PREVIEW_ROWS)).to_frame())
