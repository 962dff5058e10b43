"""Does ``triggers`` find those of real and simulated logs, and none once times are shifted?"""

from pathlib import Path

import numpy as np
import polars as pl

import graphtide as gt
from graphtide.states import AlarmLog, Triggers, read_alarm_log, triggers
from graphtide.states.triggering.storms import fold
from verification.alarm_logs import Setting, shifted, simulate
from verification.study import histories_asked, print_table

DATA = Path(__file__).parents[2] / "shared" / "data" / "alarms"
SETTINGS = {
    "Exponential delays": Setting(),
    "Bursts, storms, drift and unequal devices": Setting(rough=True),
    "Delays on a timer": Setting(shape=50),
    "A clock coarser than the delays": Setting(tick=120),
    "One device": Setting(devices=1, across=0, roots=3000),
    "350 alarms": Setting(types=5, triggers=4, devices=5, roots=300),
    "Weak, slow triggers among many alarms": Setting(
        types=20, triggers=70, strength=(0.03, 0.2), roots=20_000, delay=3000, devices=20
    ),
    "Bursts and storms, with no trigger": Setting(rough=True, triggers=0, roots=20_000),
}
SHIFTS = ("circular", "offset", "600", "3600")
Pairs = set[tuple[str, str]]


def real(name: int) -> tuple[AlarmLog, gt.Network | None, Pairs]:
    links = DATA / f"topology-{name}.csv"
    truth = pl.read_csv(DATA / f"causes-{name}.csv", infer_schema=False)
    log = read_alarm_log(DATA / f"alarms-{name}.csv.gz")
    return log, gt.read(links) if links.exists() else None, set(truth.rows())


def pairs(found: Triggers) -> Pairs:
    return {(each.cause, each.effect) for each in found.triggers}


def f1(found: Pairs, truth: Pairs) -> float:
    return 2 * len(found & truth) / max(len(found) + len(truth), 1)


def main() -> None:
    histories, rows, stated = histories_asked(__doc__, 3), [], []
    for name in (18, 24):
        log, net, truth = real(name)
        found = pairs(triggers(log, net))
        nulls = [
            max(len(triggers(shifted(log, how, seed), net).triggers) for seed in range(histories))
            for how in SHIFTS
        ]
        rows.append(
            (name, len(truth), len(found), len(found & truth), f"{f1(found, truth):.3f}", *nulls)
        )
    print_table(("Set", "True", "Listed", "Right", "F1", *SHIFTS), rows)
    rows = []
    for title, setting in SETTINGS.items():
        scores = []
        for seed in range(histories):
            log, net, truth, is_root = simulate(setting, 100 + seed)
            learned = triggers(log, net)
            stated += [(t.probability, (t.cause, t.effect) in truth) for t in learned.triggers]
            roots = np.array(fold(log, learned, net).root_of) == np.arange(len(is_root))
            found = pairs(learned)
            null = len(triggers(shifted(log, "circular", seed), net).triggers)
            scores.append(
                (len(truth), len(found), len(found & truth), np.mean(roots == is_root), null)
            )
        *counts, right, null = np.mean(scores, axis=0)
        rows.append((title, *(f"{each:.3g}" for each in counts), f"{right:.0%}", f"{null:.1f}"))
    print_table(("Log", "True", "Listed", "Right", "Root or not, right", "Shifted"), rows)
    probability, is_true = np.transpose(stated)
    bins = np.digitize(probability, (0.9, 0.99))
    print_table(
        ("Stated", "True", "Cases"),
        (
            (f"{probability[at].mean():.3f}", f"{is_true[at].mean():.3f}", at.sum())
            for at in bins == np.unique(bins)[:, None]
        ),
    )


if __name__ == "__main__":
    main()
