"""One table, saved in the many ways that people and programs save it."""

import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtide.core.errors import InputError
from graphtide.io import read, read_table
from graphtide.io.text import delimited

BODY = "Zoë,007,1\n007,7,2\nNA,<script>,3\n7,Zoë,4\n"
CLEAN = "source,target,time\n" + BODY
EVENTS = [("Zoë", "007", 1), ("007", "7", 2), ("NA", "<script>", 3), ("7", "Zoë", 4)]


def each_line(text, change):
    return "".join(f"{change(line)}\n" for line in text.splitlines())


SPELLINGS = {
    "plain": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "pipes": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", " "),
    "runs of spaces": lambda text: each_line(text, lambda line: f"  {line.replace(',', '   ')} "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "quoted": lambda text: each_line(text, lambda line: '"' + line.replace(",", '","') + '"'),
    "trailing separators": lambda text: each_line(text, lambda line: line + ",,"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line feed": lambda text: text.rstrip(),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "comments": lambda text: "# made by hand, in 2004\n" + text.replace("2\n", "2\n% a, b\n"),
    "titles": lambda text: "Messages of 2004\nExported by the office,,\n\n" + text,
    "footer": lambda text: text + "\nTotal,,10\n",
    "rule": lambda text: text.replace("time\n", "time\n---,---,---\n").replace(",", "  "),
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("text", [CLEAN, BODY], ids=["header", "no header"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_events(events, spelling, text):
    assert events(SPELLINGS[spelling](text)) == EVENTS


def test_a_stream_of_text_is_not_decoded_again():
    assert read(io.StringIO(CLEAN)).to_frame().rows() == EVENTS


@given(st.lists(st.text("aZ7éüß€–Ã©Łź北😀<>", min_size=1, max_size=5), min_size=2, max_size=6))
def test_utf8_is_never_taken_for_another_encoding(read_text, names):
    net = read_text("".join(f"{name},{names[0]},1\n" for name in names), header=False)
    assert set(net.labels) == set(names)


def test_an_encoding_can_be_named(events):
    assert events("Łódź,b,1\n".encode("cp1250"), encoding="cp1250") == [("Łódź", "b", 1)]


def test_what_is_set_aside_is_named_with_its_lines(read_text):
    net = read_text("My links\n# a note\n" + CLEAN + "\n" + CLEAN + "Total: 8 rows\n")
    assert net.event_count == net.origin.rows == 8
    for phrase in (
        "1 title row (line 1)",
        "1 comment (line 2)",
        "1 empty row (line 8)",
        "1 repeated header (line 9)",
        "1 footer (line 14)",
    ):
        assert phrase in net.origin.describe()


def test_a_node_may_be_named_like_a_footer(events):
    assert events("a,b,1\nTotal,a,2\n")[-1] == ("Total", "a", 2)


def test_sparse_and_huge_ids_keep_their_names(events):
    ids = [str(each) for each in (5, 2**62, -(2**62), 10**10, 5)]
    rows = [(ids[at], ids[at + 1], at) for at in range(4)]
    assert events("u,v,t\n" + "".join(f"{u},{v},{t}\n" for u, v, t in reversed(rows))) == rows


def test_hashtags_are_nodes_unless_told_otherwise(read_text):
    text = "source,target,time\n#a,b,1\nb,#c,2\n#c,d,3\n"
    assert read_text(text).event_count == 3
    assert read_text(text, comments="always").event_count == 1


def test_quoted_cells_hold_separators_quotes_and_line_breaks(events):
    text = 'source,target,time\n"Doe, J.","say ""hi""",1\n"two\nlines",b,2\n'
    assert events(text) == [("Doe, J.", 'say "hi"', 1), ("two\nlines", "b", 2)]


def test_names_with_spaces_survive_tabs(events):
    assert events("Ann Lee\tBo Ng\t1\nBo Ng\tCy Oh\t2\n")[0] == ("Ann Lee", "Bo Ng", 1)


@pytest.mark.parametrize(
    ("cells", "options", "weights"),
    [
        (["1,5", "2,25"], {}, [1.5, 2.25]),
        (["1.234,5", "2"], {}, [1234.5, 2]),
        (["1,234.5", "2"], {}, [1234.5, 2]),
        (["1 234,5", "−2"], {}, [1234.5, -2]),
        (["1.234", "2.345"], {"decimal": "comma"}, [1234, 2345]),
        (["1.234", "2.345"], {"decimal": "point"}, [1.234, 2.345]),
    ],
)
def test_decimal_commas_and_grouped_digits(read_text, cells, options, weights):
    text = "source;target;weight\n" + "".join(f"a;b;{cell}\n" for cell in cells)
    assert read_text(text, **options).weight.tolist() == weights


CELLS = st.sampled_from(["1", "20", "007", "-3", "a", "b c", " d ", "é", '"q"', '"x,y"', "", "#t"])
LINES = st.lists(CELLS, min_size=3, max_size=3) | st.sampled_from([[""], ["# note"], ["1", "2"]])


@given(st.lists(LINES, max_size=12), st.sampled_from(",\t "), st.integers(1, 60))
def test_the_fast_path_agrees_with_reading_line_by_line(lines, separator, block_bytes):
    rows = [["x", "y", "z"], *[["4", "5", "6"]] * 15, *lines]
    content = "".join(separator.join(row) + "\n" for row in rows)

    def outcome():
        try:
            table = read_table(io.StringIO(content), separator=separator, header=True)
        except InputError as error:
            return str(error)
        return [table.text(each).to_list() for each in range(3)], list(table.lines), table.notes

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", block_bytes)
        fast = outcome()
        patch.setattr(delimited, "plain_rows", lambda *_: None)
        assert fast == outcome()


def test_a_padded_id_deep_in_a_file_of_numbers_keeps_its_zeros(read_text, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)
    text = "".join(f"{row} {row + 1} {row}\n" for row in range(1000)) + "007 7 1000\n"
    assert read_text(text).to_frame().row(-1) == ("007", "7", 1000)


@given(st.text("ab1270,;\t \n\"#%-./:'", max_size=60) | st.binary(max_size=30))
def test_any_content_is_read_or_refused_with_a_mend(read_text, content):
    try:
        outcome = read_text(content).origin.describe()
    except InputError as error:
        outcome = error.hint
    assert outcome


@pytest.mark.parametrize("odd", ["07", "+7", "-7", "-0", "1e3", "7.0", "0x7", "7_0", "9" * 19])
def test_one_odd_cell_among_whole_numbers_keeps_its_spelling(odd):
    rows = [f"{row},{10 ** (row % 19)},{row}" for row in range(400)]
    rows[350] = f"350,{odd},350"
    table = read_table(io.StringIO("source,target,time\n" + "\n".join(rows)))
    assert table.text(1).to_list() == [row.split(",")[1] for row in rows]
