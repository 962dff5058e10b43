import gzip
import io
import subprocess
import sys
import zipfile
from dataclasses import replace

import polars as pl
import pytest
import xlsxwriter

from graphtide.core.errors import InputError
from graphtide.io import limits, read


def test_a_gzip_bomb_is_refused(read_text):
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read_text(gzip.compress(b"1 2 3\n" * 2**20) * 100)


@pytest.mark.parametrize("before", [1, 1000])
def test_an_overlong_line_is_refused(read_text, before):
    text = "a,b,1\n" * before + "x" * (limits.MAX_LINE_BYTES + 1) + ",b,2\na,b,3\n"
    with pytest.raises(InputError, match=f"line {before + 1}: the line is over 4 MiB"):
        read_text(text)


@pytest.mark.parametrize(("unit", "message"), [(b"x", "line is over"), (b"1 2\n", "holds over")])
def test_an_endless_stream_is_refused(monkeypatch, unit, message):
    class Endless:
        def read(self, size):
            return unit * size

    monkeypatch.setattr(limits, "TEXT_TABLE", replace(limits.TEXT_TABLE, most_bytes=20 * 2**20))
    with pytest.raises(InputError, match=message):
        read(Endless())


def test_too_many_columns_are_refused(read_text):
    with pytest.raises(InputError, match="over 20,000 columns"):
        read_text("1," * 30_000 + "1\n")


def test_a_workbook_bomb_is_refused(read_text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 40 * 2**20)
    with pytest.raises(InputError, match="unpacks to 40 MiB"):
        read_text(stream.getvalue())


def test_a_sheet_with_a_far_stray_cell_is_refused(read_text):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("ZZ200000", 1)
    with pytest.raises(InputError, match="spans over"):
        read_text(stream.getvalue())


def test_a_parquet_file_is_sized_before_it_is_loaded(read_text, monkeypatch):
    stream = io.BytesIO()
    pl.DataFrame({"u": range(6), "v": 0}).write_parquet(stream)
    monkeypatch.setattr(limits, "MAX_PARQUET_CELLS", 10)
    with pytest.raises(InputError, match="over 10 cells"):
        read_text(stream.getvalue())


def test_a_fit_does_not_wait_for_scipy_s_special_functions():
    script = "import sys, graphtide; graphtide.growth.fit; sys.exit('scipy.special' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_reading_loads_no_heavy_library():
    script = (
        "import sys, graphtide; graphtide.read('-');"
        "print({'numba', 'scipy', 'pandas', 'networkx', 'altair'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input="1 2 3\n", capture_output=True, text=True, check=True
    )
    assert done.stdout == "set()\n"
