"""A progress bar that appears only for slow work, and leaves nothing behind."""

import sys
from io import TextIOBase
from typing import Any

from tqdm import tqdm


class _NotebookLine(TextIOBase):
    """One line of a cell's output. A bar on stderr would leave a red strip, like an error's."""

    encoding = "utf-8"
    shown: Any = None

    def write(self, text: str) -> int:
        from IPython.display import display

        line = {"text/plain": text.strip()} if text.strip() else {}
        if self.shown:
            self.shown.update(line, raw=True)
        elif line:
            self.shown = display(line, raw=True, display_id=True)
        return len(text)


def progress_bar(total: int, unit: str) -> tqdm:
    """A bar that appears once the work has taken a second."""
    file = _NotebookLine() if "ipykernel" in sys.modules else None
    return tqdm(total=total, unit=f" {unit}", delay=1, leave=False, file=file)
