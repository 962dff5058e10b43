"""Every command on users and movies whose ids overlap. Each package tests its own in depth."""

import json
from contextlib import chdir

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.cli._contents import QUESTIONS

USERS, MOVIES = 24, 8
RNG = np.random.default_rng(3)
EVENTS = [
    *((user, user % MOVIES, user) for user in range(USERS)),
    *((RNG.integers(USERS), RNG.integers(MOVIES), time) for time in range(USERS, 160)),
]
LINKS = len({event[:2] for event in EVENTS})
BOTH = f"{USERS} users and {MOVIES} movies"
ALL_REACHED = f"of {USERS} users and {MOVIES} of {MOVIES} movies"

ANSWERS = {
    "info r.csv": f"nodes {USERS + MOVIES} users {USERS} movies {MOVIES}",
    "stats r.csv": f"Density {LINKS / USERS / MOVIES:.4g}",
    "fit r.csv --model random": "New users (16 choices",
    "events ends r.csv --every 40 --model four_cycles": "four_cycles",
    "events evaluate r.csv --model inertia": f"first 10 of {MOVIES} in",
    "events simulate r.csv --model inertia --seed 1": "largest degree",
    "events predict r.csv --model log(popularity)": "The likeliest new pairs",
    "attachment r.csv": "Internal links picking movies",
    "powerlaw r.csv --side users": "The tail starts at user degree",
    "rmse r.csv --grid 0 0.1 3": f"over {16 + 2 * (LINKS - USERS)} choices",
    "changes r.csv --start 24 --every 8": "No change",
    "watch r.csv --every 8": BOTH,
    "communities r.csv --every 200 --seed 1": f"Modularity 0 {USERS} {MOVIES} {LINKS}",
    "structure r.csv": "Users Movies Links",
    "distances r.csv r.csv": f"They share {USERS + MOVIES} node names. Edit distance 0",
    "reach r.csv --from user:0": f"of {USERS - 1} users and {MOVIES} of {MOVIES} movies",
    "journey r.csv --from user:0 --to movie:0": "user:0 movie:0",
    "reachability r.csv": "users to movies",
    "flood r.csv --from user:0": ALL_REACHED,
    "spread r.csv --from user:0 --probability 1": ALL_REACHED,
    "route r.csv --pair user:0 user:8 --json": '"within_sides": 1',
    "chance r.csv --measure clustering --seed 1": "Every shuffled link joins users to movies",
    "uncertain likely.csv": "Four-cycle clustering",
    "resilience r.csv --link-failure 0 --json": '"expected_loss": 0',
    "faults pair.csv --client user:1 --server movie:1 --link-failure 0.25": "0.25",
    "diagnose pair.csv alarms.csv --sweeps 20 --seed 1": "movie:1",
    "triggers typed.csv --topology pair.csv": "from 2 devices",
    "readings r.csv --states s.csv --flows f.csv": f"by {USERS + MOVIES} readings",
}
REFUSALS = {
    "powerlaw r.csv": "--side user or --side movie",
    "fit r.csv --model triangles": "closure",
    "chance r.csv --measure top_clique": "clique",
    "events fit r.csv --model reciprocity": BOTH,
    "feta job.json": BOTH,
}
NETWORKS = [
    "convert r.csv",
    "shuffle r.csv --keep degrees",
    "grow --like r.csv --model degree",
    "generate blocks --nodes 60 --second-side 40 --snapshots 2",
]
PROPOSALS = {
    "forecast r.csv --model degree --runs 40": "links",
    "design r.csv --budget 2": "contacts",
}
OTHERS = {"compare", "report", "reconstruct", "survey"}
TAKE_NO_NETWORK = {"example", "outages", "dbn", "fill", "wireless"}


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with chdir(tmp_path):
        ratings = pl.DataFrame(EVENTS, ["userId", "movieId", "timestamp"], orient="row")
        ratings.write_csv("r.csv")
        pairs = ratings.drop("timestamp").unique(maintain_order=True)
        pairs.with_columns(probability=0.5).write_csv("likely.csv")
        (tmp_path / "pair.csv").write_text("userId,movieId\n1,1\n")
        (tmp_path / "alarms.csv").write_text("time,movie:1\n0,0\n1,0\n2,1\n3,1\n4,1\n")
        (tmp_path / "typed.csv").write_text("time,device,type\n0,user:1,a\n5,movie:1,b\n")
        job = {"Data": {"GraphInputFile": "r.csv"}, "Action": {"Measure": {"Start": 9}}}
        (tmp_path / "job.json").write_text(json.dumps(job))
        yield


