"""Forecasts: back-tests on public histories, and calibration where the law is true."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import graphtide as gt
from graphtide.growth.forecasting._wording import METHOD_TITLES
from graphtide.growth.inference.records import TWO_MODE_COMPARED
from verification.study import print_table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HISTORIES = ("facebook.dat", "route_net.txt", "pubmed")
TWO_MODE_HISTORY = "wikipedia.csv.gz"
STATISTICS = ("nodes", "max_degree", "top_clique", "assortativity", "clustering")
TWO_MODE_STATISTICS = ("source_nodes", *TWO_MODE_COMPARED)


def history(name):
    if name == "pubmed":
        return gt.read(gt.io.example(name), directed=True)
    return gt.read(DATA / ("events" if name == TWO_MODE_HISTORY else "growth") / name)


def score_row(name, found):
    test = found.backtest
    expected = sum(link.within_horizon for link in found.links)
    came = sum(link.appeared for link in found.links)
    return (
        f"`{name}`",
        *(f"{value:.2f}" for value in (test.c0, *(rival.c0 for rival in test.rivals))),
        f"{came} ({expected:.1f})" if found.links else "n/a",
    )


def band_scores(found):
    """Hubs in band, statistics in band, and the mean width of those over their real values."""
    bands = [each for each in found.statistics if each.name != "links"]
    width = np.mean([(each.high - each.low) / abs(each.observed) for each in bands])
    return found.backtest.hubs_inside, sum(not each.is_missed for each in bands), f"{width:.0%}"


def ranking_rows(name, found):
    test = found.backtest
    law, *rivals = test.rankings
    ranked = f"{test.ranked_links:,} of {test.rankable_links:,}"
    leads = (f"{each.mrr:.4f} ± {each.lead_error:.4f}" for each in rivals)
    yield f"`{name}`", ranked, f"{law.mrr:.4f}", *leads
    parts = {"internal": "internal", "new": "newcomers", "new_alone": "newcomers, alone"}
    for part in list(parts)[2 * (law.internal is None) :]:
        yield "", parts[part], *(f"{getattr(each, part):.4f}" for each in test.rankings)


def print_backtests(names):
    """Bands as the futures alone give them and after the rehearsal, and then the law's scores."""
    found, rows = {}, []
    for name in names:
        net, settings = history(name), {"holdout": True, "runs": 40, "rng": 1}
        found[name] = wide = gt.growth.forecast(net, **settings)
        narrow = gt.growth.forecast(net, widen=False, **settings)
        scores = zip(band_scores(narrow), band_scores(wide), strict=True)
        rows.append((f"`{name}`", *(f"{before} → {after}" for before, after in scores)))
    hubs, statistics = len(wide.hubs), len(wide.statistics) - 1
    heads = (
        f"Hubs in band, of {hubs}",
        f"Statistics in band, of {statistics}",
        "Mean width, over the real value",
    )
    print_table(("History", *heads), rows)
    print()
    heads = "History", "c0", "`degree`", "`pfp(0.048)`", "Top 10 links that came (expected)"
    print_table(heads, (score_row(*each) for each in found.items()))
    print()
    rows = (row for each in found.items() for row in ranking_rows(*each))
    methods = (METHOD_TITLES[each.method] for each in wide.backtest.rankings)
    print_table(("History", "Links ranked", *methods), rows)
    print()


@dataclass(frozen=True)
class Calibration:
    """Back-tests of histories that were grown by a law with the terms that are fitted."""

    true: str
    fitted: str
    nodes: int = 400
    directed: bool = False
    source_share: float | None = None

    def forecasts(self, histories, runs=100, widen=False):
        for seed in range(histories):
            net = gt.growth.simulate(
                self.true,
                nodes=self.nodes,
                links_per_node=2,
                internal_links=1.5,
                directed=self.directed,
                source_share=self.source_share,
                rng=seed,
            )
            yield gt.growth.forecast(
                net, self.fitted, holdout=True, runs=runs, widen=widen, rng=10**6 + seed
            )


CALIBRATIONS = [
    Calibration("0.3*random + 0.7*degree", "random + degree"),
    Calibration("0.6*power(1.2) + 0.4*closure", "power + closure"),
    Calibration("0.5*degree + 0.5*recent(100)", "degree + recent", directed=True),
]
TWO_MODE_CALIBRATIONS = [
    Calibration(
        "new source: 0.2*random + 0.8*degree; new target: 0.8*random + 0.2*degree; "
        "internal: 0.5*random + 0.5*degree",
        "random + degree",
        source_share=0.8,
    ),
    Calibration("0.6*power(1.2) + 0.4*closure", "power + closure", source_share=0.5),
    Calibration("0.5*degree + 0.5*recent(100)", "degree + recent", directed=True, source_share=0.3),
]


def coverage(forecasts):
    """The share of real values that lay in their bands, for each statistic and for the hubs."""
    inside = {
        name: np.mean([not s.is_missed for f in forecasts for s in f.statistics if s.name == name])
        for name in (TWO_MODE_STATISTICS if forecasts[0].sides else STATISTICS)
    }
    hubs = [hub.low <= hub.observed <= hub.high for each in forecasts for hub in each.hubs]
    return inside | {"hubs": np.mean(hubs)}


def link_counts(forecasts):
    """The count of listed links that were expected to come, that came, and the error between."""
    expected = np.array([sum(link.within_horizon for link in each.links) for each in forecasts])
    came = np.array([sum(link.appeared for link in each.links) for each in forecasts])
    return expected.sum(), came.sum(), np.std(came - expected, ddof=1) * np.sqrt(len(came))


def calibration_row(case, histories, widen):
    forecasts = list(case.forecasts(histories, widen=widen))
    expected, came, error = link_counts(forecasts)
    shares = (f"{share:.1%}" for share in coverage(forecasts).values())
    title = f"`{case.true}`" + ", directed" * case.directed
    return title, *shares, f"{expected:.0f} ± {error:.0f}", came


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=200, help="simulated; 0 skips them")
    parser.add_argument("--data", nargs="*", choices=HISTORIES, default=HISTORIES)
    parser.add_argument("--two-mode", action="store_true", help="the studies of two modes instead")
    parser.add_argument("--widen", action="store_true", help="rehearse the simulated ones too")
    asked = parser.parse_args()
    cases, names, data = CALIBRATIONS, STATISTICS, asked.data
    if asked.two_mode:
        cases, names, data = TWO_MODE_CALIBRATIONS, TWO_MODE_STATISTICS, data and [TWO_MODE_HISTORY]
    if data:
        print_backtests(data)
    if asked.histories:
        rows = (calibration_row(case, asked.histories, asked.widen) for case in cases)
        print_table(("True law", *names, "hubs", "Links expected", "Came"), rows)
