"""How much traffic failures lose: the mean, the distribution and the tail."""

import math
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Unpack

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from graphtide.core import progress
from graphtide.core.arrays import Floats, Ints
from graphtide.core.checks import check_above, check_choice, check_range
from graphtide.core.keywords import checks_keywords
from graphtide.core.phrases import phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.failure.layers._load_plots import load_maps, load_panels
from graphtide.failure.layers.assumptions import Assumptions, layered_system
from graphtide.failure.layers.estimation import LossEstimate, estimate
from graphtide.failure.layers.instance import Instance
from graphtide.failure.layers.loads import ArcLoad, SingleFailure, describe_loads, loads_of
from graphtide.failure.layers.maps import MapSegment
from graphtide.failure.layers.sampling import SAMPLE_LIMITS
from graphtide.failure.layers.system import System
from graphtide.network import Network, ProbabilisticNetwork
from graphtide.results import Chart, Description, Provenance, Result, TextTable, alt, charts, text

RELATIVE_ERROR = 0.01
_LEVELS = 400
_RISKS = (1e-2, 1e-3, 1e-4, 1e-6)


@dataclass(frozen=True)
class WorstCases:
    """The worst ``share`` of states: the loss at which they begin, and their mean loss."""

    share: float
    threshold: float
    mean_loss: float


@dataclass(frozen=True, kw_only=True)
class Resilience(Result):
    """Every loss is a share of the offered traffic."""

    kind = "resilience"
    page_title = "How much traffic failures lose"
    nodes: int
    links: int
    expected_loss: float
    std_error: float
    expected_retained: float
    intact_loss: float
    """The loss with nothing down, every demand offered, and only the likely parts there."""
    probability_of_loss: float
    exact: bool
    listed_states: int
    samples: int
    worst: tuple[WorstCases, ...]
    loss: tuple[float, ...]
    """Ascending. Where there are hundreds of distinct losses, a selection."""
    at_least: tuple[float, ...]
    """The probability of each ``loss`` or more."""
    peak_load: float | None = None
    """Under ECMP with capacities: the highest traffic over capacity, with nothing down."""
    worst_peak_load: float | None = None
    """The same over all single link failures. A demand that is cut off adds no load."""
    worst_failure: str | None = None
    """The link whose failure brings that about."""
    loads: tuple[ArcLoad, ...] = ()
    """Under ECMP, each direction of each link, with the highest worst load first."""
    failures: tuple[SingleFailure, ...] = ()
    """Under ECMP, each link's failure, with the highest peak load first."""
    map: tuple[MapSegment, ...] = ()
    """Each link's higher load, or -1 if it is unknown. Its traffic, if all are unknown."""
    worst_map: tuple[MapSegment, ...] = ()

    def _describe(self) -> Description:
        # As many decimals as the loss is shown with, and no more.
        decimals = min(3 - math.floor(math.log10(max(self.expected_loss, 0) or 1)), 15)
        yield f"{text.counted(self.nodes, 'node')} and {text.counted(self.links, 'link')}."
        if scale := self.provenance.settings.get("demand_scale"):
            yield f"The demands were multiplied by {text.number(float(scale), 4)}."
        if self.failures:
            yield from describe_loads(self.loads, self.failures)
            if self.exact and self.listed_states == 1 and self.expected_loss == self.intact_loss:
                yield f"Share of traffic lost with nothing down: {text.number(self.intact_loss)}."
                return
        yield (
            f"Expected share of traffic lost: {text.number(self.expected_loss, 4)} "
            f"(retained: {round(self.expected_retained, decimals):.15g})."
        )
        is_tiny = self.std_error < 1e-12 * self.expected_loss
        yield (
            f"Exact, over {text.counted(self.listed_states, 'state')}."
            if self.exact
            else f"Standard error {'negligible' if is_tiny else text.number(self.std_error, 2)}, "
            f"from {self.listed_states:,} listed states and {self.samples:,} samples."
        )
        yield f"Probability of any loss: {text.number(self.probability_of_loss)}."
        if self.intact_loss:
            yield f"A share of {text.number(self.intact_loss)} is lost with nothing down."
        rows = [
            (f"1 in {1 / each.share:,.0f}", *map(text.number, (each.threshold, each.mean_loss)))
            for each in self.worst
        ]
        yield TextTable(("Worst", "Loss from", "Mean loss"), rows)

    def to_frame(self, part: Literal["loss", "loads", "failures"] = "loss") -> pl.DataFrame:
        """The distribution of the loss, or under ECMP a row for each arc or each single failure.

        ``probability`` is that of a loss from this row's up to, but short of, the next row's.
        """
        check_choice("part", part, ("loss", "loads", "failures"))
        if part != "loss":
            names = [each.name for each in fields(ArcLoad if part == "loads" else SingleFailure)]
            rows = [asdict(row) for row in getattr(self, part)]
            return pl.DataFrame(rows, schema=names, infer_schema_length=None)
        within = -np.diff([*self.at_least, 0.0])
        return pl.DataFrame({"loss": self.loss, "probability": within, "at_least": self.at_least})

    def plot(self) -> Chart:
        """The tail of the loss, under any maps of the loads."""
        maps = load_panels(self.loads, (self.map, self.worst_map))
        if not maps:
            return charts.styled(self._tail_panel())
        return charts.grid([*maps, self._tail_panel()] if len(self.loss) > 1 else maps, columns=1)

    def _tail_panel(self) -> Any:
        floor = self.probability_of_loss * 1e-9
        points = [
            {"loss": loss, "chance": p}
            for loss, p in zip(self.loss, self.at_least, strict=True)
            if p > floor and (loss > 0 or not self.probability_of_loss)
        ]
        points = [{**each, "loss": 0.0} for each in points[:1]] + points
        x = alt.X("loss:Q", title="Share of traffic lost").axis(format="~%", tickCount=6)
        y = alt.Y("chance:Q", title="Probability of this loss or more").scale(type="log")
        line = charts.chart_of(points).mark_line(interpolate="step-before", color=charts.MODELLED)
        line = line.encode(x, y.axis(format=".0e", tickCount=6))
        how = "exactly" if self.exact else "by sampling"
        note = f"The expected share lost is {text.number(self.expected_loss)}, {how}."
        return charts.titled(line, "The tail of the loss", note, 80, width=420, height=260)


