"""``simulate``: from a growth law to a network."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.core.errors import InputError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.growth._kernels.simulate.draws import LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import (
    OuterModel,
    extended,
    fit_outer,
    fixed_outer,
    seed_clique,
)
from graphtide.growth.drawing import simulator
from graphtide.growth.drawing.simulator import Schedule
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.inference.signed_weights import check as check_signs
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.model.formula import sides_named
from graphtide.growth.model.law import ENDS, Sides
from graphtide.growth.simulation.link_ends import Ends, lives_of_twin, turnover_for
from graphtide.growth.simulation.stages import GrowthStage, both_ends, by_links, replay, stages_of
from graphtide.network import Moment, Network
from graphtide.network.modes import UNNAMED, Modes


def simulate(
    model: str | GrowthFit | None = None,
    *,
    like: Network | None = None,
    nodes: int | None = None,
    links_per_node: int | None = None,
    internal_links: float | None = None,
    directed: bool | None = None,
    two_mode: bool | None = None,
    side_names: str | Sequence[str] | None = None,
    source_share: float | None = None,
    start: Moment | date | None = None,
    attributes: pl.DataFrame | None = None,
    signed: bool = False,
    ends: Ends = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Network:
    """Grow a network whose nodes choose their partners by ``model``.

    With ``like`` alone, the real history is replayed: the same starting graph, names, times, tied
    batches and links between newcomers, with every choice drawn again against the graph before its
    batch. With ``nodes``, growth starts from a small clique at time 0, and each step is one time.

    Each choice picks a term by its weight, and then a candidate in proportion to the score that the
    term gives it, as ``fit`` assumes. A role that has no law follows the other's. A fit with
    regimes gives each its share of the growth. With two modes, every draw is from one side: a
    newcomer's from the other side, and an internal link's from each in turn.

    Args:
        model: A fit, or an expression. Numbers that it leaves out are first fitted to ``like``, and
            with None the law is searched there.
        like: A real history, to replay or to learn from.
        nodes: How many nodes to grow.
        links_per_node: The partners of each newcomer. Default: this and ``internal_links`` follow
            the outer model of ``like`` or of the fit.
        internal_links: The mean count of links between old nodes after each newcomer. Below 1, that
            is the chance of one.
        directed: Default: as ``like`` or the fit is, or else False.
        two_mode: Grow two kinds of node, with every link between one of each. Default: as ``like``
            or the fit is, or else True if the model or another keyword speaks of sides.
        side_names: Such as ``"user,film"`` or a pair. Default: those of the fit or of the model.
        source_share: With ``links_per_node``, the share of newcomers that join the first side.
            Default: as in ``like`` or the fit, or else a half.
        start: Links of ``like`` up to this time form the starting graph.
        attributes: A row a node. Default: rows drawn from ``like``.
        signed: Allow negative weights. They are refused if they make a chance negative on the way.
        ends: Whether the links of a replay end and come back, as those of ``like`` do. By default
            they do where it has removals that are not just the ends of brief contacts. A result of
            ``events.ends`` gives the hazard, which is otherwise fitted.
        rng: A seed, or a NumPy generator.
        executor: Runs the search, if there is one.

    Examples:
        >>> import graphtide as gt
        >>> gt.growth.simulate("pfp(0.048)", nodes=1000, links_per_node=2, rng=1).event_count
        1997
        >>> net = gt.growth.simulate(
        ...     "degree", nodes=50, links_per_node=2, side_names="fan,band", rng=1
        ... )
        >>> net.modes.describe()
        '23 fans and 27 bands'

    References:
        Clegg, with Rio, Haddadi and Landa, "A new method for generating network topologies", a talk
        at UCL, 2008: its inner and outer models.
    """
    seed = seed_of(rng)
    random = np.random.default_rng(seed)
    if like is not None and directed not in (None, like.directed):
        hint = phrase("Drop {directed}.")
        raise InputError("a twin takes its direction from the real network", hint=hint)
    if like is None and start is not None:
        hint = phrase("Give {like}, or drop {start}.")
        raise InputError("a start is a time in a real history", hint=hint)
    if nodes is None and (like is None or {links_per_node, internal_links, source_share} != {None}):
        hint = phrase("Give {nodes}, or only {like}.")
        raise InputError("the size of the network is not given", hint=hint)
    if nodes is not None and ends not in (None, False):
        hint = phrase("Give only {like}, or drop {ends}.")
        raise InputError("links end only in a replay, which has the real times", hint=hint)
    sides = _sides(model, like, two_mode, side_names, source_share)
    stages = stages_of(model, like, start, sides=sides, signed=signed, executor=executor)
    if nodes is None:
        assert like is not None
        history = History(like, start)
        schedule = by_links(stages, history.log.batch_start, history.scored.start)
        turnover = turnover_for(like, ends, seed, executor)
        tail, head = replay(history, stages, both_ends)(random)
        twin = _checked(_twin(history, tail, head), schedule, start)
        if turnover is None:
            return twin
        link, time, end = lives_of_twin(turnover, history.original, tail, head, random)
        return replace(twin, source=twin.source[link], target=twin.target[link], time=time, end=end)

    if directed is None:
        source = model if like is None else like
        directed = isinstance(source, Network | GrowthFit) and source.directed
    if links_per_node is not None:
        if sides and source_share is None:
            source_share = _source_share(like, stages[-1].outer)
        outer = fixed_outer(links_per_node, internal_links or 0.0, source_share)
        plan = extended(seed_clique(outer), outer, nodes, directed, random)
        schedule = by_links(stages, plan.batch_start, 1)
    elif internal_links is None and source_share is None:
        plan, schedule = _by_fitted_outer(stages, like, start, nodes, directed, random)
    else:
        raise _no_outer()
    if attributes is None and like is not None and like.attributes is not None:
        attributes = like.attributes[_models_for(plan, like, random)]
    if attributes is not None and attributes.height != nodes:
        raise InputError(
            phrase("{attributes} has {:,} rows for {:,} nodes", attributes.height, nodes)
        )
    tail, head = simulator.fill(
        plan, schedule, directed, random, attributes=Attributes(attributes, side=plan.side)
    )
    time = np.repeat(np.arange(len(plan.batch_start) - 1), np.diff(plan.batch_start))
    labels = pl.int_range(nodes, eager=True).cast(pl.String).alias("node")
    modes = sides and Modes(plan.side, sides)
    net = Network(labels, tail, head, time, directed, attributes=attributes, modes=modes)
    return _checked(net, schedule)


def _sides(
    model: str | GrowthFit | None,
    like: Network | None,
    two_mode: bool | None,
    names: str | Sequence[str] | None,
    source_share: float | None,
) -> Sides | None:
    """The names of the new network's two modes, or None for one."""
    if like is not None:
        if names is not None or two_mode not in (None, like.two_mode):
            hint = phrase("Drop {side_names}." if names is not None else "Drop {two_mode}.")
            raise InputError("a twin takes its modes from the real network", hint=hint)
        if source_share is not None and not like.two_mode:
            hint = phrase("Read it with {two_mode:True}, or drop {source_share}.")
            raise InputError("the real network has one mode, and so no first side", hint=hint)
        return like.modes.names if like.modes else None
    spoken = model.sides or () if isinstance(model, GrowthFit) else sides_named(model or "random")
    if not (two_mode or spoken or names is not None or source_share is not None):
        return None
    if two_mode is False:
        hint = phrase("Drop {two_mode:False}.")
        raise InputError("one mode is asked for, but the model or a setting has sides", hint=hint)
    if names is None and isinstance(model, GrowthFit):
        return model.sides or UNNAMED
    if names is None:
        names = [name for name in spoken if name.lower() not in (*ENDS, *UNNAMED)] or UNNAMED
    pair = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if len(pair) != 2 or pair[0] == pair[1] or not all(pair):
        hint = phrase("Give both, as in {side_names:'user,film'}.")
        raise InputError("the two sides need two different names", hint=hint)
    return pair[0], pair[1]


