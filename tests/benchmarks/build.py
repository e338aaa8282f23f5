"""Building the site in a copy of the book: from nothing, again, and after a change of prose."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from dcx._publish.command import main as write_book
from tests.benchmarks.timing import best_of, print_table


def main():
    with TemporaryDirectory() as folder:
        book = Path(folder, "book")
        write_book([str(book)])

        def build():
            command = ["jupyter-book", "build", book, "--warningiserror"]
            before = sum(os.times()[2:4])  # the processor time of all finished children
            seconds, _ = best_of(1, lambda: subprocess.check_output(command))
            return f"{seconds:.0f}", f"{(sum(os.times()[2:4]) - before) / seconds:.1f}"

        rows = [("From nothing", *build()), ("Again", *build())]
        longest = max(book.glob("chapters/*.ipynb"), key=lambda path: path.stat().st_size)
        longest.write_bytes(longest.read_bytes().replace(b"## Summary", b"## In short"))
        rows.append(("After a change of prose", *build()))
    print_table(("Build", "Seconds", "Cores busy"), rows)
