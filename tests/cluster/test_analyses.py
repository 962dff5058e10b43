"""Growth, failures, changes and journeys: workers give the answer that local threads give."""

import os
import pickle
import signal
import sys
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import cache, partial

import networkx as nx
import numpy as np
import pytest
from distributed import Client
from numba.extending import is_jitted
from threadpoolctl import threadpool_limits

import graphtide as gt
from graphtide import changes, failure, growth, measures, report, temporal, workflows
from graphtide.core import progress
from graphtide.growth.model.terms import RULES
from tests.cluster.conftest import Counting
from tests.conftest import local_cluster
from tests.reference import resilience as slow

LAW = "random + degree"


@cache
def contacts(nodes=30, snapshots=16):
    """Three groups, which lose a quarter of the nodes to each other halfway."""
    rng, (one, other) = np.random.default_rng(1), np.triu_indices(nodes, 1)
    late = np.arange(snapshots)[:, None] >= snapshots // 2
    group = (np.arange(nodes) + late * (np.arange(nodes) < nodes // 4)) % 3
    chance = np.where(group[:, one] == group[:, other], 12, 0.6) / nodes
    time, pair = np.nonzero(rng.random(chance.shape) < chance)
    return gt.Network.from_arrays(range(nodes), one[pair], other[pair], time)


def relay():
    return gt.Network.from_arrays("abcde", [0, 1, 2, 3, 0], [1, 2, 3, 4, 1], [1, 2, 3, 4, 5])


def ring(size):
    return slow.network(nx.cycle_graph(size))


def system(size, **assumptions):
    return failure.layered_system(ring(size), 0.05, **assumptions)


def unsure(size):
    return gt.ProbabilisticNetwork.of(ring(size), 0.8)


@cache
def grown():
    return growth.simulate("0.5*random + 0.5*degree", nodes=150, links_per_node=2, rng=1)


def seeded(function, *arguments, **settings):
    return partial(function, *arguments, rng=1, **settings)


ANALYSES = {
    "resilience, exact": lambda: seeded(failure.resilience, ring(6), 0.05),
    "resilience, in rounds": lambda: seeded(failure.resilience, ring(40), 0.05),
    "resilience, spread and load": lambda: seeded(
        failure.resilience_of, system(12, spread=0.1, load=0.5), max_samples=8000
    ),
    "resilience, capacities": lambda: seeded(
        failure.resilience_of, system(9, capacity=12, routing="protected")
    ),
    "resilience, ECMP": lambda: seeded(
        failure.resilience_of, system(20, capacity=1, peak_load=0.7), max_samples=2000
    ),
    "critical parts, exact": lambda: seeded(failure.critical_parts, system(6)),
    "critical parts": lambda: seeded(failure.critical_parts, system(30), samples=9000),
    "links to add, every plan": lambda: seeded(failure.links_to_add, system(6), 1),
    "links to add, greedy": lambda: seeded(failure.links_to_add, system(24), 2, samples=300),
    "likely causes": lambda: seeded(
        failure.likely_causes, system(30), [(0, 15)], others_kept=False, samples=9000
    ),
    "changes": lambda: partial(changes.detect, contacts(30, 60), 1),
    "changes, lad": lambda: partial(changes.detect, contacts(), 1, method="lad"),
    "changes, latent walk": lambda: partial(changes.detect, contacts(), 1, method="latent-walk"),
    "chance, times": lambda: seeded(temporal.beyond_chance, contacts(), "efficiency", shuffles=9),
    "chance, degrees": lambda: seeded(temporal.beyond_chance, contacts(), "clustering", shuffles=9),
    "communities": lambda: seeded(temporal.communities, contacts(), 2),
    "distances": lambda: partial(temporal.snapshot_distances, contacts(), 2, all_pairs=True),
    "reachability": lambda: seeded(temporal.reachability, contacts(), samples=20, betweenness=True),
    "spread": lambda: seeded(temporal.spread, contacts(), probability=0.2, infectious_time=3),
    "flooding": lambda: seeded(temporal.flooding, contacts(), samples=20),
    "routing": lambda: seeded(temporal.routing, contacts(), messages=300),
    "contacts to add, every set": lambda: partial(temporal.add_contacts, relay(), 2, times=[1, 5]),
    "contacts to add, greedy": lambda: partial(temporal.add_contacts, relay(), 2, exact=False),
    "expected statistics, exact": lambda: seeded(temporal.expected_stats, unsure(5)),
    "expected statistics": lambda: seeded(temporal.expected_stats, unsure(12), samples=50),
    "reach probability": lambda: seeded(temporal.reach_probability, unsure(12), 0, samples=50),
    "power law": lambda: seeded(
        measures.power_law, np.random.default_rng(1).zipf(2.5, 500), replicates=30
    ),
    "twins": lambda: seeded(growth.twins, grown(), LAW, count=6),
    "goodness of fit": lambda: seeded(growth.goodness_of_fit, grown(), LAW),
    "forecast": lambda: seeded(growth.forecast, grown(), LAW, horizon=40, runs=40),
    "future resilience": lambda: seeded(
        workflows.future_resilience,
        growth.forecast(grown(), LAW, horizon=40, runs=40, keep=3, rng=1),
        0.01,
        max_samples=500,
    ),
    "communities around": lambda: seeded(workflows.communities_around, contacts(), at=8, width=4),
    "report": lambda: seeded(report.build, grown(), LAW, twins=6),
}

# Large enough for BLAS to share its sums among threads.
WIDE = {
    "changes": lambda: partial(changes.detect, contacts(280, 10), 1),
    "lad": lambda: partial(changes.detect, contacts(280, 6), 1, method="lad"),
    "latent walk": lambda: partial(changes.detect, contacts(280, 6), 1, method="latent-walk"),
    "distances": lambda: partial(temporal.snapshot_distances, contacts(280, 6), 3),
    "demands": lambda: seeded(failure.resilience_of, system(150, load=0.9), max_samples=100),
}


class Copying(Executor):
    """Runs a pickled copy of each task here, where what it compiles can be seen."""

    def submit(self, function, /, *arguments):
        future = Future()
        function, arguments = pickle.loads(pickle.dumps((function, arguments), 4))
        future.set_result(function(*arguments))
        return future


def compiled():
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("graphtide.")]
    kernels = [each for m in modules for each in vars(m).values() if is_jitted(each)]
    return {(each.__name__, signature) for each in kernels for signature in each.signatures}


@pytest.fixture(scope="module")
def tasks_done(dask_cluster):
    with Client(dask_cluster.scheduler_address, set_as_default=False) as client:
        yield lambda: sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("name", ANALYSES)
def test_workers_do_the_work_and_give_the_local_answer(name, dask_executor, tasks_done, processes):
    analyse, counting, before = ANALYSES[name](), Counting(processes), tasks_done()
    local = analyse().to_dict()
    assert analyse(executor=dask_executor).to_dict() == local
    assert analyse(executor=counting).to_dict() == local
    assert tasks_done() - before >= counting.tasks > 0


@pytest.mark.parametrize("name", ANALYSES)
def test_pickled_data_needs_no_kernel_of_its_own(name):
    """numba tells read-only arrays from writable ones, and pickle can turn one into the other."""
    analyse = ANALYSES[name]()
    analyse()
    before = compiled()
    analyse(executor=Copying())
    assert compiled() == before


@pytest.mark.parametrize("name", WIDE)
def test_the_threads_of_blas_change_nothing(name, dask_executor):
    analyse = WIDE[name]()
    with threadpool_limits(2, "blas"):
        assert analyse(executor=dask_executor).to_dict() == analyse().to_dict()


def test_a_lambda_works_on_dask_and_is_refused_by_a_process_pool(dask_executor, processes):
    test = seeded(temporal.beyond_chance, contacts(), lambda net: net.source[:20].sum(), shuffles=9)
    assert test(executor=dask_executor).to_dict() == test().to_dict()
    with pytest.raises(gt.InputError, match="at the top of a module"):
        test(executor=processes)


@pytest.fixture
def own_term():
    growth.add_term("levelling", lambda degree: degree / (degree + 5))
    yield "levelling"
    del RULES["levelling"]


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (growth.twins, {"count": 4}),
        (growth.goodness_of_fit, {}),
        (growth.forecast, {"horizon": 40, "runs": 40}),
    ],
)
def test_a_term_that_only_this_process_has_added_reaches_the_workers(
    function, settings, dask_executor, own_term
):
    analyse = seeded(function, grown(), f"0.5*random + 0.5*{own_term}", **settings)
    assert analyse(executor=dask_executor).to_dict() == analyse().to_dict()


