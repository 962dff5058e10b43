"""The growth likelihood by brute force: every candidate is weighed afresh at every draw.

With ``two_mode``, each row has its tail on side 0 and its head on side 1, and no name is on both.
"""

import math
import re
import zlib
from collections import defaultdict
from functools import cache
from itertools import combinations, groupby

import numpy as np
import polars as pl

from graphtide import Network
from graphtide.growth import Step, add_term
from graphtide.growth.model.formula import parse_law

# These stand for the walks that users may add.
add_term("stepping", [Step()])
add_term("strolling", [Step(weight=lambda d: 1 / d)] * 2)
add_term("roaming", [Step(), Step(weight=lambda d: 1 / np.sqrt(d)), Step(weight=lambda d: d > 2)])
add_term("cociting", [Step("in", lambda d: 1 / d), Step("out")])

_TRIADS = {
    "transitivity": lambda g, u, v: g.out[u] & g.into[v],
    "cycle": lambda g, u, v: g.into[u] & g.out[v],
    "shared_source": lambda g, u, v: g.into[u] & g.into[v],
    "shared_target": lambda g, u, v: g.out[u] & g.out[v],
}
_COUNTS = ("closure", "stepping", "reciprocity", *_TRIADS)
_CHANCES = ("walk", "copying", "triangle_closure")
_EITHER_WAY = (
    "random",
    "degree",
    "power(1.7)",
    "pfp(0.3)",
    "shifted(-0.6)",
    "singleton",
    "doubleton",
    "triangles",
    "closure",
    "age(4)",
    "recent(3)",
    "rank(0.8)",
    "above(2.5)",
    "product(degree^0.4, above(2)^1.1, above(4)^-2)",
    "product(degree^0.5, triangles^1.5, attr(size)^-0.7, recent(4)^1)",
    "product(pfp(0.1)^1, same(colour)^1.5, age(6)^-1, linear(heat)^0.3)",
    "0.5*product(same(colour)^-2, category(colour, red)^1) + 0.5*product(rank(1)^1, degree^1)",
    "0.4*product(blank(colour)^-1) + 0.6*product(same(colour)^0.7, blank(colour)^1.6, recent(5)^1)",
    "0.1*random + 0.2*degree + 0.3*closure + 0.2*triangles + 0.2*recent(2)",
    "copying",
    "walk",
    "roaming",
    "triangle_closure",
    "product(triangle_closure^0, shifted(1)^-1)",
    "activity(5)",
    "product(activity(9)^0.6, degree^-0.5, activity(2)^0.3)",
    "fitness(0.7)",
    "product(fitness(2)^1.4, degree^-0.5, recent(6)^1)",
    "product(closure^0.6, fitness(1.5)^1)",
    "product(closure^1.7)",
    "product(walk^1, degree^1)",
    "product(copying^0, activity(4)^0.8)",
    "product(walk^0.5, stepping^-1, triangles^1, same(colour)^1, age(7)^1)",
    "product(degree^1.2, assortativity^-0.4)",
    "product(same(colour)^1.2, blank(colour)^-0.5, same(heat)^-0.8)",
    "product(closure^0.8, same(heat)^1, same(colour)^-1, assortativity^0.3, recent(6)^1)",
    "0.4*random + 0.6*recent(3) then 0.2*degree + 0.5*closure + 0.3*product(walk^1, degree^1)",
    "power(-1) then power(2)",
    "0.3*stepping + 0.2*closure + 0.1*degree + 0.4*walk",
)
LAWS = [(model, directed) for model in _EITHER_WAY for directed in (False, True)] + [
    ("in_degree", True),
    ("out_degree", True),
    *((name, True) for name in ("reciprocity", "unanswered", *_TRIADS)),
    ("product(reciprocity^3, transitivity^1, unanswered^0.5)", True),
    ("cociting", True),
]
"""(model, directed) for every term, and for a mixture."""
_ON_TWO_MODES = (
    *(model for model in _EITHER_WAY if not re.search("triangle|stepping|copying|roaming", model)),
    "product(degree^0.5, attr(size)^-0.7, recent(4)^1)",
    "product(walk^0.5, closure^-1, same(colour)^1, age(7)^1)",
    "product(source.degree^1.5, target.degree^-0.5, target.above(2)^2)",
    "0.1*random + 0.2*degree + 0.5*closure + 0.2*recent(2)",
)
TWO_MODE_LAWS = [(model, directed) for model in _ON_TWO_MODES for directed in (False, True)] + [
    ("in_degree", True),
    ("out_degree", True),
]
"""As ``LAWS``, for those that suit every role of two modes."""
INTERNAL = object()


