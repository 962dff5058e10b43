"""The report in a browser: its first screen, the picture through time, and the look-up."""

import networkx as nx
import numpy as np
import pytest

import graphtide as gt

LAW = "0.3*random + 0.7*degree"
ODD_NAMES = ["</script><img src=x onerror=alert(1)>", 'Zoë "Z" O\'Neil', "\u202eשלום", "__proto__"]
SHOWN = "all => all.filter(each => getComputedStyle(each).display != 'none').length"


@pytest.fixture(scope="module")
def net():
    plain = gt.growth.simulate(LAW, nodes=150, links_per_node=2, internal_links=1, rng=1)
    names = [*ODD_NAMES, *(f"n{node}" for node in range(len(ODD_NAMES), plain.node_count))]
    return gt.Network.from_arrays(names, plain.source, plain.target, plain.time)


@pytest.fixture(scope="module")
def path(net, tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "report.html"
    gt.report.build(net, "random + degree", twins=4, rng=1).save(path)
    return path


def shown(page, selector):
    return page.locator(selector).evaluate_all(SHOWN)


def test_a_reader_steps_the_picture_and_looks_a_node_up(net, path, visit):
    page = visit(path, unfold=False)
    assert 3 <= page.locator("#findings li .sureness").count() <= 5
    for part in ("#findings", "#real", "#twin", "#step"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 800
    assert page.evaluate("document.body.scrollHeight") < 3500

    moments = []
    for move in (
        lambda: None,
        page.locator("#back").click,
        lambda: page.keyboard.press("ArrowLeft"),
        lambda: page.locator("#step").fill("3"),
        page.locator("#forth").click,
    ):
        move()
        moments.append(int(page.locator("#when").inner_text()))
        then = net.until(moments[-1])
        for panel in ("#real", "#twin"):
            assert shown(page, f"{panel} [data-link]") == then.event_count
            assert shown(page, f"{panel} [data-node]") == then.present().sum()
    assert moments[0] > moments[1] > moments[2] > moments[4] > moments[3]
    page.locator("#step").fill("21")
    page.locator("#play").click()
    page.wait_for_function("document.getElementById('step').value == 23")

    graph = nx.Graph(net.to_networkx())
    for name in (*ODD_NAMES, "n77"):
        page.locator("#lookup input").fill(name)
        assert page.locator("#node h3").text_content() == name
        assert f"It has had {graph.degree[name]} partners" in page.locator("#node").inner_text()
    listed = page.locator("#node div div", has_text="Likeliest next").locator("bdi")
    ahead = gt.growth.forecast(net, "random + degree", node="n77", top=5, runs=40, rng=1)
    assert listed.all_text_contents() == [link.target for link in ahead.links]
    page.locator("#lookup input").fill("ZOE")
    page.keyboard.press("Enter")
    assert page.locator("#node h3").text_content() == ODD_NAMES[1]
    page.locator("#lookup input").fill("nobody")
    assert "no such node" in page.locator("#matches").inner_text()
    page.locator('#real [data-node="149"]').click()
    assert page.locator("#node h3").text_content() == "n149"
    assert page.locator("#real [data-link].chosen").count() == graph.degree["n149"]
    assert page.locator("img").count() == 0

    page.locator('#findings a[href="#changes"]').click()
    assert page.locator("#changes > details[open]").count() == 1
    folds = page.locator("details:not([open])")
    before = folds.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert folds.count() == 0 < before
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folds.count() == before


@pytest.mark.parametrize("width", [390, 1280])
def test_charts_fill_the_column_and_nothing_scrolls_sideways(path, visit, width):
    page = visit(path, width)
    page.locator("#lookup input").fill(ODD_NAMES[0])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    filled = page.locator(".chart:visible").evaluate_all(
        "all => all.map(c => c.querySelector('svg').getBoundingClientRect().width / c.clientWidth)"
    )
    assert len(filled) > 8
    assert 0.9 < min(filled) <= max(filled) < 1.01


def test_without_scripts_the_findings_and_the_last_picture_show(net, path, browser):
    context = browser.new_context(java_script_enabled=False, offline=True)
    page = context.new_page()
    page.goto(path.as_uri())
    assert page.locator("#findings li").first.is_visible()
    assert page.locator("#real [data-node]:visible").count() == net.node_count
    assert page.locator("button:visible, input:visible").count() == 0
    context.close()


def test_links_that_have_ended_are_not_drawn(tmp_path, visit):
    rng = np.random.default_rng(0)
    source, target = np.array(nx.gnm_random_graph(60, 300, seed=1).edges).T
    time = rng.integers(20, size=300)
    end = np.where(rng.random(300) < 0.3, np.inf, time + rng.integers(1, 8, size=300))
    net = gt.Network.from_arrays(range(60), source, target, time, end=end)
    gt.report.build(net, "random", twins=4, rng=1).save(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    for step in (None, "9", "3"):
        if step:
            page.locator("#step").fill(step)
        live = net.at(int(float(page.locator("#when").inner_text()))).event_count
        assert shown(page, "#real [data-link]") == live
        assert f"{live} live links" in page.locator("#real .counts").inner_text()
    assert page.locator("#twin .ended").count() > 0


def test_long_names_are_told_apart_and_one_time_has_no_course(tmp_path, visit):
    names = ["🙂" * 300 + "a", "🙂" * 300 + "b", "constructor"]
    net = gt.Network.from_arrays(names, [0, 1], [1, 2], [5, 5])
    gt.report.build(net, rng=1).save(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.locator(".subtitle").inner_text() == "3 nodes and 2 links, at one time (5)"
    for name, partners in zip(names, ("1 partner.", "2 partners.", "1 partner."), strict=True):
        page.locator("#lookup input").fill(name)
        assert page.locator("#node h3").text_content()[-1] == name[-1]
        assert f"It has had {partners}" in page.locator("#node").inner_text()
        assert page.locator("#node svg").count() == 0
