"""Each device's own rate of alarms while it is up, where that is not the rate of its class."""

import numpy as np
from scipy.special import betaln, expit

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.states.diagnosis._alarms import Alarms

NEVER = 1e-9
_HABIT = 20
"""Fewer alarms than this are an incident, however much of a short log they fill."""
_PRIOR_LOG_ODDS = -3.0
"""That a device has a rate of its own, which is then uniform from 0 to 1."""
_DAY = 86_400
_DAY_IN_STEPS = 288


def may_have_background(alarms: Alarms) -> Bools:
    """[device]: whether it raised many alarms, or has a stale one.

    A stale alarm stands for over a day, and for nearly all of the log.
    """
    loud = (alarms.seen == 1).sum(axis=0)
    if alarms.log is None:
        return np.asarray(loud >= _HABIT)
    raised = np.bincount(alarms.log.device, minlength=len(alarms.devices))
    second = alarms.clock.per_second
    day = _DAY * second / alarms.every if second else _DAY_IN_STEPS
    is_stale = (loud > day) & (loud >= 0.9 * len(alarms.seen))
    return np.asarray((np.minimum(raised, loud) >= _HABIT) | is_stale)


def draw_backgrounds(
    while_up: Ints, false_alarm: Floats, eligible: Bools, random: np.random.Generator
) -> Floats:
    """[device]: its own rate, or 0 for its class's. ``while_up`` is [device, alarm or not]."""
    backgrounds = np.zeros(len(eligible))
    (quiet, loud), shared = while_up[eligible].T, false_alarm[eligible]
    as_class = loud * np.log(shared) + quiet * np.log1p(-shared)
    log_odds = _PRIOR_LOG_ODDS + betaln(loud + 1, quiet + 1) - as_class
    own = random.beta(loud + 1, quiet + 1).clip(NEVER, 1 - NEVER)
    backgrounds[eligible] = own * (random.random(len(own)) < expit(log_odds))
    return backgrounds


def alarm_rates(
    detection: Floats, false_alarm: Floats, backgrounds: Floats
) -> tuple[Floats, Floats]:
    """Each device's probability of an alarm while down and while up."""
    while_down = detection + backgrounds * (1 - detection)
    return while_down, np.where(backgrounds > 0, backgrounds, false_alarm)
