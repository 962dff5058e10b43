import io

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.events.model.formula import parse
from tests.reference import events as slow
from verification.event_logs import WEIGHTS, mail

MODEL = "1.5*inertia(4) + 0.4*popularity + 0.3*rank + -0.5*newcomer"


def every_pair(net, times):
    sources, targets = (
        net.labels.gather(net.modes.nodes(side)) if net.two_mode else net.labels for side in (0, 1)
    )
    rows = [(i, j, time) for time in times for i in sources for j in targets]
    return pl.DataFrame(rows, ["source", "target", "time"], orient="row")


def slow_probability(net, source, target, time, listed=False):
    found = slow.probabilities(net, "target", parse(MODEL)["target"], source, time, listed)
    if (source, target) in found or source == target:
        return found.get((source, target), 0.0)
    named = len(net.modes.nodes(1)) if net.two_mode else net.node_count - 1
    return found[source, slow.NEW] / max(len(found) - 1, named - (len(found) - 1))


@pytest.mark.parametrize("shape", ["directed", "undirected", "two-mode"])
@pytest.mark.parametrize("listed", [False, True])
def test_scores_equal_brute_force_in_the_order_given(small_log, shape, listed):
    net = small_log(2, shape)
    model = gt.events.fit(net, MODEL, candidates=("seen", "all")[listed])
    rows = every_pair(net, [30, 3, -1, 9]).sample(fraction=1, shuffle=True, seed=1)
    found = gt.events.score(net, model, rows).to_frame()
    assert found.drop("probability").equals(rows)
    expected = [
        slow_probability(net, net.index_of(i), net.index_of(j), time, listed)
        for i, j, time in rows.rows()
    ]
    assert found["probability"].to_list() == pytest.approx(expected, rel=1e-5)
    totals = found.group_by("source", "time").agg(pl.col("probability").sum())["probability"]
    assert totals.max() <= 1 + 1e-6


def test_nothing_at_or_after_a_rows_time_counts(small_log):
    net = small_log(3, events=40)
    model, rows = gt.events.fit(net, MODEL), every_pair(net, [3])
    before = net.window(None, 3).without_isolates()
    assert before.node_count < net.node_count
    whole, cut = (gt.events.score(each, model, rows).probability for each in (net, before))
    assert whole == pytest.approx(cut)


def test_a_saved_model_scores_each_sides_own_ids(run, tmp_path):
    edges, rows, model, out = (tmp_path / name for name in ("e.csv", "r.csv", "m.json", "o.csv"))
    edges.write_text("source,target,date\n1,1,2020-01-01\n2,1,2020-01-02\n2,2,2020-01-03\n")
    rows.write_text("Date;Target;Source\n14.01.2020;1;1\n14.01.2020;2;1\n14.01.2020;9;7\n")
    run("events", "fit", edges, "--two-mode", "--model", "1*inertia + 0*newcomer", "-o", model)
    run("events", "score", edges, "--two-mode", "--model", model, "--pairs", rows, "-o", out)
    found = pl.read_csv(out)
    assert found.drop("probability").rows()[0] == (1, 1, "2020-01-14")
    assert found["probability"].to_list() == pytest.approx(
        [np.e / (np.e + 2), 1 / (np.e + 2), 1 / 6]
    )
    refused = run("events", "score", edges, "--model", model, "--pairs", rows)
    assert (refused.exit_code, "--two-mode" in refused.stderr) == (2, True)


def test_a_model_of_listed_nodes_needs_their_table():
    def read(**options):
        return gt.read(io.StringIO("source,target,time\na,b,1\n"), directed=True, **options)

    net = read(nodes_file=io.StringIO("id,age\na,1\nb,2\nc,3\n"))
    model = gt.events.fit(net, "random")
    rows = pl.DataFrame({"source": ["a"], "target": ["c"], "time": [5]})
    assert gt.events.score(net, model, rows).probability == (0.5,)
    with pytest.raises(InputError, match="nodes_file="):
        gt.events.score(read(), model, rows)
    with pytest.raises(InputError, match="none of the candidates"):
        gt.events.score(net, model, rows.with_columns(target=pl.lit("z")))


