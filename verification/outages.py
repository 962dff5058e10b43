"""Does ``outages`` beat a threshold on withdrawals at planted outages, and is it calibrated?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from graphtide import states
from verification.planted_outages import SPAN, START, World, plant
from verification.routed_outages import route, storm
from verification.study import histories_asked, print_table

METHODS = ("Threshold", "Threshold and least duration", "No reports", "30 reports", "100 reports")
WORLDS = {
    "Planted": plant,
    "Planted, no traps": partial(plant, traps=False),
    "Planted, with AS paths": partial(plant, origins=True),
    "Routed": route,
    "Storm": storm,
}


@dataclass(frozen=True)
class Trial:
    scores: dict[str, tuple[float, float]]
    """F1 over outages, and over subnet time."""
    calls: dict[str, pl.DataFrame]


def matched(calls: pl.DataFrame, world: World) -> pl.DataFrame:
    """Each call with its ``overlap`` with planted outages, and the one that it falls in."""
    truth = world.troubles.filter("out").with_row_index("planted")
    shared = pl.min_horizontal("end", "end_right") - pl.max_horizontal("start", "start_right")
    calls = calls.with_row_index("call").with_columns(pl.col("end").fill_null(START + SPAN))
    pairs = calls.join(truth, on="subnet").with_columns(overlap=shared)
    hits = pairs.filter(pl.col("overlap") > 0).group_by("call")
    found = hits.agg(pl.col("overlap").sum(), pl.col("planted").min())
    return calls.join(found, on="call", how="left").with_columns(
        length=pl.col("end") - pl.col("start")
    )


def f1(calls: pl.DataFrame, world: World) -> tuple[float, float]:
    """Further calls within one outage count neither for nor against."""
    truth = world.troubles.filter("out")
    hits, false = calls["planted"].drop_nulls().n_unique(), calls["planted"].null_count()
    time = (truth["end"] - truth["start"]).sum() + calls["length"].sum()
    return 2 * hits / (hits + false + truth.height), 2 * calls["overlap"].sum() / time


def bursts(world: World) -> pl.DataFrame:
    """Each run of a subnet's withdrawals, which lasts until its next announcement."""
    rows = (
        world.updates.drop_nulls("subnet")
        .sort("subnet", "time")
        .with_columns(
            back=pl.when(pl.col("event") != "W").then("time").backward_fill().over("subnet")
        )
    )
    apart = pl.col("time").diff().over("subnet").fill_null(np.inf) > 300
    runs = rows.filter(pl.col("event") == "W").with_columns(run=apart.cum_sum())
    return runs.group_by("subnet", "run").agg(
        start=pl.col("time").min(), end=pl.col("back").last(), count=pl.len()
    )


def trial(seed: int, traps: bool = True) -> Trial:
    """The thresholds take their best values for this world and each score, knowing the truth."""
    world = plant(seed, traps=traps)
    runs, scores, calls = matched(bursts(world), world), {}, {}
    for method, durations in zip(METHODS, ([0], [0, *np.geomspace(60, 14400, 20)]), strict=False):
        tried = [
            f1(runs.filter(pl.col("count") >= count, pl.col("length") >= least), world)
            for count in range(1, 14)
            for least in durations
        ]
        scores[method] = tuple(np.max(tried, axis=0))
    for method, count in zip(METHODS[2:], (0, 30, 100), strict=True):
        found = states.outages(world.updates, world.reports(count, seed) if count else None)
        calls[method] = matched(found.to_frame(), world)
        scores[method] = f1(calls[method].filter(pl.col("probability") >= 0.5), world)
    return Trial(scores, calls)


def candidates(kind: str, count: int, reports: int = 0) -> list[pl.DataFrame]:
    found = []
    for seed in range(count):
        world = WORLDS[kind](seed)
        said = world.reports(reports, seed) if reports else None
        found.append(matched(states.outages(world.updates, said).to_frame(), world))
    return found


def calibration(found: list[pl.DataFrame]) -> pl.DataFrame:
    """By fifths of probability: the count of candidates, their mean, and the share truly out."""
    calls = pl.concat([each.select("probability", "planted") for each in found])
    fifths = calls.group_by(fifth=(pl.col("probability") * 5).floor().clip(0, 4))
    return fifths.agg(
        pl.len(), said=pl.col("probability").mean(), true=pl.col("planted").is_not_null().mean()
    ).sort("fifth")


def main() -> None:
    count = histories_asked(__doc__, 30)
    full, plain = ([trial(seed, traps) for seed in range(count)] for traps in (True, False))
    print_table(
        ("Method", "F1, outages", "F1, time", "Without traps: outages", "Without traps: time"),
        (
            [
                method,
                *(
                    f"{value:.2f}"
                    for trials in (full, plain)
                    for value in np.mean([t.scores[method] for t in trials], axis=0)
                ),
            ]
            for method in METHODS
        ),
    )
    for rival in METHODS[:2]:
        wins = sum(each.scores["30 reports"][0] > each.scores[rival][0] for each in full)
        print(f"\n30 reports beat '{rival}' on outages in {wins} of {count} worlds.")
    print()
    found = {kind: candidates(kind, count) for kind in WORLDS}
    found["Planted, 30 reports"] = [each.calls["30 reports"] for each in full]
    found["Storm, 30 reports"] = candidates("Storm", count, 30)
    print_table(
        ("World", "0 to 0.2", "To 0.4", "To 0.6", "To 0.8", "To 1", "Largest gap"),
        ((kind, *_cells(calibration(calls))) for kind, calls in found.items()),
    )


def _cells(bins: pl.DataFrame) -> list[str]:
    cells = {fifth: f"{said:.2f}, {true:.2f}" for fifth, _, said, true in bins.iter_rows()}
    gap = (bins["said"] - bins["true"]).abs().max()
    return [*(cells.get(fifth, "") for fifth in range(5)), f"{gap:.2f}"]


if __name__ == "__main__":
    main()
