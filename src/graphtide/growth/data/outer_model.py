"""Outer models: how many links appear, when, and of which kind. They leave the partners open."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Ints
from graphtide.core.checks import check_above
from graphtide.core.errors import InputError, phrase
from graphtide.growth._kernels.link_log import ONE_MODE, count_sides
from graphtide.growth._kernels.simulate.draws import NO_SEAT, NO_SEATS, OPEN, LinkPlan
from graphtide.growth.data._teams import team_seats
from graphtide.growth.data.history import History
from graphtide.growth.data.protocol import HistoryLike

MAX_LINKS = 200_000_000


@dataclass(frozen=True)
class Arrival:
    """A kind of newcomer. An undirected one has only ``outward`` partners.

    With two modes, directed or not, one of side 0 has only those and one of side 1 only ``inward``.
    """

    outward: int
    inward: int
    share: float

    def __post_init__(self) -> None:
        if not (_are_counts(self.outward, self.inward) and 0 <= self.share <= 1):
            raise InputError("a kind of newcomer has an impossible count or share")


@dataclass(frozen=True)
class OuterModel:
    """Newcomers come one step at a time, and each step may be followed by internal links."""

    arrivals: tuple[Arrival, ...]
    """How many old partners newcomers take. These shares and ``pairs`` sum to 1."""
    followers: float = 0.0
    """The mean count of newcomers that a step brings along, linked only to its own newcomer."""
    pairs: float = 0.0
    """The share of steps that bring two newcomers linked only to each other."""
    internal_links: float = 0.0
    """The mean count of internal links after a step. Below 1 it is the probability of one."""
    side_followers: tuple[float, float] | None = None
    """With two modes: the part of ``followers`` that is on each side."""

    def __post_init__(self) -> None:
        total = self.pairs + sum(kind.share for kind in self.arrivals)
        is_whole = abs(total - 1) < 1e-6 or not (self.arrivals or self.pairs)
        counts = self.followers, self.internal_links, self.pairs, *(self.side_followers or ())
        if not (_are_counts(*counts) and is_whole):
            raise InputError("the outer model has an impossible count or share")
        if self.two_mode and any(bool(k.outward) == bool(k.inward) for k in self.arrivals):
            raise InputError("a kind of newcomer in the outer model is not of one side")

    @property
    def two_mode(self) -> bool:
        return self.side_followers is not None

    @property
    def partners(self) -> float:
        """The mean count of old partners of a newcomer that has any."""
        return _mean_partners(self.arrivals)

    @property
    def source_share(self) -> float:
        """With two modes: the share of newcomers on side 0. A half if none comes."""
        first, second = (
            self.pairs + followers + sum(kind.share for kind in self.arrivals_on(side))
            for side, followers in enumerate(self.side_followers or (0.0, 0.0))
        )
        return first / (first + second) if first + second else 0.5

    def arrivals_on(self, side: int) -> tuple[Arrival, ...]:
        """With two modes: the kinds of one side."""
        return tuple(kind for kind in self.arrivals if bool(kind.inward) == side)


def _mean_partners(kinds: tuple[Arrival, ...]) -> float:
    total = sum(kind.share for kind in kinds)
    links = sum(kind.share * (kind.outward + kind.inward) for kind in kinds)
    return links / total if total else 0.0


def _are_counts(*values: float) -> bool:
    return all(0 <= value <= MAX_LINKS for value in values)


def fixed_outer(
    links_per_node: int, internal_links: float, source_share: float | None = None
) -> OuterModel:
    """With ``source_share`` there are two modes, and that share of the newcomers is on side 0."""
    if links_per_node < 1:
        raise InputError(f"{links_per_node} links a newcomer is too few", hint="Use 1 or more.")
    if not 0 <= internal_links < math.inf:
        raise InputError(f"{internal_links} internal links is no count", hint="Use 0 or more.")
    _check_size(max(links_per_node, internal_links))
    if source_share is None:
        return OuterModel((Arrival(links_per_node, 0, 1.0),), internal_links=internal_links)
    check_above("source_share", source_share, 0, 1)
    kinds = Arrival(links_per_node, 0, source_share), Arrival(0, links_per_node, 1 - source_share)
    return OuterModel(kinds, internal_links=internal_links, side_followers=(0.0, 0.0))


def fit_outer(history: HistoryLike, batches: range) -> OuterModel:
    """The outer model that keeps these batches' mean degree and newcomers' partner counts."""
    by_role = [history.arrivals(role, batches) for role in history.new_roles]
    lone = [kinds.pop((0, 0), 0) for kinds in by_role]
    links = history.size_before(batches.stop)[1] - history.size_before(batches.start)[1]
    internal = history.choices("internal", batches) // 2
    between = links - internal - sum(history.choices(role, batches) for role in history.new_roles)
    # Newcomers with no old partner cost a link each as followers, and half a link each as pairs.
    pairs, kinds = max(sum(lone) - between, 0), by_role[0]
    if history.sides:
        kinds = kinds + Counter({(0, sum(kind)): count for kind, count in by_role[1].items()})
        # A follower needs a newcomer of the other side to follow.
        pairs = pairs if all(by_role) else min(lone)
        followers = sum(lone) - 2 * pairs
    else:
        pairs, followers = (pairs, lone[0] - 2 * pairs) if kinds else (lone[0] // 2, 0)
    steps = max(kinds.total() + pairs, 1)
    return OuterModel(
        tuple(Arrival(*kind, kinds[kind] / steps) for kind in sorted(kinds, key=lambda k: k[::-1])),
        followers / steps,
        pairs / steps,
        (internal + between - pairs - followers) / steps,
        ((lone[0] - pairs) / steps, (lone[1] - pairs) / steps) if history.sides else None,
    )


def replayed(history: History, batches: range | None = None) -> LinkPlan:
    """The history, with every end that is a choice in ``batches`` (by default, any) left open.

    An old node has one seat in the triangles that it makes with the newcomers of a batch.
    """
    log = history.log
    batches = history.scored if batches is None else batches
    is_open = np.zeros(len(history.times), np.bool_)
    is_open[batches.start : batches.stop] = True
    sizes = np.diff(log.batch_start)
    old = np.repeat(log.batch_nodes[:-1] * is_open, sizes)
    ends = np.column_stack([log.tail, log.head])
    if not (log.directed or history.sides):
        ends = np.where((log.tail < old)[:, None], ends[:, ::-1], ends)
    is_old = ends < old[:, None]
    tail, head = np.where(is_old, np.int32(OPEN), ends).T
    in_set = (tail == OPEN) != (head == OPEN)
    group = np.where(in_set, 2 * np.maximum(tail, head).astype(np.int64) + (tail == OPEN), 0)
    batch = np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)
    seat = NO_SEATS if history.sides else team_seats(ends, is_old, batch)
    if len(seat):
        # A link between two old members of a team waits until newcomers have drawn them.
        group[(seat != NO_SEAT).all(axis=1)] = 2 * int(log.batch_nodes[-1])
    order = np.argsort(batch << 32 | group, kind="stable")
    seat = seat[order] if len(seat) else seat
    return LinkPlan(tail[order], head[order], log.batch_start, log.batch_nodes, log.side, seat)


def copied_links(plan: LinkPlan) -> int:
    """How many of a replay's open links only copy ends that others have drawn."""
    return int((plan.seat != NO_SEAT).any(axis=1).sum() - plan.seat.max(initial=NO_SEAT) - 1)


