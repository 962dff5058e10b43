"""The search for a target's effects: measure the candidates, add products, and drop the weak."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats
from graphtide.events.data.design import Design, Sample, design_of
from graphtide.events.inference._candidate_effects import CandidateEffects
from graphtide.events.inference._products import Factors, widened, with_products
from graphtide.events.inference._selection import select
from graphtide.events.inference._thinning import thinned
from graphtide.events.inference.logit import rough_fit
from graphtide.events.model.formula import Term

_PILOT_CHOICES = 4000


class Search(NamedTuple):
    terms: list[Term]
    design: Design
    """A column a term."""
    used: Bools
    weights: Floats
    """Near the best for those that are used, on the earlier choices."""
    tried: int


def search(sample: Sample, candidates: CandidateEffects, earlier: int) -> Search:
    """Effects are fitted to the ``earlier`` choices, and judged on the rest."""
    history, tables, sources = candidates
    alone, rng = history + tables, np.random.default_rng(sample.seed)
    design = design_of(sample, alone + sources)
    factors = Factors(np.delete(design.chosen, slice(len(history), len(alone)), 1), len(history))
    design = replace(design, values=np.ascontiguousarray(design.values[:, : len(alone)]))

    pilot = slice(max(earlier - _PILOT_CHOICES, 0), earlier)
    weights = rough_fit(design, pilot, np.zeros(len(alone))).weights
    fewer, pairs, weights = with_products(
        thinned(design, weights, rng), weights, factors, earlier, rng
    )
    is_kept = np.array([term.name == "newcomer" for term in alone] + [False] * len(pairs))
    tried = len(alone) + factors.products
    used, weights = select(
        fewer, sample.questions.time, earlier, is_kept, start=weights, tried=tried
    )

    pairs, named = list(compress(pairs, used[len(alone) :])), history + sources
    terms = alone + [Term("product", factors=(named[one], named[other])) for one, other in pairs]
    stays = used | (np.arange(len(used)) < len(alone))
    return Search(terms, widened(design, factors, pairs), used[stays], weights[stays], tried)
