"""Growth that weighs every node at every draw, for what the fast simulator has no form of.

That is a star around an old node, and DegreeWithAgeing, which has no term.
"""

from collections.abc import Sequence

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.errors import InputError
from graphtide.feta._components import DEGREES, term_of
from graphtide.feta._job import Component
from graphtide.feta._operations import Stars
from graphtide.growth.model import TermFactor

MAX_WEIGHINGS = 10**11


def check_work(stars: Stars, nodes: int, most_links: float) -> None:
    draws = min(int((stars.old_leaves + stars.internal).sum()), 2 * most_links)
    if draws * nodes > MAX_WEIGHINGS:
        raise InputError(
            f"this growth would weigh {nodes:,} nodes {draws:,} times, which is too slow",
            hint="Lower MaxNodes, or use graphtide grow.",
        )


class StarGrower:
    """A graph whose nodes are numbered as they arrive."""

    def __init__(self, tail: Ints, head: Ints, room: int, directed: bool) -> None:
        self.directed, self.nodes = directed, int(max(tail.max(), head.max())) + 1
        self.links: list[tuple[int, int]] = []
        self._near: list[set[int]] = [set() for _ in range(room)]
        self._targets = [set[int]() for _ in range(room)] if self.directed else self._near
        self._counts = {name: np.zeros(room) for name in ("degree", "in_degree", "out_degree")}
        self._counts["rank"] = np.arange(1.0, room + 1)
        for link in zip(tail.tolist(), head.tolist(), strict=True):
            self._add(*link)

    def grow(
        self,
        stars: Stars,
        mixtures: Sequence[list[Component]],
        most_links: float,
        rng: np.random.Generator,
    ) -> Ints:
        """Add the stars, each by its own mixture, and return the links that each made."""
        made = np.zeros(len(mixtures), np.int64)
        with progress.task("Growing", len(mixtures)) as advance:
            for index, mixture in enumerate(mixtures):
                if len(self.links) >= most_links:
                    break
                sizes = int(stars.old_leaves[index]), int(stars.new_leaves[index])
                made[index] = self._add_star(mixture, bool(stars.internal[index]), *sizes, rng)
                advance()
        return made

    def _add_star(
        self, mixture: list[Component], internal: bool, old: int, new: int, rng: np.random.Generator
    ) -> int:
        free, centre, drawn = np.ones(self.nodes, np.bool_), self.nodes, []
        if internal:
            centre = self._draw(mixture, free, [], internal, rng)
            drawn = [centre]
            free[[centre, *self._targets[centre]]] = False
        # A centre that has too few strangers left takes them all.
        for _ in range(min(old, int(free.sum()))):
            drawn.append(self._draw(mixture, free, drawn, internal, rng))
            free[drawn[-1]] = False
        self.nodes += (not internal) + new
        leaves = [*drawn[internal:], *range(self.nodes - new, self.nodes)]
        for leaf in leaves:
            self._add(centre, leaf)
        return len(leaves)

    def _add(self, tail: int, head: int) -> None:
        self.links.append((tail, head))
        self._targets[tail].add(head)
        self._counts["out_degree"][tail] += 1
        self._counts["in_degree"][head] += 1
        for node, other in ((tail, head), (head, tail)):
            self._near[node].add(other)
            self._counts["degree"][node] = len(self._near[node])

    def _draw(
        self,
        mixture: list[Component],
        free: Bools,
        drawn: list[int],
        internal: bool,
        rng: np.random.Generator,
    ) -> int:
        component = mixture[_pick(np.array([each.weight for each in mixture]), rng)]
        with np.errstate(over="ignore", invalid="ignore"):
            weights = self._weights(component, drawn, internal) * free
        if not np.isfinite(weights.sum()):
            raise InputError(
                f"{component.component_name} gives weights too far apart to compute with",
                hint="Use numbers nearer to zero.",
            )
        return _pick(weights if weights.any() else free.astype(np.float64), rng)

    def _weights(self, component: Component, drawn: list[int], internal: bool) -> Floats:
        """In an ``internal`` star, the first that was ``drawn`` is its centre."""
        nodes, term = self.nodes, term_of(component, self.directed)
        if term is None:
            degree = self._counts[DEGREES[component.way] if self.directed else "degree"][:nodes]
            return degree * np.arange(nodes, 0.0, -1) ** -component.ageing_exponent
        weights = np.ones(nodes)
        for factor in term.factors:
            rule = factor.rule
            if rule.reads != "neighbours":
                values = self._counts.get(rule.reads, self._counts["degree"])[:nodes]
                if self.directed and component.way == "BOTH":
                    values = self._counts["in_degree"][:nodes] + self._counts["out_degree"][:nodes]
                formula = rule.as_factor if term.is_product and rule.as_factor else rule.formula
                weights *= formula(values, *factor.shapes) ** factor.exponent
            elif drawn:
                weights *= sum(
                    self._reached(factor, node, internal and node == drawn[0]) for node in drawn
                )
        return weights

    def _reached(self, walk: TermFactor, start: int, is_centre: bool) -> Floats:
        """The walks to each node, to their power. A leaf walks as a newcomer's partner does."""
        ends = [start]
        for step in walk.steps("internal" if is_centre else "new", False):
            links = self._targets if step.direction == "out" else self._near
            ends = [end for node in ends for end in links[node]]
        counts = np.bincount(np.array(ends, np.int64), minlength=self.nodes)
        return (counts > 0) * counts.astype(np.float64) ** (walk.exponent or 0.0)


def _pick(weights: Floats, rng: np.random.Generator) -> int:
    totals = np.cumsum(weights)
    return int(np.searchsorted(totals, (1 - rng.random()) * totals[-1]))
