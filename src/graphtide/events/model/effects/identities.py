"""Who the candidate is: a newcomer, or the source itself."""

import numpy as np

from graphtide.events.model.effect import Effect, Setting, plain_rule


def _newcomer(setting: Setting) -> Effect:
    ends = setting.ends()
    return Effect(lambda rows: np.sum([getattr(rows, end) < 0 for end in ends], axis=0))


def _self_loop(_: Setting) -> Effect:
    return Effect(lambda rows: (rows.source == rows.target) & (rows.source >= 0))


RULES = [
    plain_rule("newcomer", _newcomer, "standing for every node not yet seen", of_pairs=False),
    plain_rule("self_loop", _self_loop, "having i itself as j", needs_one_mode=True),
]
