"""The failures that overload a backbone, which sampling must not be left to find by luck.

One that is built to survive any single failure loses traffic to a few pairs among very many. So
pairs are screened by adding up the changes that each link makes alone, and the likeliest routed.
"""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.failure.layers._forwarding import ROUNDING
from graphtide.failure.layers.system import System, incidence_of

_COMMON = 20
"""With so many links that do harm alone, pairs add little, and sampling meets them."""
_PER_ARC, _PER_DETOUR = 6, 12
_DETOUR_RISK = 0.1
"""The share of a detour's traffic that is guessed to be lost if the detour fails too."""
_AT_ONCE = 256


def overloading_sets(system: System, own: Ints, budget: int) -> dict[tuple[int, ...], float]:
    """Events and pairs of them, each with the loss that it adds. ``own`` is each link's event.

    At most ``budget`` pairs are routed.
    """
    links = np.flatnonzero(own >= 0)
    usual, *alone = losses_of(system, [(), *((event,) for event in own[links].tolist())])
    loss = np.full(len(own), usual)
    loss[links] = alone
    found: dict[tuple[int, ...], float] = {
        (int(own[link]),): loss[link] - usual for link in np.flatnonzero(loss > usual * ROUNDING)
    }
    if len(found) >= _COMMON or len(links) < 2 or not system.router.keeps_single_failures:
        return found
    pairs, risk = _screened(system)
    risk *= np.append(system.probability, 0.0)[own[pairs]].prod(axis=1)
    pairs = pairs[np.argsort(-risk, kind="stable")[: min(budget, np.count_nonzero(risk))]]
    sets = [tuple(each) for each in np.sort(own[pairs]).tolist()]
    together, apart = losses_of(system, sets), loss[pairs].max(axis=1)
    worse = np.flatnonzero(together > apart * ROUNDING)
    return found | {sets[at]: together[at] - apart[at] for at in worse}


def losses_of(system: System, sets: list[tuple[int, ...]]) -> Floats:
    """The loss when each set of events occurs in the likeliest state."""
    losses = np.empty(len(sets))
    for first in range(0, len(sets), system.batch):
        some = slice(first, first + system.batch)
        occurred = incidence_of(sets[some], len(system.events)).toarray() > 0
        losses[some] = system.loss(system.states(occurred | (system.probability > 0.5)))
    return losses


def _screened(system: System) -> tuple[Ints, Floats]:
    """Pairs of links, and a guess at the traffic that each loses beyond what its links do alone."""
    assert system.topology.capacity is not None
    room, traffic = system.topology.capacity.ravel(), system.router.single_failures()
    after, change = traffic[:-1], traffic[:-1] - traffic[-1]
    carried = traffic[:, ::2] + traffic[:, 1::2]
    excess = (after - room).max(axis=1, initial=0)
    pairs = _candidates(change)
    risk = np.zeros(len(pairs))
    for first in range(0, len(pairs), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        for one, other in (pairs[some].T, pairs[some].T[::-1]):
            # What the first failure put on the other link is taken to move as its own does.
            now, before = carried[one, other], carried[-1, other]
            growth = np.minimum(now / np.where(before > 0, before, np.inf), 1e3)
            both = after[one] + change[other] * growth[:, None]
            both[np.arange(len(one))[:, None], 2 * one[:, None] + [0, 1]] = 0
            risk[some] += (both - room).max(axis=1, initial=0) - excess[one]
            risk[some] += _DETOUR_RISK * np.maximum(now - before, 0)
    return pairs, np.maximum(risk, 0)


def _candidates(change: Floats) -> Ints:
    """Links that push traffic onto the same arc, and each link with those of its detour."""
    links = len(change)
    pushers = np.argsort(-change.T, axis=1, kind="stable")[:, :_PER_ARC]
    detours = np.argsort(-change[:, ::2] - change[:, 1::2], axis=1, kind="stable")[:, :_PER_DETOUR]
    first, second = np.triu_indices(pushers.shape[1], 1)
    one = np.r_[pushers[:, first].ravel(), np.repeat(np.arange(links), detours.shape[1])]
    other = np.r_[pushers[:, second].ravel(), detours.ravel()]
    keys = np.unique((np.minimum(one, other) * links + np.maximum(one, other))[one != other])
    return np.column_stack(np.divmod(keys, links))
