"""The terms that a search may try on one history."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphtide.growth._kernels.likelihood.four_cycles import cheapest_method
from graphtide.growth.data.history import History
from graphtide.growth.inference._candidates import Names
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import (
    DRAWS,
    Draw,
    Law,
    Role,
    Term,
    TermFactor,
    is_new,
    sides_chosen,
)
from graphtide.growth.model.rule import CLOCKS
from graphtide.network.triads import TRIADS

EXTRAS = ("closure", "recent", "age", "triangles", "singleton", "doubleton")
DIRECTED_EXTRAS = ("in_degree", "out_degree")
TAME = "power(0.5)"
"""A term under which no hub runs away."""
_MEMORIES = (3, 20, 100, 500, 3_000, 20_000, 100_000, 500_000, 3_000_000)
_OF_DEGREE = ("random", "degree", "power(0.5)", "power(-1)", "power(1.3)", "singleton")
_ONE_WAY = ("product(reciprocity^-8)", "product(walk^1, reciprocity^-8)")
_FEW_RETURNED = 0.02
_LONG = 40
"""A memory of over one part in so many of the history is long enough to stand for ageing."""
_FEW_PARTNERS = 1.2
"""Newcomers that take fewer on average make too few later draws for a law of those."""
_MOST_ATTRIBUTES = 6
_MOST_CATEGORIES = 12
_MOST_CYCLE_WORK = 1e10
_MOST_TRIANGLES = 200_000_000
_MOST_WORK = 4e9
"""Each some ten seconds. Walks among hubs can take hours to count."""


@dataclass(frozen=True)
class Vocabulary:
    history: History
    roles: tuple[Role, ...]

    @cached_property
    def extras(self) -> Names:
        """For a law of a few terms, whose shapes are open."""
        history = self.history
        names = EXTRAS + DIRECTED_EXTRAS * history.directed
        ageing = ("product(degree, age)", "product(degree, recent)")
        names += _ONE_WAY * self._shuns_returns
        return self._suited(*names) + ageing + self.attribute_products

    @cached_property
    def extras_of_degree(self) -> Names:
        """Those of ``extras`` that are left where neither time nor neighbours matter."""
        return ("singleton", "doubleton", *self.attribute_products)

    @cached_property
    def rarer_extras(self) -> Names:
        """As those, but tried only where a law of many terms keeps one of their kind."""
        return self._suited("activity", "fitness", "unanswered", *self._walks)

    @cached_property
    def attribute_products(self) -> Names:
        return _products(self.history, self.roles)

    @cached_property
    def too_slow(self) -> Names:
        history = self.history
        slow = tuple(name for name in ("walk", "assortativity") if self._work[name] > _MOST_WORK)
        if not history.sides and history.has_more_triangles_than(_MOST_TRIANGLES):
            return ("triangles", "closure", "copying", *slow)
        if history.sides and "internal" in self.roles:
            method = cheapest_method(history.log, history.events["internal"], history.degree)
            return ("closure",) * bool(method.work > _MOST_CYCLE_WORK) + slow
        return slow

    @cached_property
    def _work(self) -> dict[str, float]:
        """Of one pass. The graph is, on average, half as large as at the end."""
        history, log = self.history, self.history.log
        degree = history.degree.astype(np.float64)
        ends, others = np.append(log.tail, log.head), np.append(log.head, log.tail)
        near = degree[others] if history.sides else np.minimum(degree[others], 8 * degree[ends])
        walked = np.zeros(len(degree))
        for events in map(history.events.__getitem__, self.roles):
            sizes = np.diff(events.start)
            walked += np.bincount(events.node, np.repeat(sizes > 1, sizes), len(degree))
        return {
            "walk": float(walked @ np.bincount(ends, near) / 2),
            "assortativity": float(2 * walked @ degree),
            "product": float(10 * walked @ np.bincount(ends, degree[others])),
        }

    @cached_property
    def draws(self) -> tuple[Draw | None, ...]:
        history = self.history
        sizes = [history.sizes_of_sets(role, history.scored) for role in self.roles]
        return DRAWS if np.concatenate(sizes).mean() > _FEW_PARTNERS else (None,)

    def written(self) -> Law:
        """Every term for a law of many, with its shapes written, at each draw that it suits."""
        links, memories = len(self.history.log.tail), self._memories
        long = [memory for memory in memories if memory > links / _LONG]
        names = [*_OF_DEGREE, self._capped("degree"), "triangles", *DIRECTED_EXTRAS, "unanswered"]
        names += ["fitness(0.5)", "fitness(4)"]
        if "internal" in self.roles:
            # Without these, a fixed count of links to send passes for ageing, and hubs for closure.
            names += ["product(out_degree^-6)", "product(in_degree^1.4)"]
        for memory in memories:
            names += [f"{name}({memory})" for name in ("recent", "age", "activity")]
            names += [f"product(activity({memory})^{b})" for b in (0.5, 1.5) if memory > 3]
        for memory in long:
            pulls = ("degree^1, recent", "degree^1, age", "in_degree^1, age", "fitness(1)^1, age")
            names += [f"product({pull}({memory})^1)" for pull in pulls]
            names += [self._capped(f"activity({memory})")]
        later = ["closure", *self._walks, *self._pair_products]
        return Law(tuple(t for draw in self.draws for t in self._terms(draw, names, later)))

    def probes(self) -> Law:
        """Terms of degree, and a few others. If anything but degree matters, one of those gains."""
        memories = self._memories
        names = [*_OF_DEGREE, *DIRECTED_EXTRAS, "unanswered", "fitness(4)"]
        names += [f"activity({memory})" for memory in memories[1::3]]
        for memory in memories[-2:-1]:
            names += [f"age({memory})", f"product(degree^1, age({memory})^1)"]
        later = ["closure", "reciprocity", *_ONE_WAY[:1] * self._shuns_returns]
        return Law(tuple(t for draw in self.draws for t in self._terms(draw, names, later)))

    @cached_property
    def _memories(self) -> list[int]:
        links = len(self.history.log.tail)
        return [each for each in _MEMORIES if links / len(self.history.times) / 6 < each < links]

    def with_levers(self, law: Law) -> Law:
        """With more terms at no weight: those that most surely move a twin's statistics."""
        memory = max(memory for memory in _MEMORIES if memory < len(self.history.log.tail) * 2)
        has_memory = any(term.reads(*CLOCKS) for term in law.terms)
        capped = self._capped(f"activity({memory})" if has_memory else "degree")
        any_draw = [TAME, "degree", "power(1.3)", "fitness(1)", "triangles", capped]
        later = ["closure", "walk", "copying", "reciprocity", *self._pair_products]
        terms = []
        for draw in law.draws:
            own = law.terms_of(draw)
            has = {term.text(2) for term in own}
            levers = self._terms(draw, any_draw, later)
            terms += [*own, *(term for term in levers if term.text(2) not in has)]
        return replace(law, terms=tuple(terms))

    @property
    def _walks(self) -> Names:
        return ("walk", "copying", "reciprocity", *TRIADS)

    @property
    def _pair_products(self) -> Names:
        """Hubs prefer leaves, or else their like. Many common neighbours count far more than few.

        The last would slow each step of a forecast of internal links, so only newcomers try it.
        """
        degree, log = self.history.degree, self.history.log
        ends = degree[np.stack([log.tail, log.head])].astype(np.float64)
        is_assortative = ends.prod(axis=0).mean() > ends.mean() ** 2
        is_quick = "internal" not in self.roles and self._work["product"] <= _MOST_WORK
        return (
            "product(degree^1.5, assortativity^-0.2)",
            f"product(degree^1.5, above({self._knot})^-2, assortativity^-0.2)",
            *("product(degree^-0.5, assortativity^0.25)",) * bool(is_assortative),
            *("product(closure^5)", "product(closure^8)") * bool(is_quick),
            *_ONE_WAY * self._shuns_returns,
        )

    @cached_property
    def _shuns_returns(self) -> bool:
        """As in a ranking, or a league in which each pair meets once."""
        history, log = self.history, self.history.log
        if not history.directed or "internal" not in self.roles:
            return False
        returned = 2 * (~log.is_new_pair).mean()
        return bool(returned < _FEW_RETURNED and self._work["product"] <= _MOST_WORK)

    @cached_property
    def _knot(self) -> float:
        """A degree that only the largest hubs pass."""
        return float(f"{max(self.history.degree.max() / 2, 2):.1g}")

    def _capped(self, pull: str) -> str:
        """A pull that the largest hubs lose again."""
        return f"product({pull}^1, above({self._knot})^-2)"

    def _terms(self, draw: Draw | None, names: list[str], later: list[str]) -> list[Term]:
        is_later = draw != "first" and len(self.draws) > 1
        suited = self._suited(*names, *later * is_later)
        return [replace(parse_law(name).terms[0], draw=draw) for name in suited]

    def _suited(self, *names: str) -> Names:
        history, idle = self.history, set(self.too_slow)
        if "walk" in idle or history.sides:
            idle |= set(TRIADS)
        if history.sides:
            # On one side alone, a degree in one direction is either the degree or zero.
            idle |= {"triangles", "copying", "reciprocity", "unanswered"}
            idle |= set(DIRECTED_EXTRAS * (len(sides_chosen(self.roles)) == 1))
        if not any(map(is_new, self.roles)):
            idle.add("copying")
        if "internal" not in self.roles:
            idle |= {"reciprocity", "unanswered"}
        if len(self.draws) == 1:
            idle |= {*self._walks, "assortativity"}

        def suits(factor: TermFactor) -> bool:
            return factor.name not in idle and (history.directed or not factor.rule.needs_direction)

        return tuple(name for name in names if all(map(suits, parse_law(name).terms[0].factors)))


