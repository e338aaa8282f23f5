"""Sharing slow work among the cores. Quick work stays here, since workers take time to start."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from time import perf_counter
from typing import TypeVar

from joblib import effective_n_jobs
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
        with progress_bar(sum(sizes), unit) as progress:
            for place, result in enumerate(self._results(work, items, wanted)):
                progress.update(sizes[place])
                yield result

    def _results(
        self, work: Callable[[Item], Result], items: Sequence[Item], wanted: Callable[[], bool]
    ) -> Iterator[Result]:
        worth_sharing = WORTH_THREADS if self.threads else WORTH_PROCESSES
        can_share = effective_n_jobs(self.n_jobs) > 1
        # On small matrices, the threads of the linear algebra would only get in our threads' way.
        with _libraries().limit(limits=1, user_api="blas") if self.threads else nullcontext():
            start = perf_counter()
            for done, item in enumerate(takewhile(lambda _: wanted(), items), start=1):
                yield work(item)
                still_to_do = (perf_counter() - start) * (len(items) / done - 1)
                if can_share and still_to_do > worth_sharing:
                    yield from self._shared(work, takewhile(lambda _: wanted(), items[done:]))
                    return

    def _shared(self, work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
        prefer = "threads" if self.threads else "processes"
        parallel = Parallel(n_jobs=self.n_jobs, prefer=prefer, mmap_mode="c", return_as="generator")
        # An interrupt must stop the workers too.
        with closing(parallel(delayed(work)(item) for item in items)) as results:
            yield from results


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
