"""Users' names in figures: distinct however long, and harmless whatever they hold."""

from io import BytesIO
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from dcx.plots import _analysis, _comparison
from dcx.plots._names import row_labels


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def analysis(names):
    return _analysis.draw(
        scores=pd.Series(np.linspace(-1, 3, 3 * len(names)), index=names * 3),
        statistic=0.9,
        null=np.array([0.4, 0.5]),
        features=pd.DataFrame({"effect": 2.0, "highest in": names[:10]}, index=names[:10]),
        curve=pd.Series([0.4, 0.3], index=[10, 20]),
        interval=(0.2, 0.4),
    )


def comparison(names):
    columns = {"error": 0.3, "low": 0.2, "high": 0.4, "resubstitution": 0.1}
    return _comparison.draw(pd.DataFrame(columns, index=names), pd.Series([]), n=20)


every_figure = pytest.mark.parametrize("draw", [analysis, comparison])


def test_short_names_are_left_alone_and_long_ones_keep_their_ends():
    names = ["ALL", "Adenocarcinoma of the lung"]
    assert row_labels(names, longest=12) == ["ALL", "Adeno…e lung"]


def test_a_label_shows_the_difference_wherever_it_is():
    name = "k__Bacteria|p__Firmicutes|c__Clostridia|o__Clostridiales|s__unclassified"
    for place in range(len(name) + 1):
        pair = [name[:place] + letter + name[place + 1 :] for letter in "XY"]
        first, second = row_labels(pair, longest=20)
        assert "X" in first and "Y" in second
        assert max(len(first), len(second)) <= 20


def test_a_label_shows_each_factor_of_a_design():
    design = [(organ, stage) for organ in ("lung", "colon") for stage in ("II", "IV")]
    names = [
        f"Carcinoma of the {organ} in stage {stage} before treatment" for organ, stage in design
    ]
    for label, (organ, stage) in zip(row_labels(names, longest=20), design, strict=True):
        assert organ in label and stage in label


def test_no_two_labels_are_alike():
    rng = np.random.default_rng(0)
    for _ in range(100):
        middles = ["".join(rng.choice(list("aaaaaaa b\n"), rng.integers(40))) for _ in range(12)]
        labels = row_labels([f"{'a' * 12}{middle}{'a' * 12}" for middle in middles], longest=20)
        assert len({" ".join(label.split()) for label in labels}) == 12
        assert max(map(len, labels)) <= len(" #12") + 20


@every_figure
def test_control_characters_are_shown_as_escapes_in_a_valid_svg(draw):
    figure = draw(["a\x00b", "a\x0bb", "a\nb", "a\tb", "a\udc80b", "a\uffffb"])
    image = BytesIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(image, format="svg")
    texts = set(ElementTree.fromstring(image.getvalue()).itertext())
    assert texts >= {r"a\x00b", r"a\x0bb", r"a\nb", r"a\tb", r"a\udc80b", r"a\uffffb"}


@every_figure
def test_twenty_long_names_are_distinct_apart_and_inside_the_figure(draw):
    with plt.style.context("default"):
        figure = draw(
            [f"Adenocarcinoma of subtype {k}, untreated at the biopsy" for k in range(20)]
        )
    figure.draw_without_rendering()
    ax = figure.axes[0]
    assert len({label.get_text() for label in ax.get_yticklabels()}) == 20
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert all(box.x0 >= 0 and box.count_overlaps(boxes) == 1 for box in boxes)
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines[:20]}) == 20
