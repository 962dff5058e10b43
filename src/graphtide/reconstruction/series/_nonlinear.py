"""Links that act with a delay and a curve, on nodes that hidden drivers push too.

Each node has a few slots. One is empty, or holds a link from a source, or holds a companion: a node
that moves with it at the same time, as one does that shares a driver. A companion is no link, but
takes evidence that would otherwise pass for one. A sweep draws each slot of every node at once.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.errors import UnsuitableError
from graphtide.numerics.chains import run_chains
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction.series._drivers import Drivers
from graphtide.reconstruction.series._series import TWIN_CORRELATION, Series, discounted

_FEWEST_STEPS = 12
_SLOTS = 7
_LONGEST_STRETCH = 25
_BURN_IN, _SWEEPS = 30, 40
_USUAL_EFFECTS = (0.05, 0.02, 0.01)
"""The variances of a source's three terms, until they are learned."""
_EVENNESS = np.geomspace(0.05, 20, 14)
"""Of a Dirichlet law of the sources. The lowest give nearly all the links to a few hubs."""
_WILD = 4.0
"""The standard deviations at which an error is as likely to be an outlier as not."""
_TRUST = 0.85
"""The power to which the likelihood is raised, since the model is at best close."""
_DOUBT = 0.3


class _Steps(NamedTuple):
    """Arrays of [term, stretch, step, node]. Stretches are padded to one length."""

    own: Floats
    sources: Floats
    companions: Floats
    response: Floats
    read: Bools


@dataclass
class _Position:
    slots: Ints
    """[slot, node]: a source, or the number of nodes plus a companion, or twice that for none."""
    effects: Floats
    """[slot, term, node]"""
    response: Floats
    """With its gaps drawn."""
    drivers: Drivers


def infer_nonlinear(series: Series, seed: int, executor: Executor | None = None) -> Posterior:
    """A weight is the mean change in the target's next state for a lasting unit of the source."""
    if series.stepped.sum(axis=0).max() < _FEWEST_STEPS:
        raise UnsuitableError(
            f"no node was read at both ends of {_FEWEST_STEPS} steps", hint="Measure more."
        )
    steps, size = _steps(series), len(series.nodes)
    start = _Position(
        np.full((_SLOTS, size), 2 * size),
        np.zeros((_SLOTS, 3, size)),
        steps.response,
        Drivers(*steps.response.shape),
    )
    [chains] = run_chains(
        partial(_Chain, steps),
        start,
        seed,
        burn_in=_BURN_IN,
        stages=[_SWEEPS],
        title="Sampling",
        executor=executor,
    )
    probability, log_odds, mass, first, second = np.mean([sums for sums, _ in chains], axis=0)
    pairs = np.nonzero(~np.eye(size, dtype=np.bool_) & (mass > 0))
    mean, unit = first[pairs] / mass[pairs], series.scale[pairs[1]] / series.scale[pairs[0]]
    twins = (np.abs(np.corrcoef(series.values.T)) > TWIN_CORRELATION).sum(axis=0) > 1
    return Posterior(
        pairs[0],
        pairs[1],
        discounted(probability, log_odds, _DOUBT)[pairs],
        mean * unit,
        np.sqrt(np.maximum(second[pairs] / mass[pairs] - mean**2, 0)) * unit,
        float(np.median(np.sqrt([noise for _, noise in chains]) * series.scale)),
        "gibbs",
        tuple(np.flatnonzero(twins).tolist()),
    )


def _steps(series: Series) -> _Steps:
    last = series.back(1)
    past = sum(series.back(lag) * 0.5 ** min(lag - 1, 4) for lag in range(2, 7))
    level = (last + past) / 2
    bend = np.abs(level - np.median(level, axis=0))
    bend -= bend.mean(axis=0)
    bend -= level * np.sum(bend * level, axis=0) / (np.sum(level**2, axis=0) + 1e-12)
    bend /= np.maximum(bend.std(axis=0), 0.1)
    rows, stepped = np.flatnonzero(series.age > 0), series.stepped
    runs = np.split(rows, np.flatnonzero(series.age[rows] == 1)[1:])
    usual = np.median([len(run) for run in runs])
    length = int(np.ceil(usual / np.ceil(usual / _LONGEST_STRETCH)))
    cut = np.concatenate([np.pad(run, (0, -len(run) % length)) for run in runs]).reshape(-1, length)
    cut = cut[stepped[cut].any(axis=(1, 2))]
    ones, trend = np.ones(last.shape), series.age[:, None] / series.age.max() - 0.5
    terms = np.array([ones, ones * trend, last, past, bend, series.values])[:, cut]
    terms *= (cut > 0)[..., None]
    return _Steps(terms[:4], terms[2:5], terms[5:], terms[5], stepped[cut])