def reads_neighbours(model):
    return any(term.reads_pairs for term in parse_law(model).terms)


class Graph:
    """The graph as it stands between two times."""

    def __init__(self, directed, two_mode=False):
        self.directed, self.two_mode = directed, two_mode
        self.side = {}
        self.near, self.out, self.into = defaultdict(set), defaultdict(set), defaultdict(set)
        self.first, self.last, self.rank = {}, {}, {}
        self.links, self.stamps = 0, defaultdict(list)
        self.due, self.judged = defaultdict(float), {}

    @property
    def nodes(self):
        return list(self.first)

    def on(self, side):
        """The nodes of a side. With one mode, all are on side 0."""
        return [node for node in self.first if self.side[node] == side]

    def across(self, node):
        """The nodes that are of the kind that it links with."""
        return self.on(self.two_mode - self.side[node])

    def add(self, batch):
        before, self.links = self.links, self.links + len(batch)
        old = [len(self.on(side)) for side in (0, 1)]
        for gainer in (node for link in batch for node in link if node in self.first):
            for node in self.on(self.side[gainer]):
                self.due[node] += 1 / old[self.side[gainer]]
        for tail, head in batch:
            self.side[tail], self.side[head] = 0, int(self.two_mode)
            self.out[tail].add(head)
            self.into[head].add(tail)
            for node, other in ((tail, head), (head, tail)):
                self.near[node].add(other)
                self.first.setdefault(node, self.links)
                self.last[node] = self.links
                self.stamps[node].append(self.links)
        for side in (0, 1):
            for node in (nodes := self.on(side)):
                self.rank.setdefault(node, (old[side] + 1 + len(nodes)) / 2)
        is_review = not before or int(math.log(self.links, 1.02)) > int(math.log(before, 1.02))
        for node in self.first:
            if is_review or self.last[node] == self.links:
                gained = sum(stamp > self.first[node] for stamp in self.stamps[node])
                self.judged[node] = gained, self.due[node]

    def free_targets(self, node):
        taken = self.out[node] if self.directed else self.near[node]
        return [other for other in self.across(node) if other != node and other not in taken]

    def free_pairs(self):
        return [
            (tail, head)
            for tail in self.on(0)
            for head in self.free_targets(tail)
            if self.directed or self.two_mode or tail < head
        ]

    def cycles(self, drawn, node):
        """The shortest cycles that a link would close, by way of a node already drawn."""
        if self.side[drawn] == self.side[node]:
            return len(self.near[node] & self.near[drawn])
        return sum(len(self.near[node] & self.near[other]) for other in self.near[drawn])

    def walk(self, drawn, node):
        """The chance that the shortest such cycle is walked at random."""
        if self.side[drawn] == self.side[node]:
            onward = (1 / len(self.near[m]) for m in self.near[node] & self.near[drawn])
        else:
            onward = (self.walk(other, node) for other in self.near[drawn])
        return sum(onward) / len(self.near[drawn])

    def triangles(self, node):
        return sum(len(self.near[node] & self.near[other]) for other in self.near[node]) // 2


