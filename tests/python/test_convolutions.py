"""Convolutions against SciPy, which works in doubles."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import fft, ndimage

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def stepped(cells: np.ndarray, flags: str) -> np.ndarray:
    np.save("start.npy", cells)
    subprocess.run(
        [PROGRAM, "run", "--input", "start.npy", "--output", "end.npy", *flags.split()],
        check=True,
    )
    return np.asarray(np.load("end.npy"))


def noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(1).random(shape, np.float32)


def distances(radius: int) -> np.ndarray:
    return np.asarray(np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]))


@pytest.mark.parametrize(("steps", "tolerance"), [(1, 2e-6), (10, 5e-4)])
def test_lenia_agrees_with_fourier_transforms(steps: int, tolerance: float) -> None:
    """Its steep growth magnifies the rounding of floats in each generation."""
    start = 0.3 * noise(90, 125)
    r = distances(13) / 13
    inside = (r > 0) & (r < 1)
    ring = np.zeros(start.shape)
    ring[:27, :27][inside] = np.exp(4 - 1 / (r[inside] * (1 - r[inside])))
    spectrum = fft.rfft2(np.roll(ring / ring.sum(), (-13, -13), (0, 1)))
    cells = start.astype(float)
    for _ in range(steps):
        mean = fft.irfft2(fft.rfft2(cells) * spectrum, cells.shape)
        cells = np.clip(cells + 0.1 * (2 * np.exp(-(((mean - 0.15) / 0.015) ** 2) / 2) - 1), 0, 1)
    assert cells.mean() > 0.01
    np.testing.assert_allclose(stepped(start, f"--rule lenia --steps {steps}"), cells, atol=tolerance)


def test_smoothlife_agrees() -> None:
    start = 0.65 * noise(61, 83)
    r = distances(12)
    disc, ring = (
        ndimage.correlate(start.astype(float), w / w.sum(), mode="wrap") for w in (r <= 4, (r > 4) & (r <= 12))
    )

    def step_at(value: np.ndarray, edge: np.ndarray | float, breadth: float) -> np.ndarray:
        return np.asarray(1 / (1 + np.exp((edge - value) * 4 / breadth)))

    alive = step_at(disc, 0.5, 0.147)
    wanted = step_at(ring, 0.278 - 0.011 * alive, 0.028) * (1 - step_at(ring, 0.365 + 0.08 * alive, 0.028))
    np.testing.assert_allclose(
        stepped(start, f"--rule {ROOT}/examples/rules/smoothlife.hpp --steps 1"),
        wanted,
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("boundary", "mode"),
    [("torus", "wrap"), ("dead", "constant"), ("reflect", "reflect")],
)
def test_a_table_from_a_file_agrees(boundary: str, mode: str) -> None:
    weights = noise(9, 9) - 0.5
    np.save("w.npy", weights)
    Path("mine.hpp").write_text(
        "FIELD(float, u); TABLE(float, w[9][9]); UPDATE { cell.u = sum(); }"
        "CONVOLUTION(sum, u, 4) { return w[dy + 4][dx + 4]; }"
    )
    start = noise(31, 45)
    wanted = ndimage.correlate(ndimage.correlate(start.astype(float), weights, mode=mode), weights, mode=mode)
    found = stepped(start, f"--rule mine.hpp --table w=w.npy --steps 2 --boundary {boundary}")
    np.testing.assert_allclose(found, wanted, atol=2e-5)