def _inverse_root(matrices: Floats) -> Floats:
    """Lower triangular W with WᵀW the inverse, for many tiny matrices of [row, column, ...]."""
    root, inverse = np.zeros((2, *matrices.shape))
    for row in range(len(matrices)):
        for column in range(row + 1):
            rest = matrices[row, column] - np.sum(root[row, :column] * root[column, :column], 0)
            root[row, column] = np.sqrt(rest) if row == column else rest / root[column, column]
        inverse[row, row] = 1 / root[row, row]
        for column in range(row):
            inverse[row, column] = (
                -np.sum(root[row, :row] * inverse[:row, column], 0) / root[row, row]
            )
    return inverse


class _Candidates:
    """What each node would gain from each source, its own terms being integrated out."""

    def __init__(self, terms: Floats, precision: Floats, own: Floats, drawn: Floats) -> None:
        """``terms`` and ``own`` are [term, row, node]. The effects ``drawn`` set the prior."""
        self.terms, count = terms, len(terms)
        scatter = drawn[:count] @ drawn[:count].T + 3 * np.diag(_USUAL_EFFECTS[:count])
        prior = np.linalg.inv(scatter / (drawn.shape[1] + 3))
        shared = np.array([(own * precision).swapaxes(1, 2) @ term for term in terms])
        gram = np.zeros((count, count, *shared.shape[2:]))
        for one, other in zip(*np.tril_indices(count), strict=True):
            gram[one, other] = precision.T @ (terms[one] * terms[other]) + prior[one, other]
            gram[one, other] -= np.sum(shared[one] * shared[other], axis=0)
        self.root = _inverse_root(gram)
        """[term, term, target, source]"""
        self._price = np.log(self.root.diagonal()).sum(axis=-1) + np.linalg.slogdet(prior)[1] / 2
        np.fill_diagonal(self._price, -np.inf)

    def scores(self, weighted: Floats) -> tuple[Floats, Floats]:
        """Each pair's log Bayes factor, and its terms' z scores."""
        score = np.einsum("abji,bji->aji", self.root, weighted.T @ self.terms)
        return self._price + np.einsum("aji,aji->ji", score, score) / 2, score