def weight_function(name, *numbers):
    """A candidate's weight, from (graph, candidate, ends already drawn, the newcomer or None)."""
    (number,) = numbers or (None,)

    def clock(stamps):
        return lambda g, v, *_: np.exp(np.longdouble(stamps(g)[v] - g.links) / number)

    return {
        "random": lambda g, v, *_: 1,
        "degree": lambda g, v, *_: len(g.near[v]),
        "in_degree": lambda g, v, *_: len(g.into[v]),
        "out_degree": lambda g, v, *_: len(g.out[v]),
        "power": lambda g, v, *_: len(g.near[v]) ** number,
        "pfp": lambda g, v, *_: len(g.near[v]) ** (1 + number * math.log10(len(g.near[v]))),
        "in_degree_power": lambda g, v, *_: len(g.into[v]) ** number,
        "out_degree_power": lambda g, v, *_: len(g.out[v]) ** number,
        "in_degree_pfp": lambda g, v, *_: (d := len(g.into[v]) + 1) * d ** (number * math.log10(d)),
        "shifted": lambda g, v, *_: max(len(g.near[v]) + number, 0),
        "above": lambda g, v, *_: max(len(g.near[v]) / number, 1),
        "singleton": lambda g, v, *_: len(g.near[v]) == 1,
        "doubleton": lambda g, v, *_: len(g.near[v]) == 2,
        "triangles": lambda g, v, *_: g.triangles(v),
        "closure": lambda g, v, drawn, _: sum(g.cycles(u, v) for u in drawn),
        "stepping": lambda g, v, drawn, _: sum(v in g.near[u] for u in drawn),
        "copying": lambda g, v, drawn, _: sum(1 / len(g.near[u]) for u in drawn if v in g.near[u]),
        "walk": lambda g, v, drawn, _: sum(g.walk(u, v) for u in drawn),
        "triangle_closure": lambda g, v, drawn, who: sum(
            g.cycles(u, v) if who is INTERNAL else v in g.near[u] for u in drawn
        ),
        "roaming": lambda g, v, drawn, _: sum(
            (len(g.near[n]) > 2) / math.sqrt(len(g.near[m]))
            for u in drawn
            for m in g.near[u]
            for n in g.near[m] & g.near[v]
        ),
        "reciprocity": lambda g, v, drawn, who: sum(
            who is INTERNAL and u in g.out[v] for u in drawn
        ),
        "unanswered": lambda g, v, *_: len(g.into[v] - g.out[v]),
        **{
            name: lambda g, v, drawn, _, middles=middles: sum(len(middles(g, u, v)) for u in drawn)
            for name, middles in _TRIADS.items()
        },
        "activity": lambda g, v, *_: sum(
            np.exp(np.longdouble(stamp - g.links) / number) for stamp in g.stamps[v]
        ),
        "fitness": lambda g, v, *_: (1 / number + g.judged[v][0]) / (1 / number + g.judged[v][1]),
        "cociting": lambda g, v, drawn, _: sum(
            1 / len(g.into[u]) for u in drawn for _ in g.into[u] & g.into[v]
        ),
        "age": clock(lambda g: g.first),
        "recent": clock(lambda g: g.last),
        "rank": lambda g, v, *_: g.rank[v] ** -number,
    }[name]


def law_of(text):
    """[(weight, function)] from an expression such as '0.5*random + 0.5*pfp(0.1)'."""
    if " then " in text:
        return dict(enumerate(map(law_of, text.split(" then "))))
    law = []
    for part in text.split(" + "):
        weight, _, term = part.rpartition("*")
        if term.startswith("product("):
            law.append((float(weight or 1), product_function(term.removeprefix("product("))))
            continue
        name, _, number = term.rstrip(")").partition("(")
        law.append((float(weight or 1), weight_function(name, *[float(number)] if number else [])))
    return law


def attributes_of(node):
    """Any node's attributes follow from its name. None stands for an unnamed newcomer."""
    code = zlib.crc32(str(node).encode())
    return {"size": 0.5 + code % 7, "heat": code % 5 - 2.0, "colour": COLOURS[code % 11 % 4]}


COLOURS = ("red", "green", "blue", None)


