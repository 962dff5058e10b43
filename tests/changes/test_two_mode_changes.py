"""Changes and alarms where users pick items."""

import json
from dataclasses import replace

import numpy as np
import pytest

import graphtide as gt
from graphtide import changes, generators
from graphtide.changes import _contrasts, _embedding
from graphtide.changes._frames import frames_of
from graphtide.changes.adjacency_plots import before_and_after
from graphtide.changes.baselines import _latent_walk
from graphtide.changes.baselines._graphs import adjacency_of
from graphtide.network import snapshots


def switching(seed=1):
    net = generators.planted_blocks(150, 24, second_side=40, change_at=14, moved=0.06, rng=seed)
    moved = net.attributes["block"] != net.attributes["last_block"]
    return net, set(net.labels.filter(moved))


def as_ratings(net, path, header="user_id,item_id,time"):
    """Each side numbers its own nodes from 0."""
    rows = zip(net.source, net.target - net.modes.counts[0], net.time, strict=True)
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows), ""]))
    return path


def prefixed(nodes, prefixes=("user:", "item:")):
    return {prefixes[node >= 150] + str(node % 150) for node in map(int, nodes)}


def links_a_step(path, *every, **reading):
    records = changes.watch(path, *every, steps=True, **reading)
    return [each["links"] for each in records if each["type"] == "step"]


def test_the_command_names_who_switched_on_both_sides(run, tmp_path):
    net, moved = switching()
    done = run("changes", as_ratings(net, tmp_path / "r.csv"), "--every", 1, "--json")
    [change] = json.loads(done.stdout)["changes"]
    assert (change["time"], change["kind"]) == (14, "community")
    assert set(change["nodes"][: len(moved)]) == prefixed(moved)


@pytest.mark.parametrize("step", [0, 3])
def test_the_memory_of_those_who_stay_gives_the_noise_of_a_long_mean(step):
    rng, stay = np.random.default_rng(1), 5
    arrivals = rng.normal(size=(60 + stay - 1, 400)) / np.sqrt(stay)
    tilts = np.lib.stride_tricks.sliding_window_view(arrivals, stay, axis=0).sum(axis=2)
    own = rng.normal(size=tilts.shape) + step * (np.arange(60) >= 30)[:, None]
    for vectors, inflation in ((own + tilts, (1 + stay) / 2), (own, 1)):
        memory = _contrasts.memory_over(vectors @ vectors.T, np.zeros(60, int), stay)
        assert (1 + memory) / (1 - memory) == pytest.approx(inflation, rel=0.15)


def test_neither_direction_nor_the_order_of_the_sides_matters():
    net, _ = switching()
    turned = net.as_two_mode(1 - net.modes.side)
    found = [changes.detect(each, 1).changes[0] for each in (net, net.as_directed(), turned)]
    assert found[0] == found[1]
    assert found[2].nodes == found[0].nodes
    assert found[2].effect == pytest.approx(found[0].effect, rel=1e-4)


@pytest.mark.parametrize("sizes", [(40, 12), (330, 400)])
def test_the_embedding_is_the_singular_vectors_of_the_sides_table(sizes):
    net = generators.planted_blocks(sizes[0], 10, second_side=sizes[1], mean_degree=3, rng=2)
    pooled, sides = net.to_scipy(), [net.modes.nodes(0), net.modes.nodes(1)]
    damping = 1 / np.sqrt(pooled.sum(axis=0) + 1)
    latent = _embedding.embed_sides(pooled, damping, sides, pairs_repeat=False)
    left, values, right = np.linalg.svd(
        (pooled.toarray() * np.outer(damping, damping))[sides[0]][:, sides[1]]
    )
    expected = left[:, 1:4] * values[1:4] @ right[1:4] / 2
    assert latent[sides[0], :3] @ latent[sides[1], :3].T == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("embedding", ["spectral", "random-walk"])
