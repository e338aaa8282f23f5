"""Make the students' copies of the assignments, or grade what they hand in."""

import argparse
import re
import sys
from pathlib import Path

from dcx._engine.console import command

from . import CourseError

COURSE = Path("course")


def seconds(text: str) -> float:
    value = float(text)
    if not value > 0:  # which refuses NaN too
        raise argparse.ArgumentTypeError("give a number of seconds above zero")
    return value


def address(text: str) -> str:
    if not re.fullmatch(r"https?://[\w.:/~%+@=-]+", text):
        raise argparse.ArgumentTypeError("give the site's address, as in https://example.org/book")
    return re.sub(r"/(index\.html|chapters/.*\.html)?$", "", text)


def path(text: str) -> Path:
    return Path(text).expanduser()  # make passes ~ on as it is


def make_parser(sources: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m tools.coursework", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    releasing = commands.add_parser("release", help="write copies without solutions")
    releasing.add_argument("folder", type=Path, nargs="?", default=COURSE / "release")
    releasing.add_argument("--site", type=address, help="the book's site, to install from")

    grading = commands.add_parser("grade", help="RUN students' code; write grades and feedback")
    grading.add_argument(
        "submissions",
        type=path,
        nargs="*",
        help="folders or zips; with none, only take in new marks",
    )
    grading.add_argument("--roster", type=path, help="the class, as a platform exports it")
    grading.add_argument("--course", type=Path, default=COURSE, help="where results go (course)")
    grading.add_argument("--timeout", type=seconds, default=60, help="seconds for a cell (60)")

    for subparser in releasing, grading:
        subparser.add_argument("--sources", type=Path, default=sources, help="your own assignments")
    return parser


@command
def main(arguments: list[str]) -> None:
    from .assignments import SOURCES, read_sources
    from .grading import grade
    from .releasing import release

    options = make_parser(SOURCES).parse_args(arguments)
    try:
        assignments = read_sources(options.sources)
        if options.command == "release":
            release(assignments, options.folder, site=options.site or "")
        else:
            grade(
                assignments,
                options.submissions,
                course=options.course,
                timeout=options.timeout,
                roster_file=options.roster,
            )
    except (CourseError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
