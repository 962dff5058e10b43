import numba
import numpy as np
import pytest

from graphtide.numerics import sum_tree


# The steps have no entry from Python, so each gets a kernel around it.
@numba.njit
def put(trees, leaves, weights):
    for at in range(len(leaves)):
        sum_tree.put(trees, 1, leaves[at], weights[at])


@numba.njit
def pick(trees, first_leaf, fraction):
    return sum_tree.pick(trees, 1, first_leaf, fraction)


@numba.njit
def shrink(trees, first_leaf, bits, stack):
    sum_tree.shrink(trees, 1, first_leaf, bits, stack)


@pytest.mark.parametrize("items", [1, 7, 8, 9, 64, 65, 700])
def test_picks_follow_the_running_sum(items):
    rng = np.random.default_rng(items)
    trees, first_leaf = sum_tree.sum_trees(3, items)
    weights = rng.random(items) * (rng.random(items) < 0.7)
    weights[-1] = 0.5
    # Huge earlier weights must leave no trace.
    for values in (1e30 * rng.random(items), weights):
        put(trees, first_leaf + np.arange(items), values)
    for bits in (0, 40):
        shrink(trees, first_leaf, bits, np.empty(128, np.int64))
        assert trees[1, sum_tree.TOTAL] * 2.0**bits == pytest.approx(weights.sum())
        fractions = np.append(rng.random(200), 0)
        expected = np.searchsorted(np.cumsum(weights), fractions * weights.sum(), side="right")
        assert [pick(trees, first_leaf, fraction) for fraction in fractions] == expected.tolist()
    assert not trees[[0, 2]].any()


@numba.njit
def add_up_all(trees, first_leaf, items):
    sum_tree.add_up_all(trees, 1, first_leaf, items)


@pytest.mark.parametrize("items", [1, 8, 9, 700])
def test_adding_up_a_whole_tree_equals_putting_each_weight(items):
    weights = np.random.default_rng(items).random(items)
    (one, first_leaf), (other, _) = sum_tree.sum_trees(2, items), sum_tree.sum_trees(2, items)
    put(one, first_leaf + np.arange(items), weights)
    other[1, first_leaf : first_leaf + items] = weights
    add_up_all(other, first_leaf, items)
    assert other == pytest.approx(one)


def test_an_empty_tree_has_nothing_to_pick():
    assert pick(*sum_tree.sum_trees(2, 20), 0.5) == -1