class _Chain:
    def __init__(self, steps: _Steps, position: _Position, random: np.random.Generator) -> None:
        self._steps, self._at, self._random = steps, position, random
        self._size = size = steps.response.shape[-1]
        self._sums, self._kept = np.zeros((5, size, size)), 0

    def sweep(self, number: int, *, keep: bool) -> None:
        at, size, random = self._at, self._size, self._random
        basis, shape = at.drivers.basis, at.response.shape
        own, sources, companions, [response] = (
            (basis.T @ each).reshape(len(each), -1, size)
            for each in (*self._steps[:3], at.response[None])
        )
        precision = _TRUST * at.drivers.precision().reshape(-1, size)
        gram = np.einsum("akj,bkj->abj", own * precision, own) + 0.1 * np.eye(len(own))[..., None]
        own = np.einsum("abj,bkj->akj", _inverse_root(gram), own)
        drawn, kind = at.effects.swapaxes(0, 1), at.slots // size
        kinds = [
            _Candidates(terms, precision, own, drawn[:, kind == place])
            for place, terms in enumerate((sources, companions))
        ]
        parts = [self._effect(kinds, slot) for slot in range(_SLOTS)]
        left, evenness = response - sum(parts), self._evenness()

        def own_part(values: Floats, jolt: Floats | float = 0.0) -> Floats:
            return np.einsum(
                "akj,aj->kj", own, np.einsum("akj,kj->aj", own, precision * values) + jolt
            )

        absent, clearest = np.ones((size, size)), np.zeros((size, size))
        slope = kinds[0].root[:, 0] + kinds[0].root[:, 1]
        for slot in range(_SLOTS):
            left += parts[slot]
            weighted = precision * (left - own_part(left))
            gains, scores = zip(*(each.scores(weighted) for each in kinds), strict=True)
            log_odds = np.hstack([*gains, np.zeros((size, 1))]) + self._prior(slot, evenness)
            chances = special.softmax(log_odds, axis=1)
            self._fill(slot, chances, kinds, scores)
            left -= self._effect(kinds, slot)
            if keep:
                chance, mean = chances[:, :size], np.sum(slope * scores[0], axis=0)
                absent, clearest = absent * (1 - chance), np.maximum(clearest, log_odds[:, :size])
                self._sums[2:] += chance, chance * mean, chance * (mean**2 + np.sum(slope**2, 0))
        errors = (left - own_part(left, random.normal(size=(len(own), size)))).reshape(shape)
        drivers = at.drivers.update(errors, random)
        noise = np.sqrt(at.drivers.noise) * random.normal(size=shape)
        expected = at.response - basis @ errors + drivers
        # A wild reading is drawn anew like a gap, so that no link rests on one coincidence.
        squares = (self._steps.response - expected) ** 2 / at.drivers.noise
        is_tame = random.logistic(size=shape) > (squares - _WILD**2) / 2
        at.response = np.where(self._steps.read & is_tame, self._steps.response, expected + noise)
        if keep:
            self._sums[:2] += 1 - absent, clearest
            self._kept += 1

    def _effect(self, kinds: list[_Candidates], slot: int) -> Floats:
        kind, source = np.divmod(self._at.slots[slot], self._size)
        effect = np.zeros(kinds[0].terms.shape[1:])
        for place, each in enumerate(kinds):
            nodes = np.flatnonzero(kind == place)
            sizes = self._at.effects[slot][: len(each.terms), nodes]
            effect[:, nodes] = np.einsum("akj,aj->kj", each.terms[..., source[nodes]], sizes)
        return effect

    def _counts(self) -> Ints:
        return np.bincount(self._at.slots.ravel(), minlength=2 * self._size + 1)

    def _evenness(self) -> float:
        links, whole = self._counts()[: self._size, None], self._size * _EVENNESS
        fit = np.sum(special.gammaln(links + _EVENNESS) - special.gammaln(_EVENNESS), axis=0)
        fit += special.gammaln(whole) - special.gammaln(whole + links.sum())
        return float(_EVENNESS[(fit + self._random.gumbel(size=len(fit))).argmax()])

    def _prior(self, slot: int, evenness: float) -> Floats:
        """Log odds against an empty slot. A source of many links is likelier to have one more."""
        size, slots = self._size, self._at.slots
        counts = self._counts() - (slots[slot][:, None] == np.arange(2 * size + 1))
        links, mass = counts[:, :size], np.empty(counts.shape)
        total = links.sum(axis=1, keepdims=True)
        mass[:, :size] = (total + 1) * (links + evenness) / (total + size * evenness)
        mass[:, size:] = (counts[:, size:-1].sum(axis=1, keepdims=True) + 1) / size
        odds = np.log(mass / (counts[:, -1:] + 1))
        odds[np.arange(size), np.delete(slots, slot, axis=0)] = -np.inf
        odds[:, -1] = 0
        return odds

    def _fill(
        self, slot: int, chances: Floats, kinds: list[_Candidates], scores: tuple[Floats, ...]
    ) -> None:
        passed = chances[:, :-1].cumsum(axis=1) <= self._random.random((self._size, 1))
        self._at.slots[slot] = passed.sum(axis=1)
        kind, source = np.divmod(self._at.slots[slot], self._size)
        for place, (each, score) in enumerate(zip(kinds, scores, strict=True)):
            nodes = np.flatnonzero(kind == place)
            drawn = score[:, nodes, source[nodes]]
            drawn += self._random.normal(size=drawn.shape)
            root = each.root[:, :, nodes, source[nodes]]
            self._at.effects[slot][: len(drawn), nodes] = np.einsum("abj,aj->bj", root, drawn)

    def state(self) -> _Position:
        return self._at

    def draws(self) -> tuple[Floats, Floats]:
        """Means of [number, source, target], and each node's noise."""
        return self._sums.swapaxes(1, 2) / self._kept, self._at.drivers.noise
