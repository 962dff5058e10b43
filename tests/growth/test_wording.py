"""What a reader is told of laws for each draw, of long laws, and of products over pairs."""

import json
import re
from dataclasses import replace

import pytest

import graphtide as gt
from graphtide.growth import fit, simulate
from graphtide.growth.inference import findings, rival_name
from graphtide.growth.inference.records import Guidance, GuidingStatistic, RivalLaw, joined

LONG = (
    "0.3*activity(3) + 0.2*product(recent(40)^1, above(9)^-2) + 0.1*product(activity(3000)^0.5) "
    "+ 0.4*product(degree^1, age(2000)^1) then 0.2*reciprocity + 0.25*walk + 0.15*closure "
    "+ 0.36*product(degree^1.5, assortativity^-0.2) + 0.02*random + 0.02*singleton"
)


def grown(model="random", **options):
    return simulate(model, nodes=120, links_per_node=2, internal_links=2, rng=1, **options)


@pytest.fixture(scope="module")
def directed():
    return grown(directed=True)


def told(law, role="Old nodes."):
    return next([text, *items] for lead, text, items in law.findings() if lead == role)


def labels(panel):
    rows = json.dumps(panel.to_dict(validate=False))
    return list(dict.fromkeys(re.findall(r'"label": "([^"]*)"', rows)))


def test_each_draw_is_told_by_its_own_name(directed):
    model = "0.25*random + 0.75*degree then 0.5*random + 0.5*walk"
    law = fit(directed, model)
    assert told(law)[1].startswith("for the source, 75% of the time, a node in proportion")
    assert told(law, "Newcomers.")[-1].startswith("for the later partners, 50% of the time")
    assert "at first" not in " ".join(told(law))
    assert model in law.summary()
    assert "for the second end" in told(fit(grown(), model))[-1]
    titles = [panel.title["text"] for panel in law.figures()["weights"].draw()]
    assert titles[2:] == ["Internal links: source", "Internal links: target"]


def test_a_long_law_is_a_sentence_a_draw(directed):
    law = fit(directed, LONG)
    _, source, target = told(law)
    assert source.startswith(
        "The source: 60% of the time, a node that made a new link lately (a pull that fades over "
        "3 to 3,000 links); 40% of the time, a node that joined lately and has many partners"
    )
    assert "40% of the time, a friend of a friend, which closes a triangle" in target
    assert "hubs leaning more to leaves" in target
    assert target.endswith("the rest by blind chance and few partners.")
    # A newcomer has no link to return, and its partners' friends' friends close no triangle.
    later = told(law, "Newcomers.")[-1]
    assert "22% of the time, any node" in later
    assert "triangle" not in later
    assert source in law.summary()
    assert "product(activity(3000)^0.5)" in law.summary()
    assert labels(law.figures()["families"].draw()[2]) == [
        "recent activity",
        "youth with many partners",
    ]
    blocks = gt.report.page_of(law).sections[0].blocks
    assert not any(isinstance(block, gt.results.TextTable) for block in blocks)


@pytest.mark.parametrize(
    ("term", "said"),
    [
        ("product(reciprocity^3)", "a node by 8 times for having linked to the source"),
        ("product(reciprocity^-8)", "any node, but seldom one that has linked to the source"),
        ("product(walk^0)", "any node among those that a short random walk can reach"),
        ("product(walk^0, degree^1)", "walk can reach, by its partners"),
        ("product(assortativity^0.2)", "changes by 0.2 for each doubling"),
        ("product(closure^2)", "(plus one) to the power 2"),
        ("product(activity(5)^0.5, activity(90)^2)", "about 90 links) to the power 2"),
    ],
)
def test_what_a_factor_means(directed, term, said):
    assert said in told(fit(directed, f"random then 0.1*{term} + 0.9*random"))[-1]


@pytest.mark.parametrize("model", ["walk then random", "random then 0.6*copying + 0.4*random"])
def test_a_walk_with_nowhere_to_go_is_called_chance(model):
    assert "has nothing to go on there" in " ".join(told(fit(grown(), model)))


