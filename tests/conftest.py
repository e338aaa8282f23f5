import errno
import os
from contextlib import contextmanager
from itertools import count

import pytest


@pytest.fixture
def full_disk(monkeypatch):
    """A context in which the disk has room for only so many more files."""

    @contextmanager
    def filling(room=0):
        written = count()

        def store(descriptor):
            if next(written) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", store)
            yield

    return filling
