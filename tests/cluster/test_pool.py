import os
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from distributed import Client

import graphtide as gt
from graphtide.core import cluster
from graphtide.core.executors import Pool, parallel_map


def test_many_items_keep_their_order_and_their_types(dask_executor):
    items = [(len, [number]) for number in range(1000)]
    assert parallel_map(lambda item: item, items, executor=dask_executor) == items
    assert parallel_map(abs, [], executor=dask_executor) == []


def test_a_client_and_its_own_executor_serve_too(dask_cluster):
    with Client(dask_cluster.scheduler_address, set_as_default=False) as client:
        for executor in (client, client.get_executor()):
            pids = parallel_map(lambda _: os.getpid(), range(3), executor=executor)
            assert os.getpid() not in pids


def test_a_process_pool_serves():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        squares = parallel_map(partial(pow, exp=2), range(600), executor=executor)
    assert squares == [number**2 for number in range(600)]


@pytest.mark.filterwarnings("error::UserWarning")
def test_held_values_go_to_the_workers_in_turn(dask_executor):
    pool = Pool(dask_executor)
    held = [pool.hold(np.full(2_000_000, place), place) for place in range(2)]
    found = pool.run(lambda array, at: (array[at], os.getpid()), [([each], 5) for each in held])
    assert pool.size == 2
    assert [value for value, _ in found] == [0, 1]
    assert found[0][1] != found[1][1]


def test_an_input_error_comes_back_whole(dask_executor):
    def fail(_):
        raise gt.InputError("it is odd", mend="Mend it.", file="a.csv", line=3)

    with pytest.raises(gt.InputError, match=r"^a\.csv, line 3: it is odd\. Mend it\.$"):
        parallel_map(fail, [1], executor=dask_executor)


def test_a_worker_of_another_version_is_refused(dask_executor, monkeypatch):
    monkeypatch.setattr(cluster.Parcel, "__reduce__", lambda _: (cluster.Parcel, (b"", "0.0.1")))
    with pytest.raises(gt.InputError, match=r"Install graphtide 0\.0\.1 on every worker"):
        parallel_map(abs, [1], executor=dask_executor)


def test_a_bad_address_is_an_input_error(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "tcp://127.0.0.1:x", " "):
            with pytest.raises(gt.InputError, match="like tcp://head:8786"), gt.connect(address):
                pass


def test_without_the_extra_the_message_names_it():
    code = "import sys, graphtide; sys.modules['distributed'] = None\n"
    code += "graphtide.connect('127.0.0.1:1').__enter__()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[cluster]'" in done.stderr
