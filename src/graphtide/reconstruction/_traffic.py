"""The share of each node's traffic that goes to each other, from the totals out and in."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from scipy import special

from graphtide.core.arrays import Bools, Floats
from graphtide.core.errors import InputError
from graphtide.numerics.spike_slab import Belief, SlabMixture
from graphtide.reconstruction import _models
from graphtide.reconstruction._imputation import standardised
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._readings import Readings

_CLOSED = 0.05
"""Totals that differ by less than this share mean that no traffic enters or leaves unseen."""
_MOST_SENT = 1.25
"""Shares that sum to more were not merely measured with error."""
_STEP = 0.3
_RUNGS = np.arange(-5, 5.1, _STEP)
"""Logs of a share over gravity's."""
_DENSE, _USUAL_SPREAD = 0.995, 0.75
_SPARSE_GAIN = 3.0
"""The log likelihood by which a law with unused pairs must beat one without."""
_BLOCKS = 8
_FEWEST_SPANS = 24
_DRIFT = 0.8
"""A pair's part in the swings of its source is not quite its part in the mean. This is their
relative difference where fixed shares explain nothing of the flows."""


class _Totals(NamedTuple):
    sent: Floats
    """Each node's mean, as is ``received``."""
    received: Floats
    swings: list[Floats]
    """[states or flows, row, node]: the changes from row to row, and then over longer spans."""
    closed: bool


def infer_traffic(readings: Readings, noise: float | None, executor: Executor | None) -> Posterior:
    """Fixed shares on a few links if they explain the flows, and otherwise shares near gravity's.

    A weight is the expected share, the chance of no link included, so that weights add up.
    """
    sparse = _models.infer_model(readings, "traffic", noise=noise, executor=executor)
    size, totals = len(readings.nodes), _totals(readings)
    links = Belief(*np.zeros((3, size, size)))
    for matrix, values in zip(links, (*sparse[2:4], sparse.weight_sd**2), strict=True):
        matrix[sparse.source, sparse.target] = values
    links = links._replace(mean=np.maximum(links.mean, 0))
    gravity = _gravity(totals)
    sent = np.median(_sent(links)[links.probability.max(axis=1) > 0.5].tolist() or 0)
    if _move_together(totals) and not _explains(links, gravity, totals):
        links, received = _near_gravity(gravity, totals), totals.received
        found = sparse._replace(method="gravity", unidentified=(), notes=())
        note = (
            "Fixed shares on a few links do not explain the flows. So the shares start from the "
            "gravity model, and move as far as the swings of the totals bear out."
        )
    elif sent > 2:
        raise InputError(
            f"the flows would have a usual node send {sent:.3g} times its traffic",
            hint="Give the states and the flows in one unit.",
        )
    else:
        found, received, note = sparse, None, "Fixed shares on a few links were fitted."
    share = links.probability * links.mean
    variance = _variance(links)
    whole = totals.closed and _move_together(totals)
    share = _balanced(share, variance, totals.sent, received if whole else None, whole)
    note += " Each node's shares sum to " + ("1, as the totals agree." if whole else "at most 1.")
    pairs = np.nonzero(share > 0)
    return found._replace(
        source=pairs[0],
        target=pairs[1],
        probability=links.probability[pairs],
        weight=share[pairs],
        weight_sd=np.sqrt(variance)[pairs].clip(max=0.5),
        notes=(*found.notes, note),
    )


def _totals(readings: Readings) -> _Totals:
    tables = readings.states, readings.flows
    sent, received = (np.maximum(standardised(table)[1], 0) for table in tables)
    swings, arrivals = tables[0] - sent, tables[1] - received
    unread = [np.isnan(table).all(axis=0) for table in tables]
    out, back = (np.where(np.isnan(table), 0, table).sum(axis=1) for table in (swings, arrivals))
    out, back = out + sent.sum(), back + received.sum()
    rows = ~np.isnan(swings + arrivals).any(axis=1)
    apart = np.abs(out - back)[rows if rows.any() else slice(None)]
    closed = not np.any(unread) and np.quantile(apart, 0.9) < _CLOSED * sent.sum()
    return _Totals(
        np.where(unread[0], received, sent),
        np.where(unread[1], sent, received),
        _swings(np.array([swings, arrivals])),
        bool(closed),
    )


