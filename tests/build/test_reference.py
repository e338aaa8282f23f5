import doctest
import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

import dcx
from _ext.site.reference import add_imports

PAGE = Path(__file__).parents[2] / "chapters/appendix/reference.md"
LISTED = re.findall(r"auto(?:function|class):: dcx\.(\S+)", PAGE.read_text(encoding="utf-8"))
DOCS = {name: inspect.getdoc(attrgetter(name)(dcx)) for name in LISTED}


def test_every_public_name_is_listed_once():
    public = [f"{part}.{name}" for part in dcx.__all__ for name in getattr(dcx, part).__all__]
    assert sorted([*LISTED, "selection.LDA"]) == sorted(public)


@pytest.mark.parametrize("name", [name for name, text in DOCS.items() if ">>>" in text])
def test_an_example_runs_when_pasted_into_an_empty_session(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = DOCS[name].splitlines()
    add_imports(None, "", f"dcx.{name}", None, None, lines)
    example = doctest.DocTestParser().get_doctest("\n".join(lines), {}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", ["selection.compare", "datasets.read", "density.monitor"])
def test_the_main_calls_describe_every_argument_and_all_that_comes_back(name):
    signature = inspect.signature(attrgetter(name)(dcx))
    assert re.findall(r"^(\w+) : ", DOCS[name], re.M) == list(signature.parameters)
    result = signature.return_annotation
    assert f"Returns\n-------\n{result.__name__}\n" in DOCS[name]
    described = DOCS[f"{name.partition('.')[0]}.{result.__name__}"]
    public = {field for field in result.__dataclass_fields__ if not field.startswith("_")}
    if name == "selection.compare":  # these only feed its verdict
        public -= {"cautions", "provenance", "class_sizes", "n_candidates", "least_p_value"}
    assert set(re.findall(r"^(\w+) : ", described, re.M)) == public
