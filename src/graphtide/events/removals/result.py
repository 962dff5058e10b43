"""What is known of how links end."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from graphtide.events.model.formula import Term, parse_end
from graphtide.events.model.lengths import spelled_length
from graphtide.events.model.parameter import EventParameter
from graphtide.events.removals.hazard import AGE_EFFECTS, EFFECT_NAMES, EFFECTS, Hazard
from graphtide.network import Clock, Moment
from graphtide.results import Bullets, Chart, Description, Result, TextTable, alt, caption, charts
from graphtide.results.text import counted, listed, number, percent

_SHOWN, _NAMED_GAPS = 10, 20


@dataclass(frozen=True)
class AgeRatio:
    """The hazard at an age, over that at the youngest age of the curve, with a 95% interval."""

    age: float
    ratio: float
    low: float
    high: float


@dataclass(frozen=True)
class CollectionGap:
    """Of the ``live`` links, ``vanished`` left at ``start`` and ``returned`` came back."""

    start: Moment
    stop: Moment | None
    """None if the record ends with the gap."""
    live: int
    vanished: int
    returned: int


@dataclass(frozen=True)
class HazardPeriod:
    """The baseline up to a step, counted in snapshots or ticks from the first time."""

    last_step: int
    baseline: float


@dataclass(frozen=True)
class HeldOutEnds:
    """Log-likelihoods of what followed ``after``, under hazards chosen and fitted up to then."""

    after: Moment
    removals: int
    log_likelihood: float
    age_log_likelihood: float
    """By age alone, with the same bends."""
    constant_log_likelihood: float


@dataclass(frozen=True)
class LinkAtRisk:
    source: str
    target: str
    probability: float
    age: float
    from_start: bool
    """If so, it is at least that old."""
    earlier_lives: int


@dataclass(frozen=True, kw_only=True)
class LinkEnds(Result):
    """What ``events.ends`` returns. Lengths are in the network's numbers, or seconds for dates."""

    kind = "link_ends"
    page_title = "Links that end"

    model: str
    """The formula, with every weight written."""
    hazard: Hazard
    parameters: tuple[EventParameter, ...]
    log_likelihood: float
    periods: int
    """How many stretches of time had a level of their own."""
    effects_tried: int
    """Beside age, if a search chose the effects."""
    by_age: tuple[AgeRatio, ...]
    held_out: HeldOutEnds | None
    """None if there are too few removals to hold any out."""
    lives: int
    removals: int
    """Outside gaps."""
    live: int
    from_start: int
    gaps: tuple[CollectionGap, ...]
    bridged: int
    """The removals that were undone because of gaps."""
    sampled: bool
    horizon: float
    expected_removals: float
    """Of the live links, within the horizon."""
    at_risk: tuple[LinkAtRisk, ...]
    clock: Clock
    earlier_periods: tuple[HazardPeriod, ...] = ()
    """All but the latest, whose baseline is the hazard's."""

    def _length(self, length: float) -> str:
        return spelled_length(self.clock, length * self.clock.per_length, 3)

    def findings(self) -> list[str]:
        """A sentence for each effect that is clear, the clearest first after age."""
        said = []
        if self.by_age:
            oldest = max(self.by_age, key=lambda each: max(each.low, 1 / each.high))
            if oldest.low > 1 or oldest.high < 1:
                ages = self._length(oldest.age), self._length(self.by_age[0].age)
                logs = [math.log(each) for each in (oldest.ratio, oldest.low, oldest.high)]
                said.append(_finding("An age of {}, against {},".format(*ages), *logs))
        for term, each in zip(self.hazard.terms, self.parameters, strict=True):
            is_clear = each.is_clear() or each.unsettled == "separated"
            if term.name == "at_age" and is_clear and each.estimate > 0:
                said.append(f"Many lives end at an age of exactly {self._length(term.knot or 0)}.")
        others = [each for each in self.parameters if each.term not in AGE_EFFECTS]
        tests = self.effects_tried or len(others)
        terms = parse_end(self.model, EFFECT_NAMES, alone=True) or []
        written = {term.effect: term for term in terms}
        # A factor of a product has no one size.
        factors = {factor.effect for term in terms for factor in term.factors}
        clear = [each for each in others if each.is_clear(tests) and each.effect not in factors]
        for each in sorted(clear, key=lambda each: (each.robust_error or 0) / abs(each.estimate)):
            change, size = _change(written[each.effect])
            logs = [size * (value or 0) for value in (each.estimate, each.low, each.high)]
            said.append(_finding(change, *logs))
        return said

    def _describe(self) -> Description:
        yield (
            f"Which links end: {counted(self.removals, 'removal')} among {self.lives:,} "
            f"{'life' if self.lives == 1 else 'lives'}, of which {self.live:,} are still open."
        )
        if said := self.findings():
            yield caption("For a live link, with all else equal:")
            yield Bullets(said)
        if self.effects_tried and all(each.term in AGE_EFFECTS for each in self.parameters):
            yield "Beyond its age, nothing in a link's past or surroundings clearly matters."
        if held := self.held_out:
            yield (
                f"On the {counted(held.removals, 'removal')} after {self.clock.as_text(held.after)}"
                f", held out, log L is {held.log_likelihood:z,.1f}, against "
                f"{held.age_log_likelihood:z,.1f} by age alone and "
                f"{held.constant_log_likelihood:z,.1f} at one rate for all."
            )
        bends = [
            each.effect
            for each, term in zip(self.parameters, self.hazard.terms, strict=True)
            if self.effects_tried and term.name == "age" and term.knot
        ]
        if shown := [each for each in self.parameters if each.effect not in bends]:
            header = "effect", "estimate", "95% interval", "p (for 0)"
            yield TextTable(header, list(map(_cells, shown)))
        if bends:
            yield f"Age's weight is for young links: its curve has {counted(len(bends), 'bend')}."
        if self.at_risk:
            yield (
                f"Within {self._length(self.horizon)} of the last time, about "
                f"{number(self.expected_removals)} of the live links should end. Most at risk:"
            )
            rows = [
                (
                    *(link.source, link.target, percent(link.probability)),
                    *(self._length(link.age) + "+" * link.from_start, f"{link.earlier_lives:,}"),
                )
                for link in self.at_risk[:_SHOWN]
            ]
            yield TextTable(("source", "target", "chance", "age", "earlier lives"), rows, left=2)
        yield from self._cautions()

    def _cautions(self) -> Iterator[str]:
        if gaps := [gap for gap in self.gaps if gap.stop is not None]:
            names = [
                f"{self.clock.as_text(gap.start)} ({percent(gap.vanished / gap.live)})"
                for gap in gaps[:_NAMED_GAPS]
            ]
            names += [f"{len(gaps) - _NAMED_GAPS:,} more"] * (len(gaps) > _NAMED_GAPS)
            yield (
                f"Links vanished together and came straight back at {listed(names)}. That looks "
                f"like a gap in collection, so {self.bridged:,} removals were bridged, and "
                "no time within a gap is scored."
            )
        if self.gaps and self.gaps[-1].stop is None:
            yield (
                f"The {self.gaps[-1].vanished:,} links that vanish at the very last time are taken "
                "to be still open, as where a record stops."
            )
        if self.from_start:
            yield (
                f"The {self.from_start:,} links that were there from the first time are of unknown "
                "age, so they play no part in the effect of age."
            )
        if self.effects_tried:
            yield (
                f"Beside age, {self.effects_tried} effects were tried. The intervals don't allow "
                "for that choice."
            )
        if self.sampled:
            yield "The times at risk were sampled, so each log L is an estimate."

    def to_frame(self) -> pl.DataFrame:
        """A row for each of the live links most at risk."""
        return pl.DataFrame(list(map(asdict, self.at_risk)), list(LinkAtRisk.__dataclass_fields__))

    def plot(self) -> Chart:
        """The hazard by age, and the other effects' weights."""
        return charts.grid(self.panels())

    def panels(self) -> list[Any]:
        """The parts of ``plot``, for a larger chart."""
        shown = [p for p in self.parameters if p.term not in AGE_EFFECTS and not p.unsettled]
        panels = [self._age_panel()] if self.by_age else []
        if shown or not panels:
            base = charts.chart_of(map(asdict, shown)).encode(charts.name_axis("effect"))
            bars = base.mark_rule(color=charts.MODELLED)
            bars = bars.encode(alt.X("low:Q", title="weight"), x2="high:Q")
            dots = base.mark_point(filled=True, opacity=1, color=charts.MODELLED)
            zero = charts.chart_of([{"estimate": 0}]).mark_rule(color=charts.PALETTE[6])
            layers = zero.encode(x="estimate:Q") + bars + dots.encode(x="estimate:Q")
            note = "Each weight, with a 95% interval. Above 0, the effect makes an end likelier."
            panels.append(charts.titled(layers, "Which links end", note, width=300, height=220))
        return panels

    def _age_panel(self) -> Any:
        second = self.clock.per_second
        day = 86_400 * second / self.clock.per_length if second else 1
        base = charts.chart_of(asdict(each) | {"age": each.age / day} for each in self.by_age)
        across = alt.X("age:Q", title="age" + ", in days" * bool(second))
        base = base.encode(across.scale(type="log", nice=False))
        band = base.mark_area(opacity=0.2, color=charts.MODELLED)
        band = band.encode(alt.Y("low:Q", title="times the hazard").scale(type="log"), y2="high:Q")
        line = base.mark_line(color=charts.MODELLED).encode(y="ratio:Q")
        note = "Against a young link that is otherwise the same, with a 95% interval."
        return charts.titled(band + line, "The hazard by age", note, width=300, height=220)