def _swings(both: Floats) -> list[Floats]:
    """Daily cycles move all the totals as one, and only their changes tell the sources apart."""
    _, rows, size = both.shape
    if np.nansum(both[0, 1:] * both[0, :-1]) <= np.nansum(both[0] ** 2) / 3:
        return [np.nan_to_num(both)]
    spans: list[Floats] = []
    width = 1
    while not spans or rows // width >= max(_FEWEST_SPANS, 2 * size):
        blocks = np.ma.masked_invalid(both[:, : rows - rows % width].reshape(2, -1, width, size))
        spans.append(np.diff(blocks.mean(axis=2), axis=1).filled(0))
        width *= 3
    return spans


def _sent(links: Belief) -> Floats:
    return np.sum(links.probability * links.mean, axis=1)


def _variance(links: Belief) -> Floats:
    probability, mean, variance = links
    return probability * (variance + np.maximum(1 - probability, 0) * mean**2)


def _gravity(totals: _Totals) -> Floats:
    """Shares in proportion to what the other nodes receive."""
    shares = totals.received * (1 - np.eye(len(totals.sent))) * (totals.sent > 0)[:, None]
    carried = min(totals.received.sum() / (totals.sent.sum() or 1), 1)
    return carried * shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)


def _move_together(totals: _Totals) -> bool:
    """Whether about as much more arrives when more is sent, as it must if these are traffic."""
    out, back = totals.swings[0].sum(axis=2)
    if not (out.any() and back.any() and totals.sent.any() and totals.received.any()):
        return False
    correlation = out @ back / np.sqrt((out @ out) * (back @ back))
    clear = np.arctanh(np.clip(correlation, 0, 0.999999)) * np.sqrt(max(len(out) - 3, 0)) > 3.5
    return bool(clear and 0.3 < out @ back / (out @ out) < 2)


def _explains(links: Belief, gravity: Floats, totals: _Totals) -> bool:
    """Few links, whose shares could be shares, and which foretell the flows far better."""
    size, sent, shares = len(gravity), _sent(links), links.probability * links.mean
    error = np.sqrt(_variance(links).sum(axis=1))
    overdrawn = np.mean(sent - 2 * error > _MOST_SENT)
    if links.probability.sum() > size * (size - 1) / 3 or overdrawn > 0.05:
        return False
    own, usual = (
        np.mean(np.abs(totals.swings[0][1] - totals.swings[0][0] @ each))
        for each in (shares, gravity)
    )
    return bool(own < 0.65 * usual)


def _near_gravity(gravity: Floats, totals: _Totals) -> Belief:
    """Each share is gravity's times a log-normal factor, or is zero. That law is learned."""
    pairs = gravity > 0
    unit, (precision, shift) = gravity[pairs], _over_spans(gravity, totals)[:, pairs]
    precision, shift = precision * unit**2, shift * unit
    means = np.exp(_RUNGS)[:, None]
    rungs = SlabMixture(np.zeros_like(means), means, (0.6 * _STEP * means) ** 2)
    gains, best = rungs.after(precision, shift).odds, -np.inf
    top = np.maximum(gains.max(axis=0), 0)
    linked, unlinked = np.exp(np.maximum(gains - top, -200)), np.exp(np.maximum(-top, -200))
    for used in (_DENSE, 0.85, 0.7, 0.5, 0.35, 0.2, 0.1, 0.05):
        for spread in _USUAL_SPREAD * np.exp(np.linspace(-1, 1, 11)):
            # However many pairs are used, the mean share is gravity's.
            mass = used * special.softmax(
                -((_RUNGS + np.log(used) + spread**2 / 2) ** 2) / (2 * spread**2)
            )
            fit = np.log(mass @ linked + (1 - used) * unlinked).sum() - _SPARSE_GAIN * (
                used < _DENSE
            )
            if (fit := fit - 8 * np.log(spread / _USUAL_SPREAD) ** 2) > best:
                best, odds = fit, np.log(mass / (1 - used) + 1e-300)[:, None]
    probability, mean, variance = rungs._replace(odds=odds).given(precision, shift)
    links = Belief(*np.zeros((3, *gravity.shape)))
    links.probability[pairs], links.mean[pairs] = probability, np.maximum(mean, 1e-6) * unit
    links.variance[pairs] = variance * unit**2
    return links