def refusing(observed, net):
    if not np.array_equal(net.source, observed):
        raise gt.InputError("no such row", hint="Add it.", file="rows.csv", line=7)
    return 1


@pytest.mark.parametrize("workers", ["dask_executor", "processes"])
def test_an_input_error_on_a_worker_arrives_whole(workers, request):
    measure, executor = partial(refusing, contacts().source), request.getfixturevalue(workers)
    with pytest.raises(gt.InputError) as caught:
        temporal.beyond_chance(contacts(), measure, shuffles=3, executor=executor)
    error = caught.value
    assert type(error) is gt.InputError
    assert (error.cause, error.hint) == ("no such row", "Add it.")
    assert (error.file, error.line) == ("rows.csv", 7)


class KillAtFirstStep:
    """Kills one of the cluster's own workers that has work, as the first step is reported done."""

    def __init__(self, client):
        self.client, self.killed = client, None
        self.pids = client.run(os.getpid)

    def note(self, text):
        pass

    @contextmanager
    def task(self, title, total):
        yield self.advance

    def advance(self):
        if self.killed is None:
            queues = self.client.processing()
            # A worker that was killed before may have come back since, as another process.
            busiest = max(self.pids, key=lambda worker: len(queues.get(worker, ())))
            if queues.get(busiest):
                self.killed = busiest
                os.kill(self.pids[busiest], signal.SIGKILL)


def test_neither_the_number_of_workers_nor_the_loss_of_one_changes_an_answer():
    analyses = [
        seeded(failure.critical_parts, system(60), samples=100_000),
        seeded(temporal.beyond_chance, contacts(100), "efficiency", shuffles=60),
        seeded(failure.resilience, ring(40), 0.05),
    ]
    local = [analyse().to_dict() for analyse in analyses]
    with (
        local_cluster(1) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        for count in (1, 2, 3):
            cluster.scale(count)
            client.wait_for_workers(count, timeout=120)
            assert [analyse(executor=client).to_dict() for analyse in analyses] == local
        for analyse, answer in zip(analyses[:2], local, strict=False):
            killer = KillAtFirstStep(client)
            with progress.listening(killer):
                assert analyse(executor=client).to_dict() == answer
            assert killer.killed
            assert killer.killed not in client.nthreads()
