import io

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import parse
from tests.reference import events as slow

MEMORIES = ["", "(3)", "(window=4)", "(inf)"]


def remembering(*names, last=True):
    return [name + each for name in names for each in MEMORIES + ["(last=5)"] * last]


OF_NODES = [*remembering("activity", "popularity", "attraction"), "attr(age)", "log(activity)"]
ALWAYS = [
    *OF_NODES,
    *remembering("inertia"),
    *remembering("four_cycles", last=False),
    *("same(town)", "difference(age)", "product(inertia(3), attr(age))"),
]
# An unordered pair has no one sender.
OF_A_SENDER = [*remembering("follows"), "rank", "again", "product(inertia, source.activity(2))"]
ONE_MODE = [*remembering("transitivity", last=False), "self_loop"]
SHIFTS = [name for name in RULES if name.startswith("ab_")]
DIRECTED = [
    *remembering("reciprocity"),
    *remembering("cycle", "shared_source", "shared_target", last=False),
    *("reply", "reply_rank", "unanswered", "just_heard"),
]


def effects_for(shape, role):
    if role == "source":
        return OF_NODES
    effects = ALWAYS + OF_A_SENDER * (shape != "undirected" or role == "target")
    effects += ONE_MODE * (shape != "two-mode") + SHIFTS * (shape != "undirected")
    return effects + DIRECTED * (shape == "directed")


def written(effects, seed):
    weights = np.random.default_rng(seed).normal(0, 0.3, len(effects) + 1)
    return " + ".join(f"{w:.3f}*{e}" for w, e in zip(weights, [*effects, "newcomer"], strict=True))


def test_every_effect_has_a_twin():
    tried = {term.name for term in parse(" + ".join(effects_for("directed", "target")))["target"]}
    assert RULES.keys() - tried - {"owed"} == {"newcomer", "covariate", "hours", "weekend"}


@pytest.mark.parametrize("role", ["source", "target", "pair"])
@pytest.mark.parametrize("shape", ["directed", "undirected", "two-mode"])
@pytest.mark.parametrize("seed", range(4))
def test_the_likelihood_equals_brute_force(small_log, seed, shape, role):
    net = small_log(seed, shape, events=12 if role == "pair" else 22)
    listed, self_loops = divmod(seed, 2)
    model = f"{role}: {written(effects_for(shape, role), seed)}"
    found = gt.events.fit(net, model, self_loops=self_loops, candidates=("seen", "all")[listed])
    expected = slow.log_likelihood(net, model, listed, self_loops)
    assert found.log_likelihood == pytest.approx(expected, rel=1e-5)


def test_nodes_are_candidates_only_within_their_spells(small_log):
    net = small_log(1, events=40).with_spells([0, 0, 3, 4], [0, 25, 10, 0], [12, 40, 30, 18])
    model = "target: 0.5*inertia(3) + 0.2*popularity; source: 0.3*activity"
    expected = slow.log_likelihood(net, model, listed=True)
    assert gt.events.fit(net, model).log_likelihood == pytest.approx(expected, rel=1e-6)


def test_a_table_of_nodes_brings_rivals_that_have_no_event():
    edges, nodes = "source,target,time\na,b,1\nb,a,2\n", "id,age\na,1\nb,2\nc,3\nd,4\n"
    net = gt.read(io.StringIO(edges), nodes_file=io.StringIO(nodes), directed=True)
    assert net.node_count == 2
    found = gt.events.fit(net, "1*attr(age)")
    e = np.exp([1, 2, 3, 4])
    assert found.log_likelihood == pytest.approx(
        np.log(e[1] / e[1:].sum() * e[0] / (e.sum() - e[1]))
    )


def test_only_the_side_that_a_table_lists_is_closed():
    edges = io.StringIO("userId,movieId,time\n1,1,1\n2,1,2\n")
    net = gt.read(edges, nodes_file=io.StringIO("movieId,age\n1,5\n2,6\n3,7\n"))
    found = gt.events.fit(net, "target: random; source: 0*newcomer")
    assert found.listed == (False, True)
    assert found.log_likelihood == pytest.approx(-np.log(3 * 3 * 2))


