"""From readings to a result: the choice of model and method."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Floats
from graphtide.core.checks import check_above, check_choice
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.executors import parallel_map
from graphtide.core.randomness import Rng, seed_of
from graphtide.network import Network
from graphtide.numerics.blas import one_thread
from graphtide.reconstruction import inference
from graphtide.reconstruction._acquisition import SequentialFit
from graphtide.reconstruction._choice import infer_from_states, is_traffic
from graphtide.reconstruction._edits import against_map
from graphtide.reconstruction._known_links import known_links, node_places
from graphtide.reconstruction._node_by_node import infer_by_node
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._readings import Readings
from graphtide.reconstruction._records import Edit, Link, Pair, TruthScore
from graphtide.reconstruction._result import Reconstruction
from graphtide.reconstruction._traffic import infer_traffic
from graphtide.results import Provenance

_WITH_FLOWS = ("grid", "traffic")
MODELS = ("auto", *_WITH_FLOWS, "same-time", "linear", "nonlinear", "diffusion")
METHODS = (*inference.METHODS, "node-ep")
LEAST_PROBABILITY = 1e-3
RANKED_LINKS = 10_000
"""From states alone so many links are listed however unlikely, since their order is of use."""
_ROWS_TO_JUDGE = 3


@one_thread()
def reconstruct(
    readings: Readings,
    *,
    noise: float | None = None,
    model: str = "auto",
    method: str = "auto",
    prior_map: Network | None = None,
    truth: Network | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Reconstruction:
    """Each link's probability and weight, from measurements at the nodes.

    With x for the states and w for the weights, the ``model`` is one of:

    - ``grid``: flow_i = Σ_j w_ij (x_i - x_j), as in DC power flow and resistor networks.
    - ``traffic``: flow_j = c_j + Σ_i w_ij x_i, directed, x_i being what leaves node i. The
      shares w_ij are never negative, and those of a node sum to at most 1.
    - ``same-time``: states that depend on each other within a row, given all the rest. Undirected.
    - ``linear``: x_j(t+1) = c_j + a_j x_j(t) + Σ_i w_ij x_i(t), directed, of either sign.
    - ``nonlinear``: likewise, but a link may be curved and delayed, and hidden drivers may act.
    - ``diffusion``: x_i(t+1) - x_i(t) = Σ_j w_ij (x_j(t) - x_i(t)).

    The last four use no flows, and the last three take the rows of each run as even steps in time.
    Most weights are taken to be exactly zero, and the rest follow a law that is learned.

    Args:
        readings: The states and flows.
        noise: The standard deviation of the left side's error. One set too low invents links, so
            leave it to be learned unless it is known.
        model: One of those above, or ``auto`` to suit the readings. The result says which and why.
        method: ``joint-ep``, ``gibbs``, ``node-ep``, or ``auto`` to suit the readings. Models other
            than ``grid`` have a method each.
        prior_map: An old map. The result then lists the links lost and gained.
        truth: The true network, which only scores the answer.
        rng: A seed or a generator, to repeat the run.
        executor: Takes the sampler's chains, or the nodes in batches. The search against an old map
            is one task, since each of its steps depends on the last.

    Examples:
        >>> import graphtide as gt
        >>> grid = gt.reconstruction.read_grid(gt.io.example("ieee14"))
        >>> readings = gt.reconstruction.simulate_readings(grid, 20, rng=1)
        >>> score = gt.reconstruction.reconstruct(readings, truth=grid, rng=1).score
        >>> len(score.true), len(score.false), len(score.missed)
        (20, 0, 0)

    References:
        Hernández-Lobato, Hernández-Lobato and Suárez (2015), "Expectation propagation in linear
        regression models with spike-and-slab priors", Machine Learning 99(3).
    """
    seed, settings = seed_of(rng), {"model": model, "method": method, "noise": noise}
    for_grid, reason = prior_map is not None or method in ("joint-ep", "gibbs"), None
    if model == "auto" and (for_grid or readings.measured.any()):
        model = "grid"
        if not for_grid and is_traffic(readings):
            model, reason = "traffic", "no reading is negative, and about as much arrives as leaves"
    _check(readings, noise, model, method, prior_map is not None)
    if truth is not None:
        node_places(truth, readings.nodes, "the network that was given")
    warnings = _warnings(readings) if model == "grid" else ()
    for warning in warnings:
        # Readings that fit no grid can keep the sampler busy for minutes.
        progress.note(warning)
    if model not in _WITH_FLOWS:
        model, reason, found = infer_from_states(readings, model, noise, seed, executor)
    elif model == "traffic":
        found = infer_traffic(readings, noise, executor)
    elif prior_map is not None:
        edits = partial(against_map, readings, noise=noise)
        [found] = parallel_map(edits, [prior_map], executor=executor)
    elif method == "node-ep":
        found = infer_by_node(readings, noise=noise, executor=executor)
    else:
        found = inference.infer(readings, noise=noise, method=method, rng=seed, executor=executor)
    directed, ranked = model in ("traffic", "linear", "nonlinear"), 0
    if model not in _WITH_FLOWS:
        readings, ranked = replace(readings, flows=readings.states), RANKED_LINKS
    real = None if truth is None else known_links(truth, readings.nodes, directed)
    nodes, links = readings.nodes, _links(readings.nodes, found)
    lost, gained = (None, None) if prior_map is None else _edits(links, prior_map, nodes)
    return Reconstruction(
        model=model,
        method=found.method,
        directed=directed,
        nodes=nodes,
        measurements=len(readings.states),
        runs=int(np.count_nonzero(~readings.follows)),
        reason=reason,
        noise=float(found.noise),
        links=(*links[:ranked], *(x for x in links[ranked:] if x.probability >= LEAST_PROBABILITY)),
        unmeasured=tuple(nodes[node] for node in np.flatnonzero(~readings.measured)),
        unidentified=tuple(nodes[node] for node in found.unidentified),
        measure_next=_ask_survey(readings, noise, seed)
        if model == "grid" and prior_map is None
        else _most_in_doubt(readings, found),
        lost=lost,
        gained=gained,
        score=None if real is None else _score(links, list(real)),
        notes=found.notes + warnings,
        provenance=Provenance(settings, seed),
    )


def _check(readings: Readings, noise: float | None, model: str, method: str, mapped: bool) -> None:
    check_choice("model", model, MODELS)
    check_choice("method", method, METHODS)
    check_above("noise", noise, 0)
    if model != "grid" and (mapped or method not in ("auto", "node-ep")):
        raise InputError(
            f"the {model} model is fitted node by node, and without a map",
            hint=phrase("Leave out {method} and {prior_map}."),
        )
    if mapped and method != "auto":
        raise InputError("an old map has a method of its own", hint=phrase("Leave out {method}."))
    if noise is not None and model in ("same-time", "nonlinear"):
        raise InputError(f"the {model} model learns its noise", hint=phrase("Leave out {noise}."))
    if model in _WITH_FLOWS and not readings.measured.any():
        hint = phrase("Give flows, or leave out {model}, {method} and {prior_map}.")
        raise UnsuitableError("no flow was read", hint=hint)
    if model in _WITH_FLOWS and _is_repeated(readings):
        raise InputError("the flows are the same numbers as the states", hint="Give two tables.")
    if len(readings.nodes) < 2:
        raise UnsuitableError("a link takes two nodes", hint="Give a column for each node.")


def _is_repeated(readings: Readings) -> bool:
    states, flows = readings.states, readings.flows
    varied = np.unique(flows[~np.isnan(flows)]).size > 2
    return varied and np.array_equal(states, flows, equal_nan=True)


def _warnings(readings: Readings) -> tuple[str, ...]:
    """In each row a grid's flows sum to 0, and Σ flow_i x_i = Σ w_ij (x_i - x_j)² is positive."""
    whole = ~np.isnan(readings.states + readings.flows).any(axis=1)
    states, flows = readings.states[whole], readings.flows[whole]
    if len(flows) >= _ROWS_TO_JUDGE and _is_balanced(states) and not _is_balanced(flows):
        return (
            "The states sum to zero in each row and the flows do not, so the two tables may be "
            "swapped. If they are not, a node is missing.",
        )
    power = ((states - states.mean(axis=1, keepdims=True)) * flows).sum(axis=1)
    if not len(power) or (power >= 0).any():
        return ()
    return (
        "The flows run from low states to high ones, so their sign may be reversed. "
        "A flow should be positive where it enters the network.",
    )


