"""Runs the notebooks in a kernel, as a reader would, and checks what they find."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import halocell as hc

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "examples").glob("*/*.ipynb"))


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))

    def run(name, expression):
        """Gives the value of the expression at its end, and the types of all that it showed."""
        path = ROOT / "examples" / name
        shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
        notebook = nbformat.read(path, 4)
        dump = f"import json\nprint(json.dumps({expression}, default=lambda array: array.tolist()))"
        notebook.cells.append(nbformat.v4.new_code_cell(dump))
        NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
        *outputs, found = (output for cell in notebook.cells for output in cell.get("outputs", ()))
        assert not [output.text for output in outputs if output.get("name") == "stderr" and "Warning" in output.text]
        shown = [output.get("data", {}) for output in outputs]
        gifs = sum("data:image/gif" in data.get("text/html", "") for data in shown)
        return json.loads(found.text), {"png": sum("image/png" in data for data in shown), "gif": gifs}

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_it_is_stored_without_outputs_and_its_links_lead_somewhere(path):
    for cell in nbformat.read(path, 4).cells:
        assert not cell.get("outputs")
        for link in re.findall(r"\]\(([^)#]+)", cell.source if cell.cell_type == "markdown" else ""):
            assert (path.parent / link).exists(), link


def test_the_tutorial(run_notebook):
    (glider, trees, cover, checksums, seconds, script), shown = run_notebook(
        "notebooks/tutorial.ipynb",
        "[np.argwhere(life['state']), [trees[g] for g in range(320, 721, 5)], cover, [scan.checksum, resumed.checksum],"
        " forecast['step_seconds'], job['scripts'][0]['text']]",
    )
    assert glider == [[11, 12], [12, 13], [13, 11], [13, 12], [13, 13]]
    drought = trees[:41]
    assert drought == sorted(drought, reverse=True) and drought[-1] < min(drought[0], trees[-1])
    # Where lightning is frequent, a tree lives 10 generations at most, and a gap 100.
    assert cover == sorted(cover, reverse=True) and 0.05 < cover[-1] < 10 / 111
    assert checksums[0] == checksums[1]
    assert seconds == sorted(seconds, reverse=True) and seconds[-1] > 0
    assert "#SBATCH --nodes=4" in script
    assert shown == {"png": 3, "gif": 1}


def test_the_wildfire_study_has_the_fires_of_its_cpp_form(run_notebook):
    (fires, fuel, elevation, fits), shown = run_notebook(
        "wildfire/wildfire.ipynb", "[sim['fire'], fuel, elevation, forecast['fits']]"
    )
    chance, fuel = np.load("burn-probability.npy"), np.array(fuel, np.uint8)
    np.testing.assert_allclose(chance, np.not_equal(fires, 0).mean(axis=0), rtol=1e-12)
    assert (fuel == 0).any() and not chance[fuel == 0].any()
    # The wind blows from the west.
    assert chance[:, 96:].mean() > chance[:, :96].mean() > 0
    assert all(fits) and shown == {"png": 2, "gif": 1}

    with hc.Simulation(
        "fire.hpp",
        layers={"fuel": fuel, "elevation": np.array(elevation, np.float32)},
        tables={"fuels": "fuels.csv"},
        schedules="wind.csv",
        boundary="dead",
        replicas={"seed": range(1, 13)},
    ) as twin:
        twin.advance(180)
        # Both take the same draws, but one compares them with a float and the other with a double.
        assert (twin["fire"] == fires).all(axis=(1, 2)).sum() >= 11