@pytest.mark.parametrize("recovery", ["product", "distance"])
def test_the_latent_walk_only_crosses_between_the_sides(embedding, recovery):
    net, _ = switching()
    graph = adjacency_of(frames_of(snapshots(net, 1))[0], False)
    method = changes.LatentWalk(embedding=embedding, recovery=recovery)
    vectors = _latent_walk.stationary_vectors(graph, method)
    assert (graph.is_second == (graph.nodes >= 150)).all()
    assert vectors[:, graph.is_second].sum(axis=1) == pytest.approx([0.5] * 3)
    assert vectors.sum(axis=1) == pytest.approx([1] * 3)


@pytest.mark.parametrize("method", ["latent-walk", "lad"])
def test_a_baseline_finds_a_new_hub_whatever_the_direction(method):
    net = generators.planted_blocks(150, 24, second_side=40, mean_degree=5, rng=3)
    taken = (net.time >= 14) & (np.arange(net.event_count) % 5 == 0)
    net = replace(net, target=np.where(taken, 160, net.target).astype(np.int32))
    found = [changes.detect(each, 1, method=method) for each in (net, net.as_directed())]
    assert found[0].changes == found[1].changes
    assert found[0].strongest(1)[0].time == 14
    assert found[0].strongest(1)[0].nodes[:1] == (("160",) if method == "latent-walk" else ())


def test_the_picture_has_one_side_down_and_the_other_across():
    net, _ = switching()
    found = changes.detect(net, 1)
    layers = before_and_after(net, found, found.changes[0])[0].to_dict()["layer"]
    sizes = [len(layers[0]["encoding"][axis]["scale"]["domain"]) for axis in "yx"]
    assert (sizes, len(layers)) == ([48, 40], 3)


@pytest.mark.parametrize("second_side", [1, 2])
def test_a_side_of_a_node_or_two_can_be_tested(second_side):
    net = generators.planted_blocks(
        60, 12, second_side=second_side, blocks=1, mean_degree=0.5, rng=1
    )
    assert not changes.detect(net, 1).changes


@pytest.mark.parametrize(
    ("header", "flags", "prefixes"),
    [
        ("user_id,item_id,time", [], ("user:", "item:")),
        ("source,target,time", ["--two-mode"], "LR"),
    ],
)
def test_watch_takes_two_modes_from_headers_or_the_flag(run, tmp_path, header, flags, prefixes):
    net, moved = switching()
    done = run("watch", as_ratings(net, tmp_path / "r.csv", header), "--every", 1, *flags)
    [alarm] = map(json.loads, done.stdout.splitlines())
    assert (alarm["time"], alarm["kind"]) == (14, "community")
    assert set(alarm["nodes"][:4]) <= prefixed(moved, prefixes)


def test_a_checkpoint_keeps_the_sides(tmp_path):
    net, _ = switching()
    path, state = tmp_path / "r.csv", tmp_path / "state"
    first = list(changes.watch(as_ratings(net.until(11), path), 1, steps=True, checkpoint=state))
    rest = changes.watch(as_ratings(net, path), 1, steps=True, checkpoint=state, finish=True)
    assert first + list(rest) == list(changes.watch(path, 1, steps=True))


def test_alarms_lead_to_communities_though_only_they_have_prefixes(tmp_path):
    net, moved = switching()
    gt.io.write(net, path := tmp_path / "r.csv")
    alarms = list(changes.watch(path, 1))
    assert all(name[0] in "LR" for name in alarms[0]["nodes"])
    found = gt.workflows.communities_around(gt.read(path), alarms, rng=1)
    assert set(found.moved) == moved
    assert {move.node for move in found.nodes if move.rank and move.rank <= 4} <= moved


def late(row, early, later):
    """Past the rows that settle how a stream is read."""
    return early if row < 1100 else later