def of_degree(law: Law) -> Law:
    """With only the terms that read a candidate's degree, or nothing."""

    def suits(term: Term) -> bool:
        return all(factor.rule.reads in ("nothing", "degree") for factor in term.factors)

    return Law(tuple(filter(suits, law.terms)))


def _products(history: History, roles: tuple[Role, ...]) -> Names:
    """Degree times each attribute that could matter, and times all."""
    frame, factors = history.attributes.frame, []
    for column in [] if frame is None else frame.get_columns():
        values = column.drop_nulls().n_unique()
        is_number = column.dtype.is_numeric() and bool(column.drop_nulls().is_finite().all())
        varies, levels, is_shared = values > 1, values, True
        if history.sides:
            known = [
                set(column.filter(history.log.side == side).drop_nulls().unique()) - {""}
                for side in (0, 1)
            ]
            chosen = [known[side] for side in sides_chosen(roles)]
            varies, levels = max(map(len, chosen)) > 1, len(set().union(*chosen))
            is_shared = not known[0].isdisjoint(known[1])
        if varies and (is_number or levels <= _MOST_CATEGORIES):
            factors.append(TermFactor("attr", (), None, column.name))
        if varies and is_shared and values <= (_MOST_CATEGORIES if is_number else len(column) // 5):
            factors.append(TermFactor("same", (), None, column.name))
    factors = factors[:_MOST_ATTRIBUTES]
    groups = [factor for factor in factors if factor.name == "same"]
    together = ", ".join(factor.text() for factor in factors if factor not in groups[1:])
    choices = dict.fromkeys(filter(None, [*map(TermFactor.text, factors), together]))
    return tuple(f"product(degree, {choice})" for choice in choices)
