"""Make an editable deck of slides for each chapter of the built book."""

import argparse
import sys
from pathlib import Path

from dcx._engine.console import command
from dcx._publish.folder import write_unless_changed


@command
def main(arguments: list[str]) -> None:
    from .deck import deck
    from .pages import read_chapter

    parser = argparse.ArgumentParser("python -m tools.slides", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("course/slides"))
    parser.add_argument("--site", type=Path, default=Path("_build/html"), help="the built book")
    options = parser.parse_args(arguments)
    pages = sorted(options.site.glob("chapters/[0-9]*.html"))
    if not pages:
        sys.exit(f"{options.site} has no chapters. Build them with: make book")
    try:
        decks = {f"{page.stem}.pptx": deck(read_chapter(page)) for page in pages}
        kept = write_unless_changed(decks, options.folder)
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    for path in kept:
        print(f"{path} is kept as you left it. For a fresh deck, rename yours.")
    print(f"{len(decks)} decks are in {options.folder}.")


if __name__ == "__main__":
    main()
