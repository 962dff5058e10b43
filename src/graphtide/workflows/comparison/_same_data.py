"""The test of two models of the same choices: which one is sound, and what it finds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from graphtide.core.errors import phrase
from graphtide.core.phrases import spelled
from graphtide.numerics.tails import chi_squared_tail
from graphtide.workflows.comparison._event_models import END
from graphtide.workflows.comparison._fitted import Fitted, Score
from graphtide.workflows.comparison._nesting import Nesting
from graphtide.workflows.comparison._records import ModelTest

_FEWEST_BLOCKS = 4
_NO_GAIN = 0.5
"""The log-likelihood by which two fits of one model may differ, as when orders are sampled."""


def tests_of(first: Fitted, second: Fitted) -> Iterator[ModelTest]:
    """One for the choices among nodes, and one for the ends of links, where both have them.

    Each has ``better`` set to the model that leads, however slightly.
    """
    shared = [role for role in first.roles if role in second.roles]
    if not shared:
        yield ModelTest(first.name, second.name, (), None, "They have no role in common.")
    for roles in filter(None, ([r for r in shared if (r == END) == end] for end in (False, True))):
        is_whole = len(roles) == len(first.roles) == len(second.roles)
        blank = ModelTest(first.name, second.name, () if is_whole else tuple(roles), None, "")
        yield _test(blank, first, second, roles)


def _test(blank: ModelTest, first: Fitted, second: Fitted, roles: Sequence[str]) -> ModelTest:
    one, other = first.score(roles), second.score(roles)
    if -math.inf in (one.log_likelihood, other.log_likelihood):
        possible = [
            m.name for m, s in ((first, one), (second, other)) if s.log_likelihood > -math.inf
        ]
        reason = "A law that gives no chance to a real choice is ruled out without a test."
        return replace(blank, reason=reason, better=next(iter(possible), None))
    if one.sample == other.sample:
        blank = replace(blank, gain=other.log_likelihood - one.log_likelihood)
    same = replace(blank, reason="They are the same model.", p_value=1.0)
    if first.fit.model == second.fit.model and one == replace(other, sample=one.sample):
        return same

    def by_blocks(why: str) -> ModelTest:
        return _vuong(blank, one, other, why)

    if one.guided or other.guided:
        return by_blocks("Twins guided a law's numbers away from the likeliest")
    if one.searched or other.searched:
        return by_blocks("A search chose terms to suit these data")
    if not (one.converged and other.converged):
        return by_blocks("A fit stopped short of the likeliest numbers")
    small, large = (first, second) if one.numbers <= other.numbers else (second, first)
    lower, upper = (one, other) if small is first else (other, one)
    if (nesting := small.within(large, roles)) is None:
        return by_blocks("Neither is a special case of the other")

    gain = None if blank.gain is None else upper.log_likelihood - lower.log_likelihood
    freedom = upper.numbers - lower.numbers
    if not nesting.held or freedom == 0:
        if abs(gain or 0) < _NO_GAIN:
            return same
        return by_blocks("They have the same terms but not the same likelihood")
    if (gain or 0) < -_NO_GAIN:
        return by_blocks("The larger model fits worse than its own special case")
    nested = replace(blank, better=large.name, degrees_of_freedom=float(freedom))
    wald = _wald(nested, nesting)
    inflations = [n.inflation for n, _ in nesting.held if n.inflation is not None]
    if gain is not None and inflations:
        inflations += [n.inflation for n in nesting.vanishing if n.inflation is not None]
        # Rao and Scott's correction, in the form that errs towards caution.
        inflation = sum(each**2 for each in inflations) / sum(inflations)
        return _likelihood_ratio(nested, nesting, 2 * gain, inflation)
    if gain is not None and 2 * gain < freedom:
        return _likelihood_ratio(nested, nesting, 2 * gain)

    why = "One is a special case of the other, but " + (
        "their likelihoods rest on different samples"
        if gain is None
        else "the larger fit does not say how far bursts inflate a likelihood ratio"
    )
    blocks = by_blocks(why)
    if wald is None:
        return blocks
    if gain is None:
        found = replace(wald, reason=f"{why}, so the larger model's extra numbers are tested.")
    else:
        found = _likelihood_ratio(nested, nesting, 2 * gain)
        found = replace(
            found,
            p_value=max(found.p_value or 0, wald.p_value or 0),
            reason=f"{found.reason} To allow for bursts, p is no smaller than the larger "
            "model's own tests of its extra numbers give.",
        )
    if len(nesting.held) == 1 or blocks.p_value is None:
        return found
    # Extra numbers that stand in for each other pass no test singly, so the blocks get a try too.
    best = min(found, blocks, key=lambda each: each.p_value or 0)
    return replace(best, p_value=min(2 * (best.p_value or 0), 1.0))


def _likelihood_ratio(
    test: ModelTest, nesting: Nesting, ratio: float, inflation: float | None = None
) -> ModelTest:
    scaled, freedom = max(ratio, 0.0) / (inflation or 1), int(test.degrees_of_freedom or 0)
    reason = "One is a special case of the other."
    # In each role with a weight at zero, at least half of all fits stay there (Kodde and Palm).
    inner, edges = max(freedom - len(nesting.vanishing), 1), nesting.boundaries
    p_value = sum(
        math.comb(edges, stuck) / 2**edges * chi_squared_tail(scaled, inner - stuck)
        for stuck in range(min(edges, inner - 1) + 1)
    )
    if edges:
        reason += " The test allows for weights that cannot go below zero."
    if nesting.vanishing:
        # Davies's bound: where a term has no weight, its shapes are free to chase noise.
        tries = math.prod(each.range_length for each in nesting.vanishing)
        p_value += tries * chi_squared_tail(scaled, freedom)
        reason += " It also allows for shapes that have no effect in the smaller model."
    p_value = min(p_value, 1.0) if scaled > 1e-6 else 1.0
    found = replace(test, test="likelihood_ratio", reason=reason, p_value=p_value)
    return replace(found, statistic=max(ratio, 0.0), inflation=inflation)


def _wald(test: ModelTest, nesting: Nesting) -> ModelTest | None:
    """Each extra number by its own robust test, with Bonferroni's allowance for their count."""
    p_values = [None if at is None else number.p_value_at(at) for number, at in nesting.held]
    if None in p_values:
        return None
    least = min(each or 0.0 for each in p_values)
    z = float(-special.ndtri(least / 2))
    return replace(test, test="wald", statistic=z, p_value=min(least * len(p_values), 1.0))


