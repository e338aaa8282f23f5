"""Read LaTeX's log for faults that would show on paper. If there are none, release the PDF.

python -m _ext.pdf.proof _build/pdf/_build/latex _build
"""

import json
import re
import shutil
import sys
from pathlib import Path

PDF = "book.pdf"
STAMP = "book.stamp"  # a digest of what the PDF was made from
NUMBERS = "numbers.json"  # the site's numbers for figures and equations
TOLERANCE = 2  # points by which a box may be overfull
LOG_WIDTH = 79  # TeX breaks its messages here
OVERFULL = r"Overfull \\[hv]box \(([\d.]+)pt too \w+\).*"
FAULTS = [
    r"Missing character: .*",
    r"LaTeX Font Warning: Font shape .* undefined",
    r"LaTeX Warning: (?:Reference|Hyper reference|Citation) .* undefined.*",
    r"LaTeX Warning: Label .* multiply defined",
    r"LaTeX Warning: Float too large.*",
]


def faults(log: str) -> list[str]:
    log = re.sub(rf"(?m)^(.{{{LOG_WIDTH}}})\n", r"\1", log)
    overfull = [box[0] for box in re.finditer(OVERFULL, log) if float(box[1]) > TOLERANCE]
    warnings = re.findall("|".join(FAULTS), log)
    distinct_warnings = list(dict.fromkeys(warnings))
    return overfull + distinct_warnings


def misnumbered(aux: str, on_site: dict[str, str]) -> list[str]:
    """LaTeX counts figures and equations for itself, and must agree with Sphinx."""
    printed = dict(re.findall(r"\\newlabel\{(.+?)\}\{\{(.*?)\}", aux))
    return [
        f"{label} is {number} on the site and {printed.get(label, 'missing')} in the PDF"
        for label, number in on_site.items()
        if printed.get(label) != number
    ]


def release(typeset: Path, destination: Path) -> None:
    log = (typeset / "book.log").read_text(encoding="utf-8", errors="replace")
    aux = (typeset / "book.aux").read_text(encoding="utf-8", errors="replace")
    on_site = json.loads((typeset / NUMBERS).read_bytes())
    found = faults(log) + misnumbered(aux, on_site)
    if found:
        sys.exit("\n".join([*found, f"The PDF has these faults. Its log is in {typeset}."]))
    for name in (PDF, STAMP):
        shutil.copy(typeset / name, destination)


if __name__ == "__main__":
    release(typeset=Path(sys.argv[1]), destination=Path(sys.argv[2]))
