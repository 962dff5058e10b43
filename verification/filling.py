"""How well gaps are filled: in measured traffic, the CATS benchmark and simulated series."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.integrate import solve_ivp

from graphtide.states.series import fill
from verification.study import histories_asked, print_table

CATS = Path(__file__).parents[2] / "shared/data/series"
ABILENE = CATS.parent / "backbones/abilene-traffic.csv.gz"


def scored(readings, gaps, seed, **settings):
    """The RMS error against the withheld readings, and the share inside the 95% bands."""
    (series,) = fill(np.where(gaps, np.nan, readings), rng=seed, **settings).series
    errors = (np.array(series.values) - readings)[gaps]
    inside = np.abs(errors) <= 1.96 * np.array(series.std_errors)[gaps]
    return float(np.sqrt(np.mean(errors**2))), float(inside.mean())


def spaced_gaps(length, size, count, rng):
    gaps, room = np.zeros(length, bool), length // count
    for start in np.arange(count) * room + rng.integers(1, room - size, count):
        gaps[start : start + size] = True
    return gaps


def sinusoids(seed):
    """Periods from 5 to 200 steps. The error includes the readings' own noise of 0.1."""
    rng = np.random.default_rng(seed)
    length = (400, 1000, 2000)[seed % 3]
    periods = np.exp(rng.uniform(np.log(5), np.log(200), 3))
    waves = np.sin(2 * np.pi * (np.arange(length)[:, None] / periods + rng.random(3)))
    readings = waves @ rng.uniform(0.5, 1.5, 3) + rng.normal(0, 0.1, length)
    return scored(readings, spaced_gaps(length, 25, length // 200, rng), seed)


def lorenz(seed, dynamics, length=1500):
    """The first coordinate alone, every 0.05 time units, with noise 0.1 and 15-step gaps."""

    def flow(_, point):
        x, y, z = point
        return [10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3]

    rng, times = np.random.default_rng(seed), 5 + 0.05 * np.arange(length)
    path = solve_ivp(flow, (0, times[-1]), rng.normal(5, 1, 3), t_eval=times, rtol=1e-6).y[0]
    readings = path + rng.normal(0, 0.1, length)
    return scored(readings, spaced_gaps(length, 15, length // 150, rng), seed, dynamics=dynamics)


def cats(folder, seed):
    """The mean squared error of the default settings."""
    (series,) = fill(folder / "cats.csv", rng=seed).series
    withheld = pl.read_csv(folder / "cats-withheld.csv")
    guesses = np.array(series.values)[withheld["time"].to_numpy() - 1]
    return float(np.mean((guesses - withheld["value"].to_numpy()) ** 2))


def traffic(path, seed, count=None):
    """Six gaps of six hours in each flow. Errors are in units of the flow's mean.

    Returns the RMS errors of ``fill`` and of straight lines, the share of readings inside the
    bands, and the lowest end of a band.
    """
    table = pl.read_csv(path).pivot(["source", "target"], index="time", values="weight")
    flows = table.drop("time").fill_null(0).to_numpy()[:, :count]
    flows = flows / flows.mean(axis=0)
    rng, steps = np.random.default_rng(seed), np.arange(len(flows))
    gaps = np.column_stack([spaced_gaps(len(flows), 6, 6, rng) for _ in flows.T])
    series = fill(np.where(gaps, np.nan, flows), rng=seed).series
    fills = np.array([each.values for each in series]).T
    lines = np.column_stack(
        [
            np.interp(steps, steps[~gap], flow[~gap])
            for flow, gap in zip(flows.T, gaps.T, strict=True)
        ]
    )
    low, high = np.array([series[flow].band(step) for step, flow in np.argwhere(gaps)]).T
    errors = (float(np.sqrt(np.mean((guess - flows)[gaps] ** 2))) for guess in (fills, lines))
    return *errors, float(np.mean((low <= flows[gaps]) & (flows[gaps] <= high))), float(low.min())


def main():
    count = histories_asked(__doc__, 30)
    if ABILENE.is_file():
        figures = [f"{figure:.3f}" for figure in traffic(ABILENE, 0)]
        print_table(("Abilene's error", "Straight lines", "Inside", "Lowest band"), [figures])
        print()
    studies = {"Three sinusoids": [sinusoids(seed) for seed in range(count)]}
    for form in ("linear", "neural"):
        studies[f"Lorenz, {form}"] = [lorenz(seed, form) for seed in range(3)]
    rows = []
    for title, scores in studies.items():
        errors, inside = np.array(scores).T
        figures = (f"{errors.mean():.3f}", f"{errors.max():.3f}", f"{inside.mean():.0%}")
        rows.append((title, len(scores), *figures))
    print_table(("Series", "Runs", "Mean RMS error", "Worst", "Inside the 95% band"), rows)
    if CATS.is_dir():
        print()
        print_table(("Seed", "CATS error"), ((s, f"{cats(CATS, s):.0f}") for s in range(3)))


if __name__ == "__main__":
    main()