def product_function(text):
    def base(name, argument, graph, node, drawn, newcomer):
        own = attributes_of(node)
        if name in ("same", "blank"):
            role_is_new = newcomer is not INTERNAL
            other = (
                attributes_of(newcomer if role_is_new else drawn[0]) if role_is_new or drawn else {}
            )
            wanted = other.get(argument) if name == "same" else None
            return math.exp(other.get(argument) is not None and own[argument] == wanted)
        if name == "category":
            column, level = argument.split(", ")
            return math.exp(own[column] == level)
        if name in ("attr", "linear"):
            return own[argument] if name == "attr" else math.exp(own[argument])
        if name == "assortativity":
            return math.prod(
                len(graph.near[node]) ** int(math.log2(len(graph.near[u]))) for u in drawn
            )
        if name in (*_COUNTS, *_CHANCES):
            affinity = weight_function(name)(graph, node, drawn, newcomer)
            return affinity + (name in _COUNTS) if drawn else 1
        end, _, name = name.rpartition(".")
        if end and graph.side[node] != (end == "target"):
            return 1
        value = weight_function(name, *[float(argument)] if argument else [])(graph, node)
        return value + (name in ("triangles", "in_degree", "out_degree", "unanswered"))

    factors = re.findall(r"([\w.]+)(?:\(([^)]*)\))?\^([-\d.]+)", text)

    def after(*draw):
        bases = [(base(name, argument, *draw), power) for name, argument, power in factors]
        return math.prod(value and value ** float(power) for value, power in bases)

    def weight(graph, node, drawn, newcomer):
        return sum(after(graph, node, one, newcomer) for one in [(u,) for u in drawn] or [()])

    return weight


def draw_chances(graph, law, candidates, drawn, newcomer=INTERNAL):
    chances = dict.fromkeys(candidates, 0.0)
    for share, function in law[bool(drawn)] if isinstance(law, dict) else law:
        weights = [function(graph, node, drawn, newcomer) for node in candidates]
        total = sum(weights)
        for node, weight in zip(candidates, weights, strict=True):
            chances[node] += share * float(weight / total if total else 1 / len(candidates))
    return chances


def set_chance(graph, law, partners, newcomer=None):
    @cache
    def onward(drawn):
        """The chance that the other partners come next, in any order."""
        waiting = [node for node in partners if node not in drawn]
        if not waiting:
            return 1.0
        left = [node for node in graph.on(graph.side[partners[0]]) if node not in drawn]
        chances = draw_chances(graph, law, left, drawn, newcomer)
        return sum(chances[node] * onward(drawn | {node}) for node in waiting)

    return onward(frozenset())


def link_chance(graph, law, tail, head):
    def in_order(one, other):
        firsts = [node for node in graph.on(graph.side[one]) if graph.free_targets(node)]
        second = draw_chances(graph, law, graph.free_targets(one), (one,))[other]
        return draw_chances(graph, law, firsts, ())[one] * second

    if graph.directed:
        return in_order(tail, head)
    return (in_order(tail, head) + in_order(head, tail)) / (2 if graph.two_mode else 1)


def batches_of(rows, directed):
    seen = set()
    for _, group in groupby(sorted(rows, key=lambda row: row[2]), key=lambda row: row[2]):
        batch = []
        for tail, head, _ in group:
            pair = (tail, head) if directed else frozenset((tail, head))
            if tail != head and pair not in seen:
                seen.add(pair)
                batch.append((tail, head))
        if batch:
            yield batch


def graph_of(rows, directed, two_mode=False):
    graph = Graph(directed, two_mode)
    for batch in batches_of(rows, directed):
        graph.add(batch)
    return graph


def events_of(rows, directed, two_mode=False):
    """(graph before, role, event). An event is (partners, newcomer) or, if internal, a link."""
    graph = Graph(directed, two_mode)
    for batch in batches_of(rows, directed):
        sets = defaultdict(list)
        for tail, head in batch:
            if tail in graph.first and head in graph.first:
                yield graph, "internal", (tail, head)
            elif head in graph.first:
                sets[tail, True].append(head)
            elif tail in graph.first:
                sets[head, not directed].append(tail)
        for (newcomer, _), partners in sets.items():
            role = ("new target", "new source")[graph.side[partners[0]]] if two_mode else "new"
            yield graph, role, (partners, newcomer)
        graph.add(batch)


