"""``ends``."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Floats, Ints
from graphtide.core.checks import check_count, check_value
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.events.model.formula import parse_end
from graphtide.events.removals import _gaps, _terms
from graphtide.events.removals._estimates import Fitter, age_curve, density_shift, parameters_of
from graphtide.events.removals._exposure import exposure_of, link_states
from graphtide.events.removals._regression import Rows
from graphtide.events.removals.hazard import EFFECT_NAMES, Hazard, LinkStates, attribute_values
from graphtide.events.removals.lives import Lives, lives_of, there_from_the_start
from graphtide.events.removals.result import CollectionGap, HazardPeriod, LinkAtRisk, LinkEnds
from graphtide.network import Network
from graphtide.network.clock import Duration
from graphtide.numerics.blas import one_thread
from graphtide.results import Provenance

MAX_SAMPLES, MAX_EFFECTS = 5_000_000, 40
_EARLIER = 0.85
_MOST_STEPS = 10_000
"""With more, one step is too short a horizon to be of use."""


def ends(
    net: Network,
    model: str | None = None,
    *,
    horizon: Duration | None = None,
    top: int = 100,
    every: Duration | None = None,
    keep_gaps: bool = False,
    samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> LinkEnds:
    """Fit the hazard of a live link's removal, and list the links most at risk.

    The hazard is ``exp(baseline + sum(weight * effect))``, where the effects read a link's age, its
    earlier lives, its nodes' attributes and the graph of links that were live just before. Open
    lives are censored.

    Args:
        net: Links with ends, durations or removals, or else snapshots.
        model: A formula such as ``"age + earlier_lives + shared_partners"``. By default, a curve
            of age and whichever other effects are clear before the last 15% of the removals.
        horizon: The time within which a link is at risk. By default one step, or in continuous
            time the median life.
        top: How many of the live links to list.
        every: For rows without ends, the width of a snapshot. A link ends at the first snapshot
            that has rows and lacks it.
        keep_gaps: Count links that vanish together and come straight back as real removals.
        samples: The most times at risk to draw. By default, up to 400,000.
        rng: A seed or a generator, for the samples.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt, numpy as np
        >>> rng = np.random.default_rng(1)
        >>> born = rng.uniform(0, 100, 2000)
        >>> pairs, end = rng.integers(300, size=(2, 2000)), born + 5 * rng.weibull(2, 2000)
        >>> net = gt.Network.from_arrays(range(300), *pairs, born, end=end)
        >>> age = gt.events.ends(net, "age", rng=1).parameters[0]
        >>> age.low < 1 < age.high  # The hazard of these lives is in proportion to their age.
        True

    References:
        The discrete-time proportional hazards of Prentice and Gloeckler (1978).
    """
    check_count("top", top, 0)
    check_count("samples", samples, 100, MAX_SAMPLES, optional=True)
    given = None if model is None else parse_end(model, EFFECT_NAMES, alone=True)
    if len(given or ()) > MAX_EFFECTS:
        raise InputError(f"a hazard takes up to {MAX_EFFECTS} effects", hint="Give fewer.")
    tried = _terms.candidate_terms(net) if given is None else []
    possible = [_terms.hazard_term(term, net) for term in given or tried]
    clock, seed = net.clock, seed_of(rng)
    reach = None if horizon is None else clock.duration(horizon) / clock.per_length
    check_value("horizon", horizon, reach != 0, "a length above 0")

    with one_thread(), progress.task("Fitting the ends of links"):
        recorded, timeline = lives_of(net, every)
        gaps = [] if keep_gaps else _gaps.find_gaps(recorded, timeline)
        lives = _gaps.bridged(recorded, gaps, timeline)
        from_start = there_from_the_start(lives)
        risks = exposure_of(lives, timeline.last, gaps, samples, np.random.default_rng(seed))
        if not risks.is_removal.any():
            hint = phrase("Use {keep_gaps:True} to count them.") if gaps else ""
            cause = "links end only in gaps of collection" if gaps else "no link ends"
            raise UnsuitableError(cause, hint=hint)
        live, count = np.flatnonzero(lives.ended > timeline.last), len(risks.life)
        asked = np.append(risks.life, live), np.append(risks.step, lives.ended[live])
        states = link_states(lives, timeline, from_start, *asked, net.two_mode, executor)
        of_nodes = attribute_values(possible, net, lives.source[asked[0]], lives.target[asked[0]])
        states = states._replace(of_nodes=of_nodes)
        past = states.select(slice(count))
        now = states.select(slice(count, None))

        cut = _earlier_until(risks.step[risks.is_removal])
        is_early = risks.is_removal & (risks.step <= cut)
        typical = float(np.median(past.age[is_early]))
        step = 0.0 if timeline.is_continuous else timeline.step
        curve = _terms.age_terms(past.age[is_early & ~past.from_start], step, clock)
        terms = curve + tried if given is None else given
        if from_start.any():
            terms, curve = (_terms.with_unknown_ages(each, net) for each in (terms, curve))
        pair = lives.source[risks.life], lives.target[risks.life]
        widths = np.log(timeline.width(risks.step))
        rows = Rows(np.empty((count, 0)), widths, risks.is_removal, risks.weight, risks.step, *pair)
        fitter = Fitter(net, rows, past, typical)
        split = int(np.searchsorted(risks.step, cut, side="right"))
        if tried:
            terms = fitter.clear_among(terms, tried, split)
        held_out = fitter.held_out(terms, curve, split, timeline, executor)
        fitted = fitter.fit(terms, count)
        parameters, weights = parameters_of(terms, fitted), fitted.weights.tolist()
        written = [replace(term, weight=w) for term, w in zip(terms, weights, strict=True)]
        parts = tuple(_terms.hazard_term(term, net) for term in written)
        hazard = Hazard(fitted.baseline, parts, typical, step)
        reach = reach or (step if timeline.last <= _MOST_STEPS else typical)
        chances = hazard.probability(now, reach)
        by_age = age_curve(parts, parameters, fitted, past, typical)

    def moment(step: int) -> Any:
        return clock.show(timeline.time_of(step)) if step <= timeline.last else None

    removals = round(float(risks.weight @ risks.is_removal))
    settings: dict[str, Any] = {
        "model": model,
        "horizon": None if horizon is None else str(horizon),
        "top": top,
        "every": None if every is None else str(every),
        "keep_gaps": keep_gaps,
        "samples": samples,
    }
    return LinkEnds(
        model=" + ".join(map(str, written)) or "random",
        hazard=hazard,
        parameters=parameters,
        log_likelihood=fitted.log_likelihood - density_shift(timeline, removals),
        periods=fitted.periods,
        effects_tried=len(tried),
        by_age=by_age,
        held_out=held_out,
        lives=len(lives.born),
        removals=removals,
        live=len(live),
        from_start=int(from_start.sum()),
        gaps=tuple(CollectionGap(moment(gap.start), moment(gap.stop), *gap[2:]) for gap in gaps),
        bridged=len(recorded.born) - len(lives.born),
        sampled=bool((risks.weight != 1).any()),
        horizon=reach,
        expected_removals=float(chances.sum()),
        at_risk=_most_at_risk(net, lives.select(live), now, chances, top),
        clock=clock,
        earlier_periods=tuple(HazardPeriod(*each) for each in fitted.earlier_periods),
        provenance=Provenance(settings, seed),
    )


def _earlier_until(steps: Ints) -> int:
    """The last step that is not held out, given those of the removals."""
    cut = steps[int(_EARLIER * (len(steps) - 1))]
    return int(cut if cut < steps[-1] else steps[max(np.searchsorted(steps, cut) - 1, 0)])


def _most_at_risk(
    net: Network, live: Lives, now: LinkStates, chances: Floats, top: int
) -> tuple[LinkAtRisk, ...]:
    order = np.argsort(-chances, kind="stable")[:top]
    names = (net.labels.gather(each[order]).to_list() for each in (live.source, live.target))
    facts = chances, now.age, now.from_start, now.earlier_lives.astype(np.int64)
    return tuple(map(LinkAtRisk, *names, *(each[order].tolist() for each in facts)))