def seed_clique(outer: OuterModel) -> LinkPlan:
    """The smallest full graph in which a typical newcomer of any side finds its partners."""
    if outer.two_mode:
        heads, tails = (max(round(_mean_partners(outer.arrivals_on(s))), 1) for s in (0, 1))
        _check_size(tails * heads)
        tail, head = np.divmod(np.arange(tails * heads), heads)
        size, head = tails + heads, tails + head
        side = (np.arange(size) >= tails).astype(np.int8)
    else:
        size, side = max(round(outer.partners), 1) + 1, ONE_MODE
        _check_size(size * (size - 1) / 2)
        tail, head = np.tril_indices(size, -1)
    arrays = tail, head, [0, len(tail)], [0, size]
    return LinkPlan(*(np.array(each, np.int32) for each in arrays))._replace(side=side)


def extended(
    start: LinkPlan, outer: OuterModel, nodes: int, directed: bool, rng: np.random.Generator
) -> LinkPlan:
    """``start``, followed by steps of the outer model until there are ``nodes`` nodes."""
    old, links = int(start.batch_nodes[-1]), len(start.tail)
    if nodes < old:
        raise InputError(
            f"the starting graph has {old:,} nodes, which is more than the {nodes:,} asked for",
            hint=f"Ask for {old:,} or more.",
        )
    if not outer.arrivals and not outer.pairs:
        raise InputError(
            "no node ever joins under this outer model", hint=phrase("Give {links_per_node}.")
        )
    per_step = 1 + outer.pairs + outer.followers
    _check_size((nodes - old) / per_step * (max(outer.partners, 1) + outer.internal_links))
    outward, inward, extra, on_side_1 = _steps(outer, nodes - old, rng)
    before = (old + np.cumsum(1 + extra, dtype=np.int32) - 1 - extra).astype(np.int32)
    side, old_tails, old_heads = start.side, before, before
    if outer.two_mode:
        side = np.append(side, np.repeat(~on_side_1, 1 + extra))
        side[before] = on_side_1
        old_tails, old_heads = count_sides(side, before).T
    outward, inward = np.minimum(outward, old_heads), np.minimum(inward, old_tails)
    brought = outward + inward + extra
    internal = np.zeros(len(before), np.int32)
    if outer.internal_links:
        internal += np.floor(outer.internal_links + rng.random(len(before))).astype(np.int32)
        room = possible_links(before + 1 + extra, side, directed) - links - np.cumsum(brought)
        # The early graph is small, and can run out of pairs.
        total = np.cumsum(internal)
        total += np.minimum(np.minimum.accumulate(room - total), 0)
        internal = np.diff(total, prepend=0).astype(np.int32)

    blank = np.full(len(before), OPEN, np.int32)
    runs = [(outward, before, blank), (inward, blank, before), (extra, blank, before)]
    counts, tails, heads = zip(*runs, (internal, blank, blank), strict=True)
    used = [index for index, count in enumerate(counts) if count.any()] or [0]
    repeats = np.column_stack([counts[index] for index in used]).ravel()
    tail, head = (
        np.repeat(np.column_stack([ends[index] for index in used]).ravel(), repeats)
        for ends in (tails, heads)
    )
    step_start = np.cumsum(brought + internal, dtype=np.int32) - brought - internal
    if extra.any():
        rank = np.arange(extra.sum()) - np.repeat(np.cumsum(extra) - extra, extra)
        places = np.repeat(step_start + outward + inward, extra) + rank
        tail[places] = np.repeat(before + 1, extra) + rank
        turned = places[side[tail[places]] == 1] if outer.two_mode else places[:0]
        tail[turned], head[turned] = head[turned], tail[turned]

    # A step is one batch, and each internal link is another.
    sizes, arrived = brought, before + 1 + extra
    if internal.any():
        arrived = np.repeat(arrived, 1 + internal)
        sizes = np.ones(len(arrived), np.int32)
        sizes[np.cumsum(1 + internal) - 1 - internal] = brought
    return LinkPlan(
        np.concatenate([start.tail, tail]),
        np.concatenate([start.head, head]),
        np.concatenate([start.batch_start, links + np.cumsum(sizes, dtype=np.int32)]),
        np.concatenate([start.batch_nodes, arrived], dtype=np.int32),
        side,
    )


