"""The default detector, on a whole history."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from graphtide.changes import _cycles, _ends
from graphtide.changes._evidence import Aspect, CutEvidence
from graphtide.changes._explanation import LONGEST_ONE_OFF, explain
from graphtide.changes._frames import Frame
from graphtide.changes._segmentation import LEAST_WINDOW, Scan
from graphtide.changes.result import Change
from graphtide.core.arrays import Ints
from graphtide.network import Snapshots
from graphtide.results.text import counted

FEWEST_SNAPSHOTS = 8
_FEW_SNAPSHOTS = 20
_TOP_SCORE = 100.0
_RARELY_EMPTY = 0.1


def find(
    windows: Snapshots,
    frames: Sequence[Frame],
    level: float,
    period: int | None,
    executor: Executor | None,
) -> dict[str, Any]:
    """The fields of ``Changes`` that depend on the method."""
    volumes = np.array([frame.volume for frame in frames])
    notes, hints = [], _cycles.calendar_periods(windows.network.clock, windows.every)
    # The scan describes a short history whole, which shows its cycles at no further cost.
    is_open = period is None and len(frames) <= LEAST_WINDOW and bool(volumes.all())
    if period is None:
        period = _cycles.period_of(volumes, () if is_open else frames, hints)
    if period > 1:
        notes.append(f"Each snapshot was compared with those at its place in a cycle of {period}.")
    if empty := int(np.sum(volumes == 0)):
        notes.append(f"{counted(empty, 'snapshot')} had no links.")
    busy, left_out = _ends.comparable(windows, frames, period)
    notes += left_out
    scores: list[float | None] = [None] * len(frames)
    changes: list[Change] = []
    too_short = len(busy) - len(np.unique(windows.phases(period)[busy])) + 1 < FEWEST_SNAPSHOTS
    if too_short:
        can_cut_finer = len(np.unique(windows.network.time)) > len(windows)
        notes.append(
            f"Too short to decide: it takes {FEWEST_SNAPSHOTS} snapshots with links, "
            f"and more with a cycle.{' Try a shorter --every.' * can_cut_finer}"
        )
    else:
        if len(busy) < _FEW_SNAPSHOTS:
            notes.append("With so few snapshots, only a large change can be told from noise.")
        scan = Scan([frames[at] for at in busy.tolist()], windows.phases(period)[busy], executor)
        if is_open:
            # Without the ends that were left out, a cycle may no longer be seen often enough.
            if len(busy) // _cycles.FEWEST_CYCLES < len(frames) // _cycles.FEWEST_CYCLES:
                cycle = _cycles.period_of(volumes, frames, hints)
            else:
                cycle = _cycles.with_structure(period, scan.windows[0].grams, len(frames), hints)
            if cycle != period:
                return find(windows, frames, level, cycle, executor)
        changes = _changes(scan, windows, frames, busy, level)
        for cut, p_value in scan.scores.items():
            scores[busy[cut]] = min(abs(math.log10(p_value)), _TOP_SCORE)
        changes = sorted(changes + _silences(windows, frames, period), key=lambda c: c.snapshot)
    return {
        "changes": tuple(changes),
        "scores": tuple(scores),
        "score_title": "Zeros in the p-value, before allowing for the many times",
        "thresholds": (-math.log10(level / max(len(busy) - 1, 1)),) * len(frames),
        "period": period,
        "too_short": too_short,
        "notes": tuple(notes),
    }


def _changes(
    scan: Scan, windows: Snapshots, frames: Sequence[Frame], busy: Ints, level: float
) -> list[Change]:
    net, changes = windows.network, list[Change]()
    found = _joined(scan.run(level), [frames[at] for at in busy])
    over = 0
    for cut, finding in found.items():
        if cut <= over:
            # This is only the end of a one-off.
            continue
        start = scan.around(cut)[0]
        start = max(over - scan.side, 0) if start == over and cut - over < 2 else start
        later = [other for other in found if other > cut + LONGEST_ONE_OFF]
        stop = min(cut + scan.side, scan.count, *later[:1])
        rows = busy[start:stop]
        told = explain(
            [frames[at] for at in rows], scan.phases[start:stop], cut - start, finding, net.directed
        )
        if told is None:
            continue
        over = cut + (told.duration or 0)
        changes.append(
            Change(
                windows.time_of(int(busy[cut])),
                int(busy[cut]),
                scan.whole(finding.p_value),
                finding.effect,
                tuple(net.labels.gather(told.nodes)),
                tuple(told.involvement),
                told.kinds[0],
                told.kinds,
                False if told.duration else None if scan.count - cut <= LONGEST_ONE_OFF else True,
                told.duration,
                told.volume_ratio,
                told.compared,
            )
        )
    return changes


def _joined(found: dict[int, CutEvidence], frames: Sequence[Frame]) -> dict[int, CutEvidence]:
    """A step that falls inside a snapshot shows at both its ends, and is one change."""
    joined = dict(found)
    for cut in sorted(found, reverse=True):
        if cut - 1 not in found or joined[cut].aspect != joined[cut - 1].aspect:
            continue
        if _keeps_on(frames[cut - 2 : cut + 1], joined[cut].aspect):
            joined[cut - 1] = min(joined.pop(cut), joined[cut - 1], key=lambda each: each.p_value)
    return joined


def _keeps_on(three: Sequence[Frame], aspect: Aspect) -> bool:
    """Whether the second step goes the way of the first, in volume or in the nodes' shares."""
    if aspect == "volume":
        return (three[2].total > three[1].total) == (three[1].total > three[0].total)
    ends = [np.concatenate(frame.ends) for frame in three]
    nodes = np.unique(np.concatenate(ends))
    counts = [np.bincount(np.searchsorted(nodes, each), minlength=len(nodes)) for each in ends]
    first, second = np.diff([count / count.sum() for count in counts], axis=0)
    return bool(first @ second > np.linalg.norm(first) * np.linalg.norm(second) / 2)


def _silences(windows: Snapshots, frames: Sequence[Frame], period: int) -> list[Change]:
    """Runs of empty snapshots in a busy network, at a place in the cycle that is seldom empty."""
    pairs = np.array([len(frame.pairs) for frame in frames])
    phases, empty = windows.phases(period), pairs == 0
    changes = []
    for (run,) in ndimage.find_objects(ndimage.label(empty)[0]):
        first, length, peers = run.start, run.stop - run.start, phases == phases[run.start]
        peers[run] = False
        if first == 0 or run.stop == len(frames) or length > peers.sum() * period / 4:
            continue
        usual, is_rare = pairs[peers & ~empty], empty[peers].mean() <= _RARELY_EMPTY
        if not is_rare or min(np.quantile(usual, 0.1), pairs[first - 1]) < _ends.BUSY:
            continue
        logs = np.log(usual)
        effect = float(logs.mean() / max(float(logs.std()), 1 / math.sqrt(usual.mean())))
        # Were the pairs independent, none would come with this probability.
        p_value = max(math.exp(-float(np.quantile(usual, 0.1))) * len(frames), 1e-300)
        change = Change(
            windows.time_of(first), first, p_value, effect, (), (), "volume", ("volume",)
        )
        changes.append(replace(change, lasting=False, duration=length, volume_ratio=0.0))
    return changes
