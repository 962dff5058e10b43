"""Filling, denoising, forecasting and separating the series of a table."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.checks import check_choice, check_range
from graphtide.core.errors import UnsuitableError
from graphtide.core.keywords import checks_keywords
from graphtide.core.randomness import Rng, seed_of
from graphtide.io.options import Column, TableKeywords
from graphtide.results import Provenance
from graphtide.states.series._cycles import modes
from graphtide.states.series._learning import Design, learn
from graphtide.states.series._result import FilledSeries, Filling, Source
from graphtide.states.series._selection import LOWER_ORDER, MOST_BAND_CELLS, FixedSettings, blends
from graphtide.states.series._tables import SeriesTable, check_size, read_sheet

Form = Literal["linear", "neural"]
_RANGES = {"order": (1, 400), "states": (1, 32), "sources": (0, 20)}


@checks_keywords()
def fill(
    data: Any,
    *,
    time: Column | None = None,
    order: int | None = None,
    states: int | None = None,
    dynamics: Form = "linear",
    observation: Form = "linear",
    smoothness: float = 0.0,
    sparsity: float = 0.0,
    forecast: int = 0,
    denoise: bool = False,
    bands: bool = False,
    signed: bool = False,
    sources: int = 0,
    rng: Rng = None,
    executor: Executor | None = None,
    **options: Unpack[TableKeywords],
) -> Filling:
    """Fill the gaps in a table of series, or denoise, forecast or separate them.

    Each model is a ``FactorGraph``: readings y_t = g(z_t) + noise, of hidden states
    z_t = f(z_{t-1}, ..., z_{t-order}) + disturbance. Known values are hidden in gaps like the real
    ones, and the models that restore them best are blended. Gaps are taken to be unrelated to the
    values in them: a meter that fails at its peaks is filled too low.

    Args:
        data: A file, a dataframe or an array, with a row a time and a column a series.
        time: The time column, by header or position from 1. By default it is found.
        order: The past steps that f sees. By default several are tried.
        states: The count of hidden states that all series share. By default several are tried.
        dynamics: The form of f: ``linear`` or ``neural``.
        observation: The form of g, likewise.
        smoothness: The penalty on the states' squared moves.
        sparsity: The penalty on the absolute size of learned weights.
        forecast: How many steps to add after the last.
        denoise: Replace the known values by estimates too.
        bands: Add columns with each fill's 95% band.
        signed: Let fills and bands fall below zero, even in a series with no negative reading.
        sources: Add columns with this many of the strongest modes of the dynamics.
        rng: A seed or a generator, to repeat the run.
        executor: Where the work runs. By default, on local threads.
        **options: How the table is written: the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import numpy as np
        >>> load = np.arange(20.0)
        >>> load[10] = np.nan
        >>> round(gt.states.fill(load, rng=1).series[0].values[10], 1)
        10.0

    References:
        Mirowski and LeCun (2009), "Dynamic factor graphs for time series modeling", ECML PKDD.
    """
    numbers = {"order": order, "states": states, "sources": sources, "forecast": forecast}
    penalties = {"smoothness": smoothness, "sparsity": sparsity}
    forms = {"dynamics": dynamics, "observation": observation}
    for name, value in (numbers | penalties).items():
        check_range(name, value, *_RANGES.get(name, (0, 10**9)))
    for name, form in forms.items():
        check_choice(name, form, get_args(Form))
    sheet, seed = read_sheet(data, time, **options), seed_of(rng)
    check_size(len(sheet.values) + forecast, len(sheet.names))
    values = np.pad(sheet.values, ((0, forecast), (0, 0)), constant_values=np.nan)
    base = Design(1, 1, dynamics == "neural", observation == "neural", smoothness, sparsity)
    fixed = FixedSettings(order, states, base)

    known = [each[~np.isnan(each)] for each in values.T]
    varied = [place for place, each in enumerate(known) if len(each) and np.ptp(each) > 0]
    centre = np.array([np.median(known[place]) for place in varied])
    # In two steps, since the squares of very large or very small readings leave a float's range.
    scale = np.array([np.ptp(known[place]) for place in varied])
    scale *= np.nanstd((values[:, varied] - centre) / scale, axis=0)
    readings = (values[:, varied] - centre) / scale
    written = np.zeros(values.shape, bool)
    written[len(sheet.values) :] = True
    for block in np.split(written, len(sheet.columns), axis=1):
        block[sheet.steps, sheet.group] = True
    gaps = (np.isnan(values) & written).sum(axis=0)
    wanted = [index for index, place in enumerate(varied) if gaps[place] or denoise]
    found = blends(readings, wanted, fixed, seed, executor) if wanted else {}
    parts = _separated(readings, sources, fixed, seed) if sources and varied else []

    series = []
    for place, name in enumerate(sheet.names):
        own = values[:, place]
        is_flat = place not in varied and len(known[place]) > 0
        each = FilledSeries(
            name,
            tuple(None if math.isnan(value) else value for value in own.tolist()),
            (float(known[place][0]),) * len(own) if is_flat else tuple(own.tolist()),
            (math.nan,) * len(own),
            int(gaps[place]) if len(known[place]) else 0,
            {"constant": 1.0} if is_flat else {},
            math.nan,
        )
        if place in varied:
            unit = scale[index := varied.index(place)]
            split = (Source(p, tuple((unit * course[:, index]).tolist())) for p, course in parts)
            each = replace(each, sources=tuple(split))
            if (blend := found.get(index)) is not None:
                estimates = centre[index] + unit * blend.values
                never_negative = not signed and bool(known[place].min() >= 0)
                each = replace(
                    each,
                    values=tuple((estimates.clip(0) if never_negative else estimates).tolist()),
                    never_negative=never_negative,
                    std_errors=tuple((unit * np.sqrt(blend.variances)).tolist()),
                    models=blend.weights,
                    masked_error=float(unit * blend.masked_error),
                )
        series.append(each)
    header, cells = _table(sheet, series, forecast, denoise, bands)
    settings = dict[str, Any](**numbers, **penalties, **forms, denoise=denoise, signed=signed)
    return Filling(
        header=header,
        cells=cells,
        series=tuple(series),
        notes=tuple(sheet.notes),
        provenance=Provenance(settings, seed),
    )


def _separated(
    readings: Floats, count: int, fixed: FixedSettings, seed: int
) -> list[tuple[float, Floats]]:
    size = min(fixed.states or 2 * count, readings.shape[1])
    known = int((~np.isnan(readings)).sum(axis=0).min())
    order = fixed.order or min(max(48, 4 * count) // size, known // (6 * size))
    if order < 1 or known < 2 * order + 3 or len(readings) * size**2 * order > MOST_BAND_CELLS:
        raise UnsuitableError("the series are too short or too long to separate", hint=LOWER_ORDER)
    design = Design(order, size, smoothness=fixed.base.smoothness, sparsity=fixed.base.sparsity)
    try:
        graph, found = learn(readings - np.nanmean(readings, axis=0), design, seed)
    except np.linalg.LinAlgError:
        raise UnsuitableError("the sources are unstable", hint=LOWER_ORDER) from None
    return modes(graph, found.states, count)


def _table(
    sheet: SeriesTable, series: list[FilledSeries], forecast: int, denoise: bool, bands: bool
) -> tuple[tuple[str, ...] | None, tuple[tuple[str | None, ...], ...]]:
    table, groups = sheet.table, len(series) // len(sheet.columns)
    later = [(len(sheet.values) + step, g) for step in range(forecast) for g in range(groups)]
    places = [*zip(sheet.steps.tolist(), sheet.group.tolist(), strict=True), *later]
    cells = [table.text(c).to_list() + [None] * len(later) for c in range(table.width)]
    if sheet.time is not None and sheet.clock.kind != "step":
        cells[sheet.time][table.height :] = np.repeat(sheet.later_times(forecast), groups).tolist()
    if sheet.label is not None:
        labels = dict(zip(sheet.group.tolist(), cells[sheet.label], strict=False))
        cells[sheet.label][table.height :] = [labels[group] for _, group in later]
    added = []
    for index, column in enumerate(sheet.columns):
        own = series[index * groups : (index + 1) * groups]
        rows = [(own[group], step) for step, group in places]
        readings = [each.readings[step] for each, step in rows]
        mark = _decimal_mark(cells[column], readings)
        for row, (each, step) in enumerate(rows):
            if (denoise or readings[row] is None) and not math.isnan(each.values[step]):
                cells[column][row] = _spelled(each.values[step], each.std_errors[step], mark)
        extras: dict[str, list[float]] = {}
        for end, suffix in enumerate(("low", "high") if bands else ()):
            extras[suffix] = [
                each.band(step)[end] if reading is None else math.nan
                for (each, step), reading in zip(rows, readings, strict=True)
            ]
        for k in range(max(len(each.sources) for each in own)):
            extras[f"source_{k + 1}"] = [
                each.sources[k].values[step] if each.sources else math.nan for each, step in rows
            ]
        for suffix, numbers in extras.items():
            fine = float(np.ptp([x for x in numbers if not math.isnan(x)] or [0])) / 1000
            added.append(f"{table.header[column] if table.header else ''}_{suffix}")
            cells.append([None if math.isnan(x) else _spelled(x, fine, mark) for x in numbers])
    return table.header and (*table.header, *added), tuple(map(tuple, cells))


def _decimal_mark(cells: list[str | None], readings: list[float | None]) -> str:
    for cell, reading in zip(cells, readings, strict=True):
        if cell and reading is not None and reading % 1 and "e" not in cell.lower():
            return "," if cell.rfind(",") > cell.rfind(".") else "."
    return "."


def _spelled(value: float, error: float, mark: str) -> str:
    """Rounded to about a thousandth of its error."""
    if error > 0:
        value = round(value, 3 - math.floor(math.log10(error)))
    return f"{value:.15g}".replace(".", mark)
