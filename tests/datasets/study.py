"""One small study, in each form of file."""

import numpy as np
import pandas as pd

IDS = ["a", "b", "c", "d"]
GENES = ["TP53", "ID1", "MYC"]
LABELS = ["ill", "well", "ill", "well"]
VALUES = [[0.5, -1.25, 3], [1.5, np.nan, 7], [2.5, 0.75, 4], [0.25, 1000.5, 9]]
ROWS = """sample,diagnosis,TP53,ID1,MYC
a,ill,0.5,-1.25,3
b,well,1.5,,7
c,ill,2.5,0.75,4
d,well,0.25,1000.5,9
"""
COLUMNS = """gene,a,b,c,d
TP53,0.5,1.5,2.5,0.25
ID1,-1.25,NA,0.75,1000.5
MYC,3,7,4,9
"""
SHEET = "sample,diagnosis\nd,well\nz,ill\nc,ill\nb,well\na,ill\n"
GCT = """#1.2
3	4
Name	Description	a	b	c	d
TP53	7157	0.5	1.5	2.5	0.25
ID1	3397	-1.25		0.75	1000.5
MYC	4609	3	7	4	9
"""
GCT3 = """#1.3
3	4	0	2
id	a	b	c	d
age	50	61	47	70
diagnosis	ill	well	ill	well
""" + COLUMNS.replace(",", "\t").split("\n", 1)[1]
GEO = f"""!Series_title	"A study, with commas; more"

!Sample_title	"one"	"two"	"three"	"four"
!Sample_characteristics_ch1	"diagnosis: ill"	"patient: 1"	"diagnosis: ill"	"patient: 3"
!Sample_characteristics_ch1	"patient: 1"	"diagnosis: well"	"patient: 2"	"diagnosis: well"
!series_matrix_table_begin
{COLUMNS.replace(",", chr(9)).replace("gene", '"ID_REF"').replace("NA", "null")}\
!series_matrix_table_end
"""


def assert_is_the_study(data, ids=IDS):
    pd.testing.assert_frame_equal(data.X, pd.DataFrame(VALUES, ids, GENES, dtype=float))
    assert data.y.tolist() == LABELS and data.y.index.tolist() == ids


def with_column(text, cells):
    return "".join(f"{line},{c}\n" for line, c in zip(text.splitlines(), cells, strict=True))


def turned(text):
    rows = [line.split(",") for line in text.splitlines()]
    return "".join(",".join(column) + "\n" for column in zip(*rows, strict=True))


def with_ids(ids, in_rows=False):
    """The measurements alone, under other ids."""
    text = COLUMNS.replace("gene,a,b,c,d", ",".join(["id", *ids]))
    return turned(text) if in_rows else text
