"""Tables in Markdown and LaTeX."""

import html
import re

import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import graphtide as gt
from graphtide.results import Text, TextTable
from graphtide.results.markup import to_latex, to_markdown

MARKS = st.text("\\`*_{}[]()<>#+-.!|&~$%^=:;/@\"' a1", min_size=1).map(str.strip).filter(bool)


@given(MARKS)
@example("<b>[a](http://b) &amp; a\\|b")
@example("1. a")
def test_markdown_shows_any_text_as_it_is(text):
    written = to_markdown([TextTable([text], [[text]]), Text(text)])
    page = MarkdownIt().enable(["table", "strikethrough"]).render(written)
    shown = re.findall(r"<(?:th|td|p)\b[^>]*>([^<]*)</", page)
    assert list(map(html.unescape, shown)) == [text] * 3


@given(MARKS)
def test_latex_has_no_command_or_mark_but_its_own(text):
    row = to_latex([TextTable(["a"], [[text]])]).splitlines()[6].removesuffix(r" \\")
    bare = re.sub(r'\\[&%$#_{}]|\\text[a-z]+\{"?\}|\{[\[*]?\}', "a", row)
    assert not re.search(r"[\\&%$#_{}^~\[*<>|]|--", bare)


def test_any_table_can_be_written_for_a_paper(run, tmp_path):
    frame = pl.DataFrame({"a_b": ["50% & up", None], "n": [-1.5, 2.0]})
    gt.io.write_table(frame, tmp_path / "t.TEX")
    assert (tmp_path / "t.TEX").read_text().splitlines()[2:-1] == [
        r"\noindent\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & n \\",
        r"\midrule",
        r"50\% \& up & $-$1.5 \\",
        r" & 2 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    (edges := tmp_path / "e.csv").write_text("source,target,time\na,b,1\nb,c,2\n")
    run("stats", edges, "-o", tmp_path / "t.md")
    assert (tmp_path / "t.md").read_text() == gt.measures.stats(gt.read(edges)).to_markdown()
    assert "writes a network" in run("convert", edges, "-o", tmp_path / "e.md").stderr
