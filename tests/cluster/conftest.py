import multiprocessing
from concurrent.futures import Executor, ProcessPoolExecutor

import pytest


class Counting(Executor):
    def __init__(self, pool):
        self.pool, self.tasks = pool, 0

    def submit(self, function, /, *arguments):
        self.tasks += 1
        return self.pool.submit(function, *arguments)


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool
