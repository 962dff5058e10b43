"""How soon ``watch`` finds a planted change, and how often it alarms when there is none."""

import numpy as np

from graphtide import Network
from graphtide.changes import Monitor
from graphtide.changes.frames import frames_of
from graphtide.network import snapshots
from verification import block_histories
from verification.study import histories_asked, print_table

PATIENCE = 8
"""An alarm counts only within this many snapshots of the change."""


def delay(change: str, seed: int) -> int | None:
    """The changed snapshots that were read before the alarm: 1 is at once. None for a miss."""
    net, (time,), _ = block_histories.planted([change], seed)
    monitor = Monitor()
    for step, frame in enumerate(frames_of(snapshots(net, 1))[: time + PATIENCE]):
        if monitor.push(frame) and step >= time:
            return step - time + 1
    return None


def alarms_and_tests(net: Network) -> tuple[int, int]:
    """Steps with too little before them to be tested are not counted."""
    monitor, alarms, tests = Monitor(), 0, 0
    for frame in frames_of(snapshots(net, 1)):
        alarms += monitor.push(frame) is not None
        tests += monitor.p_value is not None
    return alarms, tests


def false_alarms(kind: str, histories: int) -> float:
    counts = [alarms_and_tests(block_histories.steady(kind, seed)) for seed in range(histories)]
    alarms, tests = np.sum(counts, axis=0)
    return float(alarms / tests)


def _delay_row(change: str, histories: int) -> tuple[str, ...]:
    found = [each for seed in range(histories) if (each := delay(change, seed))]
    return change, f"{len(found)} of {histories}", f"{np.mean(found):.1f}"


if __name__ == "__main__":
    count = histories_asked(__doc__, 20)
    print_table(
        ("Change", "Found", "Mean delay"),
        (_delay_row(change, count) for change in block_histories.CHANGES),
    )
    print()
    print_table(
        ("Steady history", "Tested steps with an alarm"),
        ((kind, f"{false_alarms(kind, count):.4f}") for kind in block_histories.STEADY),
    )
