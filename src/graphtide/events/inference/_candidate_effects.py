"""The effects on a target that a search tries."""

from itertools import combinations_with_replacement

import numpy as np

from graphtide.events.data.design import RIVALS
from graphtide.events.data.log import EventLog
from graphtide.events.inference.time_scales import half_lives
from graphtide.events.model.attribute_terms import attribute_terms
from graphtide.events.model.formula import Term, parse
from graphtide.events.model.lengths import spelled_length

_SCALES = 5
_MOST_STEPS = 10_000
"""That counting four-cycles may take for a typical event."""


def candidate_effects(log: EventLog) -> list[Term]:
    clock, has_replies = log.net.clock, log.directed and not log.net.two_mode
    scales = list(dict.fromkeys(spelled_length(clock, each) for each in half_lives(log, _SCALES)))
    counted = ["inertia", "popularity"] + ["reciprocity", "activity"] * has_replies
    texts = ["inertia", "log(popularity)", "rank", "again", "follows", "log(follows)"]
    texts += [f"{name}({scale})" for name in counted for scale in scales]
    texts += [f"attraction({scale})" for scale in scales[:-1]]
    if has_replies:
        texts += ["reciprocity", "log(activity)", "reply_rank", "reply"]
        texts += ["log(shared_source)", "log(shared_target)", "log(cycle)"]
    if not log.net.two_mode:
        texts += ["log(transitivity)"] + ["self_loop"] * log.self_loops
    elif _four_cycles_are_cheap(log):
        texts += ["log(four_cycles)", "product(inertia, log(four_cycles))"]
    if scales:
        texts += [f"{name}(last={scales[-1]})" for name in (*counted, "attraction", "follows")]
        texts += [f"product({a}, {b})" for a, b in _products(counted, scales, has_replies)]
    return parse(" + ".join(texts))["target"] + _of_tables(log)


def plain_effects(log: EventLog) -> set[str]:
    """Those of the candidates that a sentence can state, and that overlap little."""
    short = [spelled_length(log.net.clock, each) for each in half_lives(log, _SCALES)][:2][-1:]
    names = ["inertia", "reciprocity", "log(popularity)", "log(transitivity)", "log(four_cycles)"]
    return {*names, *(f"{name}({each})" for name in names[:2] for each in short)}


def _products(counted: list[str], scales: list[str], has_replies: bool) -> list[tuple[str, str]]:
    """A partner differs from a stranger, and a conversation under way from one that has paused."""
    last, short, long = f"(last={scales[-1]})", f"({scales[:2][-1]})", f"({scales[-1]})"
    lately, lasting = [name + last for name in counted], f"inertia{long}"
    busy, sought = f"source.activity{last}", f"source.popularity{last}"
    known = "log(source.activity)"
    partners = {
        "inertia": [*lately[1:], "log(popularity)", f"attraction{last}", busy, known],
        "again": [*lately, lasting, busy],
        f"inertia{last}": [lasting, busy, f"source.activity{short}"],
        lasting: [known],
    }
    if has_replies:
        partners["inertia"] += ["reciprocity"]
        partners["again"] += [sought, "reply"]
        partners["reply"] = [*lately, lasting, sought]
        partners[f"reciprocity{last}"] = [busy, sought, f"source.popularity{short}"]
    else:
        partners["inertia"] += ["log(follows)"]
        partners["rank"] = [known]
        partners[f"source.activity{short}"] = ["inertia", "again"]
        partners[f"source.activity{long}"] = ["inertia", "again", f"popularity{last}"]
    pairs = [(one, other) for one, others in partners.items() for other in others]
    return pairs + list(combinations_with_replacement(lately, 2))


def _four_cycles_are_cheap(log: EventLog) -> bool:
    """Each event visits the partners of its source's partners, and those of each rival."""
    links, nodes = log.net.links(), log.net.node_count
    degree = np.bincount(links.target, minlength=nodes)
    reach = np.bincount(links.source, degree[links.target], nodes)
    return bool(
        reach[log.net.source].mean() + RIVALS * degree[log.net.target].mean() <= _MOST_STEPS
    )


def _of_tables(log: EventLog) -> list[Term]:
    pairs = [] if log.covariates is None else log.covariates.columns[2:]
    return attribute_terms(log.net) + [Term("covariate", (name,)) for name in pairs]
