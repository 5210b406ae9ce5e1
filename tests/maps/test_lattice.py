import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial.distance import cdist

from somlens.maps.lattice import LATTICES, Lattice

SHAPES = [(11, 7), (7, 11), (6, 6), (1, 9), (9, 1), (2, 2)]


@pytest.fixture(params=[(*shape, kind) for shape in SHAPES for kind in LATTICES], ids=str)
def lattice(request):
    return Lattice(*request.param)


def test_computed_neighbours_are_the_cells_drawn_touching(lattice):
    cells = lattice.positions[:, None] + lattice.corners
    touching = {
        (a, b)
        for a in range(lattice.size)
        for b in range(a + 1, lattice.size)
        if (cdist(cells[a], cells[b]) < 1e-9).sum() == 2
    }
    assert sorted(map(tuple, lattice.edges)) == sorted(touching)


@pytest.mark.parametrize(("kind", "count"), [("hexagonal", 6), ("rectangular", 4)])
def test_an_inner_unit_has_a_full_set_of_neighbours(kind, count):
    assert (Lattice(5, 4, kind).edges == 9).sum() == count


def test_rows_run_down_and_every_second_is_shifted_right():
    height = np.sqrt(3) / 2
    expected = [[0, 0], [1, 0], [0.5, height], [1.5, height], [0, 2 * height], [1, 2 * height]]
    np.testing.assert_allclose(Lattice(3, 2).positions, expected)


def test_the_unit_under_a_point_is_the_cell_that_contains_it(lattice):
    left, top, right, bottom = lattice.bounds
    points = np.random.default_rng(0).uniform([left - 1, top - 1], [right + 1, bottom + 1], (100, 2))
    inside = np.array(
        [Path(centre + lattice.corners).contains_points(points) for centre in lattice.positions]
    )
    expected = [column.argmax() if column.any() else None for column in inside.T]
    assert [lattice.unit_at(*point) for point in points] == expected


def test_neighbourhood_sums_equal_the_full_gaussian(lattice):
    values = np.random.default_rng(0).normal(size=(lattice.size, 3))
    gaussian = np.exp(-cdist(lattice.positions, lattice.positions, "sqeuclidean") / (2 * 1.7**2))
    np.testing.assert_allclose(lattice.neighbourhood_sums(values, 1.7), gaussian @ values, atol=1e-12)


def test_an_outline_leaves_out_the_sides_inside_it(lattice):
    everything = np.arange(lattice.size)
    assert len(lattice.outline(everything)) == lattice.size * len(lattice.corners) - 2 * len(lattice.edges)


def test_a_shared_side_joins_corners_of_both_cells(lattice):
    for edge, side in zip(lattice.edges, lattice.shared_sides(lattice.edges), strict=True):
        for unit in edge:
            assert cdist(side, lattice.positions[unit] + lattice.corners).min(axis=1).max() < 1e-9
