from dataclasses import replace

import numpy as np
import pytest

from graphtide.reconstruction import Readings, reconstruct
from verification import systems
from verification.measurement_models import planted
from verification.outside_readings import traffic_errors
from verification.states_alone import as_matrix


def totals(traffic):
    return Readings(tuple(map(str, range(traffic.shape[1]))), traffic.sum(2), traffic.sum(1))


@pytest.mark.parametrize("seed", range(3))
def test_a_backbone_is_known_as_traffic_and_its_shares_add_up(seed):
    readings = totals(systems.backbone(seed, rows=500))
    found = reconstruct(readings)
    shares = as_matrix(found, "weight")
    assert (found.model, found.method) == ("traffic", "gravity")
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(1, abs=0.01)
    assert readings.states.mean(0) @ shares == pytest.approx(readings.flows.mean(0), rel=0.02)


@pytest.mark.parametrize("gaps", [0, 0.02])
@pytest.mark.parametrize("seed", range(3))
def test_the_matrix_is_closer_than_gravity_and_its_errors_are_stated(seed, gaps):
    readings = totals(traffic := systems.backbone(seed, rows=600))
    readings.flows[np.random.default_rng(seed).random(readings.flows.shape) < gaps] = np.nan
    errors = traffic_errors(readings, traffic.mean(axis=0))
    assert errors["error"] < errors["gravity's"]
    assert errors["within 2 sd"] > 0.8


def test_a_node_that_loses_traffic_or_is_unread_sends_at_most_all_of_it():
    readings = totals(systems.backbone(0, rows=300))
    readings.flows[:, 3] = np.nan
    for each in (replace(readings, flows=0.7 * readings.flows), planted("traffic", 20, 0, 0)[1]):
        sent = as_matrix(reconstruct(each, model="traffic"), "weight").sum(axis=1)
        assert 0.5 < sent.max() <= 1 + 1e-9


def test_fixed_routes_keep_their_exact_shares():
    states = np.random.default_rng(0).lognormal(3, 0.3, (80, 10))
    shares = 0.7 * np.roll(np.eye(10), 1, axis=1) + 0.3 * np.roll(np.eye(10), 3, axis=1)
    found = reconstruct(totals(states[..., None] * shares))
    np.testing.assert_allclose(as_matrix(found, "weight"), shares, atol=0.005)


def test_totals_that_have_nothing_to_do_with_each_other_give_no_link():
    states, flows = np.random.default_rng(0).lognormal(3, 0.05, (2, 200, 10))
    assert as_matrix(reconstruct(Readings(tuple("abcdefghij"), states, flows))).max() < 0.5
