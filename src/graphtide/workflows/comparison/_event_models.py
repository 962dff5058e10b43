"""An event model, as a comparison reads it."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from graphtide import events
from graphtide.core.errors import InputError
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import FITTED, parse, spell
from graphtide.network import Network
from graphtide.results.text import numbered
from graphtide.workflows.comparison._fitted import Fitted, Score, luck_of, summed_blocks
from graphtide.workflows.comparison._nesting import (
    Factor,
    Nesting,
    Number,
    factors_within,
    together,
)
from graphtide.workflows.comparison._records import Estimate

END = "end"
_TITLES = {"source": "Source", "target": "Target", "pair": "Pair", END: "End of a link"}

_Effect = tuple[events.EventParameter, events.EventParameter | None]
"""A weight, and any fitted half-life."""


@dataclass(frozen=True)
class FittedEvents(Fitted):
    fit: events.EventFit
    redrawn: "FittedEvents | None" = None

    @property
    def counts(self) -> tuple[Hashable, ...]:
        fit = self.fit
        return fit.directed, fit.two_mode, fit.self_loops, fit.listed

    def has_choices_of(self, other: Self) -> bool:
        theirs = {each.role: each for each in other.fit.roles}
        ends = {(m.ends.lives, m.ends.removals) for m in (self.fit, other.fit) if m.ends}
        shared = ((own, theirs[own.role]) for own in self.fit.roles if own.role in theirs)
        return super().has_choices_of(other) and len(ends) < 2 and all(_agree(*p) for p in shared)

    @property
    def roles(self) -> dict[str, int]:
        found: dict[str, int] = {each.role: each.choices for each in self.fit.roles}
        return found | ({END: self.fit.ends.removals} if self.fit.ends else {})

    @property
    def c0(self) -> float | None:
        gain = sum(each.log_likelihood - each.blind_log_likelihood for each in self.fit.roles)
        choices = sum(each.choices for each in self.fit.roles)
        return math.exp(gain / choices) if choices else None

    def _effects(self, role: str) -> list[_Effect]:
        found: list[_Effect] = []
        for each in (each for each in self.fit.parameters if each.role == role):
            found.append((each, None) if each.name == "weight" else (found.pop()[0], each))
        return found

    def estimates(self) -> Iterator[Estimate]:
        length = "half-life" + " (s)" * self.fit.clock.is_calendar
        for role in self.roles:
            effects = self._effects(role)
            for label, numbers in zip(numbered([*map(_label, effects)]), effects, strict=True):
                for each in filter(None, numbers):
                    is_weight = each.name == "weight"
                    yield Estimate(
                        _TITLES[role],
                        label,
                        "weight" if is_weight else length,
                        "weight" if is_weight else "logarithmic",
                        *(each.estimate, each.robust_error, each.low, each.high, each.fixed),
                        unsettled=bool(each.unsettled) or each.robust_error == math.inf,
                    )

    def _fitted(self, role: str) -> list[events.EventParameter]:
        return [each for each in self.fit.parameters if each.role == role and not each.fixed]

    def score(self, roles: Sequence[str]) -> Score:
        if END in roles and (ends := self.fit.ends):
            numbers = ends.periods + len(self._fitted(END))
            # Its periods and its times at risk are its own, so no other fit shares its likelihood.
            return Score(ends.log_likelihood, numbers, 0, ends.effects_tried > 0, sample=self.name)
        parts = sorted((p for p in self.fit.roles if p.role in roles), key=lambda p: p.role)
        counts = [len(self._fitted(part.role)) - part.redundant for part in parts]
        lucks = (
            luck_of(count, (_number(n).inflation for n in self._fitted(p.role)), p.effects_tried)
            for count, p in zip(counts, parts, strict=True)
        )
        blocks = summed_blocks(parts)
        drawn = tuple((p.choices, p.rivals) for p in parts if _is_sampled(p))
        value = sum(blocks.get("block_log_likelihoods") or [p.log_likelihood for p in parts])
        return Score(
            value,
            sum(counts),
            sum(lucks),
            searched=any(part.effects_tried for part in parts),
            rivals=tuple(part.rivals for part in parts),
            # Without blocks, only an estimate of the likelihood is known.
            sample=(self.fit.provenance.seed if blocks else self.name, drawn) if drawn else None,
            redrawn=self.redrawn.score(roles) if self.redrawn else None,
            **blocks,
        )

    def within(self, larger: Self, roles: Sequence[str]) -> Nesting | None:
        return together(factors_within(self._factors(r), larger._factors(r)) for r in roles)

    def _factors(self, role: str) -> list[Factor]:
        found, clock = [], self.fit.clock
        for effect in self._effects(role):
            (weight, half_life), key = effect, _label(effect)
            shapes = (_number(half_life),) if half_life else ()
            if not half_life and weight.term in RULES and RULES[weight.term].remembers:
                # A written half-life is one value of a fitted one, and 24h is 1d.
                head, _, written = key.removesuffix(")").partition("(")
                with suppress(InputError):
                    shapes = (Number(clock.duration(written) / clock.per_length),)
                    key = f"{head}({FITTED})"
            found.append(Factor(key, shapes, _number(weight)))
        return found

    def scored_on(self, net: Network, covariates: Any, rivals: int = 0) -> Self | None:
        found = self._among(net, covariates, None)
        if found is None or not rivals or all(each.rivals == rivals for each in self.fit.roles):
            return found
        return replace(found, redrawn=found._among(net, covariates, rivals))

    def _among(self, net: Network, covariates: Any, rivals: int | None) -> Self | None:
        """Without ``rivals``, those of the fit are drawn again, and must give its likelihood."""
        fit, formula, roles = self.fit, parse(self.fit.model), []
        if (net.directed or net.two_mode, net.two_mode) != (fit.directed, fit.two_mode):
            return None
        digest, settings = fit.digest, dict[str, Any](fit.provenance.settings)
        for own in fit.roles:
            again = events.fit(
                net,
                spell({own.role: formula[own.role]}),
                self_loops=fit.self_loops,
                candidates=settings.get("candidates"),
                covariates=covariates,
                rivals=rivals or own.rivals,
                choices=own.choices,
                rng=fit.provenance.seed,
            )
            [scored], digest = again.roles, again.digest
            is_redrawn = scored.rivals != own.rivals
            is_close = math.isclose(scored.log_likelihood, own.log_likelihood, rel_tol=1e-4)
            if not (self.has_choices_of(replace(self, fit=again)) and (is_close or is_redrawn)):
                return None
            roles.append(replace(own, rivals=scored.rivals, **summed_blocks([scored])))
        return replace(self, fit=replace(fit, roles=tuple(roles), digest=digest)) if roles else None

    def cautions(self) -> Iterator[str]:
        if any(map(_is_sampled, self.fit.roles)):
            yield (
                "rivals or choices were sampled, so log L, AIC and BIC are estimates, which differ "
                "by chance. Go by the tests, whose gain is that among the rivals."
            )
        if self.fit.ends:
            yield "log L includes the ends of links, for which each fit finds its own baselines."


def _is_sampled(role: events.EventRole) -> bool:
    return bool(role.rivals) or role.choices < role.all_choices


def _agree(one: events.EventRole, other: events.EventRole) -> bool:
    are_whole = one.choices == one.all_choices == other.choices
    is_alike = math.isclose(one.blind_log_likelihood, other.blind_log_likelihood)
    return one.all_choices == other.all_choices and (is_alike or not are_whole)


def _label(effect: _Effect) -> str:
    """With ``fit`` in place of a fitted half-life, which would else give each fit its own row."""
    weight, half_life = effect
    if half_life is None or weight.effect.count("(") > 1:
        return weight.effect
    return re.sub(r"\(.*\)", f"({FITTED})", weight.effect)


def _number(parameter: events.EventParameter) -> Number:
    if parameter.fixed:
        return Number(parameter.estimate)
    model, robust = parameter.std_error, parameter.robust_error
    inflation = (robust / model) ** 2 if robust and model and math.isfinite(robust) else None
    is_length = parameter.name == "half_life"
    # A half-life is sought over some six powers of ten, as a growth term's memory is.
    length = 1.5 if is_length else 1.0
    return Number(parameter.estimate, True, robust, inflation, None, is_length, length)
