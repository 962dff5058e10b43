"""Rich get richer, or born different? Nodes of fixed, unequal pull look like attachment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from graphtide.core import progress
from graphtide.core.errors import UnsuitableError
from graphtide.growth.data.degree_spells import DegreeSpells
from graphtide.growth.data.history import History
from graphtide.growth.inference.fitness.frailty import (
    NO_VARIANCE,
    START,
    PowerFit,
    Runaway,
    fit_powers,
)
from graphtide.growth.inference.fitness.prior import VARIANCE
from graphtide.growth.inference.records import FitnessRival, SideRival
from graphtide.growth.model.law import sides_chosen
from graphtide.network import Moment, Network
from graphtide.numerics.signatures import signatures

_MOST_CHOICES = 80_000
_LEAST_LEAD = 5.0
"""In log-likelihood. A lead must also be a share of the gain: real pulls are not gamma."""
_LEAST_SHARE = 0.03
_OVER_SHUFFLED = 2.0


def fitness_rival(
    history: History, start: Moment | date | None, powers: Sequence[PowerFit] = ()
) -> FitnessRival | None:
    """Compare fixed fitness alone with fitness times a power of degree, where either can be fitted.

    With its times shuffled, any history is one of fixed pulls. So whatever lead attachment has
    there is the approximations' work, and the real lead must be well beyond it.
    ``powers`` are that second fit to the whole history, for each side, if it has been made.
    """
    roles, scored = history.roles(), history.scored
    enough = history.choices_at(roles, np.array([scored.start])) + _MOST_CHOICES
    if (stop := int(history.batches_reaching(roles, enough)[0])) < scored.stop:
        history, powers = History(history.network.until(history.time_of(stop - 1)), start), ()
    with progress.task("Testing whether nodes differ from the start"):
        leads = _leads(powers or fit_powers(DegreeSpells(history)))
        suffices = {
            side: each.lead < _LEAST_LEAD or each.share < _LEAST_SHARE
            for side, each in leads.items()
        }
        if not all(suffices.values()):
            with suppress(UnsuitableError):
                shuffled = fit_powers(DegreeSpells(History(_shuffled(history.network), start)))
                for side, blind in _leads(shuffled).items():
                    if side in leads:
                        suffices[side] |= leads[side].share < _OVER_SHUFFLED * blind.share
    if not leads:
        return None
    choices = sum(history.choices(role, history.scored) for role in roles)
    # A side on which all nodes are as good as alike has no pull to explain.
    unequal = [side for side, each in leads.items() if each.gain >= _LEAST_LEAD] or list(leads)
    by_side = tuple(
        SideRival(name, suffices[side], 1 - leads[side].share) if side in leads else SideRival(name)
        for side, name in enumerate(history.sides or ())
        if side in unequal or (side not in leads and side in sides_chosen(roles))
    )
    both = _Lead(*map(sum, zip(*leads.values(), strict=True)))
    return FitnessRival(all(suffices.values()), 1 - both.share, choices, by_side)


class _Lead(NamedTuple):
    lead: float
    """What attachment adds to fitness."""
    gain: float
    """That of both over blind chance."""

    @property
    def share(self) -> float:
        return self.lead / max(self.gain, self.lead, 1e-9)


def _leads(fits: Sequence[PowerFit]) -> dict[int | None, _Lead]:
    leads = {}
    for fitted in fits:
        with suppress(Runaway):
            leads[fitted[0].spells.side] = _lead(fitted)
    return leads


def _lead(fitted: PowerFit) -> _Lead:
    frailty, both = fitted
    power = frailty.basis(())
    alone = frailty.climb(power, np.array(START), None, without="attachment")
    blind = np.zeros(len(START))
    blind[VARIANCE] = NO_VARIANCE
    gain = both.value - frailty.score(power, blind)[0]
    # A power below zero is no attachment, whatever it gains.
    lead = max(both.value - alone.value, 0.0) if both.point[0] > 0 else 0.0
    return _Lead(lead, gain)


def _shuffled(net: Network) -> Network:
    """The same whatever the nodes' names and the order of tied rows."""
    signature = signatures(net.source, net.target, np.unique(net.time, return_inverse=True)[1])
    ends = np.stack([signature[net.source], signature[net.target]])
    order = np.lexsort(
        (*(ends if net.directed or net.two_mode else np.sort(ends, axis=0)), net.time)
    )
    order = np.random.default_rng(0).permutation(order)
    source, target = net.source[order], net.target[order]
    shuffled = Network.from_arrays(
        net.labels, source, target, net.time, directed=net.directed, clock=net.clock
    )
    return replace(shuffled, modes=net.modes)
