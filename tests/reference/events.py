"""The event model by brute force: every effect is worked out afresh from a list of events."""

import math
from itertools import product

from graphtide.events.model.formula import parse

NEW = -1


class Past:
    """The events strictly before ``now``. An undirected one is there both ways."""

    def __init__(self, net, now, self_loops=False):
        self.net, self.now, self.directed = net, now, net.directed or net.two_mode
        rows = zip(net.source.tolist(), net.target.tolist(), net.time.tolist(), strict=True)
        self.events = [(i, j, t) for i, j, t in rows if t < now and (self_loops or i != j)]
        if not self.directed:
            self.events += [(j, i, t) for i, j, t in self.events if i != j]

    def times(self, source=None, target=None):
        return [t for i, j, t in self.events if source in (None, i) and target in (None, j)]

    def count(self, times, memory):
        form, _, length = memory.rpartition("=")
        ages = [self.now - time for time in times]
        if form == "window":
            return sum(age <= float(length) for age in ages)
        if form == "last":
            return float(length) / min(ages, default=math.inf)
        return sum(2 ** (-age / float(length)) for age in ages)

    def link(self, i, j, memory):
        return min(self.count(self.times(i, j), memory or "inf"), 1)

    def last_target(self, i, before=math.inf):
        times = [t for t in self.times(i) if t < before]
        targets = {b for a, b, t in self.events if a == i and t == max(times, default=None)}
        return targets.pop() if len(targets) == 1 else None

    def steps(self, i, j):
        own = self.times(i, j)
        return len({t for t in self.times(i) if t >= max(own)}) if own else math.inf

    def counted(self, times, memory, binary):
        return math.log1p(self.count(times, memory)) if memory else binary

    def value(self, term, role, i, j):
        name, memory = term.name, "".join(term.arguments)
        if term.factors:
            value = math.prod(self.value(each, role, i, j) for each in term.factors)
            return math.log1p(value) if name == "log" else value
        ends = {"source": [i], "target": [j]}.get(term.end or role, [i, j])
        if name in ("activity", "popularity", "attraction"):
            if len(ends) == 2 and self.directed:
                ends = [i] if name == "activity" else [j]
            rows = [[e for e in self.events if e[name != "activity"] == node] for node in ends]
            if name == "attraction":
                rows = [{(a, b, min(self.times(a, b))) for a, b, _ in own} for own in rows]
            return sum(
                self.counted([e[2] for e in own], memory, len({e[:2] for e in own})) for own in rows
            )
        if name == "newcomer":
            return ends.count(NEW)
        if name in ("attr", "same", "difference"):
            return self.of_attribute(name, memory, ends, i, j)
        if name.startswith("ab_"):
            return self.shift(name[3:], i, j)
        return self.of_pair(name, memory, i, j)

    def of_pair(self, name, memory, i, j):
        if name in ("unanswered", "just_heard"):
            own = self.times(i, j) if name == "unanswered" else self.times(i)
            return max(self.times(j, i), default=-math.inf) > max(own, default=-math.inf)
        if name in ("reciprocity", "reply", "reply_rank"):
            i, j = j, i
        if name in ("inertia", "reciprocity"):
            return self.counted(self.times(i, j), memory, bool(self.times(i, j)))
        if name in ("rank", "reply_rank", "again", "reply"):
            return 1 / self.steps(i, j) if "rank" in name else self.steps(i, j) == 1
        if name == "self_loop":
            return i == j != NEW
        if name == "follows":
            last = self.last_target(i)
            turns = [t for a, b, t in self.events if b == j and self.last_target(a, t) == last]
            return self.counted(turns, memory, bool(turns)) if last is not None else 0
        others = set(range(self.net.node_count)) - {i, j}
        if name == "four_cycles":
            paths = [
                [(i, k), (m, k), (m, j)] for k, m in product(others, others) if k != m and i != j
            ]
        else:
            steps = {
                "transitivity": lambda k: [(i, k), (k, j)],
                "cycle": lambda k: [(j, k), (k, i)],
                "shared_source": lambda k: [(k, i), (k, j)],
                "shared_target": lambda k: [(i, k), (j, k)],
            }
            paths = map(steps[name], others)
        total = sum(math.prod(self.link(*pair, memory) for pair in path) for path in paths)
        return math.log1p(total) if memory else total

    def of_attribute(self, name, column, ends, i, j):
        values = [*self.net.attributes[column], None]
        if name == "same":
            return values[i] is not None and values[i] == values[j]
        filled = [self.net.attributes[column].mean() if each is None else each for each in values]
        return sum(filled[end] for end in ends) if name == "attr" else abs(filled[i] - filled[j])

    def shift(self, letters, i, j):
        last = {(a, b) for a, b, t in self.events if t == max(self.times())}
        if len(last) != 1:
            return 0
        ((a, b),) = last
        fits = {"a": lambda n: n == a, "b": lambda n: n == b}
        return all(
            fits.get(letter, lambda n: n not in (a, b))(node)
            for letter, node in zip(letters, (i, j), strict=True)
        )

    def pool(self, side, listed):
        net = self.net
        nodes = net.modes.nodes(side).tolist() if net.two_mode else range(net.node_count)
        if listed:
            present = net.at(self.now).present() if net.spells else [True] * net.node_count
            return [node for node in nodes if present[node]]
        return [*(n for n in nodes if self.times(n) or self.times(target=n)), NEW]


def probabilities(net, role, terms, source, now, listed=False, self_loops=False):
    """Of each candidate, as a pair. For the role source, the target is ``NEW``."""
    past = Past(net, now, self_loops)
    sources = [source] if role == "target" else past.pool(0, listed)
    targets = [NEW] if role == "source" else past.pool(1, listed)
    pairs = [(i, j) for i in sources for j in targets if self_loops or i != j or i == NEW]
    if role == "pair" and not past.directed:
        pairs = [pair for pair in pairs if pair[0] <= pair[1]]
    weights = {
        pair: math.exp(sum(term.weight * past.value(term, role, *pair) for term in terms))
        for pair in pairs
    }
    return {pair: weight / sum(weights.values()) for pair, weight in weights.items()}


def log_likelihood(net, model, listed=False, self_loops=False):
    total = 0.0
    for role, terms in parse(model).items():
        for *ends, now in zip(
            net.source.tolist(), net.target.tolist(), net.time.tolist(), strict=True
        ):
            past = Past(net, now, self_loops)
            orders = (
                {tuple(ends)} if past.directed or role == "pair" else {(*ends,), (*ends[::-1],)}
            )
            for i, j in orders if self_loops or ends[0] != ends[1] else ():
                found = probabilities(net, role, terms, i, now, listed, self_loops)
                one = i if role == "target" or i in past.pool(0, listed) else NEW
                other = j if role != "source" and j in past.pool(1, listed) else NEW
                total += math.log(found.get((one, other)) or found[other, one])
    return total
