"""``check_simulation``."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import InputError, UnsuitableError
from graphtide.core.randomness import Rng, seed_of
from graphtide.network import Network, forever
from graphtide.network.pairs import pair_keys
from graphtide.numerics.burstiness import burstiness
from graphtide.results import Chart, Description, Provenance, Result, TextTable, alt, charts
from graphtide.results.text import counted, listed

_WORDS = {
    "reciprocity": "reciprocity",
    "repeats": "repeats",
    "burstiness": "burstiness of pairs",
    "node_burstiness": "burstiness of nodes",
    "max_degree": "largest degree",
    "busiest_pair": "events of the busiest pair",
    "nodes": "nodes that take part",
    "removals": "removals",
    "live_links": "links live at the end",
}
_COUNTS = ("max_degree", "busiest_pair", "nodes", "removals", "live_links")
_WATCHED = ("max_degree", "busiest_pair", "pairs")
_NEAR, _NEAR_FACTOR, _RUNAWAY_FACTOR = 0.1, 1.5, 3.0
_FEW = 2
"""Added to counts before they are compared, since small ones differ by chance."""


@dataclass(frozen=True)
class LogMeasure:
    """One measure of the real log, the simulated one, and the real one with shuffled targets."""

    name: str
    real: float
    simulated: float
    shuffled: float
    close: bool
    """Within 0.1 of the real value or, for a count, within a factor of 1.5."""


@dataclass(frozen=True, kw_only=True)
class SimulationCheck(Result):
    """What ``events.check_simulation`` returns."""

    kind = "event_simulation_check"
    page_title = "How like the real log the simulated one is"

    events: int
    checks: tuple[LogMeasure, ...]
    """Those that the real log has: two modes have no reciprocity, say."""
    ran_away: bool
    """Whether the largest degree, busiest pair or count of pairs is over thrice the real one."""
    notes: tuple[str, ...]

    def _describe(self) -> Description:
        like, unlike = ([_WORDS[c.name] for c in self.checks if c.close == it] for it in (1, 0))
        said = [f"close to the real log in {listed(like)}"] if like else []
        said += [f"unlike the real log in {listed(unlike)}"] if unlike else []
        yield f"The {counted(self.events, 'simulated event')} are {'. They are '.join(said)}."
        if self.ran_away:
            yield (
                "The simulation ran away: it has over three times the real log's pairs, or a node "
                "or a pair has over three times its real share."
            )
        rows = [
            (
                _WORDS[each.name],
                *(_shown(each.name, x) for x in (each.real, each.simulated, each.shuffled)),
                "yes" if each.close else "no",
            )
            for each in self.checks
        ]
        yield TextTable(("measure", "real", "simulated", "targets shuffled", "close"), rows)
        yield " ".join(self.notes)

    def to_frame(self) -> pl.DataFrame:
        """A row a measure."""
        return pl.DataFrame(list(map(asdict, self.checks)))

    def plot(self) -> Chart:
        """A panel a measure, with a bar for each log."""
        logs, panels = ["real", "simulated", "shuffled"], []
        colours = alt.Scale(
            domain=logs, range=[charts.OBSERVED, charts.MODELLED, charts.PALETTE[6]]
        )
        for each in self.checks:
            data = charts.records(log=logs, value=[getattr(each, name) for name in logs])
            bars = charts.chart_of(data).mark_bar()
            bars = bars.encode(
                alt.X("value:Q", title=None).axis(tickCount=4),
                alt.Y("log:N", title=None, sort=logs),
                alt.Color("log:N", scale=colours, legend=None),
            )
            panels.append(charts.titled(bars, _WORDS[each.name].capitalize(), "", width=220))
        return charts.grid(panels)


def _shown(name: str, value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:,.0f}" if name in _COUNTS else f"{value:z.3f}"


def check_simulation(net: Network, simulated: Network, *, rng: Rng = None) -> SimulationCheck:
    """Set a simulated log beside the real one, and beside the real one with shuffled targets.

    Reciprocity is the share of links that go both ways, and repeats the share of events that are
    not their pair's first. Burstiness is Kim and Jo's. Self-loops count in none of them.

    Args:
        net: The real events.
        simulated: From ``simulate``. Both logs are measured with its direction.
        rng: A seed or a generator, for the shuffle.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abc", [0, 1, 0, 0], [1, 0, 1, 2], directed=True)
        >>> twin = gt.events.simulate(net, "inertia", rng=1)
        >>> first = gt.events.check_simulation(net, twin).checks[0]
        >>> first.name, round(first.real, 2)
        ('reciprocity', 0.67)
    """
    if net.two_mode != simulated.two_mode:
        raise InputError("only one of the logs has two modes", hint="Read both in the same way.")
    seed, directed = seed_of(rng), simulated.directed or net.two_mode
    is_kept = net.source != net.target
    if not is_kept.any():
        raise UnsuitableError("there is no event between two nodes")
    source, target, time = net.events.select(is_kept)[:3]
    shuffled = np.random.default_rng(seed).permutation(target)
    logs = (source, target, time), simulated.events[:3], (source, shuffled, time)
    real, drawn, blind = (_measures(one, other, at, directed) for one, other, at in logs)
    if net.end is not None and simulated.end is not None:
        real |= _of_ends(net, directed)
        drawn |= _of_ends(simulated, directed)
        blind |= _of_ends(
            replace(net, **net.events.select(is_kept)._replace(target=shuffled)._asdict()), directed
        )
    if net.two_mode or not directed:
        del real["reciprocity"]
    checks = [
        LogMeasure(name, value, drawn[name], blind[name], _is_close(name, value, drawn[name]))
        for name, value in real.items()
        if name in _WORDS and not math.isnan(value)
    ]
    return SimulationCheck(
        events=simulated.event_count,
        checks=tuple(checks),
        ran_away=any(drawn[name] > _RUNAWAY_FACTOR * (real[name] + _FEW) for name in _WATCHED),
        notes=simulated.origin.notes if simulated.origin else (),
        provenance=Provenance(seed=seed),
    )


def _is_close(name: str, real: float, simulated: float) -> bool:
    if name in _COUNTS:
        return max(real, simulated) <= _NEAR_FACTOR * min(real, simulated) + _FEW
    return abs(real - simulated) <= _NEAR


def _measures(source: Ints, target: Ints, time: Times, directed: bool) -> dict[str, float]:
    source, target, time = (each[source != target] for each in (source, target, time))
    if not len(time):
        return {name: 0.0 if name in _COUNTS else math.nan for name in _WORDS} | {"pairs": 0.0}
    pairs = pair_keys(source, target, directed)
    _, first, events = np.unique(pairs, return_index=True, return_counts=True)
    ends = source[first], target[first]
    _, either_way = np.unique(pair_keys(*ends, False), return_index=True)
    degree = np.bincount(np.concatenate([each[either_way] for each in ends]))
    gaps = np.diff(time)
    tick = float(gaps[gaps > 0].min()) if gaps.any() else 0.0
    nodes = np.stack([source, target], axis=1).ravel()
    return {
        "reciprocity": 2 - 2 * len(either_way) / len(first),
        "repeats": 1 - len(first) / len(pairs),
        "burstiness": burstiness(pairs, time, tick).stated(),
        "node_burstiness": burstiness(nodes, time.repeat(2), tick).stated(),
        "max_degree": float(degree.max()),
        "busiest_pair": float(events.max()),
        "pairs": float(len(first)),
        "nodes": float(np.count_nonzero(degree)),
    }


def _of_ends(net: Network, directed: bool) -> dict[str, float]:
    """Events of a pair that end together are one removal."""
    assert net.end is not None
    rows = pl.DataFrame({"pair": pair_keys(net.source, net.target, directed), "end": net.end})
    is_open = rows.filter(net.source != net.target).unique()["end"] == forever(net.end.dtype)
    return {"removals": float((~is_open).sum()), "live_links": float(is_open.sum())}
