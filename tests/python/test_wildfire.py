"""Runs the wildfire study on a small landscape, and has GDAL place its map."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, env={**os.environ, "HALOCELL": PROGRAM}).stdout


def cells_of(path, kind):
    output_of("gdal_translate", "-q", "-of", "ENVI", path, path.with_suffix(".raw"))
    return np.fromfile(path.with_suffix(".raw"), kind).reshape(192, 192)


def test_the_map_is_the_mean_of_the_fires_and_lies_on_its_landscape(tmp_path):
    output_of(ROOT / "examples/wildfire/run.sh", "--small", tmp_path, "--output", tmp_path / "fires.npy")

    placed = json.loads(output_of("gdalinfo", "-json", tmp_path / "burn-probability.tif"))
    assert placed["geoTransform"] == [500_000, 30, 0, 4_500_000, 0, -30]
    assert "UTM zone 10N" in placed["coordinateSystem"]["wkt"]

    chance = cells_of(tmp_path / "burn-probability.tif", np.float64)
    np.testing.assert_allclose(chance, (np.load(tmp_path / "fires.npy") != 0).mean(axis=0), rtol=1e-12)
    lakes = cells_of(tmp_path / "fuel.tif", np.uint8) == 0
    assert lakes.any() and not chance[lakes].any()
    # The wind blows from the west.
    assert chance[:, 96:].mean() > chance[:, :96].mean() > 0
    assert (tmp_path / "fire.gif").read_bytes().startswith(b"GIF89a")
