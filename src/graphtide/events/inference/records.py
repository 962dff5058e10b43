"""The parts of a fitted event model."""

from dataclasses import dataclass

from graphtide.events.model.effect import Role
from graphtide.events.model.parameter import EventParameter


@dataclass(frozen=True)
class EventRole:
    """How well one role's choices are explained."""

    role: Role
    choices: int
    """Those that were fitted, which in a very long log are a random sample."""
    all_choices: int
    rivals: int
    """How many were drawn for each choice, or 0 if every candidate was used."""
    log_likelihood: float
    """With rivals, an estimate."""
    blind_log_likelihood: float
    """That of choosing uniformly."""
    effects_tried: int = 0
    """If a search chose the effects."""
    plain: tuple[EventParameter, ...] = ()
    """Then also a fit of a few of them. Those of a large model mean little one by one."""
    redundant: int = 0
    """How many fitted numbers add nothing to the others. AIC does not count them."""
    block_choices: tuple[int, ...] = ()
    block_log_likelihoods: tuple[float, ...] = ()
    """Both for each of a few blocks of time, by which ``compare`` tests two models. With rivals,
    the log-likelihood is that among them, which the fit maximised."""
