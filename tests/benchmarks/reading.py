"""Time of dcx.datasets.read on a workbook, beside the same table as CSV and beside pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from dcx.datasets import read
from tests.benchmarks.timing import best_of, print_table

SAMPLES = 60
FEATURES = 500, 20_000
REPEATS = 3


def row(n_features, folder):
    values = np.random.default_rng(0).lognormal(size=(n_features, SAMPLES)).round(4)
    genes = pd.Index([f"G{i}" for i in range(n_features)], name="gene")
    table = pd.DataFrame(values, index=genes, columns=[f"S{j}" for j in range(SAMPLES)])
    csv = Path(folder, "study.csv")
    workbook = Path(folder, "study.xlsx")
    table.to_csv(csv)
    table.to_excel(workbook, engine="openpyxl")

    csv_seconds, from_csv = best_of(REPEATS, lambda: read(csv, samples="columns"))
    workbook_seconds, from_workbook = best_of(REPEATS, lambda: read(workbook, samples="columns"))
    pandas_seconds, _ = best_of(REPEATS, lambda: pd.read_excel(workbook, engine="openpyxl"))
    pd.testing.assert_frame_equal(from_workbook.X, from_csv.X, check_exact=True)
    times = (f"{seconds:.2g}" for seconds in (csv_seconds, workbook_seconds, pandas_seconds))
    return f"{SAMPLES} × {n_features:,}", *times


def main():
    header = "Samples × features", "CSV, seconds", "Workbook", "Workbook, pandas with openpyxl"
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, [row(n_features, folder) for n_features in FEATURES])
