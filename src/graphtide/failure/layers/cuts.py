"""Sets of events that are known to do harm, which sampling must not be left to find by luck."""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.failure.layers import paths
from graphtide.failure.layers._overloads import losses_of, overloading_sets
from graphtide.failure.layers.proposal import LEAST_PROBABILITY, ForcedSets
from graphtide.failure.layers.system import System

_CONTRACTIONS = 400
_KEPT = 200
_WEIGHED = 1000


def harmful_sets(system: System, random: np.random.Generator) -> ForcedSets:
    """Each wide event, each node's links, the likeliest other cuts, and links that overload."""
    own = np.full(system.topology.link_count, -1)
    found: set[tuple[int, ...]] = set()
    for index, event in enumerate(system.events):
        if len(event.links) == 1 and not event.nodes and own[event.links[0]] < 0:
            own[event.links[0]] = index
        elif event.links or event.nodes:
            found.add((index,))
    # A link with no event of its own has the index -1, and so the probability 0.
    prior = np.append(system.probability, 0.0)
    start, _, link = system.topology.adjacency
    found |= {tuple(np.unique(own[star])) for star in np.split(link, start[1:-1]) if len(star)}
    cuts = {tuple(np.sort(own[cut])) for cut in _random_cuts(system, own, random) if len(cut)}
    found |= set(sorted(cuts, key=lambda cut: (-prior[list(cut)].prod(), cut))[:_KEPT])
    known = {}
    if system.affordable is not None:
        known = overloading_sets(system, own, system.affordable // 3)
    found |= known.keys()
    weighed = {cut: prior[list(cut)].prod() for cut in sorted(found)}
    kept = {cut: each for cut, each in weighed.items() if each > LEAST_PROBABILITY}
    return ForcedSets(tuple(kept), _attention(system, kept, known))


def _attention(
    system: System, prior: dict[tuple[int, ...], float], known: dict[tuple[int, ...], float]
) -> Floats:
    """How often to try each set: mostly by its probability times its loss, and a little for all.

    The losses that some sets add are ``known``, and the likeliest of the others are found.
    """
    others = [each for each in prior if each not in known]
    most = min(_WEIGHED, system.batch, (system.affordable or 8 * _WEIGHED) // 8)
    likeliest = [others[at] for at in np.argsort([-prior[each] for each in others])[:most]]
    loss = losses_of(system, [(), *likeliest])
    added = known | dict(zip(likeliest, np.abs(loss[1:] - loss[0]), strict=True))
    risk = np.array([prior[each] * added.get(each, 0.0) for each in prior])
    share = 1 + 3 * len(risk) * risk / (risk.sum() or 1)
    return share / share.sum()


def _random_cuts(system: System, own: Ints, random: np.random.Generator) -> list[Ints]:
    """Karger's contraction (1993), with reliable links merged first, favours likely cuts."""
    net = system.topology
    source, target = net.source.astype(np.int64), net.target.astype(np.int64)
    parts = net.components(np.ones((1, len(own)), np.bool_))[0]
    waits = random.exponential(size=(min(_CONTRACTIONS, system.batch), len(own)))
    with np.errstate(divide="ignore"):
        orders = np.argsort(waits / np.abs(np.log(np.append(system.probability, 0.0)[own])))
    merges = net.node_count - len(np.unique(parts)) - 1
    between = paths.contracted(source, target, orders, net.node_count, merges)
    return [np.flatnonzero(row) for row in between]
