"""How lately a pair met, in its sender's own steps: the times at which that node has sent."""

from collections.abc import Callable

from graphtide.events.model.effect import Effect, Rule, Values, plain_rule
from graphtide.events.model.statistics import Count, End, Memory


def _rule(name: str, sender: End, value: Callable[[Values], Values], meaning: str) -> Rule:
    steps = Count("pair", sender, Memory("steps"))
    effect = Effect(lambda rows: value(rows.statistics[steps]), (steps,))
    is_reply = sender == "target"
    return plain_rule(
        name,
        lambda _: effect,
        meaning,
        needs_direction=is_reply,
        needs_one_mode=is_reply,
        needs_sender=True,
    )


RULES = [
    _rule("rank", "source", lambda steps: 1 / steps, "having j first among i's latest targets"),
    _rule(
        "reply_rank", "target", lambda steps: 1 / steps, "having i first among j's latest targets"
    ),
    _rule("again", "source", lambda steps: steps == 1, "having j as i's last target"),
    _rule("reply", "target", lambda steps: steps == 1, "having i as j's last target"),
]
