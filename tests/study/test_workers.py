"""Studies when things go wrong in other processes: errors, interrupts, a worker that dies."""

import os
import signal
import subprocess
import sys
import time

import joblib
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.dummy import DummyClassifier

from dcx import study
from dcx.grid import GridModel
from dcx.rules import KNN, LinearSVM

MODELS = [GridModel([[0, 1], [1, 0]]), GridModel([[0, 1], [0, 1]], sigma=0.3)]


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as local, Client(local) as client:
        yield client


def test_dask_gives_the_same_table_though_a_worker_dies(cluster, tmp_path):
    main_process = os.getpid()
    fits = tmp_path / "fits"

    class Fatal(DummyClassifier):
        def fit(self, X, y):
            if os.getpid() != main_process:
                with fits.open("a") as log:
                    print(os.getpid(), file=log)
                if len(fits.read_text().split()) >= 30:
                    try:
                        (tmp_path / "died").touch(exist_ok=False)
                        psutil.Process().kill()
                    except FileExistsError:
                        pass
            return super().fit(X, y)

    plan = {"3NN": KNN(3), "SVM": LinearSVM(100), "majority": Fatal()}, MODELS, [10], 8
    with joblib.parallel_config(backend="dask"):
        spread = study.run(*plan)
    assert (tmp_path / "died").exists() and len(set(fits.read_text().split())) >= 2
    pd.testing.assert_frame_equal(spread, study.run(*plan, n_jobs=1), check_exact=True)


@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_an_error_in_a_worker_arrives_with_its_cause(backend, cluster):
    class Broken(DummyClassifier):
        def fit(self, X, y):
            raise ArithmeticError("the matrix is singular")

    with joblib.parallel_config(backend=backend):
        with pytest.raises(ArithmeticError, match="singular") as raised:
            study.run({"mine": Broken()}, MODELS, [20], 8, n_jobs=2)
    assert "'mine'" in raised.value.__notes__[0]


NOTEBOOK = """
import os, pathlib, signal, sys, time
from sklearn.dummy import DummyClassifier
import dcx

class Endless(DummyClassifier):
    def fit(self, X, y):
        pathlib.Path(str(os.getpid())).touch()
        time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    dcx.study.run({"slow": Endless()}, [dcx.grid.GridModel([0, 1])], [20], 40, n_jobs=2)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.read()  # like a kernel, stay alive and keep the traceback
"""


@pytest.mark.posix(reason="sends SIGINT to one process")
def test_an_interrupt_leaves_no_worker_running(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", NOTEBOOK], cwd=tmp_path, **pipes) as kernel:
        while len(list(tmp_path.iterdir())) < 2:
            assert kernel.poll() is None
            time.sleep(0.1)
        workers = [psutil.Process(int(path.name)) for path in tmp_path.iterdir()]
        kernel.send_signal(signal.SIGINT)
        assert kernel.stdout.readline() == "interrupted\n"
        assert psutil.wait_procs(workers, timeout=60)[1] == []