@checks_keywords()
def resilience(
    net: Network | ProbabilisticNetwork | Instance,
    link_failure: ArrayLike = 0.0,
    *,
    relative_error: float = RELATIVE_ERROR,
    max_samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
    **assumptions: Unpack[Assumptions],
) -> Resilience:
    """Give the share of traffic that failures lose: its mean, its distribution and its tail.

    The mean is the sum, over states s of the failure events, of P(s) times the share that s loses.
    By default each pair of nodes has one unit, which is lost only if no path is left. Small models
    are summed exactly. In the rest, the likeliest states are listed and the others are drawn by
    importance sampling, so the far tail is less accurate than the mean. Under ECMP it also
    gives each link's load, with nothing down and under every single link failure.

    Args:
        net: An undirected network, which may be probabilistic, or what ``read_topology`` returns.
        link_failure: The probability that a link is down: one value, or one a link.
        relative_error: Sampling stops once the standard error is this share of the mean.
        max_samples: Or after so many samples. The default depends on the model's size.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.
        **assumptions: The keywords of ``layered_system``.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> round(gt.failure.resilience(path, 0.1).expected_loss, 6)
        0.13

    References:
        The model: G. Liu and C. Ji, "Scalability of network-failure resilience: analysis using
        multi-layer probabilistic graphical models", IEEE/ACM Transactions on Networking 17(1),
        2009.

        The weights of samples: E. Veach and L. Guibas, "Optimally combining sampling techniques
        for Monte Carlo rendering", SIGGRAPH 1995.
    """
    system = layered_system(net, link_failure, **assumptions)
    return resilience_of(
        system, relative_error=relative_error, max_samples=max_samples, rng=rng, executor=executor
    )


