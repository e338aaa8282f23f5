"""Running notebooks side by side, each in a new kernel of this interpreter."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

SHARED_CORES = ["LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
# For the site and for print. The resolution is that of whatever in a figure is made of pixels.
VECTOR_FIGURES = [
    "--InlineBackend.figure_formats=svg",
    "--InlineBackend.figure_formats=pdf",
    "--InlineBackend.print_figure_kwargs={'bbox_inches': 'tight', 'dpi': 260}",
]
# Python's default looks for garbage so often that it costs a chapter over a second.
FEWER_COLLECTIONS = "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)"


class NotebookFailed(Exception):
    """Names the notebook, and shows the cell and its error."""


def run(notebook: NotebookNode, folder: Path, settings: dict[str, str]) -> NotebookNode:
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
            client.extra_arguments = [*VECTOR_FIGURES, FEWER_COLLECTIONS]
        environment = os.environ | {"TQDM_DISABLE": "1"} | settings
        return client.execute(cleanup_kc=True, cwd=folder, env=environment)


def side_by_side(
    notebooks: dict[str, NotebookNode], folder: Path, settings: dict[str, str]
) -> Iterator[tuple[str, NotebookNode]]:
    """Yield each notebook as it finishes. After a failure, let the others end, and raise."""
    at_once = max(1, min(cpu_count(), len(notebooks)))
    settings = dict.fromkeys(SHARED_CORES, str(cpu_count() // at_once)) | settings
    waiting, running, failures = list(notebooks), {}, []
    with ProcessPoolExecutor(at_once, get_context("spawn")) as workers:
        while waiting or running:
            while waiting and len(running) < at_once:
                name = waiting.pop()  # the early chapters are short, and fill the last gaps
                running[workers.submit(run, notebooks[name], folder, settings)] = name, time.time()
            names = ", ".join(name for name, _ in running.values())
            print(f"Running {names}; {len(waiting)} more to come", flush=True)
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                name, start = running.pop(job)
                try:
                    notebook = job.result()
                except (CellExecutionError, DeadKernelError) as error:
                    failures.append(f"{name} failed. {error}")
                    waiting.clear()
                else:
                    print(f"Finished {name} in {time.time() - start:.0f} s", flush=True)
                    yield name, notebook
    if failures:
        raise NotebookFailed("\n".join(failures))