STREAMS = {
    "ids that clash only later": (
        "user,item,time",
        lambda r, t: f"{r % 7},{late(r, 100, 0) + r % 5},{t}",
        {},
    ),
    "one mode by force": (
        "user,item,time",
        lambda r, t: f"{r % 7},{r % 5},{t}",
        {"two_mode": False},
    ),
    "items first": ("time,movieId,userId", lambda r, t: f"{t},{r % 7},{r % 5}", {}),
    "columns of modes": (
        "source,target,time,source_mode,target_mode",
        lambda r, t: f"{r % 7},{r % 5},{t},ant,plant",
        {},
    ),
    "a list of features": (
        "user_id,item_id,timestamp,state_label,comma_separated_list_of_features",
        lambda r, t: f"{r % 7},{r % 5},{t}.0,0,0.1,0.{r},-0.3",
        {},
    ),
    "lists of authors": (
        "paper,authors,time",
        lambda r, t: f"p{r}," + ";".join(f"a{k}" for k in range(1 + r % 3)) + f",{t}",
        {},
    ),
    "a row a group": ("authors,time", lambda r, t: f"a{r % 3};b{r % 4},{t}", {}),
    "lists that come later": (
        "source,target,time",
        lambda r, t: f"s{r % 7},t{r % 5}{late(r, '', f'/u{r % 11}/v')},{t}",
        {"split": "/"},
    ),
    "recipients that come later": (
        "sender,recipients,time",
        lambda r, t: f"s{r % 7},s{r % 5}{late(r, '', ';u;v')},{t}",
        {},
    ),
    "lists kept whole": (
        "sender,recipients,time",
        lambda r, t: f"s{r % 7},a;b,{t}",
        {"split": False},
    ),
    "floats that come later": (
        "source,target,time",
        lambda r, t: f"{r % 7},{r % 5}{late(r, '', '.0' * (r % 2))},{t}",
        {},
    ),
    "versions": (
        "source,target,time",
        lambda r, t: f"{late(r, ('1.5', '1.0')[r % 2], '1.0')},{('1', '2.0', '2')[r % 3]},{t}",
        {},
    ),
    "zero weights": ("user,item,weight,time", lambda r, t: f"{r % 7},{r % 5},{r % 5},{t}", {}),
}


@pytest.mark.parametrize("name", STREAMS)
def test_watch_sees_the_links_that_read_does(tmp_path, name):
    header, line, reading = STREAMS[name]
    path = tmp_path / "stream.csv"
    path.write_text("\n".join([header, *(line(row, row // 300) for row in range(1800)), ""]))
    expected = [len(each.links().source) for each in snapshots(gt.read(path, **reading), 1)]
    assert links_a_step(path, 1, **reading) == expected


def test_a_list_is_one_row_and_so_one_step(tmp_path):
    (path := tmp_path / "mail.csv").write_text("sender,recipients\n" + "a,b;c;d\nb,a\n" * 4)
    assert links_a_step(path, 2, directed=True) == [4] * 4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_any_small_history_gets_an_answer_that_names_its_own_nodes(seed):
    rng = np.random.default_rng(seed)
    users, items = rng.choice([1, 2, 5, 40, 2000], 2)
    count, side = rng.choice([12, 60, 600]), np.repeat([0, 1], [users, items])
    source, target, time = (rng.integers(top, size=count) for top in (users, items, 16))
    target[(time >= 9) & (rng.random(count) < 0.5)] = 0
    weight = rng.lognormal(0, 2, count) if seed % 2 else None
    net = gt.Network.from_arrays(
        range(len(side)), source, users + target, time, weight=weight, side=side
    )
    if seed % 3 == 0:
        net = net.with_spells(np.arange(len(side)), np.zeros(len(side), np.int64))
    linked = set(net.without_isolates().labels)
    for method in ("calibrated", "latent-walk", "lad"):
        found = changes.detect(net, 1, method=method)
        assert np.isfinite([score for score in found.scores if score is not None]).all()
        assert all(linked.issuperset(change.nodes) for change in found.changes)
