"""Readings to and from tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.core.files import check_output, together
from graphtide.core.keywords import checks_keywords
from graphtide.io import Wide, read_wide, write_table
from graphtide.io.options import Column, TableKeywords
from graphtide.io.wording import quoted, some
from graphtide.reconstruction._readings import Readings

_STATES = ("state", "angle", "theta", "voltage", "potential", "outflow")
_FLOWS = ("flow", "injection", "power", "current", "inflow")


@checks_keywords()
def read_readings(
    states: Any, flows: Any = None, *, time: Column | None = None, **options: Unpack[TableKeywords]
) -> Readings:
    """Read a table of states and a table of flows.

    Each has a column a node and a row a measurement, or has a row a value. Columns are matched by
    node name. Rows are matched by their time or index column if both tables have one, and otherwise
    by position. An empty cell is a gap.

    Args:
        states: A path, ``"-"``, an open file or a dataframe.
        flows: Likewise. A node that it lacks is unmeasured, and without it every node is.
        time: The time column, by header or position from 1. By default it is found.
        **options: How the table is written: the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> states, flows = pl.DataFrame({"a": [0.1], "b": [0.3]}), pl.DataFrame({"b": [2.0]})
        >>> gt.reconstruction.read_readings(states, flows).flows.tolist()
        [[nan, 2.0]]
    """
    first = _read(states, time, _STATES, options)
    if flows is None:
        nodes = _in_order(first.names)
        values = _spread(first, nodes, first.keys)
        return Readings(nodes, values, np.full(values.shape, np.nan))
    second = _read(flows, time, _FLOWS, options)
    if not set(first.names) & set(second.names):
        raise second.table.header_error(
            f"none of its nodes ({_some(second.names)}) is in {first.table.name} "
            f"({_some(first.names)})",
            hint="Name the nodes alike in both.",
        )
    if stateless := _in_order(set(second.names) - set(first.names)):
        progress.note(f"{first.table.name} has no states for {_some(stateless)}.")
    nodes, keys = _in_order({*first.names, *second.names}), _shared_keys(first, second)
    return Readings(nodes, _spread(first, nodes, keys), _spread(second, nodes, keys))


@checks_keywords()
def read_series(
    states: Any,
    *,
    time: Column | None = None,
    run: Column | None = None,
    even: bool = True,
    **options: Unpack[TableKeywords],
) -> Readings:
    """Read states over time, in one run or several, for the models that use no flows.

    A time that starts again begins a new run. One that the table skips becomes a row of gaps.

    Args:
        states: A path, an open file or a dataframe, with a column a node and a row a time.
        time: The time column, by header or position from 1. By default it is found.
        run: The column that names each row's run. By default, one headed run, trial, experiment,
            replicate, subject, session or episode.
        even: Whether the times must be evenly spaced. The model ``same-time`` has no need of it.
        **options: How the table is written: the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> table = pl.DataFrame({"time": [1, 2, 4], "a": [0.5, 0.6, 0.8]})
        >>> gt.reconstruction.read_series(table).states.tolist()
        [[0.5], [0.6], [nan], [0.8]]
    """
    wide = _read(states, time, _STATES, options, True if run is None else run)
    nodes = _in_order(wide.names)
    values = _spread(wide, nodes, None)
    runs = np.zeros(len(values), np.int64) if wide.runs is None else wide.runs
    times = None if wide.keys is None or wide.clock is None else wide.keys.to_numpy()
    order = np.lexsort((runs,) if times is None else (times, runs))
    within, steps = np.diff(runs[order]) == 0, np.ones(max(len(values) - 1, 0), np.int64)
    if times is not None and even and within.any():
        gaps = np.diff(times[order])[within]
        counts = np.rint(gaps / gaps.min())
        # A tenth of a step allows for months of unequal length and for a clock's jitter.
        if np.abs(gaps / gaps.min() / counts - 1).max() > 0.11 or counts.sum() > 10 * len(times):
            raise wide.table.error(
                "its times are not evenly spaced",
                hint=phrase(
                    "Resample the series at one interval, name a column of runs with {run}, "
                    "or give {model:same-time}."
                ),
            )
        steps[within] = counts
    rows = np.append(0, steps.cumsum())
    spaced = np.full((rows[-1] + 1, len(nodes)), np.nan)
    spaced[rows] = values[order]
    return Readings(nodes, spaced, spaced * np.nan, tuple(rows[1:][~within].tolist()))


def write_readings(readings: Readings, states: str | Path, flows: str | Path) -> None:
    """Write the two tables that ``read_readings`` reads, both or neither.

    Args:
        readings: The states and flows.
        states: The file for the states.
        flows: The file for the flows.

    Examples:
        >>> import graphtide as gt
        >>> grid = gt.reconstruction.read_grid(gt.io.example("ieee14"))
        >>> readings = gt.reconstruction.simulate_readings(grid, 5, rng=1)
        >>> gt.reconstruction.write_readings(readings, "angles.csv", "power.csv")
        >>> gt.reconstruction.read_readings("angles.csv", "power.csv").flows.shape
        (5, 14)
    """
    if Path(states).resolve() == Path(flows).resolve():
        raise InputError("states and flows would go to one file", hint="Name two.")
    check_output(flows)
    with together():
        for values, path in ((readings.states, states), (readings.flows, flows)):
            frame = pl.DataFrame(values, schema=list(readings.nodes), orient="row").fill_nan(None)
            write_table(frame, path)


def _read(
    data: Any,
    time: Column | None,
    words: tuple[str, ...],
    options: TableKeywords,
    run: Column | bool = False,
) -> Wide:
    wide = read_wide(data, time=time, run=run, value_names=words, **options)
    for note in wide.table.notes:
        progress.note(f"{wide.table.name}: {note}")
    return wide


def _in_order(names: Iterable[str]) -> tuple[str, ...]:
    """Numbers by value and then text, so that the order of the columns changes no answer."""
    return tuple(sorted(names, key=lambda n: (0, len(n), n) if n.isdecimal() else (1, 0, n)))


def _some(names: tuple[str, ...]) -> str:
    return some([quoted(name) for name in names])


def _shared_keys(first: Wide, second: Wide) -> pl.Series | None:
    if first.keys is None or second.keys is None:
        if len(first.values) != len(second.values):
            raise second.table.error(
                f"it has {len(second.values):,} rows, and {first.table.name} has "
                f"{len(first.values):,}",
                hint="Give both a row a measurement, or a column headed time to match them by.",
            )
        return None
    frames = [each.to_frame("key") for each in (first.keys, second.keys)]
    both = pl.concat(frames, how="vertical_relaxed")["key"]
    keys = both.unique()
    if len(keys) == len(both) or (first.clock is None) != (second.clock is None):
        raise second.table.error(
            f"none of its times is in {first.table.name}", hint="Write the times alike in both."
        )
    if unmatched := 2 * len(keys) - len(both):
        progress.note(f"Times that only one of the two tables has: {unmatched:,}.")
    return keys


def _spread(wide: Wide, nodes: tuple[str, ...], keys: pl.Series | None) -> Floats:
    """The table's values, with a column for each of ``nodes`` and a row for each key in order."""
    rows = np.arange(len(wide.values))
    if keys is not None and wide.keys is not None:
        rows = keys.sort().search_sorted(wide.keys.cast(keys.dtype)).to_numpy()
    place = {name: column for column, name in enumerate(nodes)}
    values = np.full((len(rows) if keys is None else len(keys), len(nodes)), np.nan)
    values[np.ix_(rows, np.array([place[name] for name in wide.names]))] = wide.values
    return values
