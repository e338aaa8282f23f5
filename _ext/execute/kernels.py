"""Running notebooks side by side, each in a new kernel of this interpreter."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

CORE_LIMITS = ["LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
BOOK_FORMATS = ["svg", "pdf"]  # for the site and for print
# The resolution is that of whatever in a figure is made of pixels.
FIGURE_OPTIONS = {"bbox_inches": "tight", "dpi": 260}


class NotebookFailed(Exception):
    """Names the notebook, and shows the cell and its error."""


def setup_lines(figure_formats: list[str]) -> list[str]:
    """What a kernel runs before a chapter whose outputs go into the book. It defines no name."""
    return [
        f"get_ipython().config.InlineBackend.figure_formats = {set(figure_formats)}",
        f"get_ipython().config.InlineBackend.print_figure_kwargs = {FIGURE_OPTIONS}",
        # Python's default looks for garbage so often that it costs a chapter over a second.
        "__import__('gc').set_threshold(100_000)",
    ]


def run(notebook: NotebookNode, folder: Path, settings: dict[str, str]) -> NotebookNode:
    """Run the notebook in `folder`, with `settings` added to the environment."""
    with TemporaryDirectory() as private:
        kernel = AsyncKernelManager(
            # With no folders to search, the only kernel is this interpreter's.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            # Kernels that start together can pick the same TCP port.
            transport="tcp" if os.name == "nt" else "ipc",
            connection_file=str(Path(private, "kernel.json")),
        )
        client = NotebookClient(
            notebook, kernel, coalesce_streams=True, record_timing=False, store_widget_state=False
        )
        if settings.get("DCX_STATIC"):
            lines = setup_lines(BOOK_FORMATS)
            client.extra_arguments = [f"--IPKernelApp.exec_lines={line}" for line in lines]
        environment = os.environ | {"TQDM_DISABLE": "1"} | settings
        return client.execute(cleanup_kc=True, cwd=folder, env=environment)


def side_by_side(
    notebooks: dict[str, NotebookNode], folder: Path, settings: dict[str, str]
) -> Iterator[tuple[str, NotebookNode]]:
    """Yield each notebook as it finishes. After a failure, let the others end, and raise."""
    n_workers = max(1, min(cpu_count(), len(notebooks)))
    cores_each = cpu_count() // n_workers
    settings = dict.fromkeys(CORE_LIMITS, str(cores_each)) | settings

    waiting = list(notebooks)
    running: dict[Future[NotebookNode], str] = {}
    started = {}
    failures = []
    with ProcessPoolExecutor(n_workers, mp_context=get_context("spawn")) as workers:
        while waiting or running:
            while waiting and len(running) < n_workers:
                name = waiting.pop()  # the early chapters are short, and fill the last gaps
                job = workers.submit(run, notebooks[name], folder, settings)
                running[job] = name
                started[name] = time.time()
            print(f"Running {', '.join(running.values())}; {len(waiting)} more to come", flush=True)
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(job)
                try:
                    notebook = job.result()
                except (CellExecutionError, DeadKernelError) as error:
                    failures.append(f"{name} failed. {error}")
                    waiting.clear()
                else:
                    print(f"Finished {name} in {time.time() - started[name]:.0f} s", flush=True)
                    yield name, notebook
    if failures:
        raise NotebookFailed("\n".join(failures))
