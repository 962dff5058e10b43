"""``reconstruct`` with no options on DREAM4, NetSim and Abilene, beside plain baselines."""

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import average_precision_score

from graphtide.reconstruction import Readings, read_readings, read_series, reconstruct
from verification import grids
from verification.states_alone import as_matrix, by_pair
from verification.study import print_table

FOLDER = grids.FOLDER.parent / "readings"
SERIES = ("dream4-1.csv.gz", "dream4-2.csv.gz", "netsim-2.csv", "netsim-3.csv")


def baseline(readings: Readings, directed: bool) -> np.ndarray:
    """Trees that predict each next state, as GENIE3's do, or else partial correlation."""
    if not directed:
        precision = np.linalg.inv(np.cov(readings.states.T))
        return np.abs(precision) / np.sqrt(np.outer(*[precision.diagonal()] * 2))
    later = np.flatnonzero(readings.follows)
    forest = RandomForestRegressor(100, max_features="sqrt", random_state=0)
    before, after = readings.states[later - 1], readings.states[later]
    return np.array([forest.fit(before, state).feature_importances_ for state in after.T]).T


def series(name: str, model: str = "auto", *, beside: bool = False) -> dict:
    readings, directed = read_series(FOLDER / name), name.startswith("dream")
    found, links = (
        reconstruct(readings, model=model, rng=1),
        np.zeros((len(readings.nodes),) * 2, bool),
    )
    for ends in pl.read_csv(FOLDER / f"{name.split('.')[0]}-truth.csv", infer_schema=False).rows():
        links[tuple(map(readings.nodes.index, ends))] = True
    true, probability = by_pair(links, as_matrix(found), directed)
    sure, likely = probability > 0.9, (probability > 0.5) & (probability <= 0.9)
    row = {
        "model": found.model,
        "AUPR": round(average_precision_score(true, probability), 3),
        "true, of those above 0.9": (int(true[sure].sum()), int(sure.sum())),
        "from 0.5 to 0.9": (int(true[likely].sum()), int(likely.sum())),
    }
    if beside:
        plain = by_pair(links, baseline(readings, directed), directed)
        row["baseline's AUPR"] = round(average_precision_score(*plain), 3)
    return row


def traffic_errors(readings: Readings, mean: np.ndarray) -> dict[str, float]:
    """Relative L1 errors of the ``mean`` traffic matrix, and how often its shares are covered."""
    found, pairs = reconstruct(readings), ~np.eye(len(mean), dtype=bool)
    sent, received = np.nanmean(readings.states, 0)[:, None], np.nanmean(readings.flows, 0)
    shares, spread = as_matrix(found, "weight"), as_matrix(found, "weight_sd")
    return {
        "error": np.abs(shares * sent - mean).sum() / mean.sum(),
        "gravity's": np.abs(sent * received / received.sum() * pairs - mean).sum() / mean.sum(),
        "within 1 sd": np.mean((np.abs(shares - mean / sent) <= spread)[pairs]),
        "within 2 sd": np.mean((np.abs(shares - mean / sent) <= 2 * spread)[pairs]),
    }


def abilene() -> dict[str, float]:
    readings = read_readings(FOLDER / "abilene-ingress.csv.gz", FOLDER / "abilene-egress.csv.gz")
    hours = pl.read_csv(FOLDER.parent / "backbones" / "abilene-traffic.csv.gz")
    week, mean = hours.filter(pl.col("time") < "2004-03-08"), np.zeros((12, 12))
    for *ends, total in week.group_by("source", "target").agg(pl.sum("weight")).rows():
        mean[tuple(map(readings.nodes.index, ends))] = total / week["time"].n_unique()
    return traffic_errors(readings, mean)


if __name__ == "__main__":
    rows = {name: series(name, beside=True) for name in SERIES}
    print_table(["data", *rows[SERIES[0]]], ([name, *row.values()] for name, row in rows.items()))
    errors = abilene()
    print_table(list(errors), [[f"{value:.3f}" for value in errors.values()]])
