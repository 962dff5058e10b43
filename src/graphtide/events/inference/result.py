"""A fitted event model."""

from dataclasses import asdict, dataclass

import polars as pl

from graphtide.core.errors import InputError
from graphtide.events.inference import _plots, _sentences, _wording
from graphtide.events.inference.records import EventRole
from graphtide.events.model.formula import parse_fitted
from graphtide.events.model.parameter import EventParameter
from graphtide.events.removals.result import LinkEnds
from graphtide.network import Clock
from graphtide.results import Bullets, Chart, Description, Result, caption, charts
from graphtide.results.text import counted


@dataclass(frozen=True, kw_only=True)
class EventFit(Result):
    """What ``events.fit`` returns."""

    kind = "event_fit"
    page_title = "A model of every event"

    model: str
    """The formula, with every number written."""
    log_likelihood: float
    choices: int
    aic: float
    parameters: tuple[EventParameter, ...]
    roles: tuple[EventRole, ...]
    directed: bool
    two_mode: bool
    self_loops: bool
    """Whether a node could pick itself."""
    self_loops_set_aside: int
    listed: tuple[bool, bool]
    """For sources and for targets: whether all were known from the start, and none was new."""
    clock: Clock
    ends: LinkEnds | None = None
    """The role ``end``, if it was fitted."""
    digest: str | None = None
    """Of the events, by which ``compare`` knows whether two models explain the same ones."""

    def parameter(
        self, effect: str, name: str = "weight", role: str | None = None
    ) -> EventParameter:
        """The first number of an effect, which is given whole or by its bare name."""
        found = [p for p in self.parameters if p.name == name and role in (None, p.role)]
        for each in sorted(found, key=lambda p: p.effect != effect):
            if effect in (each.effect, each.term):
                return each
        raise InputError(f"the model has no {name} of {effect!r}", hint="See its parameters.")

    def _of(self, role: EventRole) -> list[EventParameter]:
        return [each for each in self.parameters if each.role == role.role]

    def findings(self) -> list[tuple[str, list[str]]]:
        """For each role, how well it is explained, and its clearest effects in sentences."""
        return [
            (_sentences.headline(role), _sentences.findings(role, self._of(role), self.directed))
            for role in self.roles
        ]

    def _describe(self) -> Description:
        for role, (headline, said) in zip(self.roles, self.findings(), strict=True):
            parameters = self._of(role)
            yield headline
            if said:
                basis = (
                    "By a plain model of a few effects" if role.plain else "All else being equal"
                )
                key = "i is the source" + " and j the target" * (role.role != "source")
                yield caption(f"{basis}, where {key}, with 95% intervals:")
                yield Bullets(said)
            elif role.effects_tried and all(each.term == "newcomer" for each in parameters):
                yield "No effect foresees the later events better than chance."
            if parameters:
                yield _wording.table(parameters, self.clock)
            yield from _wording.cautions(role, parameters)
        if self.ends is not None:
            yield from self.ends._describe()
        deviance = -2 * self.log_likelihood
        yield f"log L {self.log_likelihood:z,.2f}, deviance {deviance:z,.3f}, AIC {self.aic:z,.2f}."
        if self.self_loops_set_aside:
            yield f"Set aside {counted(self.self_loops_set_aside, 'self-loop')}."

    def to_frame(self) -> pl.DataFrame:
        """A row a number."""
        names = list(EventParameter.__dataclass_fields__)
        return pl.DataFrame(list(map(asdict, self.parameters)), names, infer_schema_length=None)

    def plot(self) -> Chart:
        """Each role's weights and half-lives, and how the memory of an event fades."""
        formula, panels = parse_fitted(self.model), []
        for role in self.roles:
            panels += _plots.coefficients(role.role, self._of(role), self.clock)
            panels += _plots.fading(formula[role.role], self.clock)
        return charts.grid(panels + (self.ends.panels() if self.ends else []))
