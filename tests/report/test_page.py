import json

import numpy as np
import pytest

import graphtide as gt

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    model = "new: 0.3*random + 0.7*degree; internal: 0.5*recent(30) + 0.5*closure"
    net = gt.growth.simulate(model, nodes=1500, links_per_node=2, internal_links=0.8, rng=1)
    path = tmp_path_factory.mktemp("report") / "edges.csv"
    gt.io.write_edges(net, path)
    return path


def test_the_page_draws_its_charts_offline(run, edges, tmp_path, visit):
    result = run("report", edges, "-o", tmp_path / "report.html", "--seed", 1)
    assert result.exit_code == 0
    page = visit(tmp_path / "report.html")
    titles = page.locator("h2").all_inner_texts()
    assert titles[:3] == ["What we found", "Look a node up", "All the findings, in full"]
    assert titles[3:6] == ["What was read", "The growth law", "Rival laws"]
    assert {"Who gets chosen", "Real and simulated"} <= set(titles)
    for section in ("law", "attachment", "twins"):
        assert page.locator(f"#{section} .chart svg .role-mark path").count() > 3
    findings = page.locator("#in-full").inner_text()
    assert "friend of a friend" in findings
    assert "made a new link lately" in findings
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_users_text_stays_text(run, tmp_path, visit):
    path = tmp_path / "<b>{{ 1 + 1 }}.csv"
    rows = ["a,b,1", "b,c,1", "d,a,2", "<script>,d,3", f'"{HOSTILE}",b,4', "e,<script>,5"]
    path.write_text("\n".join([f'source,target,time,"{HOSTILE}"', *(f"{row},x" for row in rows)]))
    # An impossible law names the nodes of the choice that it rules out.
    assert run("report", path, "--model", "singleton", "-o", tmp_path / "r.html").exit_code == 0
    page = visit(tmp_path / "r.html")
    assert HOSTILE in page.locator("#in-full").inner_text()
    assert page.title() == "How <b>{{ 1 + 1 }}.csv grows"
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("a,b,1\nb,c,1\nc,a,1", "all links appear at one time"),
        ("a,b,1\nc,d,2\ne,f,3", "joins two newcomers"),
        ("a,a,1\nb,b,2", "no link between two different nodes"),
    ],
)
def test_an_unsuited_analysis_says_why_and_the_rest_appears(run, tmp_path, visit, rows, reason):
    (tmp_path / "e.csv").write_text(f"source,target,time\n{rows}\n")
    assert run("report", tmp_path / "e.csv", "-o", tmp_path / "r.html").exit_code == 0
    page = visit(tmp_path / "r.html")
    assert reason in page.locator("#law").inner_text()
    assert "Largest clique" in page.locator("#read").inner_text()


@pytest.mark.parametrize("seed", range(8))
def test_tiny_histories_of_any_shape_get_a_page(tmp_path, visit, seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 25))
    ends, times = rng.integers(7, size=(2, count)), rng.integers(6, size=count)
    net = gt.Network.from_arrays("abcdefg", *ends, times, directed=seed % 2 == 1)
    gt.report.build(net, rng=seed).save(tmp_path / "r.html")
    text = visit(tmp_path / "r.html").locator("main").inner_text()
    assert "What was read" in text
    assert not {"nan", "inf", "None"} & set(text.replace(".", " ").split())


@pytest.mark.slow
def test_a_seed_repeats_the_page_and_json_holds_the_results(run, edges, tmp_path):
    arguments = ["report", edges, "--model", "random + degree", "--twins", 4, "--seed", 3, "--json"]
    first, _ = (run(*arguments, "-o", tmp_path / name) for name in ("a.html", "b.html"))
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    answer = json.loads(first.stdout)
    assert answer["growth"]["choices"] > 0
    assert answer["twins"]["count"] == 4


def test_the_page_never_replaces_its_input(run, edges):
    before = edges.read_bytes()
    assert run("report", edges, "-o", edges).exit_code == 2
    assert edges.read_bytes() == before


@pytest.mark.parametrize("name", ["tiny.txt", "coauthor.pafit.txt"])
def test_real_histories(run, shared_data, tmp_path, visit, name):
    assert run("report", shared_data / "growth" / name, "-o", tmp_path / "r.html").exit_code == 0
    assert visit(tmp_path / "r.html").locator(".chart svg").count() >= 8
