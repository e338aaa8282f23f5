"""Sharing slow work among the cores. Quick work stays here, since workers take time to start."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from numbers import Integral
from pickle import PicklingError
from time import perf_counter
from typing import Any, TypeVar

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from dcx._engine.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_THREADS = 0.2  # seconds of work still to do
WORTH_PROCESSES = 3.0


@dataclass(frozen=True)
class Workers:
    """Threads suit work that is mostly in NumPy's or Numba's hands. Other work needs processes."""

    n_jobs: int | None
    threads: bool

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        unit: str,
        *,
        sizes: Sequence[int] | None = None,
        wanted: Callable[[], bool] = lambda: True,
    ) -> Iterator[Result]:
        """Yield the results in order, and show the progress: each item is `sizes` of the `unit`.

        Once no more are `wanted`, only those that are already under way follow.
        """
        sizes = sizes or [1] * len(items)
        # On small matrices, the threads of the linear algebra would only get in our threads' way.
        limit = _libraries().limit(limits=1, user_api="blas") if self.threads else nullcontext()
        with limit, progress_bar(sum(sizes), unit) as progress:
            for place, result in enumerate(self._results(work, items, wanted)):
                progress.update(sizes[place])
                yield result

    def _results(
        self, work: Callable[[Item], Result], items: Sequence[Item], wanted: Callable[[], bool]
    ) -> Iterator[Result]:
        worth_sharing = WORTH_THREADS if self.threads else WORTH_PROCESSES
        can_share = effective_n_jobs(self.n_jobs) > 1 and (self.threads or _backend_streams())
        done = 0
        while done < len(items) and wanted():
            start = perf_counter()
            yield work(items[done])
            done += 1
            still_to_do = (perf_counter() - start) * (len(items) - done)
            # The first item is no guide to the rest, since it may have had to load or compile.
            if can_share and done > 1 and still_to_do > worth_sharing:
                can_share = False
                rest = takewhile(lambda _: wanted(), items[done:])
                with suppress(PicklingError):  # what cannot be sent away is done here
                    for result in self._shared(work, rest):
                        yield result
                        done += 1

    def _shared(self, work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
        require = "sharedmem" if self.threads else None
        parallel = Parallel(self.n_jobs, require=require, mmap_mode="c", return_as="generator")
        # An interrupt must stop the workers too.
        with closing(parallel(delayed(work)(item) for item in items)) as results:
            yield from results


def check_n_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be a number of workers, or -1 for every core, not {n_jobs!r}."
        )


def _backend_streams() -> bool:
    """Whether the backend that the user has set for joblib can give results as they come."""
    backend, _ = get_active_backend()
    return bool(backend.supports_return_generator)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
