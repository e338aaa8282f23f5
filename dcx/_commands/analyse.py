"""``dcx-analyse FILE``: from a table to a report, without writing Python."""

import argparse
import sys
import warnings
from pathlib import Path
from textwrap import fill
from typing import Any

from dcx._commands.spelling import as_flag
from dcx._engine.console import command
from dcx._engine.words import message_of, spelt

TRANSFORMS = {  # and what each is for
    "auto": "to choose by the values (the default)",
    "log": "for intensities",
    "counts": "for reads",
    "proportions": "for shares",
    "snv": "for spectra",
    "none": "for values that are ready",
}
ANSWERS = {"true": True, "yes": True, "false": False, "no": False}
# The other options are for `read`.
FOR_ANALYSE = ("classes", "transform", "background", "permutations", "random_state", "n_jobs")


@command
def main(arguments: list[str]) -> None:
    options = vars(_parser().parse_args(arguments))
    try:
        with warnings.catch_warnings(action="ignore"):  # the summary and the verdict repeat them
            _run(**options)
    except (ValueError, TypeError, OSError) as error:
        message = spelt(message_of(error), as_flag)
        on_one_line = " ".join(message.splitlines())
        sys.exit(f"dcx-analyse: {on_one_line}")


def _run(out: Path, overwrite: bool, **options: Any) -> None:
    # These take seconds to load, which --help and a mistyped option should not wait for.
    from dcx._engine.checks import check_count
    from dcx.datasets import read
    from dcx.selection import analyse
    from dcx.selection._report import page

    settings = {name: options.pop(name) for name in FOR_ANALYSE if name in options}
    page.check_destination(out, overwrite=overwrite)
    check_count("--seed", settings.get("random_state", 0), least=0)
    check_count("--permutations", settings.get("permutations", 0), least=0)

    data = read(**options)
    print(data._summary(as_flag), end="\n\n")
    if settings.get("transform") == "none":
        settings["transform"] = None
    if options.get("groups") == "none":  # or analyse would look for some
        settings["groups"] = "none"
    kept_features = [name for name in options.get("keep", []) if name in data.X.columns]
    result = analyse(data, keep=kept_features, **settings)
    for paragraph in result._paragraphs():
        print(fill(spelt(paragraph, as_flag), break_on_hyphens=False), end="\n\n")
    page.save(result, out, overwrite=overwrite, spelling=as_flag)  # last, since it may fail
    print(f"Wrote {out}.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "dcx-analyse",
        description="Train a classifier on a table of samples, test it, and write a report.",
        argument_default=argparse.SUPPRESS,  # so that the defaults are those of the Python calls
    )
    add = parser.add_argument
    add("path", metavar="FILE", help="a table: text, Excel, GCT or a GEO series matrix")
    add(
        "--labels",
        type=_source,
        required=True,
        help="the classes: a column, a GEO characteristic, a file or FILE:COLUMN",
    )
    add("--groups", type=_source, help="whose each sample is; found if not given, or none")
    add("--batches", type=_source, help="when each was measured; found if not given, or none")
    add("--classes", nargs="+", metavar="LABEL", help="analyse only the samples of these")
    uses = "; ".join(f"{name} {use}" for name, use in TRANSFORMS.items())
    add("--transform", choices=TRANSFORMS, help=uses)
    add("--out", type=Path, default=Path("report.html"), help="default: %(default)s")
    add("--overwrite", action="store_true", default=False, help="replace that file if it exists")
    add("--permutations", type=int, help="the most shuffles to run; default: 999")
    add("--seed", type=int, dest="random_state", metavar="SEED", help="default: 0")
    add("--n-jobs", type=_workers, metavar="N", help="how many workers; default: -1, one a core")

    add = parser.add_argument_group("if a message asks for them").add_argument
    add("--background", type=float, metavar="LEVEL")
    add("--samples", choices=["rows", "columns"])
    add("--join", choices=["id", "position"])
    add("--keep-case", type=_yes_or_no, metavar="{True,False}")
    for flag in ("--ignore", "--keep", "--missing"):
        add(flag, nargs="+", action="extend", metavar="TEXT")
    for flag in ("--sheet", "--decimal", "--encoding"):
        add(flag)
    return parser


def _source(text: str) -> str | tuple[str, str]:
    """FILE:COLUMN as the pair that `read` takes. Any other name may have a colon in it."""
    file, _, column = text.rpartition(":")
    return (file, column) if Path(file).is_file() else text


def _workers(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a number of workers, or -1 for every core")
    return int(text)


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ANSWERS:
        raise argparse.ArgumentTypeError(f"{text!r} is not an answer: give True, False, yes or no")
    return ANSWERS[text.lower()]
