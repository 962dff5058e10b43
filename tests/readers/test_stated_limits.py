"""The table in docs/limits.md states the limits that the code holds."""

import csv
import re
from pathlib import Path

from graphtide.core.sources import Limit, size_text
from graphtide.events.model import formula as effects
from graphtide.failure.faults import diagram
from graphtide.failure.faults.flowgraph import events, model
from graphtide.failure.faults.openpsa import _model
from graphtide.feta import job_file
from graphtide.growth.model import formula
from graphtide.io import limits
from graphtide.network import _projection
from graphtide.reconstruction.matpower import _matrices, _tokens
from graphtide.results.storage import SAVED_RESULT
from graphtide.states.dbn.files import _tables
from graphtide.states.outage import _mrt, _updates
from graphtide.workflows.comparison import _comparing

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
LINE, DEPTH = size_text(limits.MAX_LINE_BYTES), limits.MAX_NESTING
ROWS = {
    "Text table": [limits.TEXT_TABLE, LINE, csv.field_size_limit(), limits.MAX_COLUMNS],
    "Parquet": [limits.PARQUET, limits.MAX_PARQUET_CELLS],
    "xlsx": [
        *(limits.WORKBOOK, limits.MAX_SHEET_CELLS),
        *(limits.MAX_SPARSE_SHEET_CELLS, limits.MAX_SHEET_SPARSITY),
    ],
    "GraphML": [limits.GRAPH_FILE, DEPTH, limits.MAX_COLUMNS],
    "Pajek": [limits.GRAPH_FILE, limits.MAX_UNLISTED_NODES],
    "Matrix Market": [limits.TEXT_TABLE, limits.MAX_UNLISTED_NODES],
    "Node-link": [limits.GRAPH_FILE],
    "Open-PSA": [limits.FAULT_TREE, DEPTH, _model.MAX_PATH, diagram.MAX_BITS],
    "BIF": [limits.DBN_MODEL, _tables.MAX_PARENTS, _tables.MAX_TABLE, _tables.MAX_NUMBERS],
    "TOML flowgraph": [limits.FLOWGRAPH, model.MAX_STATES, model.MAX_INPUTS, events.MAX_HORIZON],
    "MATPOWER": [
        *(limits.MATPOWER_CASE, DEPTH, _tokens.MAX_TOKENS),
        *(_matrices.MAX_STEPS, _matrices.MAX_CELLS),
    ],
    "MRT": [limits.MRT_ARCHIVE, size_text(_mrt.MAX_RECORD_BYTES), _updates.MAX_UPDATES],
    "FETA job": [limits.FETA_JOB, job_file.MAX_DEPTH],
    "FETA stars": [limits.FETA_STARS],
    "Saved result": [SAVED_RESULT],
    "Checkpoint": [limits.WATCH_CHECKPOINT],
    "Any XML": [limits.MAX_ELEMENTS, DEPTH, LINE],
    "Any TOML": [DEPTH],
    "Cells that list": [limits.MAX_SPLIT_EVENTS, _projection.MAX_PAIRS],
    "Model expression": [formula.MAX_LENGTH, formula.MAX_TERMS, formula.MAX_FACTORS],
    "Formula of events": [effects.MAX_LETTERS, effects.MAX_EFFECTS, effects.MAX_DEPTH],
    "Models to": [_comparing.MAX_MODELS],
    "Anything packed": [
        limits.MAX_EXPANSION,
        size_text(limits.TEXT_TABLE.grace_bytes),
        size_text(limits.GRAPH_FILE.grace_bytes),
    ],
}


def stated(limit):
    if isinstance(limit, Limit):
        return size_text(limit.most_bytes)
    return limit if isinstance(limit, str) else f"{limit:,}"


def test_each_figure_is_that_of_the_code():
    rows = PAGE.read_text().split("\n\n")[2].splitlines()[2:]
    for row, (start, held) in zip(rows, ROWS.items(), strict=True):
        assert row.startswith(f"| {start}")
        assert re.findall(r"\d+(?:,\d+)*(?: [MG]iB)?", row) == list(map(stated, held))


def test_no_format_is_left_out():
    listed = [each for held in ROWS.values() for each in held]
    assert all(each in listed for each in vars(limits).values() if isinstance(each, Limit))