def resilience_of(
    system: System,
    *,
    relative_error: float = RELATIVE_ERROR,
    max_samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Resilience:
    """Give the ``resilience`` of a model that is already built.

    Args:
        system: What ``layered_system`` returns.
        relative_error: Sampling stops once the standard error is this share of the mean.
        max_samples: Or after so many samples. The default depends on the model's size.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> found = gt.failure.resilience_of(gt.failure.layered_system(path, 0.1))
        >>> round(found.probability_of_loss, 6), found.exact
        (0.19, True)
    """
    check_above("relative_error", relative_error, 0, 1)
    check_range("max_samples", max_samples, *SAMPLE_LIMITS)
    seed = seed_of(rng)
    arcs, failures = loads_of(system)
    found = estimate(system, relative_error, max_samples, seed, executor)
    peak = max((arc.load for arc in arcs if arc.load is not None), default=None)
    worst_peak = failures[0].peak_load if failures else None
    maps = load_maps(system.topology, arcs)
    if 1 + 1e-9 < (peak or 0) < math.inf and "peak_load" not in system.settings:
        note = "The demands overload the intact network. {peak_load:0.8} scales them to fit."
        progress.note(phrase(note))
    if not (system.events or failures):
        progress.note(phrase("Nothing can fail in this model. Give {link_failure} a probability."))
    elif found.std_error > relative_error * found.mean:
        progress.note(phrase("Sampling stopped short of the wanted error. Raise {max_samples}."))
    loss, at_least = _tail(found)
    shown = _levels_shown(at_least)
    accuracy = {"relative_error": relative_error, "max_samples": max_samples}
    return Resilience(
        nodes=system.topology.node_count,
        links=system.topology.link_count,
        expected_loss=found.mean,
        std_error=found.std_error,
        expected_retained=1 - found.mean,
        intact_loss=float(system.loss(system.intact)[0]),
        probability_of_loss=float(at_least[loss > 0].max(initial=0)),
        exact=not found.samples,
        listed_states=found.listed,
        samples=found.samples,
        worst=tuple(_worst(loss, at_least, share) for share in _RISKS),
        loss=tuple(loss[shown].tolist()),
        at_least=tuple(at_least[shown].tolist()),
        peak_load=peak,
        worst_peak_load=worst_peak,
        worst_failure=failures[0].name if worst_peak else None,
        loads=arcs,
        failures=failures,
        map=maps[0],
        worst_map=maps[1],
        provenance=Provenance({**system.settings, **accuracy}, seed if found.samples else None),
    )


def _tail(found: LossEstimate) -> tuple[Floats, Floats]:
    seen = found.weight > 0
    loss, level = np.unique(found.loss[seen].round(14), return_inverse=True)
    # Summed from the top, where the small probabilities are.
    at_least = np.minimum(np.cumsum(np.bincount(level, found.weight[seen])[::-1])[::-1], 1)
    at_least[0] = 1
    return loss, at_least


def _levels_shown(at_least: Floats) -> Ints:
    """Evenly spread ones, and the steepest steps, such as those of single failures."""
    even = np.linspace(0, len(at_least) - 1, _LEVELS // 2).round().astype(np.int64)
    rest = np.setdiff1d(np.arange(len(at_least)), even)
    steepest = np.argsort(at_least[rest + 1] / at_least[rest], kind="stable")[: _LEVELS // 2]
    return np.union1d(even, rest[steepest])


def _worst(loss: Floats, at_least: Floats, share: float) -> WorstCases:
    within = -np.diff(np.minimum(np.r_[at_least, 0], share))
    return WorstCases(share, float(loss[at_least >= share][-1]), float(within @ loss / share))
