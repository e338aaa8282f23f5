import os
import sys

import pytest

pytest_plugins = ["_ext.execute.under_nbval"]

# These have make targets of their own, and assignments are tested through the grader.
collect_ignore = ["chapters/coursework", "tests/benchmarks", "tests/runs", "tests/site"]

# The chapters' saved outputs were made under these settings, which their kernels inherit.
os.environ.update(DCX_EFFORT="1", DCX_SEED="0", DCX_STATIC="", DCX_STRICT="", TQDM_DISABLE="1")


def pytest_runtest_setup(item: pytest.Item) -> None:
    mark = item.get_closest_marker("posix")
    if mark and sys.platform == "win32":
        pytest.skip(f"needs POSIX: {mark.kwargs['reason']}")