def _over_spans(gravity: Floats, totals: _Totals) -> Floats:
    """Each share's precision and shift. A pair may jitter far more than it carries, or drift more.

    So no one span of time is trusted. The spans overlap, and count for less where they disagree.
    """
    found = [
        [_evidence(*target, swings) for target in zip(gravity.T, arrivals.T, strict=True)]
        for swings, arrivals in totals.swings
    ]
    precision, shift = np.transpose(found, (2, 0, 3, 1))
    total = np.array([precision.sum(axis=0), shift.sum(axis=0)])
    apart = np.sum(shift**2 / (precision + 1e-300), axis=0) - total[1] ** 2 / (total[0] + 1e-300)
    return total / np.sqrt(len(found)) / np.maximum(apart / max(len(found) - 1, 1), 1)


def _evidence(gravity: Floats, arrivals: Floats, swings: Floats) -> Floats:
    """The precision and shift that a target's flows give each share, the others being near gravity.

    Bursts go to one target and say little of the usual shares, so their rows count for less.
    """
    found = np.zeros((2, len(gravity)))
    sources: Bools = (gravity > 0) & swings.any(axis=0)
    if not (sources.any() and arrivals.any()):
        return found
    swings, usual = swings[:, sources], gravity[sources]
    burst = np.abs(swings / [_usual_size(each) for each in swings.T]).max(axis=1)
    calm = 1 / np.maximum(burst / 3, 1)
    swings, arrivals = swings * calm[:, None], arrivals * calm
    tightness, share, free = usual**-2.0, usual, 1.0
    for _ in range(10):
        left = arrivals - swings @ share
        noise = max(1.5 * _usual_size(left), 1e-4 * _usual_size(arrivals)) ** 2 / free
        weighted = swings * (4 / (3 * noise + left**2))[:, None]
        gram = weighted.T @ swings
        covariance = np.linalg.inv(gram + np.diag(tightness))
        share = covariance @ (weighted.T @ arrivals + tightness * usual)
        free = max(1 - np.sum(covariance * gram) / len(left), 0.1)
    # Shares that drift pull one way for a whole block of rows, which independent errors would not.
    left = arrivals - swings @ share
    pulls = np.array(
        [block.sum(axis=0) for block in np.array_split(weighted * left[:, None], _BLOCKS)]
    )
    excess = max(float(np.mean(np.var(pulls, axis=0, ddof=1) * _BLOCKS / gram.diagonal())), 1)
    precision = np.maximum(1 / covariance.diagonal() - tightness, 1e-9 * tightness)
    estimate = (share / covariance.diagonal() - tightness * usual) / precision
    drift = _DRIFT * min(_usual_size(left) / _usual_size(arrivals), 1) * np.maximum(share, usual)
    precision = 1 / (excess / precision + drift**2)
    found[:, sources] = precision, precision * estimate
    return found


def _usual_size(values: Floats) -> float:
    return float(np.median(np.abs(values[values != 0]))) if values.any() else 0.0


def _balanced(
    share: Floats, variance: Floats, sent: Floats, received: Floats | None, whole: bool
) -> Floats:
    """Shares that sum to 1, or at most 1, and bring what is ``received``. Sure ones move least."""
    give = (variance / np.maximum(share, 1e-12) ** 2).clip(1e-6, 1)

    def scaled(share: Floats, load: Floats, wanted: Floats, axis: int) -> Floats:
        gap = np.expand_dims(wanted - load.sum(axis), axis)
        room = np.maximum(np.sum(load * give, axis, keepdims=True), 1e-300)
        return share * np.exp((give * gap / room).clip(-0.5, 0.5))

    for _ in range(200):
        if received is not None:
            share = scaled(share, share * sent[:, None], received * sent.sum() / received.sum(), 0)
        total = share.sum(axis=1)
        share = scaled(share, share, (total > 0) * 1.0 if whole else np.minimum(total, 1), 1)
    return share / np.maximum(share.sum(axis=1, keepdims=True), 1e-300 if whole else 1)
