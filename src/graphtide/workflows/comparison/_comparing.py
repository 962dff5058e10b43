"""``compare``."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from graphtide.core import progress
from graphtide.core.checks import check_limit
from graphtide.core.errors import InputError, phrase
from graphtide.core.phrases import spelled
from graphtide.events import EventFit
from graphtide.growth import GrowthFit
from graphtide.network import Network
from graphtide.results.result import load_result
from graphtide.results.text import listed, numbered
from graphtide.workflows.comparison._event_models import END, FittedEvents
from graphtide.workflows.comparison._fitted import Fitted
from graphtide.workflows.comparison._laws import FittedLaw
from graphtide.workflows.comparison._other_data import differences_of
from graphtide.workflows.comparison._records import LEVEL, ComparedModel, ModelTest
from graphtide.workflows.comparison._result import Comparison
from graphtide.workflows.comparison._same_data import tests_of

MAX_MODELS = 20
_OTHER = "other"
"""In place of the digest of data that is known only not to be the network given."""
_KINDS: dict[str, type[GrowthFit | EventFit]] = {each.kind: each for each in (GrowthFit, EventFit)}

Model = GrowthFit | EventFit | str | Path


def compare(
    models: Sequence[Model],
    *,
    names: Sequence[str] | None = None,
    edges: Network | None = None,
    covariates: Any = None,
) -> Comparison:
    """Set growth laws, or event models, side by side, and test how they differ.

    Two models of the same data are tested by their likelihood ratio if one is a special case of
    the other, and otherwise by Vuong's test on blocks of time. For models of different data, each
    number that they share is tested. Holm's method allows for the count of tests.

    Args:
        models: Fits from ``growth.fit`` or from ``events.fit``, or the files that hold them.
        names: A heading for each. Default: each file's name, or ``model 1`` and so on.
        edges: The network that they were fitted to. Only some tests need it, and say so.
        covariates: With ``edges``, any table of pairs that the event models read.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("0.5*random + 0.5*degree", nodes=900, links_per_node=2, rng=1)
        >>> fits = [gt.growth.fit(net, law) for law in ("degree", "random + degree")]
        >>> [test] = gt.workflows.compare(fits, names=["plain", "mixed"]).tests
        >>> test.test, test.better
        ('likelihood_ratio', 'mixed')

    References:
        Vuong (1989), "Likelihood ratio tests for model selection and non-nested hypotheses".
        Davies (1987), "Hypothesis testing when a nuisance parameter is present only under the
        alternative".
    """
    saved = _opened(models, names)
    fitted = saved if edges is None else _scored(saved, edges, covariates)
    sets = _data_sets(fitted)
    columns = tuple(each.column(sets[each.name]) for each in saved)
    tests = [
        test
        for first, second in combinations(fitted, 2)
        if sets[first.name] == sets[second.name]
        for test in tests_of(first, second)
    ]
    differences = [
        each
        for first, second in combinations(columns, 2)
        if first.data_set != second.data_set
        for each in differences_of(first, second)
    ]
    adjusted = zip(differences, _holm([each.p_value for each in differences]), strict=True)
    return Comparison(
        models=columns,
        tests=tuple(_judged(tests)),
        differences=tuple(replace(each, adjusted_p_value=p) for each, p in adjusted),
        cautions=tuple(_cautions(fitted, columns)),
    )


def _opened(models: Sequence[Model], names: Sequence[str] | None) -> list[Fitted]:
    if isinstance(models, Model) or not len(models):
        raise InputError("there is no list of models", hint="Give fits, or their .json files.")
    check_limit(len(models), MAX_MODELS, "there are {} models", "Compare fewer at once.")
    if names is not None and (isinstance(names, str) or len(names) != len(models)):
        hint = phrase("Give one of {names} for each model, in their order.")
        raise InputError(f"the {len(models)} models do not have a name each", hint=hint)
    fits = [load_result(m, _KINDS) if isinstance(m, str | Path) else m for m in models]
    if odd := [type(each).__name__ for each in fits if not isinstance(each, GrowthFit | EventFit)]:
        cause = f"a {odd[0]} is no fitted model"
        raise InputError(cause, hint="Give fits from growth.fit or events.fit.")
    titles = numbered([str(each) for each in names or _names_of(models)])
    if names is not None and not all(str(each).strip() for each in names):
        raise InputError("a model's name is blank", hint=phrase("Give others with {names}."))
    if len(set(titles)) < len(titles):
        raise InputError("two models have one name", hint=phrase("Give others with {names}."))
    laws = [title for title, fit in zip(titles, fits, strict=True) if isinstance(fit, GrowthFit)]
    if 0 < len(laws) < len(fits):
        other = next(title for title in titles if title not in laws)
        raise InputError(
            f"{laws[0]} is a growth law and {other} an event model, so they explain other choices",
            hint="Compare models of one kind.",
        )
    return [
        FittedLaw(title, fit) if isinstance(fit, GrowthFit) else FittedEvents(title, fit)
        for title, fit in zip(titles, fits, strict=True)
    ]


def _names_of(models: Sequence[Model]) -> list[str]:
    """A file's name without its ending and, where two are alike, with its own folder."""
    paths = [
        Path(m if isinstance(m, str | Path) else f"model {at}") for at, m in enumerate(models, 1)
    ]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return [
        f"{path.parent.name}/{stem}" if stems.count(stem) > 1 and path.parent.name else stem
        for path, stem in zip(paths, stems, strict=True)
    ]


