"""Losses that come far faster than usual."""

import polars as pl
import pytest

from graphtide.states import outages


def log(starts, first, last):
    rows = [(first, "steady", "A"), (last, "steady", "A")]
    for start in starts:
        rows += [(start, f"net {start}", "W"), (start + 3600, f"net {start}", "A")]
    return pl.DataFrame(rows, schema=["time", "subnet", "event"], orient="row")


def chance(updates):
    return outages(updates).to_frame()["probability"].median()


def test_the_same_losses_are_graver_in_a_surge_than_spread_out():
    alone = chance(log([9000], 0, 400_000))
    assert chance(log(range(9000, 390_000, 9000), 0, 400_000)) == pytest.approx(alone)
    assert chance(log(range(9000, 25_000, 400), 0, 400_000)) > alone + 0.3


def test_unobserved_time_makes_no_surge():
    busy = log(range(400, 16_000, 400), 0, 20_000)
    assert chance([busy, log([], 900_000, 901_000)]) == pytest.approx(chance(busy))
