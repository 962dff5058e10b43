"""A Gaussian graphical model: which states move together, given all the others."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import fft, special, stats

from graphtide.core.arrays import Floats
from graphtide.core.errors import UnsuitableError
from graphtide.numerics.blas import one_thread
from graphtide.numerics.spike_slab import regress
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._tasks import map_nodes
from graphtide.reconstruction._weight_prior import SlabGrid
from graphtide.reconstruction.series._series import TWIN_CORRELATION, Series, discounted
from graphtide.results.text import counted

_FEWEST_ROWS = 8
_MOST_LAGS = 6
_NOISE_FLOORS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3)
"""Shares of a node's variance."""
_MOST_DRIVERS = 3
_BROAD = 8
"""A pattern over so many nodes may be a hidden driver. A narrower one looks just like links."""
_COMMON_EFFECT, _PASSED_ON = 0.7, 0.3
"""The false link beside two true ones, over their product: of the opposite sign, and the same."""
_LEAST_EXCESS = 1.1
"""The spectra are estimates, so the rows are not quite independent."""
_DOUBT = 0.4


def infer_same_time(series: Series, executor: Executor | None = None) -> Posterior:
    """A link's weight is a partial correlation, from a sparse regression at each of its ends.

    Ranks stand in for the states, so that a bent scale makes no link (Liu, Lafferty and
    Wasserman 2009).
    """
    rows, worth = _independent_rows(replace(series, values=_normal_scores(series)))
    correlation = rows.T @ rows / len(rows)
    size, count = len(correlation), round(worth)
    rows = _condensed(rows, count)
    patterns = _broad_patterns(correlation, count)
    fit = partial(_regressed, rows, patterns)
    ends = np.array(map_nodes(fit, range(size), rows.size, executor, "Fitting nodes"))
    # Both ends saw the same rows, so their evidence is averaged and not summed.
    score, free = ((ends[:, at] + ends[:, at].T) / 2 for at in range(2))
    error = np.maximum(free, 1) ** -0.5
    link, pairs = score * error, np.triu_indices(size, 1)
    variance = (error * _excess(score[pairs])) ** 2 + _echo(link, score) ** 2
    precision, shift = 1 / variance[pairs], link[pairs] / variance[pairs]
    slabs, law = SlabGrid(precision, shift, signed=True), None
    for _ in range(8):
        law = slabs.learned(law)
    assert law is not None
    belief = slabs.prior(law).given(precision, shift)
    probability = discounted(belief.probability, shift**2 / precision / 2, _DOUBT)
    notes = [f"The rows are worth {counted(count, 'independent one')}."]
    if drivers := patterns.shape[1]:
        notes.append(f"Allowed for {counted(drivers, 'pattern')} that many nodes share.")
    twins = np.flatnonzero((np.abs(correlation) > TWIN_CORRELATION).sum(axis=0) > 1)
    return Posterior(
        *pairs,
        probability,
        # The scores are of likelihood ratios, whose scale is not quite that of a correlation.
        np.sign(belief.mean) * np.sqrt(-np.expm1(-(belief.mean**2))),
        np.sqrt(belief.variance),
        float(np.median(ends[:, 2, 0] * series.scale)),
        "node-ep",
        tuple(twins.tolist()),
        tuple(notes),
    )


def _normal_scores(series: Series) -> Floats:
    """Ranks cost a little power, so a state that is already close to normal is left as it is."""
    values = series.values
    scores = special.ndtri(stats.rankdata(values, axis=0) / (len(values) + 1))
    alike = np.mean(_unit(scores) * _unit(values - values.mean(axis=0)), axis=0) > 0.98
    return np.where(alike, values, scores)


