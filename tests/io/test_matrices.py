"""Adjacency matrices and Matrix Market."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xlsxwriter
from scipy import sparse

import graphtide as gt

NAMES = ["Ann Lee", "bo", "u", "v", "time", "7"]


def random_matrix(seed, shape=(6, 6), *, symmetric=False, weighted=False):
    rng = np.random.default_rng(seed)
    matrix = (rng.random(shape) < 0.4) * (rng.integers(1, 40, shape) / 4 if weighted else 1)
    if shape[0] == shape[1]:
        np.fill_diagonal(matrix, 0)
    return np.triu(matrix) + np.triu(matrix).T if symmetric else matrix


def text_of(matrix, mark, corner, columns, rows):
    lines = [[*corner, *columns]] if columns else []
    lines += [[*([rows[at]] if rows else []), *row] for at, row in enumerate(matrix.tolist())]
    cell = (lambda v: f'"{v}"' if isinstance(v, str) else str(v)) if mark == " " else str
    return "".join(mark.join(map(cell, line)) + "\n" for line in lines)


COUNTED = [str(at) for at in range(1, 7)]
FROM_ZERO = [str(at) for at in range(6)]
LAYOUTS = {
    "empty corner": ([""], NAMES, NAMES, NAMES),
    "named corner": (["id"], NAMES, NAMES, NAMES),
    "no corner": ([], NAMES, NAMES, NAMES),
    "R's names": ([""], ["Ann.Lee", *NAMES[1:-1], "X7"], NAMES, NAMES),
    "R without names": ([], [f"V{at}" for at in COUNTED], COUNTED, COUNTED),
    "numbers": ([""], FROM_ZERO, FROM_ZERO, FROM_ZERO),
    "numbers and a corner": (["node"], COUNTED, COUNTED, COUNTED),
    "header alone": ([], list("ABCDEF"), None, list("ABCDEF")),
    "counted header": ([], FROM_ZERO, None, FROM_ZERO),
    "rows alone": ([], None, list("ABCDEF"), list("ABCDEF")),
    "bare": ([], None, None, COUNTED),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("mark", [",", ";", "\t", " "])
def test_a_square_matrix(read_text, layout, mark):
    *parts, labels = LAYOUTS[layout]
    for seed in range(4):
        matrix = random_matrix(seed, symmetric=seed % 2, weighted=seed > 1)
        net = read_text(text_of(matrix, mark, *parts))
        assert (net.labels.to_list(), net.directed) == (labels, not seed % 2)
        assert (net.to_scipy().toarray() == matrix).all()


@pytest.mark.parametrize("corner", [[""], ["woman"], []])
@pytest.mark.parametrize("shape", [(6, 4), (4, 6), (5, 5)])
@pytest.mark.parametrize("weighted", [False, True])
def test_other_rows_than_columns_are_two_modes(read_text, corner, shape, weighted):
    matrix = random_matrix(1, shape, weighted=weighted)
    columns = [f"E{at}" for at in range(shape[1])]
    net = read_text(text_of(matrix, ",", corner, columns, list("abcdef")))
    assert net.modes.counts == shape
    assert (net.to_scipy(biadjacency=True).toarray() == matrix).all()


def test_dataframes_and_what_pandas_writes(read_text):
    frame = pd.DataFrame(random_matrix(0), NAMES, NAMES)
    for net in (gt.read(frame), read_text(frame.to_csv()), read_text(frame[NAMES[::-1]].to_csv())):
        assert (net.to_scipy().toarray() == frame.to_numpy()).all()
    assert gt.read(pd.DataFrame(random_matrix(0))).labels.to_list() == FROM_ZERO
    assert read_text(pd.DataFrame(random_matrix(0, (9, 4))).to_csv()).modes.counts == (9, 4)


@pytest.mark.parametrize("users", [[3, 5, 8, 9, 11], list("abcde")])
def test_a_pivot_table_has_ids_above_its_columns(read_text, users):
    matrix = random_matrix(4, (5, 6), weighted=True)
    frame = pd.DataFrame(matrix, pd.Index(users, name="userId"), [1, 2, 30, 31, 47, 50])
    net = read_text(frame.replace(0, np.nan).to_csv())
    assert (net.to_scipy(biadjacency=True).toarray() == matrix).all()


def test_a_workbook_with_a_title_blanks_and_totals(tmp_path):
    rows = [["Who asks whom"], [None, "a", "b", "c", "Total"], ["a", None, 2, None, 2]]
    rows += [["b", None, None, 1, 1], ["c", 5, None, None, 5], ["Total", 5, 2, 1, 8]]
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    rows = gt.read(tmp_path / "m.xlsx").to_frame().rows()
    assert rows == [("a", "b", 0, 2), ("b", "c", 0, 1), ("c", "a", 0, 5)]


def test_half_a_matrix_is_undirected(read_text):
    net = read_text(",a,b,c\na,0,,\nb,1,0,\nc,0,2,0\n")
    assert (net.directed, net.weight.tolist()) == (False, [1, 2])


def test_direction_can_be_asked_for(read_text):
    assert read_text(",a,b\na,0,1\nb,1,0\n", directed=True).event_count == 2
    assert not read_text(",a,b\na,0,1\nb,3,0\n", directed=False).directed


def test_a_cross_table_of_one_kind_asks(read_text):
    text = "source,b,c,d\na,1,0,0\nb,0,1,1\nc,1,0,0\n"
    with pytest.raises(gt.InputError, match="two_mode=False"):
        read_text(text)
    assert read_text(text, two_mode=False).node_count == 4
    assert read_text(text, two_mode=True).node_count == 6


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "1 2 3\n2 3 4\n3 4 5\n",
        "0 1 0\n1 2 0\n2 3 1\n",
        "1 2 1 5\n2 3 1 6\n3 4 1 7\n4 1 1 8\n",
        "source,target,time\n0,1,0\n1,0,1\n0,1,0\n",
        ",source,target,time\n0,0,1,0\n1,1,0,1\n2,0,1,1\n",
        "a 1 5\nb 2 6\n",
        "person,friend,year\nann,1,2001\nbo,2,2002\n",
    ],
)
def test_a_small_edge_list_is_no_matrix(events, text):
    assert events(text) == events(text, matrix=False)


@pytest.mark.parametrize("text", ["0 1\n1 0\n", "0 1 1\n1 0 2\n1 2 0\n"])
def test_what_could_be_either_asks(read_text, text):
    with pytest.raises(gt.InputError, match="matrix=True or matrix=False"):
        read_text(text)
    assert read_text(text, matrix=True).node_count == text.count("\n")
    assert read_text(text, matrix=False).event_count == text.count("\n")


def test_a_named_column_does_not_make_a_list_of_a_matrix(read_text):
    with pytest.raises(gt.InputError, match="matrix=False"):
        read_text(",a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n", time=3)


def test_a_bad_entry_names_its_line(read_text):
    with pytest.raises(gt.InputError, match=r"line 3.*'oops'"):
        read_text(",a,b,c\na,0,1,0\nb,1,0,oops\nc,0,1,0\n")


def test_an_oblong_scipy_matrix_is_two_modes():
    matrix = random_matrix(2, (3, 5), weighted=True)
    net = gt.Network.from_scipy(sparse.csr_array(matrix), "abcVWXYZ")
    assert net.labels.gather(net.modes.nodes(1)).to_list() == list("VWXYZ")
    assert (net.to_scipy(biadjacency=True).toarray() == matrix).all()
    assert gt.Network.from_scipy(np.eye(2), two_mode=True).labels.to_list() == [
        "L0",
        "L1",
        "R0",
        "R1",
    ]
    with pytest.raises(gt.InputError, match="needs two modes"):
        gt.Network.from_scipy(np.eye(2)).to_scipy(biadjacency=True)


@pytest.mark.parametrize("form", [sparse.coo_array, np.array])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
def test_matrix_market_is_what_scipy_wrote(read_text, form, symmetry):
    half = np.tril(random_matrix(3, weighted=True)) * (3 + 4j if symmetry == "hermitian" else 1)
    other = {"general": 2 * half.T, "skew-symmetric": -half.T}.get(symmetry, half.T.conj())
    matrix = np.pad(half + other, (0, 2))
    scipy.io.mmwrite(stream := io.BytesIO(), form(matrix), comment="9 9 9", symmetry=symmetry)
    expected = abs(matrix) if symmetry == "hermitian" else matrix
    for directed in (None, True):
        net = read_text(stream.getvalue(), directed=directed)
        assert net.clock.kind == "step"
        assert np.allclose(net.to_scipy().toarray(), expected)


BANNER = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize(
    "text",
    [
        "%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1 5\n3 2 7\n",
        "%% MatrixMarket matrix coordinate integer\n% 4 4 2\n2 1 5\n3 2 7.0\n",
        BANNER + "real symmetric\n% 9 9 2\n4 4 3\n2 1 .5D1\n\n% late\n3 2 +7\n4 1 0\n",
    ],
)
def test_loose_matrix_market(read_text, text):
    net = read_text(text)
    assert (net.node_count, net.to_frame().rows()) == (4, [("2", "1", 1, 5), ("3", "2", 2, 7)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BANNER + "real general\n3 3 99999999999\n1 2 3\n", "promises"),
        (BANNER + "real general\n99999999999 99999999999 1\n1 2 3\n", "have no entry"),
        ("%%MatrixMarket matrix array real general\n999999 999999\n1\n", "promises"),
        (BANNER + "real general\n%\n3 3 2\n1 2 3\n1 4 3\n", "line 5.*out of bounds"),
        (BANNER + "real general\n3 3 1\n1 2 0,5\n", "line 3"),
        ("%%MatrixMarket vector coordinate real general\n3 1\n1 2\n", "banner"),
    ],
)
def test_bad_matrix_market(read_text, text, cause):
    with pytest.raises(gt.InputError, match=cause):
        read_text(text)


@pytest.mark.parametrize("corner", ["person", "id"])
@pytest.mark.parametrize("columns", [["e1", "e2", "e3"], ["golf", "chess", "choir"], [11, 12, 14]])
@pytest.mark.parametrize("rows", [list("abcdefghijkl"), range(1, 13)])
@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("most", [1, 3])
def test_a_narrow_table_is_never_a_list_in_silence(read_text, corner, columns, rows, width, most):
    matrix = np.random.default_rng(0).integers(0, most + 1, (12, width))
    text = text_of(matrix, ",", [corner], columns[:width], rows)
    try:
        net = read_text(text)
    except gt.InputError as error:
        assert "matrix=True" in str(error)  # noqa: PT017 (it may also be read at once)
        net = read_text(text, matrix=True)
    assert (net.to_scipy(biadjacency=True).toarray() == matrix).all()


@pytest.mark.parametrize("corner", ["", "id", "site"])
@pytest.mark.parametrize("columns", [["oak", "ash", "elm"], ["sp1", "sp2", "sp3"], list("ABC")])
@pytest.mark.parametrize("shape", [(6, 2), (6, 3), (50, 2), (50, 3)])
def test_counts_in_numbered_rows_are_asked_about(read_text, corner, columns, shape):
    matrix = np.random.default_rng(0).poisson([9, 20, 14][: shape[1]], shape)
    text = text_of(matrix, ",", [corner], columns[: shape[1]], range(1, shape[0] + 1))
    with pytest.raises(gt.InputError, match="matrix=True or matrix=False"):
        read_text(text)
    assert (read_text(text, matrix=True).to_scipy(biadjacency=True).toarray() == matrix).all()


@pytest.mark.parametrize(
    "text",
    [
        ",nadawca,odbiorca\n0,1,2\n1,2,3\n2,3,1\n3,1,4\n",
        ",a,b\n0,5,9\n1,12,30\n2,7,8\n",
        "nadawca,odbiorca,waga\n1,2,5\n2,3,1\n3,4,2\n4,1,1\n",
        "newcomer,chosen,arrival\n1,0,5\n2,0,6\n3,1,8\n4,2,9\n",
        "id,node1,node2\n1,7,8\n2,8,9\n3,9,7\n4,7,5\n",
        ",V1,V2,V3\n1,7,8,1\n2,8,9,2\n3,9,7,3\n4,7,5,4\n",
        "V1,V2,V3\nann,0,0\nbo,0,0\ncy,0,0\n",
        "time,node1,node2\n1,7,7\n2,8,8\n3,9,7\n4,7,5\n",
        "0,1,2\nbo,0,0\ncy,0,1\ndi,0,2\n",
    ],
)
def test_numbered_headers_may_be_those_of_a_list(events, text):
    assert events(text) == events(text, matrix=False)


@pytest.mark.parametrize(
    "entries", ["1 2\n2 3 5", "1 2 5\n2 3 5 99", "1 2 5\n2 3 7-2", "1 2\n2 1.5"]
)
def test_no_part_of_an_entry_is_dropped(read_text, entries):
    with pytest.raises(gt.InputError, match="line 4: this entry is not two indices"):
        read_text(f"{BANNER}real general\n3 3 2\n{entries}\n")
