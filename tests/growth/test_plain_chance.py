"""In a dense two-mode history, no way of choosing blindly may pass for a preference."""

import math

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth.data.history import History
from graphtide.growth.inference.plain_chance import gains_over_random
from tests.reference import growth as slow

SIDES = ("user", "movie")


def blind(way, seed=0, users=300, movies=10, links=1500):
    rng = np.random.default_rng(seed)
    free = np.arange(users)[:, None] % movies != np.arange(movies)
    rows = [(f"u{user}", f"m{user % movies}", 0) for user in range(users)]
    for time in range(1, links):
        user, movie = rng.choice(np.argwhere(free))
        if way != "even_pairs":
            user = rng.choice(np.flatnonzero(free.any(axis=1)))
            movie = rng.choice(np.flatnonzero(free[user]))
        free[user, movie] = False
        rows.append((f"u{user}", f"m{movie}", time))
    if way == "target_first":
        return slow.network_of([(m, u, t) for u, m, t in rows], sides=SIDES[::-1])
    return slow.network_of(rows, sides=SIDES)


def test_each_way_scores_as_by_hand():
    start = [("u1", "m1", 0), ("u1", "m2", 0), ("u2", "m2", 0), ("u2", "m3", 0), ("u3", "m3", 0)]
    history = History(slow.network_of([*start, ("u2", "m1", 1)], sides=SIDES))
    gains = gains_over_random(history, ("internal",), history.scored)
    by_random = (1 / 3 + 1 / 3 / 2) / 2
    assert gains["even_pairs"] == pytest.approx(math.log(1 / 4 / by_random))
    assert gains["source_first"] == pytest.approx(math.log(1 / 3 / by_random))
    assert gains["target_first"] == pytest.approx(math.log(1 / 6 / by_random))


@pytest.mark.parametrize("way", ["source_first", "target_first"])
def test_the_search_finds_no_law_where_users_pick_blindly(way):
    laws = [gt.growth.fit(blind(way, seed), regimes=True) for seed in range(4)]
    assert {(law.model, law.changes, law.drift) for law in laws} == {("random", (), None)}


@pytest.mark.parametrize("way", ["even_pairs", "source_first", "target_first"])
def test_a_curve_that_chance_has_tilted_is_no_preference(way):
    found = gt.growth.attachment(blind(way))
    (users,) = (curve for curve in found.curves if curve.chosen == "user")
    assert users.exponent.is_clear()
    assert users.plain_chance == way
    assert found.fitness_rival is None
    how = "every unlinked user and movie" if way == "even_pairs" else "its user first"
    assert how in " ".join(str(found).split())


def test_a_written_law_that_chance_matches_is_no_preference():
    law = gt.growth.fit(blind("source_first"), "power")
    assert law.roles[0].plain_chance == "source_first"
    assert law.parameter("power", "alpha").unsettled == "by_chance"
    assert law.findings()[0][1].startswith("This is no sign of a preference")


def test_a_real_preference_in_a_dense_history_stands():
    net = gt.growth.simulate("degree", like=blind("source_first"), rng=1)
    (part,) = gt.growth.fit(net).roles
    assert (part.model, part.plain_chance) == ("degree", None)
    assert not any(curve.plain_chance for curve in gt.growth.attachment(net).curves)


def test_one_candidate_shows_no_curve():
    net = slow.network_of([(f"u{user}", "m", user) for user in range(120)], sides=SIDES)
    found = gt.growth.attachment(net)
    assert set(found.curves[0].weights) == {1.0}
    assert "shows no curve" in " ".join(str(found).split())
