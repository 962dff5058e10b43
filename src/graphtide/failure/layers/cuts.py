"""Sets of events that are known to do harm, which sampling must not be left to find by luck."""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.failure.layers import paths
from graphtide.failure.layers.proposal import LEAST_PROBABILITY, ForcedSets
from graphtide.failure.layers.system import System, incidence_of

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
    if system.affordable is not None:
        found |= {(event,) for event in _harmful_alone(system, own[own >= 0])}
    weighed = {cut: prior[list(cut)].prod() for cut in sorted(found)}
    kept = {cut: each for cut, each in weighed.items() if each > LEAST_PROBABILITY}
    return ForcedSets(tuple(kept), _attention(system, list(kept), np.array(list(kept.values()))))


def _harmful_alone(system: System, events: Ints) -> list[int]:
    """Those that add to the loss when nothing else departs from the likeliest state."""
    usual, found = system.probability > 0.5, []
    before = system.loss(system.states(usual[None]))[0]
    for first in range(0, len(events), system.batch):
        some = events[first : first + system.batch]
        occurred = usual | (np.arange(len(usual)) == some[:, None])
        found += some[system.loss(system.states(occurred)) > before * (1 + 1e-9)].tolist()
    return found


def _attention(system: System, sets: list[tuple[int, ...]], prior: Floats) -> Floats:
    """How often to try each set: mostly by its probability times its loss, and a little for all."""
    risk, likeliest = np.zeros(len(prior)), np.argsort(-prior)
    # Under ECMP a single failure has been routed already, and any other set takes time.
    is_dear = np.cumsum([len(sets[at]) > 1 for at in likeliest]) > (system.affordable or np.inf) / 8
    likeliest = likeliest[~is_dear][: min(_WEIGHED, system.batch)]
    occurred = incidence_of([(), *(sets[at] for at in likeliest)], len(system.events)).toarray() > 0
    loss = system.loss(system.states(occurred | (system.probability > 0.5)))
    risk[likeliest] = prior[likeliest] * np.abs(loss[1:] - loss[0])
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