def _scored(models: list[Fitted], edges: Network, covariates: Any) -> list[Fitted]:
    """Each that was fitted to ``edges`` gets its digest, and blocks that match the others'."""
    if not isinstance(edges, Network):
        raise InputError(f"a {type(edges).__name__} is no network", hint="Read it with gt.read.")
    counts = {n for each in models for n in each.score(_of_nodes(each)).rivals}
    rivals = max(counts) if len(counts) > 1 else 0
    with progress.task("Scoring each model"):
        scored = [each.scored_on(edges, covariates, rivals) for each in models]
    if not any(scored):
        raise InputError(
            "none of the models was fitted to this network",
            hint=phrase("Give as {edges} the data that they were fitted to, read in the same way."),
        )
    return [
        again or replace(each, fit=replace(each.fit, digest=each.digest or _OTHER))
        for each, again in zip(models, scored, strict=True)
    ]


def _of_nodes(model: Fitted) -> list[str]:
    return [role for role in model.roles if role != END]


def _data_sets(models: list[Fitted]) -> dict[str, int]:
    groups: list[list[Fitted]] = []
    for model in models:
        same = (group for group in groups if all(_may_share_data(model, m) for m in group))
        if group := next(same, None):
            group.append(model)
        else:
            groups.append([model])
    return {model.name: place for place, group in enumerate(groups, 1) for model in group}


def _may_share_data(one: Fitted, other: Fitted) -> bool:
    """Without digests, one model with two different scores still gives away two data sets."""
    if not one.has_choices_of(other):
        return False
    if _is_known(one) and _is_known(other):
        return True
    roles = [role for role in _of_nodes(one) if role in other.roles]
    own, theirs = one.score(roles), other.score(roles)
    is_exact = roles and own.sample is None and theirs.sample is None
    is_twice = is_exact and one.within(other, roles) and other.within(one, roles)
    return not (is_twice and abs(own.log_likelihood - theirs.log_likelihood) > 0.5)


def _is_known(model: Fitted) -> bool:
    return model.digest not in (None, _OTHER)


def _holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)[np.argsort(order)].tolist()


def _judged(tests: list[ModelTest]) -> Iterator[ModelTest]:
    adjusted = iter(_holm([each.p_value for each in tests if each.p_value is not None]))
    for each in tests:
        if each.p_value is None:
            yield each
        else:
            p = next(adjusted)
            yield replace(each, adjusted_p_value=p, better=each.better if p < LEVEL else None)


def _cautions(models: list[Fitted], columns: Sequence[ComparedModel]) -> Iterator[str]:
    places = sorted({column.data_set for column in columns})
    if len(places) > 1:
        yield (
            "The data sets differ in their links, or in which choices and candidates count. "
            "Log L, AIC and BIC can't be compared between them. Shared numbers are tested as if "
            "the data sets were independent."
        )
    pairs = (pair for pair in combinations(columns, 2) if pair[0].data_set != pair[1].data_set)
    if any(len({frozenset(p.row for p in each.parameters) for each in pair}) > 1 for pair in pairs):
        yield "A number can also differ because the other terms of its model do."
    for place in places:
        group = [m for m, c in zip(models, columns, strict=True) if c.data_set == place]
        names = listed(each.name for each in group)
        if group[1:] and not all(map(_is_known, group)):
            yield (
                f"{names} are taken to be of the same data because their counts agree, as not all "
                f"hold a digest of it. {spelled(phrase('Give the data with {edges} to check.'))}"
            )
        if any(each.roles != group[0].roles for each in group):
            yield (
                f"{names} do not all score the same roles and the same count of choices, so don't "
                "compare their log L, AIC or BIC. The tests use only what two models share."
            )
    for said in dict.fromkeys(said for each in models for said in each.cautions()):
        yield f"For {listed(each.name for each in models if said in each.cautions())}, {said}"