def _vuong(blank: ModelTest, one: Score, other: Score, why: str) -> ModelTest:
    """Student's t on the difference of the log-likelihoods in each block of time."""
    if one.rivals != other.rivals:
        one, other = one.redrawn or one, other.redrawn or other
    is_saved = bool(one.block_choices and other.block_choices)
    if not is_saved or one.rivals != other.rivals:
        lack = "the fits set each choice against different counts of rivals"
        lack = lack if is_saved else "a saved fit holds no log-likelihood by blocks of time"
        hint = spelled(phrase(" Give the data with {edges}.")) * (END not in blank.roles)
        return replace(blank, reason=f"{why}, and {lack}.{hint}")
    counts = np.array([one.block_choices, other.block_choices], np.float64)
    values = np.array([one.block_log_likelihoods, other.block_log_likelihoods])
    sizes = counts.min(axis=0)
    # By the mean of each block, since two fits may have sampled different choices from it.
    gains = np.diff(values / counts.clip(1), axis=0)[0] * sizes
    share = sizes / max(sizes.sum(), 1)
    blocks = 1 / max(float(np.square(share).sum()), 1e-9) if share.any() else 0
    if blocks < _FEWEST_BLOCKS:
        return replace(blank, reason=f"{why}, and there are too few times to compare blocks.")
    gain = float(gains.sum())
    # The 1 stands for a rare choice that no block happens to hold.
    variance = 1 + float((np.square(gains - share * gain) / (1 - share)).sum())
    lead = max(abs(gain) - (other if gain > 0 else one).luck, 0.0)
    t = lead / math.sqrt(variance)
    return replace(
        blank,
        test="vuong",
        reason=f"{why}. So they are compared in blocks of time, and the leader's gain is first cut "
        "by what fitting could gain from noise.",
        gain=gain if blank.gain is None else blank.gain,
        statistic=math.copysign(t, gain) if t else 0.0,
        degrees_of_freedom=blocks - 1,
        p_value=float(2 * special.stdtr(blocks - 1, -t)),
        better=blank.second if gain > 0 else blank.first,
    )
