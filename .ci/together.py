"""Run shell commands side by side, and fail if any of them does.

Each command's output is shown whole when it ends. A failure's comes last, where a reader looks.
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from tempfile import TemporaryFile


def run(command: str) -> tuple[int, str]:
    """Return the command's exit status, and its output above a line that sums it up."""
    start = time.monotonic()
    # A pipe would keep us waiting for any process that the command left behind.
    with TemporaryFile("w+", errors="replace") as log:
        status = subprocess.call(command, shell=True, stdout=log, stderr=log)
        log.seek(0)
        output = log.read()
    outcome = "Passed" if status == 0 else "FAILED"
    return status, f"{output}== {outcome} in {time.monotonic() - start:.0f} s: {command}"


def main(commands: list[str]) -> None:
    for command in commands:
        print(f"== Starting: {command}", flush=True)
    failures = []
    with ThreadPoolExecutor(len(commands)) as threads:
        jobs = [threads.submit(run, command) for command in commands]
        for job in as_completed(jobs):
            status, report = job.result()
            if status == 0:
                print(report, flush=True)
            else:
                failures.append(report)
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main(sys.argv[1:])
