"""Make the reference's examples run when pasted, and keep private fields out of it."""

import re
from dataclasses import is_dataclass
from importlib import import_module

from sphinx.application import Sphinx

LIBRARIES = {"np": "import numpy as np", "pd": "import pandas as pd"}
PROMPTS = (">>>", "...")


def imports_for(code: str, module: str) -> list[str]:
    """The imports that the code lacks, of the usual libraries and of the module's public names."""
    used = set(re.findall(r"(?<![\w.])\w+(?=[(.])", code))
    imports = [statement for alias, statement in LIBRARIES.items() if alias in used]
    public = used.intersection(import_module(module).__all__)
    if public:
        imports.append(f"from {module} import {', '.join(sorted(public))}")
    return [statement for statement in imports if statement not in code]


def add_imports(
    app: Sphinx, kind: str, name: str, documented: object, options: object, lines: list[str]
) -> None:
    """A doctest may use its module's names, but a reader has to import them."""
    code = [line for line in lines if line.lstrip().startswith(PROMPTS)]
    if not code:
        return
    module = ".".join(name.split(".")[:2])  # such as dcx.rules
    imports = imports_for("\n".join(code), module)
    start = lines.index(code[0])
    indent = code[0].partition(">>>")[0]
    lines[start:start] = [f"{indent}>>> {statement}" for statement in imports]


def drop_signature(
    app: Sphinx, kind: str, name: str, documented: object, *rest: object
) -> tuple[str, None] | None:
    """Results are made by dcx, and their constructors would show private fields."""
    if kind == "class" and is_dataclass(documented):
        return "", None
    return None


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", add_imports)
    app.connect("autodoc-process-signature", drop_signature)
    return {"parallel_read_safe": True}
