"""Whose turn it is: whether j has written to i since i last did something."""

from graphtide.events.model.effect import Effect, Rule, plain_rule
from graphtide.events.model.statistics import Count, Memory

_HEARD = Count("pair", "target", Memory("last"))


def _rule(name: str, own: Count, meaning: str) -> Rule:
    effect = Effect(lambda rows: rows.statistics[_HEARD] < rows.statistics[own], (_HEARD, own))
    return plain_rule(name, lambda _: effect, meaning, needs_direction=True, needs_one_mode=True)


RULES = [
    _rule("unanswered", Count("pair", memory=Memory("last")), "j having had the pair's last word"),
    _rule("just_heard", Count("sent", memory=Memory("last")), "j writing to i since i last acted"),
]
