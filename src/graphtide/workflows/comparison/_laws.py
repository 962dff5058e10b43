"""A growth law, as a comparison reads it."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from graphtide import growth
from graphtide.growth.inference import draws_of, open_terms, shapes_of
from graphtide.growth.model import TermFactor, parse_model
from graphtide.network import Network
from graphtide.workflows.comparison._fitted import Fitted, Score, luck_of, summed_blocks
from graphtide.workflows.comparison._nesting import (
    Factor,
    Nesting,
    Number,
    factors_within,
    fitted_in,
    matched,
    number_within,
    together,
)
from graphtide.workflows.comparison._records import Estimate, Scale

_ONE, _ZERO = Number(1.0), Number(0.0)
_POWERS = {"power": "degree", "rank": "rank", "pfp": "bend"}
"""The terms whose shape is an exponent, and what it raises."""
_SAME_SCORE = 1e-4
"""As a share of log L. The orders in which large sets were drawn are sampled."""


class _Term(NamedTuple):
    draw: str | None
    weight: Number
    factors: list[Factor]
    can_be_negative: bool


@dataclass(frozen=True)
class FittedLaw(Fitted):
    fit: growth.GrowthFit

    @property
    def counts(self) -> tuple[Hashable, ...]:
        fit = self.fit
        chance = sum(part.random_log_likelihood for part in fit.roles)
        # Repeats and self-loops are no part of any choice.
        account = replace(fit.account, repeats=0, self_loops=0)
        return fit.directed, fit.sides is None, account, f"{chance:.8g}"

    @property
    def roles(self) -> dict[str, int]:
        return {"all": self.fit.choices}

    @property
    def c0(self) -> float:
        return self.fit.c0

    def estimates(self) -> Iterator[Estimate]:
        for part in self.fit.roles:
            draws = draws_of(part, self.fit.directed)
            shapes = {id(each): (name, is_scale) for each, name, is_scale in shapes_of(part)}
            for each in part.parameters:
                if each.name != "weight" and each.fixed:
                    # It shows in its term's label.
                    continue
                name, is_scale = shapes.get(id(each), ("weight", None))
                scale: Scale = "logarithmic" if is_scale else "shape"
                has_no_effect = not each.fixed and each.std_error is None
                interval = (None, None) if each.unsettled == "no_bounds" else (each.low, each.high)
                yield Estimate(
                    f"{part.title}: {draws[each.draw]}" if each.draw else part.title,
                    each.label,
                    name,
                    "weight" if is_scale is None else scale,
                    *(each.estimate, each.std_error, *interval, each.fixed),
                    unsettled=bool(each.unsettled) or has_no_effect,
                    likeliest=each.likeliest,
                )

    def _tried(self, part: growth.RoleFit) -> int:
        """The laws among which a search chose this one, or 0 if it was given."""
        model = self.fit.provenance.settings.get("model")
        if part.contest is None:
            return 0
        if isinstance(model, str):
            given = parse_model(model, signed=True, sides=self.fit.sides)
            if part.role == "all" or part.explains in given:
                return 0
        return len(part.contest.rivals)

    def score(self, roles: Sequence[str]) -> Score:
        fit, parts = self.fit, self.fit.roles
        lucks = (
            luck_of(part.fitted_numbers, (p.inflation for p in part.parameters), self._tried(part))
            for part in parts
        )
        return Score(
            fit.log_likelihood,
            sum(part.fitted_numbers for part in parts),
            sum(lucks),
            searched=any(map(self._tried, parts)),
            guided=fit.guidance is not None,
            converged=all(part.converged and not part.at_edge for part in parts),
            **summed_blocks(parts),
        )

    @cached_property
    def _terms(self) -> dict[str, list[_Term]]:
        signed = bool(self.fit.provenance.settings.get("signed"))
        return {part.explains: list(_terms_of(part, signed)) for part in self.fit.roles}

    def within(self, larger: Self, roles: Sequence[str]) -> Nesting | None:
        small, large = self._terms, larger._terms
        if "all" in large and "all" not in small:
            first, *rest = small.values()
            if rest and (self.numbers or any(each != first for each in rest)):
                return None
            small = {"all": first}
        if "all" not in small and small.keys() != large.keys():
            return None
        found = together(
            _law_within(small.get(role) or small["all"], large[role]) for role in large
        )
        is_shared = len(small) < len(large) and self.numbers
        return _tied(found, [term for terms in large.values() for term in terms], is_shared)

    def scored_on(self, net: Network, covariates: Any, rivals: int = 0) -> Self | None:
        fit, settings = self.fit, dict[str, Any](self.fit.provenance.settings)
        if (net.directed, net.two_mode) != (fit.directed, fit.sides is not None):
            return None
        again = growth.fit(net, fit, pooled=fit.roles[0].role == "all", start=settings.get("start"))
        is_close = math.isclose(again.log_likelihood, fit.log_likelihood, rel_tol=_SAME_SCORE)
        if not (is_close and self.has_choices_of(replace(self, fit=again))):
            return None
        roles = tuple(
            replace(own, **summed_blocks([scored]))
            for own, scored in zip(fit.roles, again.roles, strict=True)
        )
        return replace(self, fit=replace(fit, roles=roles, digest=again.digest))

    def cautions(self) -> Iterator[str]:
        if self.fit.guidance:
            yield (
                "twins guided the numbers. The scores are those of the law as it stands, and the "
                "errors those of the likeliest numbers."
            )
        if self.fit.changes:
            yield "there are several regimes, but the one law for the whole history is shown."
        if not all(part.converged for part in self.fit.roles):
            yield "the fit did not settle, so its numbers may not be the best."


def _number(parameter: growth.Parameter | None, shape: growth.Shape | None = None) -> Number:
    if parameter is None:
        return _ONE
    if parameter.fixed:
        return Number(parameter.estimate)
    found = Number(
        parameter.estimate, True, parameter.std_error, parameter.inflation, parameter.p_value
    )
    if shape is None or not shape.logarithmic:
        return found
    # Two memories are as far apart as half the logarithm of their ratio.
    length = math.log(shape.high / shape.low) / (4 * math.pi)
    return found._replace(logarithmic=True, range_length=max(length, 1.0))


def _terms_of(part: growth.RoleFit, signed: bool) -> Iterator[_Term]:
    for term, weight, fitted in open_terms(part):
        factors = [
            each
            for factor, shapes, exponent in fitted
            for each in _factors(
                factor,
                tuple(map(_number, shapes, factor.rule.shapes)),
                _number(exponent),
                term.is_product,
            )
        ]
        can_be_negative = signed and term.by_degree and term.draw is None
        yield _Term(term.draw, _number(weight), factors, can_be_negative or weight.estimate < 0)


def _factors(
    factor: TermFactor, shapes: tuple[Number, ...], exponent: Number, in_product: bool
) -> list[Factor]:
    """One form for each function, in which ``degree`` is ``power(1)`` and ``pfp(0)``."""
    rule, name = factor.rule, factor.name
    if name == "random":
        return []
    if name in _POWERS and exponent == _ONE:
        plain = [Factor(("degree", factor.side), (), _ONE)] * (name == "pfp")
        return [*plain, Factor((_POWERS[name], factor.side), (), shapes[0])]
    if name == "degree":
        return [Factor((name, factor.side), (), exponent)]
    is_walk = rule.reads == "neighbours"
    is_own_form = not in_product and (is_walk or rule.as_factor is not None)
    key = name, factor.side, str(factor.column).casefold(), factor.level, is_own_form
    return [Factor(key, shapes, exponent, can_vanish=not is_walk or rule.counts_paths)]


def _law_within(small: list[_Term], large: list[_Term]) -> Nesting | None:
    draws = dict.fromkeys(term.draw for term in large)
    if small[0].draw and None in draws:
        return None
    found = together(
        _mixture_within(
            [term for term in small if term.draw in (None, draw)],
            [term for term in large if term.draw == draw],
        )
        for draw in draws
    )
    is_shared = len(draws) > 1 and not small[0].draw and _fitted(small)
    return _tied(found and replace(found, boundaries=min(found.boundaries, 1)), large, is_shared)


def _fitted(terms: list[_Term]) -> list[Number]:
    return [n for term in terms for n in (term.weight, *fitted_in(term.factors)) if n.is_fitted]


def _tied(found: Nesting | None, large: list[_Term], is_shared: object) -> Nesting | None:
    """Where one mixture stands for several, their numbers are also held equal."""
    if found is None or not is_shared:
        return found
    return found + Nesting(tuple((each, None) for each in _fitted(large)))


def _mixture_within(small: list[_Term], large: list[_Term]) -> Nesting | None:
    def is_there(term: _Term) -> bool:
        return term.weight != _ZERO

    small, large = [*filter(is_there, small)], [*filter(is_there, large)]
    # The weights sum to 1, so the last that is held follows from the others.
    last = None if any(term.weight.is_fitted for term in small) else small[-1]

    def within(one: _Term, other: _Term) -> Nesting | None:
        may_be_negative = one.can_be_negative and (one.weight.is_fitted or one.weight.value < 0)
        if may_be_negative and not other.can_be_negative:
            return None
        weight = number_within(one.weight, other.weight)
        factors = factors_within(one.factors, other.factors)
        return together([weight and (Nesting() if one is last else weight), factors])

    def dropped(term: _Term) -> Nesting | None:
        if not term.weight.is_fitted:
            return None
        return Nesting(
            ((term.weight, 0.0),), fitted_in(term.factors), int(not term.can_be_negative)
        )

    return matched(small, large, within, dropped)
