"""What may be said of a network's structure over time."""

import math
from collections.abc import Sequence
from statistics import median, median_low
from typing import TYPE_CHECKING

from graphtide.results.text import counted

if TYPE_CHECKING:
    from graphtide.temporal.dynamics.result import Period, Structure

_CLEAR_R2 = 0.8
_CLEAR_RANGE = 1.2
_CLEAR_STEP = 1.05
_LEAST_THIRD = 4
_GROWN = 0.1


def scaling(result: "Structure") -> str | None:
    sizes = [period.nodes for period in result.measured() if period.links]
    if len(sizes) < 3:
        return None
    if max(sizes) < _CLEAR_RANGE * min(sizes):
        return "The count of nodes varies too little to show how links scale with it."
    if result.could_be_shuffled:
        return (
            "Nodes come into view much as they would if the same rows came in random order, so "
            "the snapshots do not show how links scale with nodes."
        )
    if math.isnan(result.densification) or result.densification_r2 < _CLEAR_R2:
        return "The count of links follows no clear power of the count of nodes."
    return (
        f"Links scale as nodes to the power {result.densification:.2f} between {min(sizes):,} and "
        f"{max(sizes):,} nodes, where 1 would keep the mean degree steady."
    )


def diameter(result: "Structure") -> str | None:
    periods = [period for period in result.measured() if period.links]
    if not periods:
        return None
    hows = ["ignoring direction"] * result.directed + ["from sampled nodes"] * result.is_sampled
    how = f" ({', '.join(hows)})" * bool(hows)
    course = _as_it_grew(periods) if result.cumulative else _early_and_late(periods)
    if course and not result.could_be_shuffled:
        return f"The effective diameter{how} went from {course}."
    hops = [period.effective_diameter for period in periods]
    when = "at the end" if result.cumulative else "in a typical snapshot"
    level = hops[-1] if result.cumulative else median_low(hops)
    if level <= 1:
        # Interpolation would give less than one hop.
        either = ", one way or the other" * result.directed
        return f"At least 90% of connected pairs are linked directly {when}{either}."
    return f"The effective diameter{how} is {level:.1f} hops {when}."


def _as_it_grew(periods: Sequence["Period"]) -> str | None:
    """The first few links lie in scraps, whose diameter says nothing of the network."""
    last = periods[-1]
    first = next(period for period in periods if period.links >= _GROWN * last.links)
    early, late = (max(period.effective_diameter, 1) for period in (first, last))
    if not _differ(early, late):
        return None
    return f"{early:.1f} hops at {counted(first.links, 'link')} to {late:.1f} at the end"


def _early_and_late(periods: Sequence["Period"]) -> str | None:
    """A trend, if the first third of the snapshots and the last have no value in common."""
    hops, third = [max(period.effective_diameter, 1) for period in periods], len(periods) // 3
    early, late = hops[:third], hops[-third:]
    if third < _LEAST_THIRD or not (max(early) < min(late) or max(late) < min(early)):
        return None
    if not _differ(median(early), median(late)):
        return None
    return (
        f"about {median(early):.1f} hops in the first third of the snapshots to "
        f"{median(late):.1f} in the last"
    )


def _differ(one: float, other: float) -> bool:
    return max(one, other) > _CLEAR_STEP * min(one, other) and f"{one:.1f}" != f"{other:.1f}"


def counting(result: "Structure") -> list[str]:
    """What the figures count, where that is not plain."""
    notes = ["Links in opposite directions count as two."] * result.directed
    if result.lives_are_runs:
        notes.append(
            "A life is an unbroken run of snapshots with an event, so one node or link can have "
            "several, and none is shorter than a snapshot."
        )
    if left_out := len(result.periods) - len(result.measured()):
        notes.append(
            f"The figures leave out {counted(left_out, 'snapshot')} that the record only partly "
            "covers."
        )
    if math.isnan(result.node_burstiness.stated() + result.link_burstiness.stated()):
        notes.append("Burstiness is n/a where events are too few, or their times too coarse.")
    return notes
