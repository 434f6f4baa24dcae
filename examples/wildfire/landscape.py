"""Makes up a landscape, and saves its elevation and fuel as GeoTIFFs of 30 m cells in UTM zone 10 north.

Usage: landscape.py SIDE FOLDER
"""

import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CELL_METRES = 30.0
CORNER = (500_000.0, 4_500_000.0)
EPSG = 32610


def noise(side: int, falloff: float, seed: int) -> NDArray[Any]:
    """With a mean of 0 and a deviation of 1. Its longest waves are some hundreds of cells."""
    waves = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    white = np.random.default_rng(seed).standard_normal((side, side))
    field = np.fft.irfft2(np.fft.rfft2(white) * np.hypot(waves, 1 / 400) ** -falloff, (side, side))
    return np.asarray((field - field.mean()) / field.std())


def save_geotiff(path: Path, cells: NDArray[Any]) -> None:
    """As one plain strip, which needs no library."""
    height, width = cells.shape
    tags: list[tuple[int, str, list[float]]] = [
        (256, "I", [width]),
        (257, "I", [height]),
        (258, "H", [8 * cells.itemsize]),
        (262, "H", [1]),  # Black is 0.
        (273, "I", [8]),  # Where the cells start.
        (279, "I", [cells.nbytes]),
        (339, "H", [3 if cells.dtype.kind == "f" else 1]),
        (33550, "d", [CELL_METRES, CELL_METRES, 0]),
        (33922, "d", [0, 0, 0, *CORNER, 0]),
        (34735, "H", [1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, EPSG]),
    ]
    body = cells.astype(cells.dtype.newbyteorder("<")).tobytes() + bytes(cells.nbytes % 2)
    directory = struct.pack("<H", len(tags))
    for tag, kind, values in tags:
        packed = struct.pack(f"<{len(values)}{kind}", *values)
        if len(packed) > 4:
            body, packed = body + packed, struct.pack("<I", 8 + len(body))
        directory += struct.pack("<HHI4s", tag, {"H": 3, "I": 4, "d": 12}[kind], len(values), packed)
    path.write_bytes(struct.pack("<2sHI", b"II", 42, 8 + len(body)) + body + directory + bytes(4))


def make_landscape(side: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Gives each cell's fuel, and its elevation in metres."""
    height = np.maximum(noise(side, 2.3, seed=1), -1.5)
    # As in fuels.csv: lakes lie lowest, and pine highest.
    fuel = np.array([4, 1, 2, 3], np.uint8)[np.digitize(0.5 * height + noise(side, 1.4, seed=2), [-0.9, -0.1, 0.7])]
    fuel[height == -1.5] = 0
    return fuel, (900 + 120 * height).astype(np.float32)


def main(side: int, folder: Path) -> None:
    fuel, elevation = make_landscape(side)
    save_geotiff(folder / "elevation.tif", elevation)
    save_geotiff(folder / "fuel.tif", fuel)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
