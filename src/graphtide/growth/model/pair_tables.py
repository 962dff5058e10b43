"""From products over pairs, and their numbers, to the tables that the kernels read."""

from collections.abc import Sequence

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.node_weights import BLANK, SAME
from graphtide.growth._kernels.pair_factors import PairFactors
from graphtide.growth.model.law import Role, Term, TermFactor
from graphtide.growth.model.weight_tables import (
    Nudge,
    Population,
    check_range,
    moved_factors,
    walks_of,
)

_RELATIONS = {"group": SAME, "no_group": BLANK}
_SMALLEST_CHANCE = 1e-12


def pair_factors(
    terms: Sequence[Term],
    population: Population,
    roles: Sequence[Role],
    nudged: Sequence[Nudge] = (),
) -> PairFactors:
    """Each term is for the role in its place. Only a single one can be ``nudged``."""
    params, nodes = 1 + len(nudged), population.batch_nodes[-1]
    walks: list[tuple[TermFactor, Role, Floats]] = []
    groups: list[Ints] = []
    boosts, tilt = [], np.zeros((len(terms), params))
    starts = np.zeros((2, len(terms) + 1), np.int64)
    for index, (term, role) in enumerate(zip(terms, roles, strict=True)):
        # Each factor's exponent, and then its derivative by each parameter.
        exponents = np.zeros((len(term.factors), params))
        exponents[:, 0] = [factor.exponent for factor in term.factors]
        for param, place, *_ in moved_factors(nudged):
            exponents[place, param] = 1.0
        columns = term.group_columns if term.is_pairwise else []
        names = [str(factor.column).casefold() for factor in columns]
        boost = np.zeros((len(columns), 2, params))
        for factor, exponent in zip(term.factors * term.is_pairwise, exponents, strict=False):
            if factor.rule.reads == "neighbours":
                walks.append((factor, role, exponent))
            elif factor.rule.reads == "both_degrees":
                tilt[index] += exponent
            elif (related := _RELATIONS.get(factor.rule.reads)) is not None:
                boost[names.index(str(factor.column).casefold()), related] += exponent
        starts[:, index + 1] = len(walks), len(groups) + len(columns)
        powers = [exponent[0] for *_, exponent in walks[starts[0, index] :]]
        _check(term, population, powers, tilt[index, 0], boost[:, :, 0])
        boost[:, :, 0] = np.exp(boost[:, :, 0])
        groups += map(population.attributes.groups, columns)
        boosts.append(boost)
    plus = np.array([factor.rule.counts_paths for factor, *_ in walks], np.float64)
    return PairFactors(
        np.array([term.is_pairwise for term in terms], np.bool_),
        np.diff(np.append(0, np.cumsum(plus == 0))[starts[0]]) > 0,
        starts[0],
        walks_of([Term((walk[0],)) for walk in walks], population, [walk[1] for walk in walks]),
        plus,
        np.array([exponent for *_, exponent in walks]).reshape(-1, params),
        tilt,
        np.maximum(np.arange((population.top_degree + 1) * tilt.any()), 1) ** tilt[:, :1],
        starts[1],
        np.array(groups, np.int32).reshape(-1, nodes),
        np.concatenate([np.empty((0, 2, params)), *boosts]),
    )


def _check(
    term: Term, population: Population, powers: list[float], tilt: float, log_boosts: Floats
) -> None:
    degrees = np.array([1.0, population.top_degree + 1])
    chances = np.array([_SMALLEST_CHANCE, 1.0])
    with np.errstate(all="ignore"):
        extremes = [degrees ** (tilt * np.log2(degrees[1])), *(chances**each for each in powers)]
    check_range(term, extremes, float(np.abs(log_boosts).max(initial=0)))