def seats_of(rows, directed):
    """The sets of links that meet at one old node, in a batch's triangles with a newcomer."""
    old, seats = set(), []
    for batch in batches_of(rows, directed):
        nodes, pairs = {node for link in batch for node in link}, set(map(frozenset, batch))
        for node in nodes & old:
            near, own = [other for other in nodes if {node, other} in pairs], []
            for corners in map(set, combinations(near, 2)):
                if corners in pairs and corners - old:
                    met = [seat for seat in own if seat & corners]
                    own = [seat for seat in own if seat not in met] + [corners.union(*met)]
            seats += [[one for one in batch if node in one and seat & {*one}] for seat in own]
        old |= nodes
    return seats


def log_likelihood(rows, law, directed=False, roles=None, two_mode=False):
    total = 0.0
    for graph, role, event in events_of(rows, directed, two_mode):
        if roles is None or role in roles:
            chance = (link_chance if role == "internal" else set_chance)(graph, law, *event)
            total += math.log(chance) if chance > 0 else -math.inf
    return total


def network_of(rows, directed=False, attributes=False, sides=None):
    """``sides`` names two modes."""
    labels = sorted({str(node) for row in rows for node in row[:2]})
    index = {label: position for position, label in enumerate(labels)}
    source, target = ([index[str(row[end])] for row in rows] for end in (0, 1))
    frame = (
        pl.DataFrame(map(attributes_of, labels), infer_schema_length=None) if attributes else None
    )
    times = [row[2] for row in rows]
    modes = {"side": np.isin(range(len(labels)), target), "side_names": sides} if sides else {}
    return Network.from_arrays(
        labels, source, target, times, directed=directed, attributes=frame, **modes
    )


def rows_of(net):
    labels = list(net.labels)
    columns = zip(net.source.tolist(), net.target.tolist(), net.time.tolist(), strict=True)
    return [(labels[tail], labels[head], time) for tail, head, time in columns]


def random_rows(rng, steps=14, most_partners=4, internal=0.5, tied=0.4):
    """A small history with ties, repeats, self-loops, both directions and near-full nodes."""
    rows, nodes, time = [(0, 1, 0), (1, 2, 0)], 3, 1
    old = nodes
    for _ in range(steps):
        if rng.random() < internal:
            rows += [
                (*rng.integers(nodes, size=2).tolist(), time) for _ in range(rng.integers(1, 4))
            ]
        else:
            count = min(old, rng.integers(1, most_partners + 1))
            for partner in rng.choice(old, count, replace=False).tolist():
                rows.append(
                    (nodes, partner, time) if rng.random() < 0.7 else (partner, nodes, time)
                )
            nodes += 1
        if rng.random() > tied:
            time, old = time + 1, nodes
    return rows


def random_two_mode_rows(rng, steps=14, most_partners=4, internal=0.5, tied=0.4):
    """A small history with ties, repeats, newcomers of both sides, and full nodes."""
    rows, nodes, time = [(0, 0, 0), (0, 1, 0), (1, 1, 0)], [2, 2], 1
    old = [*nodes]
    for _ in range(steps):
        if rng.random() < internal:
            rows += [(*rng.integers(nodes).tolist(), time) for _ in range(rng.integers(1, 4))]
        else:
            side = int(rng.integers(2))
            count = min(old[1 - side], rng.integers(1, most_partners + 1))
            for partner in rng.choice(old[1 - side], count, replace=False).tolist():
                rows.append((partner, nodes[1], time) if side else (nodes[0], partner, time))
            nodes[side] += 1
        if rng.random() > tied:
            time, old = time + 1, [*nodes]
    return [(f"u{user}", f"m{movie}", time) for user, movie, time in rows]
