"""``fit``: from a network to its growth law."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Literal

from graphtide.core import progress
from graphtide.core.checks import check_range
from graphtide.core.errors import InputError, phrase
from graphtide.core.executors import Held, Pool, parallel_map
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import fit_outer
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.distributed.in_memory import SharedHistory
from graphtide.growth.distributed.on_disk import stored
from graphtide.growth.distributed.storage_choice import goes_out_of_core
from graphtide.growth.inference._candidates import Proposal
from graphtide.growth.inference._comparable import digest_of
from graphtide.growth.inference._expansion import bound, with_room_to_move
from graphtide.growth.inference._guidance import guided
from graphtide.growth.inference._guided_fit import as_guided
from graphtide.growth.inference._model_selection import LawSearch
from graphtide.growth.inference._regimes import MAX_REGIMES, ScopeFit, with_regimes
from graphtide.growth.inference.findings import favours_the_linked
from graphtide.growth.inference.fitness.rival import fitness_rival
from graphtide.growth.inference.optimiser import LARGE
from graphtide.growth.inference.records import as_setting, joined, scope_of, title_of
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.inference.role_fit import fit_role
from graphtide.growth.inference.unsettled import inherited
from graphtide.growth.model.formula import parse_law, parse_model
from graphtide.growth.model.law import Law, Role, Sides
from graphtide.io.networks.partitions import Partitions
from graphtide.network import Moment, Network
from graphtide.results import Provenance, Setting

Scope = Role | Literal["all"]


def fit(
    net: Network | Partitions,
    model: str | GrowthFit | None = None,
    *,
    pooled: bool = False,
    start: Moment | date | None = None,
    signed: bool = False,
    regimes: bool = False,
    max_regimes: int = MAX_REGIMES,
    profiles: bool | None = None,
    rivals: bool = False,
    out_of_core: bool | None = None,
    scratch: str | Path | None = None,
    executor: Executor | None = None,
    sharded: bool = True,
) -> GrowthFit:
    """Learn by what rule the network's nodes choose their partners.

    A law is a mixture of terms. Term k has a weight b_k, and gives each candidate i a score w_k(i)
    from the graph as it stood before the choice. The weights sum to 1, and the numbers are those
    that maximise the log-likelihood of the N nodes that were really chosen::

        P(i) = sum over k of  b_k * w_k(i) / (sum over candidates j of w_k(j))
        log L = sum over choices of  log P(the chosen node)
        c0 = exp((log L - log L of ``random``) / N)

    A newcomer's partners, and the two ends of an undirected link, come in no known order, so their
    probability is summed over the orders. Links that share a time are all scored against the graph
    before that time. Links between two newcomers are not scored: ``scored_share`` says how much of
    the network the law speaks for.

    With two modes, each draw is from one side, and each side's newcomers have a law of their own.

    Args:
        net: A network with times, or Parquet from ``io.scan``.
        model: An expression such as ``"random + 0.2*closure + pfp"``, in which written numbers are
            fixed and the rest are fitted. A role may have its own, as in
            ``"new: degree; internal: closure"`` or, with two modes, ``"new user: degree"``. An
            earlier fit is scored as it stands. With None, a law is chosen by its score on the last
            fifth of the choices. If its twins clearly miss the real network, its weights are then
            moved to bring them closer, which ``guidance`` records.
        pooled: Fit one law to newcomers and internal links alike, in place of one each.
        start: Links up to this time form the starting graph. Default: the earliest time.
        signed: Let terms by degree take negative weights, while no candidate's chance is negative.
        regimes: Also find when the law's open numbers or the outer model changed, and fit each
            stretch.
        max_regimes: The most regimes to look for.
        profiles: Add a curve of the deviance for each fitted shape. Default: up to 300,000 choices.
        rivals: Compare a given model with the standard ones, and with nodes that differ from the
            start. A search always does.
        out_of_core: Fit a law of degrees to Parquet through files, so that no process holds every
            link. Default: above 20 million rows.
        scratch: The folder for those files, which workers must share. Default: the temporary one.
        executor: Runs each law of a search as a task, and the likelihood as a sum over time
            shards, at least one a worker. That agrees with a local fit but for rounding.
        sharded: If False, the sum stays in this process, and agrees to the last bit.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("0.3*random + 0.7*degree", nodes=5000, links_per_node=3, rng=1)
        >>> weight = gt.growth.fit(net, "random + degree").parameter("random")
        >>> weight.low < 0.3 < weight.high
        True

    References:
        Clegg, with Rio, Haddadi and Landa, "A new method for generating network topologies", a talk
        at UCL, 2008. It names the method FETA, a Framework for Evolving Topology Analysis.
    """
    if not isinstance(net, Network | Partitions):
        raise InputError(
            f"a {type(net).__name__} is no network", hint="Read it with gt.read first."
        )
    text = model.model if isinstance(model, GrowthFit) else model
    laws_for = partial(_laws, model, signed=signed, pooled=pooled)
    check_range("max_regimes", max_regimes, 1)
    settings: dict[str, Setting] = {
        "model": text,
        "pooled": pooled,
        "start": as_setting(start),
        "signed": signed,
        "max_regimes": max_regimes if regimes else None,
    }
    pool = Pool(executor)
    propose = partial(_proposal, signed=signed, rivals=rivals)
    if goes_out_of_core(net, laws_for, out_of_core, signed=signed, regimes=regimes):
        assert isinstance(net, Partitions)
        propose = partial(propose, laws=laws_for())
        with stored(net, start, pool, scratch) as on_disk:
            search = partial(LawSearch, on_disk, pool=pool, held=Held(on_disk))
            jobs = ((each, propose(on_disk, search, each)) for each in _scopes(on_disk, pooled))
            fits = [_fit_scope(on_disk, job, profiles) for job in jobs]
            return _assembled(on_disk, fits, settings | {"out_of_core": True})

    history = History(net if isinstance(net, Network) else _read(net), start)
    laws = laws_for(history.sides)
    for role in history.roles():
        if role in laws:
            laws[role].check_modes(role, history.sides is not None)
    workers = SharedHistory(history, pool)
    scored = workers if executor is not None and sharded else history

    def search_for(roles: tuple[Role, ...]) -> LawSearch:
        return LawSearch(history, roles, pool, workers.whole, few_terms=pooled or signed)

    # A large fit fills the cores by itself, and two at once would double the memory.
    at_once = len(history.log.tail) <= LARGE and executor is None
    each_of: Callable[..., Iterable[Any]] = parallel_map if at_once else map
    scopes, guidance = _scopes(history, pooled), None
    found = each_of(partial(propose, scored, search_for, laws=laws), scopes)
    proposals: Mapping[Any, Proposal] = dict(zip(scopes, found, strict=True))
    if not (laws or pooled or signed):
        with progress.task("Checking the law's twins"):
            proposals, guidance = guided(history, proposals, executor)
    fits = list(each_of(partial(_fit_scope, scored, profiles=profiles), [*proposals.items()]))
    if isinstance(model, GrowthFit):
        fits = [replace(each, whole=inherited(each.whole, model.parameters)) for each in fits]
    whole = _assembled(history, fits, settings)
    whole = replace(whole, blanks=_blanks(history, fits), guidance=guidance)
    if any(part.contest and favours_the_linked(part) for part in whole.roles):
        whole = replace(whole, fitness_rival=fitness_rival(history, start))
    if not regimes or any(part.impossible for part in whole.roles):
        return whole
    with progress.task("Looking for changes of the law"):
        return with_regimes(whole, history, fits, max_regimes, executor)


def _laws(
    model: str | GrowthFit | None, sides: Sides | None = None, *, signed: bool, pooled: bool
) -> dict[Role, Law]:
    if isinstance(model, GrowthFit):
        laws = model.laws_on(sides)
    else:
        laws = {} if model is None else parse_model(model, signed=signed, sides=sides)
    if pooled and len(set(laws.values())) > 1:
        raise InputError(
            "a pooled fit takes one law, and the model has one for each role",
            hint=phrase("Drop {pooled}, or write one bare expression."),
        )
    return laws


def _blanks(history: History, scopes: list[ScopeFit]) -> dict[str, float]:
    """For the attributes that any law has read, the losers of a search too."""
    if history.network.attributes is None:
        return {}
    rivals = (r for each in scopes if each.whole.contest for r in each.whole.contest.rivals)
    laws = [*(each.law for each in scopes), *(parse_law(rival.terms) for rival in rivals)]
    factors = (factor for law in laws for term in law.terms for factor in term.factors)
    columns = dict.fromkeys(factor.column for factor in factors if factor.column is not None)
    shares = {column: history.attributes.blank_share(column) for column in columns}
    return {column: share for column, share in shares.items() if share}


def _read(partitions: Partitions) -> Network:
    net = partitions.read()
    if net.origin is not None:
        progress.note(net.origin.describe())
    return net


def _roles_of(history: HistoryLike, scope: Scope) -> tuple[Role, ...]:
    return history.roles() if scope == "all" else (scope,)


def _whose(history: HistoryLike, scope: Scope) -> str:
    return title_of(*scope_of(scope, history.sides)).lower()


def _proposal(
    history: HistoryLike,
    search_for: Callable[[tuple[Role, ...]], LawSearch],
    scope: Scope,
    *,
    laws: dict[Role, Law],
    signed: bool,
    rivals: bool,
) -> Proposal:
    roles = _roles_of(history, scope)
    given = next(iter(laws.values()), None) if scope == "all" else laws.get(scope)
    if given is None:
        with progress.task(f"Searching for the law of {_whose(history, scope)}"):
            found = search_for(roles).choose()
        return found._replace(law=replace(found.law, signed=signed))
    law = bound(given, history, roles)
    if not rivals:
        return Proposal(law)
    with progress.task(f"Scoring rival laws of {_whose(history, scope)}"):
        return Proposal(law, contest=search_for(roles).judge(law))


def _fit_scope(
    history: HistoryLike, job: tuple[Scope, Proposal], profiles: bool | None
) -> ScopeFit:
    scope, (law, start, contest, guided_law) = job
    roles, kind = _roles_of(history, scope), scope_of(scope, history.sides)[0]
    if profiles is None:
        profiles = sum(history.choices(role, history.scored) for role in roles) <= LARGE
    with progress.task(f"Fitting the law of {_whose(history, scope)}"):
        whole = fit_role(history, law, roles, history.scored, kind, start=start, profiles=profiles)
        if guided_law:
            whole = as_guided(whole, guided_law, history, roles[0], history.scored)
    was_searched = start is not None
    moving = with_room_to_move(law) if was_searched else law
    return ScopeFit(roles, moving, replace(whole, contest=contest))


def _scopes(history: HistoryLike, pooled: bool) -> Sequence[Scope]:
    roles = history.roles()
    return ("all",) if pooled else roles


def _assembled(
    history: HistoryLike, scopes: list[ScopeFit], settings: dict[str, Setting]
) -> GrowthFit:
    fits = tuple(each.whole for each in scopes)
    value = math.fsum(part.log_likelihood for part in fits)
    baseline = math.fsum(part.random_log_likelihood for part in fits)
    choices = sum(part.choices for part in fits)
    numbers = sum(part.fitted_numbers for part in fits)
    account = history.account()
    return GrowthFit(
        **joined(fits),
        log_likelihood=value,
        choices=choices,
        c0=math.exp((value - baseline) / choices),
        deviance=abs(2 * value),
        aic=2 * numbers - 2 * value,
        bic=numbers * math.log(choices) - 2 * value,
        scored_share=account.scored_share,
        directed=history.directed,
        account=account,
        outer=fit_outer(history, history.scored),
        clock=history.clock,
        sides=history.sides,
        digest=digest_of(history),
        provenance=Provenance(settings),
    )
