"""Running a submission in a kernel of its own. This contains accidents; it is not a sandbox.

nbgrader's own runner fails a test for a mere warning, and its feedback shows the hidden tests.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client import BlockingKernelClient, KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from .assignments import MARKED_BY_HAND, Role
from .cells import Cell

LONGEST_TEXT = 5000
LONGEST_ERROR = 500
MOST_FIGURES = 6
MOST_TIMEOUTS = 3

SECONDS_TO_START = 120
SECONDS_TO_REPLY = 60
SECONDS_TO_INTERRUPT = 10
SECONDS_BETWEEN_POLLS = 0.2

KernelMessage = dict[str, Any]  # in Jupyter's messaging protocol


@dataclass
class Outcome:
    """What became of a cell. It holds no source or output of a test, so students may see it."""

    name: str
    role: Role
    source: str
    error: str = ""
    text: str = ""
    figures: list[str] = field(default_factory=list)  # PNGs, in base 64
    credit: float | None = None  # a test's value, if it is a number


def run(cells: list[Cell], timeout: float) -> tuple[list[Outcome], list[str]]:
    """Return each cell's outcome, and notes for the instructor."""
    with _new_kernel() as (kernel, client):
        runner = _Runner(kernel, client, timeout)
        outcomes = [runner.run(cell) for cell in cells]
    notes = []
    if runner.timeouts:
        notes.append(f"{runner.timeouts} cell(s) ran out of time.")
    if runner.why_stopped:
        notes.append(f"Stopped early: {runner.why_stopped}.")
    return outcomes, notes


@contextmanager
def _new_kernel() -> Iterator[tuple[KernelManager, BlockingKernelClient]]:
    # With no folders to search, the only kernel is this interpreter's.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = os.environ | {"TQDM_DISABLE": "1"}
        kernel.start_kernel(cwd=folder, env=environment, stdout=DEVNULL, stderr=DEVNULL)
        client = kernel.client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=SECONDS_TO_START)
            yield kernel, client
        finally:
            client.stop_channels()
            kernel.shutdown_kernel(now=True)


@dataclass
class _Runner:
    """Runs one submission's cells in turn, until there is a reason to stop."""

    kernel: KernelManager
    client: BlockingKernelClient
    timeout: float
    timeouts: int = 0
    why_stopped: str = ""

    def run(self, cell: Cell) -> Outcome:
        is_ours = cell.role in ("test", "given")
        outcome = Outcome(cell.name, cell.role, source="" if is_ours else cell.source)
        if cell.role in MARKED_BY_HAND:
            return outcome
        if self.why_stopped:
            outcome.error = f"Not run: {self.why_stopped}."
            return outcome

        # Without history, a later cell cannot print a hidden test.
        request = self.client.execute(
            cell.source, store_history=False, allow_stdin=False, stop_on_error=False
        )
        finished = self._collect(request, outcome, self.timeout)
        if finished:
            if cell.source.rstrip().endswith(";"):  # IPython needs its history to see this
                outcome.credit = None
        elif self.kernel.is_alive():
            self._interrupt(request, outcome)
        else:
            self.why_stopped = "the kernel died"
            outcome.error = "The kernel died."
        return outcome

    def _interrupt(self, request: str, outcome: Outcome) -> None:
        self.timeouts += 1
        self.kernel.interrupt_kernel()
        finished = self._collect(request, outcome, min(self.timeout, SECONDS_TO_INTERRUPT))
        if not finished:
            self.why_stopped = "a cell could not be interrupted"
        elif self.timeouts == MOST_TIMEOUTS:
            self.why_stopped = "too many cells ran out of time"
        outcome.error = f"Ran out of time after {self.timeout:g} s."

    def _collect(self, request: str, outcome: Outcome, seconds: float) -> bool:
        """Add a cell's outputs to its outcome as they come. Return whether it finished in time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self.kernel.is_alive():
            try:
                message = self.client.get_iopub_msg(timeout=SECONDS_BETWEEN_POLLS)
            except Empty:
                continue
            if not _answers(message, request):
                continue
            if message["content"].get("execution_state") == "idle":
                outcome.error = self._error(request)
                return True
            if outcome.role != "test":
                _keep_output(message, outcome)
            elif message["msg_type"] == "execute_result":
                _keep_credit(message, outcome)
        return False

    def _error(self, request: str) -> str:
        """What a finished cell raised. The reply has it even if tracebacks were silenced."""
        reply = self.client.get_shell_msg(timeout=SECONDS_TO_REPLY)
        while not _answers(reply, request):
            reply = self.client.get_shell_msg(timeout=SECONDS_TO_REPLY)
        content = reply["content"]
        if content["status"] == "ok":
            return ""
        error = f"{content.get('ename', 'Error')}: {content.get('evalue', '')}"
        return error.removesuffix(": ")[:LONGEST_ERROR]


def _answers(message: KernelMessage, request: str) -> bool:
    return message["parent_header"].get("msg_id") == request


def _keep_output(message: KernelMessage, outcome: Outcome) -> None:
    data = message["content"].get("data", {})
    if "image/png" in data:
        if len(outcome.figures) < MOST_FIGURES:
            outcome.figures.append(data["image/png"])
        return
    if "text/plain" in data:
        text = data["text/plain"] + "\n"
    else:
        text = message["content"].get("text") or ""
    outcome.text = (outcome.text + text)[:LONGEST_TEXT]


def _keep_credit(message: KernelMessage, outcome: Outcome) -> None:
    shown = message["content"].get("data", {}).get("text/plain", "")
    bare = re.sub(r"^np\.\w+\((.*)\)$", r"\1", shown)  # NumPy shows 0.5 as np.float64(0.5)
    with suppress(ValueError):
        outcome.credit = float(bare)