def possible_links(nodes: Ints, side: Ints, directed: bool) -> Ints:
    """Among the first so many ``nodes``. ``side`` is empty with one mode."""
    if len(side):
        return count_sides(side, nodes).prod(axis=1, dtype=np.int64)
    return nodes.astype(np.int64) * (nodes - 1) // (1 if directed else 2)


class _Steps(NamedTuple):
    """For each step: its newcomer's old partners each way, and the newcomers that it brings."""

    outward: Ints
    inward: Ints
    extra: Ints
    on_side_1: Bools
    """Whether its newcomer is. Those that it brings are on the other side."""


def _steps(outer: OuterModel, nodes: int, rng: np.random.Generator) -> _Steps:
    table = np.array([*((kind.outward, kind.inward) for kind in outer.arrivals), (0, 0)], np.int32)
    shares = np.array([*(kind.share for kind in outer.arrivals), outer.pairs])
    side = (table[:, 1] > 0) & outer.two_mode
    if shares[0] == 1 and outer.arrivals and not outer.followers:
        outward, inward = (np.full(nodes, count, np.int32) for count in table[0])
        return _Steps(outward, inward, np.zeros(nodes, np.int32), np.full(nodes, side[0]))
    kind = rng.choice(len(shares), nodes, p=shares / shares.sum())
    is_pair = kind == len(shares) - 1
    if outer.side_followers:
        # A pair is led by the side that more follow, since that side may have no other leader.
        side[-1] = outer.side_followers[0] > outer.side_followers[1]
        means = outer.side_followers[::-1] / np.maximum(np.bincount(side, shares, 2), 1e-9)
        extra = is_pair + np.minimum(rng.poisson(means[side[kind].astype(np.intp)]), nodes)
    else:
        followers = rng.poisson(outer.followers / max(1 - outer.pairs, 1e-9), nodes)
        extra = np.where(is_pair, 1, followers)
    reached = np.cumsum(1 + extra)
    steps = int(np.searchsorted(reached, nodes)) + (nodes > 0)
    kind, extra = kind[:steps], extra[:steps].astype(np.int32)
    outward, inward = table[kind, 0], table[kind, 1]
    if steps:
        extra[-1] -= reached[steps - 1] - nodes
        # Half a pair must link to something.
        (inward if side[kind[-1]] else outward)[-1] += not (outward[-1] or inward[-1] or extra[-1])
    return _Steps(outward, inward, extra, side[kind])


def _check_size(links: float) -> None:
    if links > MAX_LINKS:
        raise InputError(
            f"that makes about {links:,.0f} links, and the limit is {MAX_LINKS:,}",
            hint="Ask for fewer nodes or fewer links a node.",
        )
