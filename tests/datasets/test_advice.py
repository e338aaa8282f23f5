"""Advice holds the arguments that it names as data, which a command can spell its own way."""

import inspect
import pickle
import re
import warnings

import pandas as pd
import pytest

from dcx._engine.words import Option, message_of, spelt
from dcx.datasets import read
from tests.datasets.study import COLUMNS, GCT, LABELS, ROWS, SHEET, with_column, with_ids

ARGUMENT = re.compile(rf"\b({'|'.join(inspect.signature(read).parameters)})=")
IGNORE = Option("ignore")
KEEP = Option("keep")
BY_POSITION = Option("join", "position")
BY_ID = Option("join", "id")
NUMBERED = "mrn,diagnosis,TP53\n94,ill,0.5\n17,well,1.5\n52,ill,2.5\n88,well,0.25\n"


def marked(option):
    return f"<{option.name}>"


def options_advised(path, **arguments):
    """The options in the error or the notes of a reading, which must name no other as text."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            messages = read(path, **arguments).notes
        except ValueError as error:
            messages = [message_of(error)]
    options = []

    def recorded(option):
        options.append(option)
        return marked(option)

    for message in messages:
        assert not ARGUMENT.search(spelt(message, recorded))
    for warning in warned:
        assert not ARGUMENT.search(spelt(message_of(warning.message), marked))
    return options


@pytest.mark.parametrize(
    "text, arguments, options",
    [
        (ROWS, {"labels": "stage"}, [Option("labels", "stage")]),
        (ROWS, {"groups": "family"}, [Option("groups", "family")]),
        (ROWS, {"batches": "day"}, [Option("batches", "day")]),
        (ROWS, {"ignore": "age"}, [IGNORE]),
        (ROWS, {"keep": "age"}, [KEEP]),
        (ROWS, {"labels": [None] * 4}, [Option("labels")]),
        (ROWS, {"labels": None}, [Option("samples", "rows"), Option("samples", "columns")]),
        (
            ROWS,
            {"labels": ["AA", "Aa", "aa", "AA"]},
            [Option("keep_case", True), Option("keep_case", False)],
        ),
        (GCT, {"samples": "rows"}, [Option("samples")]),
        (ROWS.replace("2.5", "lost"), {}, [Option("missing", ["lost"]), IGNORE]),
        (ROWS.replace("2.5", "ND"), {}, [Option("missing", ["ND"])]),
        (ROWS.replace("b,well", "b,null"), {}, [KEEP]),
        (ROWS.replace("\nd,", "\na,"), {}, [Option("groups")]),
        (ROWS.replace("TP53", "Total"), {}, [IGNORE]),
        (with_column(ROWS, ["status", 1, 0, 1, 0]), {}, [IGNORE]),
        (with_column(ROWS, ["donor", 7, 7, 3, 9]), {}, [Option("groups", "none")]),
        (NUMBERED, {}, [KEEP]),
        (with_column(NUMBERED, ["site", *"wxyz"]), {}, [IGNORE]),
        ("id\tdiagnosis\tg\na\tx\t1,234\nb\ty\t12,500\n", {}, [Option("decimal", ",")]),
        (
            ROWS.replace("ill", "maladé"),
            {"encoding": "ascii"},
            [Option("encoding", "cp1252"), Option("encoding", "utf-16")],
        ),
    ],
)
def test_advice_on_a_table(save, text, arguments, options):
    assert options_advised(save(text), **{"labels": "diagnosis"} | arguments) == options


@pytest.mark.parametrize(
    "text, sheet, options",
    [
        (COLUMNS, SHEET.replace("b,well\n", ""), [BY_POSITION, IGNORE]),
        (COLUMNS, with_column(SHEET, ["site", *"vwxyz"]), [Option("labels", ("y.csv", "site"))]),
        (with_ids("2143"), ",x\n1,ill\n2,well\n3,ill\n4,well\n", [BY_POSITION, BY_ID, BY_POSITION]),
        (
            with_ids(["s1", "s2", "s3", "s4"]),
            "id,x\np2,ill\np1,well\np4,ill\np3,well\n",
            [BY_POSITION, Option("join")],
        ),
    ],
)
def test_advice_on_a_sheet_of_labels(save, text, sheet, options):
    assert options_advised(save(text), labels=save(sheet, "y.csv")) == options


def test_advice_on_a_workbook(save, tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        for name in ("first", "second"):
            pd.read_csv(save(ROWS)).to_excel(book, sheet_name=name)
    assert options_advised(tmp_path / "study.xlsx", labels=LABELS) == [Option("sheet")]


def test_a_users_own_text_is_never_respelt(save):
    path = save(with_column(ROWS, ["labels=x", 1, 0, 1, 0]))
    summary = " ".join(read(path, "diagnosis")._summary(marked).split())
    assert "recoded in labels=x: unless measured, name it in <ignore>." in summary
    with pytest.raises(ValueError) as raised:
        read(save(with_column(ROWS, ["labels=x", *"wxyz"])), "stage")
    assert re.fullmatch("<labels> does not .*labels=x.*", spelt(message_of(raised.value), marked))


def test_the_summary_is_respelt_before_it_is_wrapped(save):
    data = read(save(ROWS.replace("\nd,", "\na,")), "diagnosis")
    assert data._summary() == repr(data)
    summary = data._summary(lambda option: "a long spelling " * 4)
    assert "a long spelling" in summary
    assert max(map(len, summary.splitlines())) <= 72
    assert pickle.loads(pickle.dumps(data))._summary(marked) == data._summary(marked)
