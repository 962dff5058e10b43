import numpy as np
import pytest

import graphtide as gt
from graphtide.events.data.design import Sample, design_of
from graphtide.events.data.log import EventLog
from graphtide.events.inference._products import Factors, product_scores, widened
from graphtide.events.inference._thinning import thinned
from graphtide.events.inference.logit import Logit, Optimiser
from graphtide.events.model.formula import parse
from verification.event_logs import WEIGHTS, mail


def design(net, effects, rivals):
    log = EventLog(net, closed=(True, True))
    sample = Sample(log, "target", log.observed("target"), rivals, 1, None)
    return design_of(sample, parse(" + ".join(effects))["target"])


def test_products_and_their_scores_equal_those_of_a_formula(small_log):
    net, pairs = small_log(1, events=60), [(0, 0), (0, 1), (1, 2)]
    named = ["inertia(5)", "popularity(9)", "source.activity(3)"]
    products = [f"product({named[one]}, {named[other]})" for one, other in pairs]
    whole, alone = design(net, named[:2] + products, 4), design(net, named[:2], 4)
    factors = Factors(design(net, named, 4).chosen, 2)
    assert factors.products == 5
    np.testing.assert_allclose(widened(alone, factors, pairs).values, whole.values, atol=1e-5)
    found = product_scores(Logit(alone).at(np.array([0.7, -0.3])), factors)
    expected = Logit(whole).at(np.array([0.7, -0.3, 0, 0, 0])).scores.sum(0)[2:]
    assert [found[pair] for pair in pairs] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pilot", [(2, 3, 1), (6, -2, 3)])
def test_thinning_by_good_or_poor_weights_biases_no_estimate(pilot):
    whole = design(mail(1, 60, 4000), WEIGHTS, 31)
    fewer = thinned(whole, np.array(pilot, float), np.random.default_rng(1))
    assert len(fewer.values) < 0.7 * len(whole.values)
    before, after = (
        Optimiser(Logit(each)).optimum(np.zeros(3), np.ones(3, bool)) for each in (whole, fewer)
    )
    errors = np.sqrt(np.diag(np.linalg.inv(after.information)))
    assert (abs(after.weights - before.weights) < 3 * errors).all()


def test_a_search_finds_that_only_some_sources_reply():
    """Those who sent at the last step write back, and the others pick at random."""
    rng, nodes, events, heard = np.random.default_rng(1), 30, [], {}
    for _ in range(1500):
        source = int(rng.integers(nodes))
        for goes_on in range(2):
            anyone = (source + int(rng.integers(1, nodes))) % nodes
            target = heard.get(source, anyone) if goes_on and rng.random() < 0.8 else anyone
            events.append((source, target))
            heard[target] = source
    net = gt.Network.from_arrays(range(nodes), *np.transpose(events), directed=True)
    found = gt.events.fit(net, candidates="all", rng=1)
    assert any("source.activity" in each.effect for each in found.parameters)


@pytest.mark.parametrize("copies", [1, 3])
def test_a_search_finds_nothing_in_noise(copies):
    kept = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        source = rng.integers(0, 20, 300)
        rows = source, (source + rng.integers(1, 20, 300)) % 20, np.arange(300)
        net = gt.Network.from_arrays(range(20), *np.repeat(rows, copies, axis=1), directed=True)
        kept += bool(gt.events.fit(net, candidates="all", rng=1).parameters)
    assert kept <= 1
