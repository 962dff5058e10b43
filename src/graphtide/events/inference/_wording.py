"""An event model's table of numbers, and the cautions that go with it."""

from collections.abc import Iterator, Sequence

from graphtide.events.inference.records import EventRole
from graphtide.events.model.lengths import spelled_length
from graphtide.events.model.parameter import EventParameter
from graphtide.network import Clock
from graphtide.results import TextTable
from graphtide.results.text import listed, number

_WIDEST = 1e6
"""A half-life's interval that spans a larger factor than this says nothing."""


def table(parameters: Sequence[EventParameter], clock: Clock) -> TextTable:
    rows = [_weight(p) if p.name == "weight" else _half_life(p, clock) for p in parameters]
    return TextTable(("effect", "estimate", "std error", "95% interval", "p (for 0)"), rows)


def _weight(each: EventParameter) -> tuple[str, ...]:
    estimate = f"{each.estimate:z.5g}"
    if each.p_value is None:
        return each.effect, estimate, "", each.unsettled or "written", ""
    p_value = "<0.0001" if each.p_value < 1e-4 else f"{each.p_value:.2g}"
    interval = f"{number(each.low)} to {number(each.high)}"
    return each.effect, estimate, number(each.std_error), interval, p_value


def _half_life(each: EventParameter, clock: Clock) -> tuple[str, ...]:
    def spelled(length: float | None) -> str:
        return spelled_length(clock, (length or 0) * clock.per_length, 3)

    cells = "", "unknown"
    if (each.high or 0) < _WIDEST * (each.low or 0):
        cells = spelled(each.std_error), f"{spelled(each.low)} to {spelled(each.high)}"
    return "  its half-life", spelled(each.estimate), *cells, ""


def cautions(role: EventRole, parameters: Sequence[EventParameter]) -> Iterator[str]:
    troubles = {
        "confounded": "can't be told from the other effects, or from no effect at all",
        "separated": "has no finite best weight (separation): some choices always go its way",
    }
    for trouble, text in troubles.items():
        if names := [each.effect for each in parameters if each.unsettled == trouble]:
            yield f"{'Each of ' * (len(names) > 1)}{listed(names)} {text}."
    if any(each.term == "newcomer" for each in parameters):
        yield "The candidates are the nodes seen so far, and newcomer stands for all the others."
    if role.effects_tried:
        yield (
            f"These were chosen among {role.effects_tried} effects, by how well they foresee the "
            "later events. The intervals don't allow for that choice."
        )
    if role.choices < role.all_choices:
        yield f"The choices are a random sample of all {role.all_choices:,}."
    if role.rivals:
        yield f"Each was set against {role.rivals} sampled rivals, so log L is an estimate."
