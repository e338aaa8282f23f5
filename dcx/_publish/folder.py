"""Writing files into a folder that people also edit, without losing what they have changed."""

import json
from hashlib import sha256
from pathlib import Path

READERS_LEDGER = ".as-written.json"
FULL_DIGEST = 64  # hexadecimal digits


class Ledger:
    """The digest of each file as we last wrote it, which tells our files from edited ones.

    It is stored as the file `name` in `folder`, with digests cut to their first `digits`. What
    to do about an edited file is for the caller to decide.
    """

    def __init__(self, folder: Path, name: str, *, digits: int = FULL_DIGEST) -> None:
        self.folder = folder
        self.path = folder / name
        self.digits = digits
        self.digests: dict[str, str] = {}
        if self.path.exists():
            self.digests = json.loads(self.path.read_bytes())

    def last_wrote(self, name: str, content: bytes) -> bool:
        return self.digests.get(name) == self._digest(content)

    def would_lose_edits(self, name: str, content: bytes) -> bool:
        """Whether the file holds something other than `content` or what we last wrote there."""
        path = self.folder / name
        if not path.exists():
            return False
        found = path.read_bytes()
        return found != content and not self.last_wrote(name, found)

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        self.digests[name] = self._digest(content)

    def save(self) -> None:
        write_atomically(self.path, json.dumps(self.digests, indent=1).encode())

    def _digest(self, content: bytes) -> str:
        return sha256(content).hexdigest()[: self.digits]


def write_unless_changed(files: dict[str, bytes], folder: Path) -> list[Path]:
    """Write the files, and return those that are out of date but hold a reader's changes."""
    ledger = Ledger(folder, READERS_LEDGER)
    out_of_date = []
    for name, content in files.items():
        if not ledger.would_lose_edits(name, content):
            ledger.write(name, content)
        elif not ledger.last_wrote(name, content):
            out_of_date.append(folder / name)
    ledger.save()
    return out_of_date


def write_atomically(path: Path, content: bytes) -> None:
    """Write a draft and rename it, so that an interruption never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(path)
