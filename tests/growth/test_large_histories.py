"""The short cuts for large and dense histories, tried on small ones."""

from itertools import combinations

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth._kernels.likelihood import by_degree
from graphtide.growth.data import history as histories
from graphtide.growth.data.history import History
from graphtide.growth.inference import _model_selection, _vocabulary, optimiser
from graphtide.growth.likelihood import passes
from graphtide.growth.likelihood.objective import Likelihood, log_likelihood
from graphtide.growth.model.formula import parse_law


def grown(law, nodes=4000, **options):
    return gt.growth.simulate(law, nodes=nodes, links_per_node=2, rng=1, **options)


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr(_model_selection, "LARGE", 1000)
    monkeypatch.setattr(_model_selection, "_RACED", 5000)
    monkeypatch.setattr(histories, "SAMPLED", 4000)


@pytest.mark.usefixtures("all_is_large")
@pytest.mark.parametrize(
    ("law", "terms"),
    [
        ("degree", {"degree"}),
        ("0.7*degree + 0.3*closure", {"degree", "closure"}),
        ("0.7*degree + 0.3*recent(50)", {"degree", "recent"}),
    ],
)
def test_laws_race_on_a_sample_and_the_winner_is_fitted_to_everything(law, terms):
    net = grown(law)
    found = gt.growth.fit(net)
    (part,) = found.roles
    assert {each.term for each in found.parameters} == terms
    assert part.choices == found.account.newcomer_links > 7900
    assert part.contest.choices == pytest.approx(1000, rel=0.1)
    assert "on a sample of" in part.contest.basis()
    tried = " ".join(rival.terms for rival in part.contest.rivals)
    assert ("recent" in tried) == (law != "degree")


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("law", ["degree", "power(2.5)", "0.1*random + 0.9*activity(3)"])
def test_summing_whole_lists_scores_as_pushing_does(law, directed, monkeypatch):
    net, values = grown("degree", 200, internal_links=3, directed=directed), []
    for pulls in (0, np.inf):
        monkeypatch.setattr(histories, "_PULLS_A_PUSH", pulls)
        history = History(net)
        assert (history.pulled is not None) == bool(pulls)
        values.append(log_likelihood(history, parse_law(law), ("internal",), history.scored))
    assert values[0] == pytest.approx(values[1], rel=1e-13)


@pytest.mark.parametrize("law", ["random + power", "random + pfp", "random + singleton + degree"])
@pytest.mark.parametrize(("nodes", "searched"), [(14, 1000), (300, 1000), (14, 0)])
def test_the_pass_by_degree_alone_fits_as_the_general_one(law, nodes, searched, monkeypatch):
    """A hub comes to be linked to all the others, and is then no first end."""
    rng = np.random.default_rng(nodes)
    tree = [(node, int(rng.integers(node))) for node in range(1, nodes)]
    pairs = np.array([*combinations(range(nodes), 2)])
    hubs_first = np.argsort(rng.exponential(1 + pairs[:, 0] ** 2))[: 5 * nodes]
    links = np.vstack([tree, pairs[hubs_first]])
    net = gt.Network.from_arrays(range(nodes), *links.T, np.arange(len(links)) // 2)
    assert History(net).degree.max() == nodes - 1
    monkeypatch.setattr(histories, "_PULLS_A_PUSH", np.inf)
    monkeypatch.setattr(by_degree, "_MOST_SEARCHED", searched)
    quick, finished, sums = passes.weigh_pairs_by_degree, [], []
    for weigh in (lambda *given: finished.append(quick(*given)) or finished[-1], lambda *_: False):
        monkeypatch.setattr(passes, "weigh_pairs_by_degree", weigh)
        history = History(net)
        likelihood = Likelihood(history, parse_law(law), ("internal",), history.scored)
        found = likelihood.value_and_gradient(likelihood.space.start)
        sums.append([found.value, *found.gradient])
    assert finished
    assert all(finished) == bool(searched)
    assert sums[0] == pytest.approx(sums[1], rel=1e-11)


def test_a_start_from_the_early_links_leads_to_the_same_weights(monkeypatch):
    net = grown("0.4*random + 0.6*degree")
    plain = gt.growth.fit(net, "random + degree").parameter("random")
    monkeypatch.setattr(optimiser, "LARGE", 1000)
    quick = gt.growth.fit(net, "random + degree").parameter("random")
    assert quick.estimate == pytest.approx(plain.estimate, abs=1e-6)


@pytest.mark.parametrize(("most", "is_slow"), [(1139, True), (1140, False)])
def test_a_search_lists_no_more_triangles_than_it_can_afford(most, is_slow, monkeypatch):
    monkeypatch.setattr(_vocabulary, "_MOST_TRIANGLES", most)
    clique = gt.Network.from_arrays(range(20), *np.array([*combinations(range(20), 2)]).T)
    vocabulary = _vocabulary.Vocabulary(History(clique), ("internal",))
    assert ("triangles" in vocabulary.too_slow) == is_slow
    assert ("closure" in vocabulary.written().text()) != is_slow