def _independent_rows(series: Series) -> tuple[Floats, float]:
    """The cosine transform of each run, divided by each node's own spectrum.

    That scales each node by itself at each frequency, so it neither makes a link nor breaks one.
    Frequencies that hold little but the noise of reading count for less. Also gives how many
    rows of equal weight these are worth.
    """
    kept = series.read.any(axis=1)
    runs = np.split(
        series.values[kept], np.flatnonzero(np.diff(np.cumsum(series.age == 0)[kept])) + 1
    )
    # A run's own level is left out: two nodes may well differ between runs for one reason.
    rows = np.vstack([fft.dct(run, axis=0, norm="ortho")[1:] for run in runs])
    frequency = np.concatenate([np.arange(1, len(run)) / len(run) for run in runs])
    if len(rows) < _FEWEST_ROWS:
        raise UnsuitableError(
            f"the runs hold fewer than {_FEWEST_ROWS} steps in all", hint="Measure more."
        )
    filters = _autoregressions(series, min(_MOST_LAGS, len(rows) // 20))
    waves = np.exp(1j * np.pi * np.outer(frequency, np.arange(len(filters))))
    gain = np.abs(waves @ filters) + 1e-9
    rows, spectrum = _unit(rows * gain), np.mean(_unit(1 / gain) ** 2, axis=1)
    # Wiener's weights, for each level that the noise of reading may have.
    weights = (spectrum / (spectrum + floor) for floor in _NOISE_FLOORS)
    weighed = ((_unit(rows * np.sqrt(w)[:, None]), w.sum() ** 2 / (w @ w)) for w in weights)
    return max(weighed, key=lambda each: _dependence(*each))


def _condensed(rows: Floats, count: int) -> Floats:
    """So many rows with the same correlations, or with their leading part if they are too few."""
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    kept = (sizes[:, None] * axes)[:count]
    return _unit(np.pad(kept, ((0, count - len(kept)), (0, 0))))


def _autoregressions(series: Series, most: int) -> Floats:
    """[lag, node]: the filter that whitens each node, of the order that Akaike's rule picks."""
    rows, size = series.age > 0, len(series.nodes)
    filters, run = np.zeros((most + 1, size)), np.cumsum(series.age == 0)[rows]
    lags = np.stack([series.back(lag)[rows] for lag in range(most + 1)], axis=-1)
    run = np.unique(run, return_inverse=True)[1]
    for node in range(size):
        own, least = lags[:, node], np.inf
        means = np.column_stack([np.bincount(run, each) / np.bincount(run) for each in own.T])
        own = own - means[run]
        for order in range(most + 1):
            slopes = np.linalg.lstsq(own[:, 1 : order + 1], own[:, 0])[0]
            left = own[:, 0] - own[:, 1 : order + 1] @ slopes
            if (cost := len(own) * np.log(left @ left + 1e-12) + 2 * order) < least:
                least, filters[: order + 1, node] = cost, np.append(1, -slopes)
    return filters


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.sqrt(np.mean(rows**2, axis=0)), 1e-9)


def _dependence(rows: Floats, count: float) -> float:
    """The evidence for each node's closest partner. Fewer rows must show clearly more of it."""
    closest = np.triu(rows.T @ rows / len(rows), 1) ** 2
    closest = np.maximum(closest, closest.T).max(axis=0).clip(max=0.99)
    gain = -count * np.log1p(-closest) - 2 * np.log(len(closest)) - 2
    return float(np.maximum(gain, 0).sum() + 4 * np.log(count))


def _broad_patterns(correlation: Floats, rows: int) -> Floats:
    """[node, pattern]: leading components that many nodes share, and that chance would not make."""
    values, vectors = (each[..., -_MOST_DRIVERS:] for each in np.linalg.eigh(correlation))
    chance = (1 + np.sqrt(len(correlation) / rows)) ** 2
    return vectors[:, (values > 1.5 * chance) & (np.sum(vectors**4, axis=0) < 1 / _BROAD)]


@one_thread()
def _regressed(rows: Floats, patterns: Floats, node: int) -> Floats:
    """For each other node, its z score and the rows that this is worth. Then the noise."""
    size = rows.shape[1]
    others = np.arange(size) != node
    # The patterns compete with the links, as readings of the drivers that they may be.
    design = np.hstack([rows[:, others], _unit(rows[:, others] @ patterns[others])])
    fit, found = regress(design, rows[:, node]), np.zeros((3, size))
    precision, shift = fit.precision[: size - 1], fit.shift[: size - 1]
    score = shift / np.sqrt(np.maximum(precision, 1e-12))
    # A noise that was learned from few rows gives Student's tails, and not the normal's.
    free = max(len(rows) - fit.probability.sum(), 2)
    score = np.sign(score) * np.sqrt(free * np.log1p(score**2 / free))
    found[0, others], found[1, others], found[2] = score, free, fit.noise
    return found


def _excess(scores: Floats) -> float:
    """How much wider than they should be the scores of unlinked pairs are (Efron 2004)."""
    sizes = np.abs(scores)
    unlinked = sizes[sizes <= max(3, 3 * np.quantile(sizes, 0.3) / special.ndtri(0.65))]
    # Less two standard errors, since a few pairs' median is often high by chance.
    excess = np.median(unlinked) / special.ndtri(0.75) * (1 - 2.3 / np.sqrt(len(unlinked)))
    return max(float(excess), _LEAST_EXCESS)


def _echo(link: Floats, score: Floats) -> Floats:
    """The false link that two true ones may leave between their far ends.

    Two causes of one effect depend on each other given it. And a node that is read with noise does
    not quite screen its neighbours from each other.
    """
    clear = link * (np.abs(score) > 3)
    through = clear @ clear
    return through * np.where(through * link < 0, _COMMON_EFFECT, _PASSED_ON)
