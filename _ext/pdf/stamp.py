"""Whether the PDF was made from the book as it stands. Only then does the site offer it."""

from pathlib import Path

from sphinx.environment import BuildEnvironment

from _ext.execute.results import result_files
from _ext.execute.store import digest
from _ext.pdf.proof import PDF, STAMP
from dcx._publish.sources import contents

SOURCES = ["chapters", "_ext", "_config.yml", "_toc.yml"]


def sources_digest(env: BuildEnvironment) -> str:
    # The names of the results follow dcx, the libraries and the effort.
    results = sorted((file.parent.name, file.name) for file in result_files(env).values())
    return digest(contents(Path(env.srcdir), SOURCES), results)


def write_stamp(env: BuildEnvironment, folder: Path) -> None:
    (folder / STAMP).write_text(sources_digest(env))


def pdf_is_current(env: BuildEnvironment) -> bool:
    pdf = Path(env.srcdir, "_build", PDF)
    stamp = Path(env.srcdir, "_build", STAMP)
    return pdf.exists() and stamp.exists() and stamp.read_text() == sources_digest(env)
