"""Which model suits some readings, and what its checks say."""

from concurrent.futures import Executor

import numpy as np

from graphtide.core.errors import UnsuitableError
from graphtide.reconstruction import _models
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._readings import Readings
from graphtide.reconstruction.series import (
    Checks,
    Series,
    check_series,
    diffusion_gain,
    infer_nonlinear,
    infer_same_time,
    without_cycles,
)
from graphtide.results.text import counted

_CLEAR_GAIN = 6.0
"""In log likelihood. Less is what a link or two found by chance would give."""


def is_traffic(readings: Readings) -> bool:
    """A grid's flows sum to zero. Traffic is never negative, and about as much arrives as left."""
    states, flows = readings.states, readings.flows
    if (states < 0).any() or (flows < 0).any() or np.isnan(states).all():
        return False
    return bool(np.nanmean(states) / 2 < np.nanmean(flows) < 2 * np.nanmean(states))


def infer_from_states(
    readings: Readings, model: str, noise: float | None, seed: int, executor: Executor | None
) -> tuple[str, str | None, Posterior]:
    """The model, why it was chosen if it was ``auto``, and its links."""
    _models.check_size(readings)
    readings, period = without_cycles(readings)
    model, reason, found = _infer(readings, model, noise, seed, executor)
    if period is not None:
        note = f"Set aside a cycle of about {period:,.1f} steps."
        found = found._replace(notes=(*found.notes, note))
    return model, reason, found


def _infer(
    readings: Readings, model: str, noise: float | None, seed: int, executor: Executor | None
) -> tuple[str, str | None, Posterior]:
    series, reason = Series.of(readings), None
    if len(series.nodes) < 2:
        raise UnsuitableError("fewer than two states vary", hint="Give a column for each node.")
    if model not in ("same-time", "nonlinear"):
        checks = check_series(series, symmetric=model == "diffusion")
    if model == "auto" and noise is not None:
        model, reason = "linear", "a noise was given, and the other models learn theirs"
    elif model == "auto" and _diffuses(series):
        model, checks = "diffusion", checks._replace(failures={})
        reason = "linked nodes draw towards each other, equally both ways"
    elif model == "auto":
        model, reason = _choose(series, checks)
    if model == "same-time":
        return model, reason, _placed(infer_same_time(series, executor), series, readings)
    if model == "nonlinear":
        return model, reason, _placed(infer_nonlinear(series, seed, executor), series, readings)
    steps = _models.equations(readings, model)
    found = _models.infer_model(steps, model, noise=noise, executor=executor)
    if checks.failures:
        wary = _placed(infer_nonlinear(series, seed, executor), series, readings)
        ceiling = np.zeros((len(readings.nodes),) * 2)
        ceiling[wary.source, wary.target] = wary.probability
        if model == "diffusion":
            ceiling = (ceiling + ceiling.T) / 2
        note = (
            f"The {model} model does not fit: {_faults(checks)}. So no link is given a higher "
            "probability than the nonlinear model gives it."
        )
        probability = np.minimum(found.probability, ceiling[found.source, found.target])
        found = found._replace(probability=probability, notes=(*found.notes, note))
    return model, reason, found


def _diffuses(series: Series) -> bool:
    is_better = diffusion_gain(series) > _CLEAR_GAIN
    return is_better and not check_series(series, symmetric=True).failures


def _choose(series: Series, checks: Checks) -> tuple[str, str]:
    if max(checks.lagged, checks.same_time) < _CLEAR_GAIN:
        return "same-time", "no node clearly helps to predict another, and this model assumes least"
    together = "nodes move together far more than they follow each other"
    # Links across a step make states move together too, but not the other way about.
    if checks.same_time > 2 * checks.lagged:
        return "same-time", f"{together} ({_gains(checks)})"
    if checks.failures and (coarse := series.coarser()) is not None:
        # Readings of something smooth and noisy foretell each other merely by averaging the noise.
        slow = check_series(coarse)
        # That helps both ways alike, whereas a link across a step helps one way.
        rival = checks.lagged / 2 if checks.one_way > _CLEAR_GAIN else 0
        if slow.same_time > max(4 * slow.lagged, rival, _CLEAR_GAIN):
            return "same-time", f"over longer steps, {together} ({_gains(slow)})"
    follow = f"nodes follow each other ({_gains(checks)})"
    if checks.failures:
        return "nonlinear", f"{follow}, and a linear model does not fit: {_faults(checks)}"
    if checks.lagged < _CLEAR_GAIN + len(series.nodes) / 2:
        return "nonlinear", f"{follow}, but too faintly to show that a linear model fits"
    return "linear", f"{follow}, and a linear model passes its checks"


def _gains(checks: Checks) -> str:
    return (
        f"links gain {checks.lagged:,.0f} in log likelihood across a step, "
        f"and {checks.same_time:,.0f} within one"
    )


def _faults(checks: Checks) -> str:
    return "; ".join(f"{fault} at {counted(n, 'node')}" for fault, n in checks.failures.items())


def _placed(found: Posterior, series: Series, readings: Readings) -> Posterior:
    """With the nodes numbered as in the readings. One that never varies is unidentified."""
    settled = np.delete(series.nodes, list(found.unidentified))
    return found._replace(
        source=series.nodes[found.source],
        target=series.nodes[found.target],
        unidentified=tuple(np.setdiff1d(np.arange(len(readings.nodes)), settled).tolist()),
    )
