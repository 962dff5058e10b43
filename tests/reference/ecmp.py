"""ECMP by recursion on exact fractions, one demand at a time.

A link is ``(source, target, (weight there, weight back), (capacity there, capacity back))``.
"""

from collections import Counter
from fractions import Fraction
from functools import cache

import networkx as nx


def next_hops(links, down, destination):
    """For each node, its ``(arc, next node)`` pairs. Link k is the arcs 2k and 2k + 1."""
    arcs = [
        (2 * k + way, ends[way], ends[1 - way], Fraction(str(weights[way])) or Fraction(1, 10**9))
        for k, (*ends, weights, _) in enumerate(links)
        for way in (0, 1)
        if k not in down
    ]
    backwards = nx.MultiDiGraph([(head, tail, {"weight": w}) for _, tail, head, w in arcs])
    backwards.add_node(destination)
    far = nx.single_source_dijkstra_path_length(backwards, destination)
    hops = {node: [] for node in far}
    for arc, tail, head, weight in arcs:
        if head in far and far[tail] == far[head] + weight:
            hops[tail].append((arc, head))
    return hops


def route(links, demands, down=()):
    """The traffic on each arc, and the share that each demand loses."""
    traffic, hops_to = Counter(), cache(lambda target: next_hops(links, down, target))

    def send(node, target, volume):
        for arc, head in (hops := hops_to(target).get(node, ())):
            traffic[arc] += volume / len(hops)
            send(head, target, volume / len(hops))

    for (source, target), volume in demands.items():
        send(source, target, Fraction(volume))

    def kept(node, target):
        if node == target:
            return 1
        hops = hops_to(target).get(node, ())
        passed = [links[arc // 2][3][arc % 2] / traffic[arc] for arc, _ in hops]
        return sum(
            min(share, kept(head, target)) / len(hops)
            for share, (_, head) in zip(passed, hops, strict=True)
        )

    lost = {pair: 1 - float(kept(*pair)) for pair in demands}
    return [float(traffic[arc]) for arc in range(2 * len(links))], lost


def loss(links, demands, down=()):
    lost = route(links, demands, down)[1]
    return sum(demands[pair] * share for pair, share in lost.items()) / sum(demands.values())


def peak_load(links, demands, down=()):
    traffic = route(links, demands, down)[0]
    return max(each / links[arc // 2][3][arc % 2] for arc, each in enumerate(traffic))
