"""Clocks and a memory gauge for the benchmarks."""

import subprocess
import sys
import time

import psutil


def best_of(repeats, work):
    """Return the least time that `work` took, and its result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_new_process(code, env=None):
    """Run code that prints numbers; return them, and the peak MB of the process and its workers."""
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env=env) as process:
        peak = 0
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:  # it ended between the two looks
                pass
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, code)
        return *map(float, process.stdout.read().split()), peak / 1e6


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)
