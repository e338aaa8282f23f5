"""Keeping a reader's folder up to date without touching what they have changed."""

import json
from hashlib import sha256
from pathlib import Path

LEDGER = ".as-written.json"


def write_unless_changed(files: dict[str, bytes], folder: Path) -> list[Path]:
    """Write the files, and return those that are out of date but hold a reader's changes."""
    ledger = folder / LEDGER
    written = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    kept = []
    for name, content in files.items():
        path, fresh = folder / name, sha256(content).hexdigest()
        found = sha256(path.read_bytes()).hexdigest() if path.exists() else None
        if found not in (None, fresh, written.get(name)):
            kept += [path] * (written.get(name) != fresh)
            continue
        if found != fresh:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        written[name] = fresh
    draft = ledger.with_suffix(".draft")
    draft.write_text(json.dumps(written, indent=1))
    draft.replace(ledger)
    return kept
