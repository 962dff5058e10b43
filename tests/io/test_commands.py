"""``info`` and ``example``, and what a user is told about a faulty file."""

import gzip
import json
from pathlib import Path

import pytest

HEAD = "source,target,time\n"
MATRIX = "%%MatrixMarket matrix coordinate pattern symmetric\n"


def test_info_counts_and_says_what_it_took(run):
    text = "# a note\n" + HEAD + "a,b,3\nb,a,1\nc,c,2\nb,c,4\n"
    result = run("info", "-", "--json", stdin=gzip.compress(text.encode()))
    found = json.loads(result.stdout)
    assert [found[key] for key in ("nodes", "events", "links", "start", "end")] == [3, 4, 2, 1, 4]
    assert "time = time (column 3)" in result.stderr
    assert "1 comment (line 1)" in result.stderr
    assert json.loads(run("info", "-", "--json", "--directed", stdin=text).stdout)["links"] == 3
    assert run("info", "-", stdin=text).stdout.startswith("standard input: undirected")


@pytest.mark.parametrize(
    ("text", "line", "cause", "flags"),
    [
        (HEAD + "a,b,01/02/2004\n", 2, "2004-02-01 if day-first", ["--dates", "day-first"]),
        (HEAD + "a,b,13/02/2004\na,b,02/13/2004\n", 3, "can only be month-first", []),
        (HEAD + "a,b,2004-02-28\na,b,2004-02-30\n", 3, "is not a time", ["--no-time"]),
        (HEAD + "a,b,2004-02-03 10:00Z\na,b,2004-02-03 10:00\n", 3, "zone", ["--time-zone", "UTC"]),
        (HEAD + "a,b,1\n\nb,c,soon\nc,d,3\n", 4, "'soon'", ["--no-time"]),
        (HEAD + "a,b,1\nb,c,inf\n", 3, "not a finite number", ["--no-time"]),
        (HEAD + "a,b,1\nb,c,\n", 3, "is empty", ["--no-time"]),
        (HEAD + "a,b,1\n,c,2\n", 3, "source (column 1) is empty", []),
        (HEAD + "a,b,1\nb,c\n", 3, "has 2 cells", []),
        (HEAD + "a,b,1\nb,c,2,3\nc,d,4\n", 3, "has 4 cells", []),
        (HEAD + '"a,b,1\nb,c,2\n', 2, "a quote opens here", []),
        (HEAD + "a,b,1\nb\0,c,2\n", 3, "not text", []),
        ("1 2 x\n2 3 11\n3 4 12\n", 1, "'x'", ["--no-time"]),
        ("1 2 3 # first\n2 3 4\n3 4 5\n", 1, "has 5 cells", []),
        ("u,v,time,time\n1,2,3,4\n", 1, "cannot tell which", ["--time", "4"]),
        ("1 2 3 4 5\n2 3 4 5 6\n", 1, "cannot tell which", ["--time", "5"]),
        ("a,b,1,0.5\nb,c,2,0.7\nc,d,2,0.9\n", 1, "cannot tell which", ["--time", "3"]),
        ("a,b,3\nb,c,4\nnote,c,\n", 3, "is empty", []),
        ("target,time,weight\na,1,0.5\n", 1, "no column is left to hold the source", []),
        ("u,v,x\na,b,0.5\n", 1, "times or weights", ["--weight", "3"]),
        ("u;v;time\na;b;1.234\n", 2, "thousands separator", ["--decimal", "point"]),
        ("u,v,weight\na,b,1\nb,c,n/a\n", 3, "'n/a'", ["--ignore", "3"]),
        ("u,v,start,end\na,b,5,4\n", 2, "before it begins", ["--ignore", "4"]),
        ("a:b\nb:c\n", 1, "one column", ["--separator", ":"]),
        ("", 1, "it is empty", []),
        ("# nothing\n", 1, "only comments", []),
        (HEAD, 1, "no rows of data", []),
    ],
)
def test_a_fault_names_the_line_the_cause_and_a_flag_that_works(
    run, tmp_path, text, line, cause, flags
):
    path = tmp_path / "edges.csv"
    path.write_text(text)
    result = run("info", path, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"edges.csv, line {line}: " in result.stderr
    assert cause in result.stderr
    if flags:
        assert flags[0] in result.stderr
        assert run("info", path, *flags).exit_code == 0


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (MATRIX + "3 3 5\n2 1\n", [], "promises 5 entries, and 1 follow"),
        (MATRIX + "2 1\n3 1\n", [], "no size line"),
        ('{"source": 1, "target": 2}\n', [], "this is JSON"),
        (gzip.compress(b"1 2 3\n", mtime=0)[:-5], [], "cut short"),
        ("1 2 3\n", ["--time", "when"], "no column 'when'"),
        ("1 2 3\n", ["--source", "1", "--target", "1"], "both source and target"),
        ("1 2 3\n", ["--time", "3", "--no-time"], "not both"),
        ("1 2 3\n", ["--encoding", "klingon"], "not a text encoding"),
        ("1 2 3\n", ["--sheet", "1"], "not a workbook"),
        ("1 2 3\n", ["--nodes-file", "."], "this is a folder"),
        ("1 2 3\n", ["--nodes-file", "absent.csv"], "absent.csv"),
    ],
)
def test_other_faults_exit_with_status_2(run, content, flags, cause):
    result = run("info", "-", *flags, stdin=content)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("pubmed", [19_717, 44_335, 1967, 2010]),
        ("collegemsg", [1_899, 59_835, "2004-04-15T14:56:00", "2004-10-26T07:52:00"]),
    ],
)
def test_the_examples_are_read_without_flags(run, name, facts):
    found = json.loads(run("info", run("example", name).stdout.strip(), "--json").stdout)
    assert [found[key] for key in ("nodes", "events", "start", "end")] == facts


def test_pubmed_takes_its_nodes_file(run):
    edges = Path(json.loads(run("example", "pubmed", "--json").stdout)["path"])
    result = run("info", edges, "--nodes-file", edges.with_name("pubmed-nodes.csv.gz"), "--json")
    assert json.loads(result.stdout)["attributes"] == ["label"]
    assert "No attributes" not in result.stderr


def test_an_unknown_example_lists_the_known(run):
    result = run("example", "enron")
    assert result.exit_code == 2
    assert "'pubmed', 'collegemsg'" in result.stderr
