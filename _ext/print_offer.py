"""Whether the PDF was made from the book as it is now. Only then does the site offer it."""

import shutil
from pathlib import Path
from typing import Any

from print_proof import PDF, STAMP
from results import digest
from sphinx.application import Sphinx

from dcx._publish.sources import contents

SOURCES = ["chapters", "_ext", "_config.yml", "_toc.yml"]


def stamp(app: Sphinx) -> str:
    # The names of the results follow dcx, the libraries and the effort.
    results = sorted(file.parts[-2:] for file in app.env.results.values())
    return digest(contents(Path(app.srcdir), SOURCES), results)


def write_stamp(app: Sphinx) -> None:
    Path(app.outdir, STAMP).write_text(stamp(app))


def rewrite_if_the_offer_changed(app: Sphinx, env: Any) -> list[str]:
    if app.builder.format != "html":
        return []
    built = Path(app.srcdir, "_build")
    present = (built / PDF).exists() and (built / STAMP).exists()
    env.offers_pdf = present and (built / STAMP).read_text() == stamp(app)
    return [] if env.offers_pdf == Path(app.outdir, PDF).exists() else sorted(env.found_docs)


def publish_pdf(app: Sphinx) -> None:
    if app.env.offers_pdf:
        shutil.copy(Path(app.srcdir, "_build", PDF), app.outdir)
    else:
        Path(app.outdir, PDF).unlink(missing_ok=True)
