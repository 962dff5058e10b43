"""The effects on a target that a search tries."""

from typing import NamedTuple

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


class CandidateEffects(NamedTuple):
    history: list[Term]
    """Each is tried alone, and times any other."""
    tables: list[Term]
    """Only alone, since their units are the user's."""
    sources: list[Term]
    """Only in products, since each is the same for all of a source's candidates."""


def candidate_effects(log: EventLog) -> CandidateEffects:
    clock, has_replies = log.net.clock, log.directed and not log.net.two_mode
    scales = list(dict.fromkeys(spelled_length(clock, each) for each in half_lives(log, _SCALES)))
    counted = ["inertia", "popularity"] + ["reciprocity", "activity"] * has_replies
    texts = ["inertia", "log(popularity)", "rank", "log(rank)", "again", "follows", "log(follows)"]
    counted += ["attraction"]
    last = [f"last={each}" for each in scales[-1:]]
    texts += [f"{name}({memory})" for name in counted for memory in scales + last]
    texts += [f"follows({memory})" for memory in scales[2:4] + last]
    sources = ["log(source.activity)", *(f"source.activity({each})" for each in scales + last)]
    if has_replies:
        texts += ["reciprocity", "log(activity)", "reply_rank", "reply", "unanswered", "just_heard"]
        texts += ["log(shared_source)", "log(shared_target)", "log(cycle)"]
        sources += [f"source.popularity({each})" for each in scales[1::2] + last]
    if not log.net.two_mode:
        texts += ["log(transitivity)"] + ["self_loop"] * log.self_loops
    elif _four_cycles_are_cheap(log):
        texts += ["log(four_cycles)"]
    texts += ["newcomer"] * log.has_newcomers("target")
    history, of_sources = (parse(" + ".join(each))["target"] for each in (texts, sources))
    return CandidateEffects(history, _of_tables(log), of_sources)


def plain_effects(log: EventLog) -> set[str]:
    """Those of the candidates that a sentence can state, and that overlap little."""
    short = [spelled_length(log.net.clock, each) for each in half_lives(log, _SCALES)][:2][-1:]
    names = ["inertia", "reciprocity", "log(popularity)", "log(transitivity)", "log(four_cycles)"]
    return {*names, *(f"{name}({each})" for name in names[:2] for each in short)}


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
