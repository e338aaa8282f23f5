"""One timed call of analyse, with its verdict. Only public names are used, so any revision can run.

The made-up studies hold a signal, so that no test stops early.
"""

import time

import numpy as np

from dcx.datasets import load
from dcx.selection import analyse


def golub():
    data = load("golub")
    return data.X.to_numpy(), data.y.to_numpy()


def study(n, genes, gaps=0):
    y = np.arange(n) % 2
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, genes))
    X[:, :20] += 2 * y[:, None]
    if gaps:
        X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def timed(work):
    start = time.perf_counter(), time.process_time()
    work()
    print(time.perf_counter() - start[0], time.process_time() - start[1])


def ours(data, shuffles=999, **options):
    def work():
        result = analyse(*data, permutations=shuffles, **options)
        assert len(result.null) == shuffles and result.verdict

    timed(work)


def counts(n, genes):
    """Reads at depths that vary, with the markers of `study`."""
    X, y = study(n, genes)
    rng = np.random.default_rng(1)
    means = np.outer(rng.lognormal(0, 0.3, n), rng.lognormal(4, 2, genes))
    return rng.poisson(means * np.exp(0.3 * X)), y