def test_every_command_is_tried():
    tried = {line.split()[0] for line in (*ANSWERS, *REFUSALS, *NETWORKS, *PROPOSALS)}
    commands = {name for names in QUESTIONS.values() for name in names}
    assert tried | OTHERS | TAKE_NO_NETWORK == commands


@pytest.mark.parametrize("line", ANSWERS)
def test_the_answer_is_that_of_two_modes(run, line):
    done = run(*line.split())
    assert done.exit_code == 0, done.stderr
    said = done.output if line.startswith("watch") else done.stdout
    assert ANSWERS[line] in " ".join(said.split())


@pytest.mark.parametrize("line", REFUSALS)
def test_what_has_no_answer_is_refused(run, line):
    done = run(*line.split())
    assert done.exit_code == 2
    assert REFUSALS[line] in done.stderr.partition("Error:")[2]


@pytest.mark.parametrize("line", NETWORKS)
def test_a_written_network_has_two_sides(run, line):
    assert run(*line.split(), "-o", "out.csv").exit_code == 0
    written = pl.read_csv("out.csv", infer_schema=False)
    assert set(written["source"]).isdisjoint(written["target"])
    assert gt.read("out.csv").modes.counts[1] == written["target"].n_unique()


@pytest.mark.parametrize("line", PROPOSALS)
def test_a_proposed_link_joins_a_user_to_a_movie(run, line):
    links = json.loads(run(*line.split(), "--json").stdout)[PROPOSALS[line]]
    assert {(each["source"][:4], each["target"][:5]) for each in links} == {("user", "movie")}


def test_laws_of_two_modes_are_compared_side_by_side(run):
    for name in ("degree", "power"):
        run("fit", "r.csv", "--model", name, "-o", f"{name}.json")
    done = run("compare", "degree.json", "power.json", "--edges", "r.csv")
    assert "New users" in done.stdout
    assert "likelihood ratio" in done.stdout


def test_reconstruct_finds_an_old_map_unchanged(run):
    run("readings", "r.csv", "--states", "s.csv", "--flows", "f.csv", "--seed", 1)
    done = run(
        "reconstruct", "--states", "s.csv", "--flows", "f.csv", "--prior-map", "r.csv", "--json"
    )
    found = json.loads(done.stdout)
    assert found["gained"] == found["lost"] == []


def test_a_survey_is_scored_against_both_sides(run):
    run("readings", "r.csv", "--states", "s.csv", "--flows", "f.csv", "--seed", 1)
    run("survey", "site.json", "--states", "s.csv", "--flows", "f.csv", "--seed", 1)
    done = run("survey", "site.json", "--truth", "r.csv", "--links", "--json")
    score = json.loads(done.stdout)["score"]
    assert {frozenset(pair) for pair in score["true"]} == {
        frozenset((f"user:{user}", f"movie:{movie}")) for user, movie, _ in EVENTS
    }
    assert score["false"] == []
    errors = json.loads(run("survey", "site.json", "--truth", "r.csv", "--json").stdout)
    assert errors["link_error"]["unseen-links"][0][-1] == 0


@pytest.mark.slow
def test_the_report_speaks_of_both_sides(run, tmp_path):
    done = run("report", "r.csv", "--model", "degree", "--twins", 8, "--seed", 1, "--json")
    found = json.loads(done.stdout)
    assert found["info"]["sides"] == {"user": USERS, "movie": MOVIES}
    assert {each["source"][:4] for each in found["forecast"]["links"]} == {"user"}
    page = (tmp_path / "report.html").read_text()
    assert f"{USERS} users, {MOVIES} movies and {LINKS} links" in page
    assert "Four-cycle clustering" in page
    assert "Largest clique" not in page
    assert found["events"]["two_mode"]
