"""``simulate``."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import combinations_with_replacement, groupby
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Ints
from graphtide.core.checks import check_choice, check_count
from graphtide.core.errors import InputError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.events.data.design import sample_of
from graphtide.events.data.log import EventLog, Pool, closed_sides
from graphtide.events.data.sweep import most_candidates
from graphtide.events.inference.fitting import MAX_RIVALS, fit
from graphtide.events.inference.result import EventFit
from graphtide.events.inference.role_fit import Fitter
from graphtide.events.inference.time_scales import half_lives
from graphtide.events.model.effect import Role
from graphtide.events.model.formula import Term, parse
from graphtide.events.model.lengths import spelled_length
from graphtide.events.prediction.scoring import as_fitted
from graphtide.events.removals.drawing import drawn_ends
from graphtide.events.removals.lives import lives_of
from graphtide.events.simulation._foresight import acts_soon, with_foresight
from graphtide.events.simulation._history import Chooser, History
from graphtide.events.simulation._utility import Utility
from graphtide.network import Network, Origin
from graphtide.numerics.blas import one_thread
from graphtide.results.text import counted

Sources = Literal["model", "real"]

_RIVALS = {"source": 64, "target": 64, "pair": 512}
_EXACT_ROWS = 10_000_000


def simulate(
    net: Network,
    model: EventFit | str | None = None,
    *,
    sources: Sources | None = None,
    unbounded: bool = False,
    self_loops: bool = False,
    candidates: Pool | None = None,
    covariates: Any = None,
    rivals: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Network:
    """Draw a whole log at the real times, where each event reads the simulated ones before it.

    The result has the real log's nodes, and removals if the model has the role ``end``. Its
    ``origin.notes`` say how it was made.
    ``check_simulation`` says how like the real log it is.

    Args:
        net: The real events.
        model: From ``fit``, or a formula, whose unwritten weights are fitted first. By default,
            the model that ``fit`` chooses.
        sources: ``"real"`` keeps each event's real source. ``"model"`` draws it, from the role
            ``source`` or ``pair``, or else from the nodes' own past by a model that is fitted here.
            By default they are drawn if the model has one of those roles.
        unbounded: Let effects with fitted weights leave the range that they have in the real log.
        self_loops: Whether a node may pick itself. A fitted model has its own answer.
        candidates: ``"seen"`` or ``"all"``, as in ``fit``. A fitted model has its own answer.
        covariates: The table of pairs that the model needs, if any.
        rivals: How many candidates to sample for each draw, beside the likeliest, or 0 to weigh
            all. By default, all where that is cheap.
        rng: A seed or a generator.
        executor: Where the fits run. The draws follow one another.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abcd", [0, 1, 2, 3, 0], [1, 2, 3, 0, 2], directed=True)
        >>> twin = gt.events.simulate(net, "pair: 30*ab_ba", candidates="all", rng=1)
        >>> twin.event_count, twin.source[1:].tolist() == twin.target[:-1].tolist()
        (5, True)
    """
    check_count("rivals", rivals, 0, MAX_RIVALS, optional=True)
    if sources is not None:
        check_choice("sources", sources, ("model", "real"))
    seed = seed_of(rng)
    if not isinstance(model, EventFit):
        rules: dict[str, Any] = {"self_loops": self_loops, "candidates": candidates}
        model = fit(net, model, **rules, covariates=covariates, rng=seed, executor=executor)
    elif self_loops > model.self_loops or (
        candidates and closed_sides(net, candidates) != model.listed
    ):
        hint = phrase("Leave out {self_loops} and {candidates}, or fit it again with them.")
        raise InputError("the model was fitted with other candidates", hint=hint)
    log = EventLog(
        as_fitted(net, model),
        self_loops=model.self_loops,
        closed=model.listed,
        covariates=covariates,
    )
    history, fitter = (
        History(log, np.random.default_rng([seed, 1])),
        Fitter(log, None, seed, executor),
    )
    real, notes = _real_rows(history), []
    choosers: dict[Role, Chooser] = {}
    with one_thread():
        roles, foreseeing = _roles(fitter, model, sources), None
        if roles.keys() == {"target"} and _is_all_fitted(model) and not log.net.two_mode:
            rule = acts_soon(history.times, real[:, 0], real[:, 1])
            log.own_rules[rule.name] = rule
            if foreseeing := with_foresight(fitter, roles["target"][1]):
                roles["target"] = "target", foreseeing, True
        for role, (made_for, terms, is_fitted) in roles.items():
            setting, held = log.setting(made_for), None
            if is_fitted and not unbounded:
                options: dict[str, Any] = {"most": None, "seed": seed, "executor": executor}
                sample = sample_of(log, role, log.observed(role), 0, rivals=None, **options)
                held = Utility(terms, setting, role).bounds_in(sample)
                notes = ["Effects with fitted weights were held within their real range."]
            utility = Utility(terms, replace(setting, turns=history.turns), role, held)
            count = _usual_rivals(history, role, real) if rivals is None else rivals
            choosers[role] = Chooser(history, role, utility, count)
        source, target = _replay(history, choosers, real)
    drawn = "the targets were" if choosers.keys() == {"target"} else "both ends were"
    kept = "times and sources" if choosers.keys() == {"target"} else "times"
    notes.insert(0, f"The {kept} are the real log's, and {drawn} drawn.")
    if foreseeing:
        notes.insert(1, "As in the real log, a target's odds depend on how soon it acts.")
    if history.held_back:
        notes.append(
            "The model spread its events over more than twice the real log's pairs, so "
            f"{counted(history.held_back, 'draw')} could make no new pair of old nodes. That "
            "flatters its repeats."
        )
    if log.loops_set_aside:
        notes.append("The real log's self-loops were left out.")
    twin = replace(log.net, source=source, target=target, zeros=None)
    if net.end is not None and model.ends is not None:
        end = drawn_ends(twin, model.ends.hazard, lives_of(net)[1], history.rng)
        twin = replace(twin, end=end)
        gaps = ", with no gaps in collection" * bool(model.ends.gaps)
        notes.append(f"Removals were drawn from the role end{gaps}.")
    elif net.end is not None or model.ends is not None:
        lack = "the real log has none" if net.end is None else "the model has no role end"
        notes.append(f"Ends are not simulated, since {lack}.")
    return replace(twin, origin=Origin("a simulation", len(source), notes=tuple(notes)))


def _roles(
    fitter: Fitter, model: EventFit, sources: Sources | None
) -> dict[Role, tuple[Role, Sequence[Term], bool]]:
    """For each draw: the role that its terms are of, the terms, and whether they were fitted."""
    formula, log = parse(model.model), fitter.log
    fitted = {p.role for p in model.parameters if not p.fixed and p.term != "newcomer"}

    def of(role: Role, otherwise: str = "random") -> tuple[Role, Sequence[Term], bool]:
        if role in formula:
            return role, formula[role], role in fitted
        terms = parse(otherwise)["target"]
        return role, fitter.fit(role, terms, log.observed(role)).terms, True

    if sources == "real" or (sources is None and not formula.keys() & {"source", "pair"}):
        return {"target": of("pair" if "pair" in formula and "target" not in formula else "target")}
    if "pair" in formula and not formula.keys() >= {"source", "target"}:
        return {"pair": of("pair")}
    return {"source": of("source", _own_past(log)), "target": of("target")}


def _is_all_fitted(model: EventFit) -> bool:
    """Whether the target has effects, and the user wrote the weight of none."""
    weights = [p for p in model.parameters if p.role == "target" and p.name == "weight"]
    return any(p.term != "newcomer" for p in weights) and not any(p.fixed for p in weights)


def _own_past(log: EventLog) -> str:
    """Who acts: those who have acted lately, and those who have been written to."""
    scales = list(dict.fromkeys(spelled_length(log.net.clock, s) for s in half_lives(log, 5)))
    names = ["activity"] + ["popularity"] * (log.directed and not log.net.two_mode)
    memories = [*scales, *(f"last={each}" for each in scales[-1:])]
    texts = [f"{name}({each})" for name in names for each in memories]
    lately = [each for each in texts if "last=" in each]
    texts += [f"product({a}, {b})" for a, b in combinations_with_replacement(lately, 2)]
    return " + ".join(texts or ["random"])


def _usual_rivals(history: History, role: Role, real: Ints) -> int:
    # Targets are weighed anew for each source of a time.
    draws = len(np.unique(real[:, :2], axis=0)) if role == "target" else len(history.times)
    widest = most_candidates(history.log, role)
    is_cheap = widest <= 4 * _RIVALS[role] or widest * draws <= _EXACT_ROWS
    return 0 if is_cheap else _RIVALS[role]


def _real_rows(history: History) -> Ints:
    """The step, source, target and count of each distinct event. Undirected, either end acts."""
    net = history.log.net
    real = np.stack([history.times.searchsorted(net.time), net.source, net.target], axis=1)
    first = np.flatnonzero(np.append(True, (real[1:] != real[:-1]).any(axis=1)))
    real, copies = real[first], np.diff(np.append(first, len(real)))
    if not history.log.directed:
        is_turned = history.rng.random(len(real)) < 0.5
        real[is_turned, 1:] = real[is_turned, :0:-1]
    return np.column_stack([real, copies])


def _replay(history: History, choosers: dict[Role, Chooser], real: Ints) -> tuple[Ints, Ints]:
    """The events of one source at one time keep one source, and a row's copies stay copies."""
    rows, ends = sorted(real.tolist()), []
    with progress.task("Drawing the events", len(history.times)) as advance:
        for _, tied in groupby(rows, itemgetter(0)):
            acts = [list(act) for _, act in groupby(tied, itemgetter(1))]
            for act, pairs in zip(acts, _drawn(choosers, acts), strict=True):
                # Where nobody else can be chosen, the real choice stands.
                for row, pair in zip(act, pairs or [(r[1], r[2]) for r in act], strict=True):
                    history.add(*pair, row[3])
                    ends += [pair] * row[3]
            history.move_on()
            advance()
    source, target = np.array(ends, np.int32).T.copy()
    return source, target


def _drawn(
    choosers: dict[Role, Chooser], acts: list[list[list[int]]]
) -> list[list[tuple[int, int]]]:
    if "pair" in choosers:
        pairs = choosers["pair"].draw(sum(map(len, acts)))
        return [[pairs.pop() for _ in act] if pairs else [] for act in acts]
    drawn = choosers["source"].draw(len(acts)) if "source" in choosers else []
    sources = [each[0] for each in drawn] or [act[0][1] for act in acts]
    return [choosers["target"].draw(len(act), one) for act, one in zip(acts, sources, strict=True)]
