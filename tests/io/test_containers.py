"""Workbooks, Parquet, dataframes and tables of node attributes."""

import io
import zipfile
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from graphtide.core.errors import InputError
from graphtide.io import read

HEADER = ["Source", "Target", "Time"]
COLUMNS = {"time": [2, 1], "target": ["7", "NA"], "source": ["007", "7"]}
EVENTS = [("7", "NA", 1), ("007", "7", 2)]


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return stream.getvalue()


def test_a_sheet_with_titles_and_mixed_cells(events):
    rows = [["Our links"], [], HEADER, ["007", 7, 2], [], [7, "NA", 1]]
    assert events(workbook(links=rows)) == EVENTS


@pytest.mark.parametrize(
    "extra", ["xl/worksheets/_rels/", "xl/worksheets/.DS_Store", "__MACOSX/xl/worksheets/._a.xml"]
)
def test_what_a_zip_program_adds_to_a_workbook_is_passed_over(events, extra):
    stream = io.BytesIO(workbook(links=[HEADER, ["a", "b", 1]]))
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr(extra, b"" if extra.endswith("/") else b"\0\5\x16\7")
    assert events(stream.getvalue()) == [("a", "b", 1)]


@pytest.mark.parametrize(
    "time", [date(2004, 2, 1), datetime(2004, 2, 1, 14, 56), 0.1234567890123, 1082040961000]
)
def test_typed_cells_keep_their_values(events, time):
    rows = [HEADER, [12345678901, "b", time]]
    assert events(workbook(links=rows)) == [("12345678901", "b", time)]


def test_a_bad_cell_is_placed_by_its_row_in_the_sheet(read_text):
    rows = [[], [], HEADER, ["a\nb", "b", 1], ["b", "c", "soon"], ["c", "d", 3]]
    with pytest.raises(InputError, match="line 5: 'soon'"):
        read_text(workbook(links=rows))


def test_the_sheet_of_links_is_found_or_asked_for(read_text):
    links = [HEADER, ["a", "b", 1]]
    net = read_text(workbook(people=[["id", "age"], ["a", 30]], links=links))
    assert "Sheets not read: 'people'" in net.origin.describe()
    both = workbook(old=links, new=[*links, ["b", "c", 2]])
    with pytest.raises(InputError, match="sheet="):
        read_text(both)
    assert read_text(both, sheet="NEW").event_count == read_text(both, sheet=2).event_count == 2


def test_parquet_and_damaged_files(events):
    stream = io.BytesIO()
    pl.DataFrame(COLUMNS).write_parquet(stream)
    assert events(stream.getvalue()) == EVENTS
    for content in (stream.getvalue(), workbook(links=[HEADER])):
        with pytest.raises(InputError, match="cut short or damaged"):
            events(content[:-30])


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pd.DataFrame])
def test_dataframes(make):
    assert read(make(COLUMNS)).to_frame().rows() == EVENTS


def test_pandas_zones_categories_and_float_ids():
    frame = pd.DataFrame({"from": [1.0], "to": pd.Categorical([2])})
    frame["when"] = pd.to_datetime(["2004-04-15T10:00+02:00"])
    assert read(frame).to_frame().rows() == [("1", "2", datetime(2004, 4, 15, 8, tzinfo=UTC))]


def test_a_gap_in_a_dataframe_names_its_row():
    with pytest.raises(InputError, match=r"in row 2, time \(column 1\) is empty"):
        read(pl.DataFrame(COLUMNS | {"time": [1.0, float("nan")]}))


def test_attributes_are_matched_by_the_text_of_labels():
    nodes = io.StringIO("age;id;zip\n30,5;7;01234\nNA;007;99999\n1;other;11111\n")
    net = read(pl.DataFrame(COLUMNS), nodes_file=nodes)
    found = dict(zip(net.labels, net.attributes.rows(), strict=True))
    assert found == {"7": (30.5, "01234"), "007": (None, "99999"), "NA": (None, None)}
    assert "No attributes for 1 node ('NA')." in net.origin.notes
    assert "1 node ('other') not in the network" in net.origin.describe()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\n7,1\n7,2\n", "line 3: the node '7' has other attributes in line 2"),
        ("id,age\nx,1\ny,2\n", "nodes_column="),
    ],
)
def test_faulty_attributes_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(pl.DataFrame(COLUMNS), nodes_file=io.StringIO(text))


def test_a_first_name_that_begins_as_bzip2_does_is_text():
    assert "BZhang" in read(io.BytesIO(b"BZhang,Ann,1\nAnn,Bo,2\nBo,BZhang,3\n")).labels