@pytest.mark.parametrize("directed", [True, False])
def test_a_covariate_is_read_for_its_pair(directed):
    net = gt.Network.from_arrays("abc", [0], [1], directed=directed)
    table = pl.DataFrame({"source": ["a", "c", "z"], "target": ["b", "a", "a"], "km": [2, 1, 9]})
    found = gt.events.fit(net, "1*covariate(km)", candidates="all", covariates=table)
    one_way, back = 1 / (1 + np.exp(-2)), 1 / (1 + np.exp(-1))
    assert found.log_likelihood == pytest.approx(np.log(one_way * (1 if directed else back)))


@pytest.mark.parametrize(
    ("when", "counts"), [("weekend", 1), ("hours(9-17)", 2), ("hours(22-6)", 1), ("hours(0-24)", 3)]
)
def test_the_calendar_is_the_networks_own(when, counts):
    rows = (
        "a,b,2021-03-01 09:00\na,b,2021-03-05 23:30\na,b,2021-03-06 16:59\nc,a,2021-03-08 12:00\n"
    )
    net = gt.read(io.StringIO("source,target,time\n" + rows), directed=True, time_zone="Asia/Tokyo")
    net = net.until("2021-03-07").with_attributes({"id": [*"abc"], "x": [0, 1, 0]})
    found = gt.events.fit(net, f"1*product(attr(x), {when})", candidates="all")
    assert found.log_likelihood == pytest.approx(
        -counts * np.log1p(1 / np.e) - (3 - counts) * np.log(2)
    )


def test_a_users_effect_is_fitted_like_any_other(small_log):
    def both(source, target, time, sent, heard):
        return sent * heard

    gt.events.add_effect("owed", both, ["inertia", "reciprocity(3)"])
    own, built_in = (
        gt.events.fit(small_log(0, events=60), model).parameters[0].estimate
        for model in ("owed", "product(inertia, reciprocity(3))")
    )
    assert own == built_in
    with pytest.raises(InputError, match="cannot be named"):
        gt.events.add_effect("inertia", both)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("inertai", "Did you mean inertia"),
        ("sender: activity", "no role 'sender'"),
        ("source: inertia", "cannot say who acts"),
        ("inertia(1d)", "plain numbers"),
        ("inertia(0)", "cannot last no time"),
        ("inertia(since=3)", "not a memory"),
        ("inertia * rank", "product"),
        ("inertia + ", "not an effect"),
        ("product(inertia", "brackets"),
        ("log(" * 20 + "inertia" + ")" * 20, "deep"),
        ("transitivity(last=3)", "no last time"),
        ("attr(town)", "holds categories"),
        ("attr(height)", "no attribute 'height'"),
        ("covariate(km)", "covariates="),
        ("weekend", "not on a calendar"),
        ("", "empty"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(small_log, model, cause):
    with pytest.raises(InputError, match=cause):
        gt.events.fit(small_log(0), model)


@pytest.mark.parametrize(
    ("shape", "model", "cause"),
    [
        ("undirected", "reciprocity", "directed=True"),
        ("undirected", "pair: rank", "directed=True"),
        ("two-mode", "transitivity", "four_cycles"),
    ],
)
def test_an_effect_without_meaning_is_refused(small_log, shape, model, cause):
    with pytest.raises(InputError, match=cause):
        gt.events.fit(small_log(0, shape), model)


def test_a_printed_model_reads_back_whatever_its_attributes_are_called(small_log):
    net = small_log(0, events=60).with_attributes({"id": [*"ab"], 'a+b; ("c",)': [1, 2]})
    found = gt.events.fit(net, r'attr("a+b; (\"c\",)") + 1e+0*inertia +-2e-1*attr(town=x)')
    again = gt.events.fit(net, found.model)
    assert all(each.fixed for each in again.parameters)
    assert again.log_likelihood == pytest.approx(found.log_likelihood)
