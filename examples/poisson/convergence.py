"""Solves Poisson's equation on finer and finer meshes, and shows that the error falls as the square of their spacing.

    python3 convergence.py [CELLS...]

It needs the halocell package and SciPy.
"""

import sys
from typing import Literal

import numpy as np
from scipy.sparse.linalg import cg  # type: ignore[import-untyped]

import halocell as hc

# A by rows, b, c and f. With only c, the matrix is that of the masses.
MASS = [0] * 12 + [1, 0]


def error_on(cells: int, shape: Literal["tet", "prism"]) -> float:
    """The root of the mean square error in a warped cube, where -Laplace(u) = f has a known solution."""
    poisson = hc.elements(box=cells, shape=shape, warp=0.3)
    mass = hc.elements(box=cells, shape=shape, warp=0.3, coefficients=MASS).matrix
    assert poisson.nodes is not None and poisson.load is not None
    x, y, z = poisson.nodes.T
    # The waves are harmonic, and the parabola answers the source f = 1.
    exact = np.sin(3 * x) * np.cos(4 * y) * np.exp(-5 * z) - z**2 / 2

    # The matrix has no boundary conditions. Here u is given on the surface, and the other rows are solved.
    inside = np.pad(np.ones((cells - 1,) * 3, bool), 1).ravel()
    u = np.where(inside, 0, exact)
    rows = poisson.matrix[inside]
    u[inside], _ = cg(rows[:, inside], poisson.load[inside] - rows @ u, rtol=1e-12)
    return float(np.sqrt((u - exact) @ mass @ (u - exact) / mass.sum()))


def main() -> None:
    sizes = [int(word) for word in sys.argv[1:]] or [8, 16, 32, 64]
    print("shape  cells  error     order")
    for shape in ("tet", "prism"):
        errors = [error_on(cells, shape) for cells in sizes]
        for i, (cells, error) in enumerate(zip(sizes, errors, strict=True)):
            order = f"{np.log(errors[i - 1] / error) / np.log(cells / sizes[i - 1]):.2f}" if i else ""
            print(f"{shape:5}  {cells:5}  {error:.2e}  {order}")


if __name__ == "__main__":
    main()
