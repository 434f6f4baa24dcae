"""Finite elements, with arrays in and out."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import halocell as hc

ROOT = Path(__file__).resolve().parents[2]
POINTS = np.array([[9, 9, 9], [0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 2], [1, 0, 2], [0, 1, 2], [0, 0, 5]])
MESH = {"points": POINTS, "tetrahedra": [[4, 5, 6, 7]], "prisms": np.array([[1, 2, 3, 4, 5, 6]], np.uint8)}


def test_arrays_give_the_volumes_and_the_rows_of_used_points():
    coefficients = np.zeros((14, 2)).T
    coefficients[:, 12:] = [[1, 10], [1, 100]]
    result = hc.elements(**MESH, coefficients=coefficients)
    assert result.tags.tolist() == list(range(1, 8))
    assert np.array_equal(result.nodes, POINTS[1:])
    assert result.matrix.sum() == pytest.approx(0.5 + 1)
    assert result.load.sum() == pytest.approx(10 * 0.5 + 100 * 1)
    assert result.local is None


def test_a_file_and_the_result_have_the_same_bits(tmp_path):
    result = hc.elements(mesh=ROOT / "tests/fuzz/seeds/gmsh/parts-4.1-binary.msh", matrix=tmp_path / "K.mtx")
    assert np.array_equal(scipy.io.mmread(tmp_path / "K.mtx").toarray(), result.matrix.toarray())
    assert result.load.sum() == pytest.approx(1)


def test_the_elements_own_matrices_can_be_kept():
    result = hc.elements(box=2, shape="prism", source=3, keep_local=True)
    assert result.local.shape == (16, 6, 7)
    assert result.local[:, :, 6] == pytest.approx(3 / 16 / 6)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"points": POINTS.T}, "must be \\(count, 3\\)"),
        ({"points": None}, "`points` is missing"),
        ({"tetrahedra": [[4.0, 5, 6, 7]]}, "must hold integers"),
        ({"tetrahedra": [[4, 5, 6, 8]]}, "tetrahedron 0 has node 8"),
        ({"tetrahedra": [[4, 5, 6, -1]]}, "tetrahedron 0 has node -1"),
        ({"tetrahedra": [], "prisms": None}, "no tetrahedra and no prisms"),
        ({"tetrahedra": [[4, 5, 6, 7], [7, 5, 6, 4]]}, "tetrahedron 1 has the corners of tetrahedron 0"),
        ({"prisms": [[1, 2, 3, 4, 6, 5]]}, "prism 0 is tangled"),
        ({"coefficients": np.ones((14, 2))}, "must be \\(14,\\) or"),
        ({"coefficients": np.ones((3, 14))}, "each of the 2 elements"),
        ({"coefficients": np.ones(14, complex)}, "real numbers"),
        ({"box": 2, "shape": "tet"}, "only one mesh"),
    ],
)
def test_bad_input_names_its_cause(keywords, words):
    with pytest.raises(hc.InputError, match=words):
        hc.elements(**{**MESH, **keywords})


def test_a_forecast_takes_the_same_arrays():
    row = hc.predict_elements(**MESH, coefficients=np.ones((2, 14)), machine="h100-infiniband").iloc[0]
    assert 0 < row["kernel_seconds"] < row["total_seconds"]


@pytest.mark.parametrize("shape", ["tet", "prism"])
def test_the_example_converges_at_second_order(shape):
    error_on = runpy.run_path(str(ROOT / "examples/poisson/convergence.py"))["error_on"]
    assert np.log2(error_on(16, shape) / error_on(32, shape)) == pytest.approx(2, abs=0.1)