def _change(term: Term) -> tuple[str, float]:
    """What raises the effect, and by how much."""
    if term.name in EFFECTS:
        return EFFECTS[term.name].change, math.log(2) if EFFECTS[term.name].is_log else 1
    column, node = "".join(term.arguments), f"its {term.end}" if term.end else "either end"
    said = {
        "attr": f"Having {column} at {node}"
        if "=" in column
        else f"Each unit of {node}'s {column}",
        "difference": f"Each unit by which its ends differ in {column}",
        "same": f"Having the same {column} at both ends",
    }
    return said.get(term.name, f"Each unit of {term.effect}"), 1


def _finding(cause: str, *logs: float) -> str:
    way = 1 if logs[0] > 0 else -1
    size, *ends = (math.exp(min(way * each, 700)) for each in logs)
    return (
        f"{cause} makes its hazard {number(size)} times {'higher' if way > 0 else 'lower'} "
        f"({number(min(ends))} to {number(max(ends))})."
    )


def _cells(each: EventParameter) -> tuple[str, ...]:
    interval = "written" if each.fixed else f"{number(each.low)} to {number(each.high)}"
    p_value = "" if each.p_value is None else f"{each.p_value:.2g}"
    p_value = "<0.0001" if each.p_value is not None and each.p_value < 1e-4 else p_value
    return each.effect, f"{each.estimate:.4g}", each.unsettled or interval, p_value
