from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somlens.figures.fonts import measure
from somlens.panels import pages
from somlens.panels.arrange import arrange
from somlens.panels.frame import frame
from somlens.panels.look import Look, coloured_map
from somlens.panels.marks import Text
from somlens.panels.text import elided, number_axis
from tests.support import clustered, example, studied


def panel(study, key):
    return pages.chosen(study, [key]).slots[key].panel()


@pytest.fixture(scope="module")
def penguins():
    return studied(example("penguins"))


def text_boxes(texts, scale=(1, 1), offset=(0, 0)):
    for text in texts:
        if isinstance(text, Text) and text.text:
            x, y = np.array([text.x, text.y]) * scale + offset
            width, height = measure(text.text) * text.size, 0.75 * text.size
            if text.upright:
                width, height = height, width
            left = x - width * {"left": 0, "center": 0.5, "right": 1}[text.align]
            yield text.text, (left, y - height / 2, left + width, y + height / 2)


def assert_tidy(shown, width, height):
    framed = frame(shown, width, height, measure)
    boxes = [*text_boxes(framed.furniture), *text_boxes(framed.marks, framed.scale, framed.offset)]
    for text, (left, top, right, bottom) in boxes:
        assert min(left, top, width - right, height - bottom) > -0.05, (shown.key, text)
    for (first, a), (second, b) in combinations(boxes, 2):
        overlap = min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1]))
        assert overlap < 0.05, (shown.key, first, second)
    return [text for text, _ in boxes]


@pytest.mark.parametrize("tab", pages.PAGES)
@pytest.mark.parametrize("room", [(73, None), (102, 58), (125, 72)])
def test_no_text_overlaps_or_leaves_its_panel(penguins, tab, room):
    page = pages.finished(penguins, tab)
    for key, (left, top, right, bottom) in arrange(page, *room).boxes.items():
        shown = page.slots[key].panel()
        assert_tidy(shown, right - left, bottom - top)
        assert shown.help
        assert len(shown.numbers())


@pytest.mark.parametrize("size", [12, 25, 60])
def test_crowded_labels_never_overlap_and_account_for_every_row(size):
    rows = pd.DataFrame(clustered(120, 2), columns=["x", "y"]).assign(
        name=[f"Long name {n}" for n in range(120)]
    )
    texts = assert_tidy(panel(studied(rows, shape=(4, 3)), "labels"), size, size)[2:]
    more = [int(text.rpartition("+")[2]) for text in texts if "+" in text]
    assert sum(more) + sum(not text.startswith("+") for text in texts) == 120


def test_planes_are_in_original_units(penguins):
    shown = panel(penguins, "plane:body_mass_g")
    mass = penguins.table.frame["body_mass_g"]
    np.testing.assert_allclose(shown.values, penguins.som.weights[:, 3] * mass.std() + mass.mean())
    assert "4000" in dict(shown.bar.axis.ticks).values()


def test_the_full_u_matrix_draws_each_edge_between_its_units(penguins):
    som, shown = penguins.som, panel(penguins, "full-u-matrix")
    cells, edges = shown.marks[0], shown.numbers()
    middles = (som.positions[edges["unit"]] + som.positions[edges["neighbour"]]) / 2
    distances = np.linalg.norm(som.weights[edges["unit"]] - som.weights[edges["neighbour"]], axis=1)
    lightness = cells.colours[cells.tiling.cells_at(*middles.T)] @ [0.3, 0.59, 0.11]
    assert np.corrcoef(lightness, distances)[0, 1] > 0.99


def test_an_outlier_does_not_give_all_other_cells_one_colour(penguins):
    values = np.append(np.linspace(0, 1, 89), 1e6)
    shown = coloured_map(penguins.som, values, Look(), "weights", help="")
    assert len(np.unique(shown.marks[0].colours, axis=0)) > 60
    assert "clipped" in shown.bar.axis.label


@pytest.mark.parametrize("value", [0.0, 3.5, -1e150])
def test_a_colour_bar_survives_equal_ends(penguins, value):
    shown = coloured_map(penguins.som, np.full(90, value), Look(), "weights", help="")
    assert_tidy(shown, 15, 15)
    assert [at for at, _ in shown.bar.axis.ticks] == [value]


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(-140, 140))
def test_ticks_say_where_they_are(low, span, power):
    axis = number_axis(low * 10.0**power, (low + span) * 10.0**power)
    exponent = axis.label.strip("(× )")[2:].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    assert 2 <= len(axis.ticks) <= 7
    for at, text in axis.ticks:
        said = float(text.replace("−", "-")) * 10.0 ** int(exponent or 0)
        assert abs(said - at) < 1e-4 * (axis.end - axis.start)


@given(st.text(max_size=60), st.floats(0, 20))
def test_elided_text_fits(text, width):
    assert measure(elided(text, width, measure)) <= width


def test_borders_are_solid_only_where_the_rows_have_a_gap():
    def lengths(study):
        paths = panel(study, "clusters").marks[1].paths
        return set(np.linalg.norm(paths[:, 0] - paths[:, 1], axis=1).round(2))

    cloud = np.random.default_rng(0).normal(size=(300, 2))
    assert max(lengths(studied(cloud, clusters=2))) < 0.3
    assert lengths(studied(cloud + np.repeat([[0, 0], [9, 9]], 150, axis=0), clusters=2)) == {0.58}


@pytest.mark.parametrize("reading", ["net", "raw", "share"])
def test_a_preview_of_the_row_losses_is_on_the_scale_of_the_exact_ones(reading):
    slot = pages.overview(studied(clustered(9000, 5)).with_settings(reading=reading)).slots["row-loss"]
    rough, exact = (slot.panel(preview=preview).numbers().loss for preview in (True, False))
    assert len(rough) < len(exact) / 2
    assert (rough.mean(), rough.std()) == pytest.approx((exact.mean(), exact.std()), rel=0.1)