def _source_share(like: Network | None, outer: OuterModel | None) -> float:
    if like is not None and like.modes:
        return like.modes.counts[0] / like.node_count
    return outer.source_share if outer and 0 < outer.source_share < 1 else 0.5


def _models_for(plan: LinkPlan, like: Network, rng: np.random.Generator) -> Ints:
    """For each new node, a real one of its side."""
    if like.modes is None:
        return rng.integers(like.node_count, size=plan.batch_nodes[-1])
    first, second = (rng.choice(like.modes.nodes(side), len(plan.side)) for side in (0, 1))
    return np.where(plan.side, second, first)


def _no_outer() -> InputError:
    hint = phrase("Give {links_per_node}.")
    return InputError("the count of links a newcomer is not given", hint=hint)


def _twin(history: History, tail: Ints, head: Ints) -> Network:
    """A replay's links under the real network's names and times."""
    real = history.network
    time = np.repeat(history.times, np.diff(history.log.batch_start))
    source, target = history.original[tail], history.original[head]
    twin = Network(real.labels, source, target, time, real.directed, real.clock)
    return replace(twin, attributes=real.attributes, modes=real.modes)


def _by_fitted_outer(
    stages: list[GrowthStage],
    like: Network | None,
    start: Moment | date | None,
    nodes: int,
    directed: bool,
    rng: np.random.Generator,
) -> tuple[LinkPlan, Schedule]:
    """Each stage brings its share of the newcomers."""
    if like is not None and (len(stages) == 1 or stages[0].outer is None):
        history = History(like, start)
        history.roles()
        whole = fit_outer(history, history.scored)
        stages = [replace(stage, outer=whole) for stage in stages]
    stages = [stage for stage in stages if stage.newcomers > 1] or stages[:1]
    outers = [stage.outer for stage in stages if stage.outer]
    if not outers:
        raise _no_outer()
    if outers[0].two_mode and {outer.source_share for outer in outers} in ({0}, {1}):
        raise InputError(
            "all the real newcomers are of one side, so the other would never grow",
            hint=phrase("Give {links_per_node} and {source_share}."),
        )
    plan = seed_clique(outers[0])
    schedule: list[tuple[int, simulator.Laws]] = []
    first = int(plan.batch_nodes[-1])
    lengths = np.cumsum([stage.newcomers or 1 for stage in stages])
    for stage, outer, length in zip(stages, outers, lengths, strict=True):
        schedule.append((len(plan.batch_start) - 1 if schedule else 0, stage.laws))
        reached = first + round((nodes - first) * (length / lengths[-1]))
        plan = extended(plan, outer, reached if nodes >= first else nodes, directed, rng)
    return plan, schedule


def _checked(net: Network, schedule: Schedule, start: Moment | date | None = None) -> Network:
    """Only the grown history can show whether signed weights made a probability negative."""
    if any(law.has_negative_weight for _, laws in schedule for law in laws.values()):
        history = History(net, start)
        edges = [max(first, history.scored.start) for first, _ in schedule]
        for (_, laws), span in zip(schedule, pairwise([*edges, history.scored.stop]), strict=True):
            for role in history.all_roles:
                check_signs(history, simulator.law_for(laws, role), (role,), range(*span))
    return net
