"""Work is shared only when it is slow, and comes back in order."""

import os
import threading

import pytest
from joblib import parallel_config

from dcx._engine.workers import Workers


def where(item):
    return item, os.getpid(), threading.get_ident()


@pytest.fixture
def all_work_is_slow(monkeypatch):
    monkeypatch.setattr("dcx._engine.workers.WORTH_THREADS", 0)
    monkeypatch.setattr("dcx._engine.workers.WORTH_PROCESSES", 0)


def test_quick_work_stays_here(monkeypatch):
    monkeypatch.setattr("dcx._engine.workers.perf_counter", lambda: 0)
    results = Workers(2, threads=False).map(where, range(9), "items")
    assert list(results) == list(map(where, range(9)))


@pytest.mark.usefixtures("all_work_is_slow")
@pytest.mark.parametrize("threads", [True, False])
def test_slow_work_is_shared_and_keeps_its_order(threads):
    first, second, *rest = Workers(2, threads=threads).map(where, range(9), "items")
    assert (first, second) == (where(0), where(1))
    assert [item for item, _, _ in rest] == list(range(2, 9))
    assert all(result != where(result[0]) for result in rest)
    assert all((process == os.getpid()) == threads for _, process, _ in rest)


@pytest.mark.usefixtures("all_work_is_slow")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_work_stops_once_it_is_not_wanted(n_jobs):
    done = []
    workers = Workers(n_jobs, threads=True)
    list(workers.map(done.append, range(10_000), "items", wanted=lambda: len(done) < 20))
    assert 20 <= len(done) < 40


@pytest.mark.usefixtures("all_work_is_slow")
def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Workers(2, threads=False).map(lambda item: 1 / item, [3, 2, 1, 0], "items"))


@pytest.mark.usefixtures("all_work_is_slow")
def test_work_that_cannot_be_pickled_is_done_here():
    lock = threading.Lock()
    results = Workers(2, threads=False).map(lambda item: lock and where(item), range(9), "items")
    assert list(results) == list(map(where, range(9)))


@pytest.mark.usefixtures("all_work_is_slow")
@pytest.mark.parametrize("threads", [True, False])
def test_it_works_whatever_backend_the_user_has_set(threads):
    with parallel_config(backend="multiprocessing"):
        assert list(Workers(2, threads=threads).map(abs, range(9), "items")) == list(range(9))