def _is_balanced(values: Floats) -> bool:
    """Independent values would have sums whose squares are as large as their own."""
    return bool(np.sum(values.sum(axis=1) ** 2) <= 0.01 * np.sum(values**2))


def _links(nodes: tuple[str, ...], found: Posterior) -> list[Link]:
    order = np.lexsort((found.target, found.source, -found.probability))
    columns = (column[order].tolist() for column in found[:5])
    return [
        Link(nodes[source], nodes[target], *numbers)
        for source, target, *numbers in zip(*columns, strict=True)
    ]


def _ask_survey(readings: Readings, noise: float | None, seed: int) -> str | None:
    if readings.measured.all():
        return None
    fit = SequentialFit(readings, noise, seed)
    fit.told = {at: readings.flows[:, at] for at in np.flatnonzero(readings.measured).tolist()}
    return fit.best_node()


def _most_in_doubt(readings: Readings, found: Posterior) -> str | None:
    """The unmeasured node whose links leave the most variance in weight."""
    waiting = np.flatnonzero(~readings.measured)
    if not len(waiting):
        return None
    probability, size = found.probability, len(readings.nodes)
    variance = probability * (found.weight_sd**2 + (1 - probability) * found.weight**2)
    doubt = np.bincount(found.source, variance, size) + np.bincount(found.target, variance, size)
    return readings.nodes[waiting[doubt[waiting].argmax()]]


def _score(links: list[Link], real: list[Pair]) -> TruthScore:
    claimed, truth = {(one.source, one.target) for one in links if one.probability > 0.5}, set(real)
    total = len(claimed) + len(truth)
    groups = (tuple(sorted(pairs)) for pairs in (claimed & truth, claimed - truth, truth - claimed))
    return TruthScore(2 * len(claimed & truth) / total if total else 1.0, *groups)


def _edits(links: list[Link], prior_map: Network, nodes: tuple[str, ...]) -> list[tuple[Edit, ...]]:
    """The links lost, and those gained."""
    old = known_links(prior_map, nodes, directed=False)
    lost, gained = [], []
    for link in links:
        pair = link.source, link.target
        if link.probability < 0.5 and pair in old:
            lost.append(Edit(*pair, 1 - link.probability, old[pair]))
        elif link.probability > 0.5 and pair not in old:
            gained.append(Edit(*pair, link.probability, link.weight))
    return [tuple(reversed(lost)), tuple(gained)]