def test_an_exponent_that_shows_nothing_puts_a_term_in_no_family_of_effects(directed):
    rest = "0.1*degree + 0.1*age(50) + 0.1*recent(9) + 0.1*triangles"
    law = fit(directed, f"new: random; internal: random then 0.6*product(assortativity) + {rest}")
    exponent = law.parameter("product", "assortativity")
    held = replace(exponent, low=-1.0, high=1.0)
    part = law.roles[1]
    part = replace(part, parameters=tuple(held if p == exponent else p for p in part.parameters))
    assert "60% of the time, any node" in findings.in_brief(part, True)[1]


def test_terms_of_one_name_are_told_apart(directed):
    law = fit(directed, "new: random; internal: 0.5*product(degree) + 0.5*product(in_degree)")
    names = ["product(degree)", "product(in_degree)"]
    assert all(f"{name} " in law.summary() for name in names)
    assert law.figures()["profiles"].draw()[1].title["text"].endswith("of product(in_degree)")
    assert labels(law.figures()["weights"].draw()[1]) == names
    assert labels(law.figures()["shapes"].draw()[0]) == [
        "product(degree): degree",
        "product(in_degree): in_degree",
    ]
    weights = [each for each in law.to_dict()["parameters"][1:] if each["name"] == "weight"]
    assert [(each["term"], each["label"]) for each in weights] == [("product", n) for n in names]
    assert law.to_frame()["label"].unique(maintain_order=True).to_list() == ["random", *names]
    assert law.parameter("product(in_degree)").position == 1
    twice = fit(directed, "0.5*degree + 0.5*degree").figures()["weights"].draw()[0]
    assert labels(twice) == ["degree #1", "degree #2"]


@pytest.mark.parametrize(("partners", "chance"), [(1, 1.0), (2, 0.5), (4, 0.25)])
def test_closure_counts_as_chance_on_a_newcomers_first_draw(partners, chance):
    net = gt.growth.simulate("random", nodes=100, links_per_node=partners, rng=1)
    law = fit(net, "0.6*closure + 0.1*degree + 0.1*age(9) + 0.1*recent(9) + 0.1*triangles")
    [panel] = law.figures()["families"].draw()
    shares = {row["term"]: row["weight"] for row in panel.data["values"]}
    assert shares["blind chance"] == pytest.approx(0.6 * chance)
    assert shares.get("friends of friends", 0) == pytest.approx(0.6 * (1 - chance))
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "favours"),
    [
        ("activity(100000)", True),
        ("0.5*activity(3) + 0.5*random", False),
        ("product(activity(100000)^-1)", False),
        ("random then degree", True),
        ("random then product(closure^1)", False),
    ],
)
def test_lasting_activity_is_a_pull_of_the_well_linked(directed, model, favours):
    assert findings.favours_the_linked(fit(directed, model).roles[1]) == favours


def test_guidance_is_owned_up_to(directed):
    law = fit(directed, "random + degree")
    roles = tuple(
        replace(part, parameters=tuple(replace(p, likeliest=0.5) for p in part.parameters))
        for part in law.roles
    )
    guidance = Guidance((GuidingStatistic("max_degree", 12.0, 345.0, 13.0),), 0.03, True, 400)
    law = replace(law, **joined(roles), guidance=guidance)
    for text in (law.summary(), told(law, "Guided by its twins.")[0]):
        assert "at a cost of 3% of c0. The choice was guided by largest degree" in text
    assert re.search(r"estimate +likeliest", law.summary())
    assert re.search(r"Largest degree +12 +345 +13", law.summary())


def test_a_long_rival_is_named_in_brief():
    terms = " + ".join(f"activity({memory})" for memory in range(1, 9))
    rival = RivalLaw(f"{terms} then walk", "", 7, 0.0, 1.0, True)
    assert rival_name(rival, rival) == "activity(1) and 8 more terms, by draw"
    short, longer = (replace(rival, terms=t) for t in ("random + pfp", f"{rival.terms} + age"))
    assert rival_name(short, rival) == "random + pfp"
    assert rival_name(longer, rival) == "the chosen law, with age (later draw)"
    assert rival_name(rival, longer) == "the chosen law, without age (later draw)"


def test_signed_says_that_it_does_nothing_for_a_law_of_each_draw(directed):
    assert "no negative weights" in fit(directed, "random then degree", signed=True).summary()
