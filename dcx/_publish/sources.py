"""Where the book's sources are, and which of their files readers get."""

from pathlib import Path

PARTS = ["chapters", "_ext", "_static", "_config.yml", "_toc.yml", "LICENSE", "constraints.txt"]
LEFT_OUT = {"coursework", "ruff.toml", "__pycache__", "_book"}

PACKAGE = Path(__file__).parent.parent
# A wheel carries the book inside the package; a checkout has it alongside.
BOOK = PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parent


def contents(root: Path, parts: list[str]) -> dict[str, bytes]:
    """The files of those parts that readers get, by their paths from `root`."""
    files = {}
    for part in parts:
        for path in [root / part, *sorted((root / part).rglob("*"))]:
            name = path.relative_to(root)
            if path.is_file() and not _is_left_out(name):
                files[name.as_posix()] = path.read_bytes()
    return files


def _is_left_out(name: Path) -> bool:
    return any(step in LEFT_OUT or step.startswith(".") for step in name.parts)
