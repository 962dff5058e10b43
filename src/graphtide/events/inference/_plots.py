"""Charts of an event model."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from graphtide.events.inference._sentences import TITLES
from graphtide.events.model.effect import Role
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import Term
from graphtide.events.model.parameter import EventParameter
from graphtide.network import Clock
from graphtide.results import alt, charts
from graphtide.results.coefficients import Coefficient, coefficient_panel
from graphtide.results.text import numbered


def coefficients(role: Role, parameters: Sequence[EventParameter], clock: Clock) -> list[Any]:
    """A panel of the weights, and one of any fitted half-lives."""
    lengths = [each for each in parameters if each.name == "half_life"]
    longest = max((each.estimate for each in lengths), default=0.0) * clock.per_length
    unit, size = _unit(clock, longest)

    def numbers(name: str, scale: float) -> Iterator[Coefficient]:
        named = [each for each in parameters if each.name == name]
        for label, each in zip(numbered([each.effect for each in named]), named, strict=True):
            low, high = (None if end is None else end * scale for end in (each.low, each.high))
            yield Coefficient(label, each.estimate * scale, low, high)

    note = "Weights, with 95% intervals. Above 0, an effect makes a choice likelier"
    return coefficient_panel(numbers("weight", 1.0), TITLES[role], note) + coefficient_panel(
        numbers("half_life", clock.per_length / size),
        TITLES[role],
        f"Each fitted half-life{unit}, with a 95% interval",
        logarithmic=True,
    )


def fading(terms: Sequence[Term], clock: Clock) -> list[Any]:
    """The pull of one event as it ages, summed over each effect's memories. Empty without any."""
    memories: dict[str, list[tuple[str, float, float]]] = {}
    for term in terms:
        if term.name in RULES and RULES[term.name].remembers and not term.end:
            form, _, text = "".join(term.arguments).replace(" ", "").lower().rpartition("=")
            length = math.inf if text in ("", "inf") else clock.duration(text)
            form = (form or "half-life") if text else "binary"
            memories.setdefault(term.name, []).append((form, length, term.weight or 0.0))
    lengths = [each[1] for found in memories.values() for each in found if each[1] < math.inf]
    if not lengths:
        return []
    ages, data = np.geomspace(min(lengths) / 10, max(lengths), 60), []
    unit, size = _unit(clock, max(lengths))
    shown = (ages / size).tolist()
    for name, found in memories.items():
        if any(length < math.inf for _, length, _ in found):
            pull = sum(weight * _left(form, ages / length) for form, length, weight in found)
            ratios = np.exp(np.clip(pull, -50, 50))
            data += charts.records(age=shown, ratio=ratios.tolist(), effect=[name] * 60)
    line = charts.chart_of(data).mark_line()
    across = alt.X("age:Q", title=f"its age{unit}").scale(type="log", nice=False)
    upward = alt.Y("ratio:Q", title="times likelier").scale(type="log", nice=False)
    note = "What one earlier event does to a choice, against none. Products are left out."
    panel = line.encode(
        across.axis(tickCount=4), upward.axis(tickCount=4), alt.Color("effect:N", title=None)
    )
    return [charts.titled(panel, "How memory fades", note, width=300, height=220)]


def _unit(clock: Clock, longest: float) -> tuple[str, float]:
    """For an axis's title, and its stored size."""
    units = {", in days": 86_400, ", in hours": 3600, ", in minutes": 60, ", in seconds": 1}
    if clock.per_second is None:
        return "", 1
    seconds = longest / clock.per_second
    name = next((name for name, size in units.items() if seconds >= 3 * size), ", in seconds")
    return name, units[name] * clock.per_second


def _left(form: str, age: np.ndarray) -> np.ndarray:
    """An effect's value for one event, whose age is in units of its memory's length."""
    if form == "binary":
        return np.ones(len(age))
    return np.log1p(1 / age if form == "last" else age <= 1 if form == "window" else 2.0**-age)