@pytest.mark.parametrize("shape", ["directed", "undirected", "two-mode"])
@pytest.mark.parametrize("seed", range(3))
def test_ranks_follow_the_benchmarks_protocol(small_log, shape, seed):
    net = small_log(seed, shape, events=60)
    net = gt.Network.from_arrays(
        [*net.labels, "late", "never"],
        [*net.source, 0],
        [*net.target, 7],
        [*(net.time // 3), 30],
        directed=net.directed,
        side=net.modes and [*net.modes.side, 1, 1],
    )
    events = slow.Past(net, np.inf).events
    cut = np.quantile(net.time[net.source != net.target], 0.85, method="lower")
    targets = net.modes.nodes(1) if net.two_mode else range(net.node_count)

    def mrr(score):
        ranks = []
        for i, j, time in (event for event in events if event[2] > cut):
            rivals = [k for k in targets if k != i and (i, k, time) not in events]
            gaps = np.array([score(i, k, time) - score(i, j, time) for k in rivals])
            ranks.append(1 + (gaps > 1e-9).sum() + (abs(gaps) <= 1e-9).sum() / 2)
        return pytest.approx(np.mean(1 / np.array(ranks)))

    found = gt.events.evaluate(net, MODEL)
    baselines = {each.name: each.mrr for each in found.baselines}
    assert found.mrr == mrr(lambda *row: slow_probability(net, *row))
    assert baselines["EdgeBank"] == mrr(lambda i, j, t: int(bool(slow.Past(net, t).times(i, j))))
    assert baselines["recency"] == mrr(
        lambda i, j, t: max(slow.Past(net, t).times(i, j), default=-1)
    )


def test_the_test_part_changes_no_weight():
    net = mail(2, nodes=40)
    target = np.where(net.time > 1300, (net.source + 1) % 40, net.target)
    time = np.where(net.time > 1300, 50 * net.time, net.time)
    other = gt.Network.from_arrays(net.labels, net.source, target, time, directed=True)
    one, two = (gt.events.evaluate(each, rng=1) for each in (net, other))
    assert one.fit.model == two.fit.model
    assert one.mrr != two.mrr


def test_stated_probabilities_come_true():
    found = gt.events.evaluate(mail(3, 40, 8000, weights=(1, 4, 0.5)), " + ".join(WEIGHTS), rng=1)
    assert found.mrr > max(each.mrr for each in found.baselines)
    for each in found.calibration:
        assert abs(each.came - each.stated) < 3.5 * np.sqrt(each.stated / each.candidates)


def read_text(text, **options):
    return gt.read(io.StringIO(text), directed=True, **options)


def scored(net, rows, model="1.0986123*reciprocity"):
    model = gt.events.fit(net, model, candidates="all")
    return gt.events.score(net, model, rows).to_frame()


@pytest.mark.parametrize(
    ("edges", "options", "rows"),
    [
        ("from,to,date\na,b,01/02/2020\nc,a,13/02/2020", {}, "from,to,date\nb,a,03/02/2020"),
        ("from,to,date\na,b,02/01/2020\nc,a,02/13/2020", {}, "from,to,date\nb,a,02/03/2020"),
        (
            "from,to,date\na,b,2020-02-01\nc,a,2020-02-13",
            {"dates": "day-first"},
            "from,to,date\nb,a,03/02/2020",
        ),
        (
            "from!to!date\na!b!01x02x2020\nc!a!13x02x2020",
            {"separator": "!", "time_format": "%dx%mx%Y"},
            "from!to!date\nb!a!03x02x2020",
        ),
        (
            "from!to!date\na!b!01x02x2020\nc!a!13x02x2020",
            {"separator": "!", "time_format": "%dx%mx%Y"},
            "source,target,time\nb,a,2020-02-03",
        ),
        (
            "got,gave,on\nb,a,2020-02-01\na,c,2020-02-13",
            {"source": "gave", "target": "got", "time": "on"},
            "on,got,gave\n2020-02-03,a,b",
        ),
    ],
)
def test_the_rows_to_score_are_read_as_the_events_were(edges, options, rows, tmp_path):
    (path := tmp_path / "rows.csv").write_text(rows)
    found = scored(read_text(edges, **options), path)
    assert found.rows() == [("b", "a", "2020-02-03", pytest.approx(0.75))]


def test_a_date_and_a_time_of_day_make_one_time():
    net = read_text("from,to,date\na,b,2020-02-01 09:00\nc,a,2020-02-13 09:00")
    rows = io.StringIO("date,time,from,to\n2020-02-01,09:00,b,a\n2020-02-01,09:01,b,a")
    assert scored(net, rows)["probability"].to_list() == pytest.approx([0.5, 0.75])
    assert scored(net, io.StringIO("from,to,date\nb,a,2020-02-02"))["time"][0] == "2020-02-02"


def test_a_model_of_hours_needs_its_zone():
    edges = "from,to,time\na,b,1600000000\nc,a,1600003600"
    model = gt.events.fit(read_text(edges, time_zone="Asia/Tokyo"), "product(inertia, hours(9-17))")
    with pytest.raises(InputError, match="Asia/Tokyo"):
        gt.events.score(read_text(edges), model, io.StringIO(edges))


@pytest.mark.parametrize("header", ["", "id\n", "Full name\n", "person\n"])
@pytest.mark.parametrize("ids", ["a,b,c,d,e", "A Li,B Wu,C Ng,D Ho,E Yi", "1,2,3,4,5"])
def test_a_list_of_ids_gives_the_candidates(header, ids):
    one, other, *_ = ids = ids.split(",")
    nodes = io.StringIO(header + "\n".join(reversed(ids)))
    net = read_text(f"source,target,time\n{one},{other},1", nodes_file=nodes)
    assert net.attributes is None
    assert gt.events.fit(net, "random").log_likelihood == pytest.approx(-np.log(4))


def test_a_listed_node_without_a_spell_is_a_candidate_throughout():
    net = read_text(
        "source,target,time\na,b,1\nb,c,5",
        nodes_file=io.StringIO("id\na\nb\nc\nd\ne"),
        spells_file=io.StringIO("node,start,end\nc,3,\nd,0,4"),
    )
    rows = io.StringIO("source,target,time\na,e,2\na,c,2\na,d,5\na,c,5")
    found = scored(net, rows, "random")
    assert found["probability"].to_list() == pytest.approx([1 / 3, 0, 0, 1 / 3])


def test_covariates_pass_over_an_index_and_remarks():
    net = read_text("source,target,time\na,b,1\nc,a,2", decimal="point")
    table = io.StringIO(',source,target,km,note\n0,a,b,"1,000",seen\n1,a,z,5,\n')
    found = gt.events.fit(net, "0.001*covariate(km)", candidates="all", covariates=table)
    assert found.log_likelihood == pytest.approx(np.log(np.e / (np.e + 1) / 2))


@pytest.mark.parametrize("directed", [False, True])
def test_ranks_do_not_depend_on_how_the_rows_are_cut_into_blocks(directed, monkeypatch):
    source, step = np.random.default_rng(1).integers([[20], [3]], size=(2, 600))
    target, time = (source + 1 + step) % 20, np.arange(600) // 6
    net = gt.Network.from_arrays(range(20), source, target, time, directed=directed)
    whole = gt.events.evaluate(net, "target: 2*inertia", rng=1)
    monkeypatch.setattr("graphtide.events.data.sweep._BLOCK_ROWS", 70)
    in_blocks = gt.events.evaluate(net, "target: 2*inertia", rng=1)
    assert (in_blocks.events, in_blocks.mrr) == (whole.events, pytest.approx(whole.mrr))
