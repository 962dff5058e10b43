"""Learning a horizon's chances: stop the history at earlier cuts, and see which pairs came."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Bools, Floats, Times
from graphtide.events.prediction._pace import Pace
from graphtide.events.prediction._panels import STRANGERS, Panel, panel_of
from graphtide.events.prediction._rate_model import RateModel, features, fit_rates
from graphtide.events.prediction._readings import Reader

_CUTS, _HORIZONS_BACK, _SHARE_BACK = 24, 12, 0.25
_MOST_ROWS = 300_000
_MEMORY = 0.5
"""The share of the rehearsals over which their weight halves."""


class Rehearsal(NamedTuple):
    values: NDArray[np.float32]
    came: Bools
    counts: Floats
    """How many pairs each row stands for."""


def cuts_of(pace: Pace) -> Times:
    """Times of events, as the last cut is, each with a whole horizon of the log after it."""
    first, latest = pace.time[0], pace.time[-1] - pace.horizon
    known = pace.known(latest)
    # A short horizon holds few events, so its rehearsals are spread further back.
    earliest = min(
        latest - _HORIZONS_BACK * pace.horizon, pace.time[int((1 - _SHARE_BACK) * known)]
    )
    earliest = max(earliest, first + (latest - first) / 4)
    back = (latest - earliest) * np.linspace(0, 1, _CUTS) ** 1.5
    return np.unique([pace.time[max(pace.known(latest - each), 1) - 1] for each in back])


def rehearse(reader: Reader, rng: np.random.Generator) -> list[Rehearsal]:
    """In time order."""
    pace, cuts = reader.pace, cuts_of(reader.pace)
    drawn = [_drawn(pace, cut, _MOST_ROWS / len(cuts), rng) for cut in cuts]
    readings = reader.read([each[0] for each in drawn])
    found = []
    for (panel, came, counts), reading in zip(drawn, readings, strict=True):
        kept = counts > 0
        ends = panel.source[kept], panel.target[kept]
        values = features(pace, pace.rates(panel.cut), *ends, reading[kept])
        found.append(Rehearsal(values, came[kept], counts[kept]))
    return found


def learn(rehearsals: list[Rehearsal]) -> RateModel:
    """Later rehearsals count for more, since a log's habits drift."""
    back = np.arange(len(rehearsals))[::-1]
    say = 0.5 ** (back / (_MEMORY * len(rehearsals)))
    values, came, counts = map(np.concatenate, zip(*rehearsals, strict=True))
    return fit_rates(values, came, counts * say.repeat([len(each.came) for each in rehearsals]))


def _drawn(
    pace: Pace, cut: Any, rows: float, rng: np.random.Generator
) -> tuple[Panel, Bools, Floats]:
    """About so many rows, from a sample of the sources that favours the active."""
    rates, sources = pace.rates(cut), pace.candidates(cut, 0)
    cost = STRANGERS + np.bincount(pace.source[pace.met <= cut], minlength=pace.nodes)[sources]
    activity = rates.sent[1:3, sources].sum(axis=0)
    worth = (activity + 0.1 * activity.sum() / max(len(sources), 1) + 1e-9) / cost
    chance = worth
    for _ in range(8):
        chance = np.minimum(chance * rows / max(chance @ cost, 1e-12), 1)
    inclusion = np.zeros(pace.nodes)
    inclusion[sources] = chance
    sources = sources[rng.random(len(sources)) < chance]
    panel, came = panel_of(pace, cut, rates, sources, rng), pace.came(cut)
    # Strangers that came are too rare to be left to a sample, so all of them are added.
    is_new = np.append(came[:-1] & (pace.met > cut), False)
    is_added = is_new[:-1] & np.isin(pace.source, sources)
    is_added &= np.isin(pace.target, pace.candidates(cut, pace.log.target_side))
    is_counted = (panel.target >= 0) & ~is_new[pace.place(panel.source, panel.target)]
    counts = np.append(panel.stands_for * is_counted, np.ones(is_added.sum()))
    panel = panel.with_pairs(pace.source[is_added], pace.target[is_added])
    return panel, came[pace.place(panel.source, panel.target)], counts / inclusion[panel.source]
