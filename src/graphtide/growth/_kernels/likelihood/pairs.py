"""The probability of each internal link under a mixture of terms, and its gradient."""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.chunks import (
    WIDTH,
    EventChunk,
    add_chunk,
    add_outer,
    add_product,
    blank_chunk,
    fill,
    rows,
)
from graphtide.growth._kernels.likelihood.mixture import Sums, TermMixture
from graphtide.numerics.jit import bare_kernel


def score_pairs(
    probabilities: Floats,
    directed: bool,
    mixture: TermMixture,
    cuts: Ints,
    gradient: bool,
    sums: Sums,
) -> None:
    """Add the links between each two ``cuts`` to that block of ``sums``.

    ``probabilities`` has a row a draw, as ``totals.weigh_choices`` leaves it.
    """
    params, draws = len(mixture.weight), 2 if directed else 4
    chunk = blank_chunk(params)
    by_link = probabilities.reshape(-1, draws * params)
    scratch = rows(draws * params), rows(draws), np.zeros(WIDTH, np.int64)
    _score(by_link, mixture, cuts, gradient, sums, chunk, *scratch)
    if gradient:
        add_outer(chunk, sums)


@bare_kernel
def _score(
    by_link: Floats,
    mix: TermMixture,
    cuts: Ints,
    gradient: bool,
    sums: Sums,
    chunk: EventChunk,
    probabilities: Floats,
    mixed: Floats,
    blocks: Ints,
) -> None:
    params, draws, block = len(mix.weight), len(mixed), 0
    for first in range(cuts[0], cuts[-1], WIDTH):
        count = min(WIDTH, cuts[-1] - first)
        for slot in range(count):
            while first + slot >= cuts[block + 1]:
                block += 1
            blocks[slot] = block
        links = by_link[first : first + count]
        for column in range(len(probabilities)):
            for slot in range(count):
                probabilities[column, slot] = links[slot, column]
        for draw in range(draws):
            fill(mixed[draw], 0.0)
            for param in range(params):
                if mix.lead[param] == param and mix.serves[draw & 1, param]:
                    weight = mix.weight[param]
                    for slot in range(WIDTH):
                        mixed[draw, slot] += weight * probabilities[draw * params + param, slot]
        fill(chunk.probability, 0.0)
        for draw in range(0, draws, 2):
            add_product(chunk.probability, mixed[draw], mixed[draw + 1])
        for param in range(params if gradient else 0):
            score, weight = chunk.score[param], mix.weight[param]
            fill(score, 0.0)
            for draw in range(draws):
                if mix.serves[draw & 1, param]:
                    add_product(score, probabilities[draw * params + param], mixed[draw ^ 1])
            if mix.lead[param] != param:
                for slot in range(WIDTH):
                    score[slot] *= weight
        add_chunk(chunk, blocks, count, gradient, sums)
