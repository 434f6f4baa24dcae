"""The Python reader and XDMF files, against the .npy that the same run wrote."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

from halocell_checkpoint import read_cells, read_header

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")
PROBLEMS = {
    "life": "--size 77x21 --soup 0.5",
    "planes": "--rule 345/2/24 --size 77x21 --soup 0.5",
    "line": "--rule W30 --size 77 --soup 0.5",
    "solid": "--rule 3D4..9/5 --size 37x9x7 --soup 0.2",
    "replicas": "--size 37x9 --soup 0.5 --replicas seed=1..3",
    "replicas of a line": "--rule W30 --size 77 --soup 0.5 --replicas seed=1..3",
    "replicas of a solid": "--rule 3D4..9/5 --size 37x4x5 --soup 0.3 --replicas seed=1..3",
    "two fields": "--rule gray-scott --size 37x29",
    "an array": "--rule lbm-d2q9 --size 37x9",
    "bools": "--rule life.hpp --size 37x9 --soup 0.5",
    "a range": "--rule potts --size 78x22",
    "several ranges": "--rule ranges.hpp --size 77x9",
    "a field named state": "--rule named.hpp --size 37x9",
}
RANGES = """FIELD(int, a, -3, 4); FIELD(bool, b); FIELD(uint16_t, c[2], 290, 300); FIELD(int8_t, d, -128, -1);
START { cell = {random_below(8) - 3, chance(0.5), {290, uint16_t(290 + x % 11)}, int8_t(-1 - x)}; } UPDATE {}"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("life.hpp").write_text((ROOT / "examples/rules/life.hpp").read_text())
    Path("ranges.hpp").write_text(RANGES)
    Path("named.hpp").write_text("FIELD(int, state); START { cell.state = x - y; } UPDATE {}")

    def run(flags):
        """Gives the last generation's arrays by field name."""
        command = f"run --backend reference --threads 1 --steps 5 --output run.h5 --output run.npy {flags}"
        subprocess.run([PROGRAM, *command.split()], check=True)
        array = np.load("run.npy")
        if array.dtype.names:
            return {name: array[name] for name in array.dtype.names}
        return {read_header("run.h5").get("fields", [{"name": "state"}])[0]["name"]: array}

    return run


@pytest.mark.parametrize("problem", PROBLEMS)
def test_any_window_is_that_of_the_whole_array(run, problem):
    whole = run(PROBLEMS[problem])
    axes = read_header("run.h5")["dimensions"] + ("replicas" in problem)
    for part in (np.s_[:], np.s_[1:], np.s_[2:19], np.s_[-11:-1:3], np.s_[9:9], np.s_[8:900]):
        for window in ((part,), (part,) * axes, (np.s_[:],) * (axes - 1) + (part,)):
            found = read_cells("run.h5", window)
            assert found.keys() == whole.keys()
            for name, array in whole.items():
                np.testing.assert_array_equal(found[name], array[window], strict=True)


@pytest.mark.parametrize(
    "flags",
    [
        "--size 4200x300 --soup 0.5",
        "--rule gray-scott --size 140x300",
        "--rule wide.hpp --size 140x300",
        "--rule 3D4..9/5 --size 40x40x40 --soup 0.2",
        "--rule potts --size 4200x300",
    ],
)
def test_damage_is_found_in_the_part_that_has_it(run, flags):
    Path("wide.hpp").write_text("FIELD(double, u[2]); FIELD(int8_t, n); START { cell = {{.1 * x, -1}, -3}; } UPDATE {}")
    whole = run(flags)
    name = next(iter(whole))
    with h5py.File("run.h5", "r+") as file:
        dataset = file["fields"].get(name) or file["fields/state"]
        last = tuple(side - 1 for side in dataset.shape)
        dataset[last] = 0 if dataset[last] else 1
    np.testing.assert_array_equal(read_cells("run.h5", np.s_[:5])[name], whole[name][:5])
    with pytest.raises(ValueError, match="damaged"):
        read_cells("run.h5", np.s_[-1:])


def test_a_file_of_the_first_release_is_verified_whole(tmp_path):
    path = tmp_path / "old.h5"
    path.write_bytes((ROOT / "tests/data/unbounded-v1.h5").read_bytes())
    assert read_cells(path)["state"].sum() == read_header(path)["population"] == 32
    with h5py.File(path, "r+") as file:
        file["fields/state"][0, -1, 0] = 1
    with pytest.raises(ValueError, match="damaged"):
        read_cells(path, np.s_[:1])


def test_an_unbounded_pattern_is_its_live_cells(run):
    Path("glider.rle").write_text("#CXRLE Pos=10,-20\nx = 3, y = 3\nbo$2bo$3o!\n")
    whole = run("--input glider.rle")
    np.testing.assert_array_equal(read_cells("run.h5")["state"], [[1, 0, 1], [0, 1, 1], [0, 1, 0]])
    np.testing.assert_array_equal(whole["state"], read_cells("run.h5")["state"])
    assert (read_header("run.h5")["boundary"], read_header("run.h5")["corner"]) == ("unbounded", [11, -18])


def test_the_header_is_plain_values(run):
    run("--rule heat --size 6x4 --param diffusivity=0.1")
    header = read_header("run.h5")
    assert (header["rule"], header["size"], header["generation"]) == ("heat", [6, 4], 5)
    assert header["parameters"] == {"diffusivity": 0.1}


def test_a_wrong_request_or_file_is_named(run):
    run(PROBLEMS["two fields"])
    assert list(read_cells("run.h5", fields="u")) == ["u"]
    with pytest.raises(KeyError, match="only: v, u"):
        read_cells("run.h5", fields=["w"])
    with pytest.raises(ValueError, match="rising slice"):
        read_cells("run.h5", np.s_[::-1])
    with h5py.File("run.h5", "r+") as file:
        file.attrs["format_version"] = 3
    with pytest.raises(ValueError, match="format version 3"):
        read_cells("run.h5")
    h5py.File("other.h5", "w").close()
    with pytest.raises(ValueError, match="no checkpoint"):
        read_header("other.h5")


@pytest.mark.parametrize("problem", ["planes", "solid", "two fields", "an array"])
def test_an_xdmf_file_leads_to_the_windows_values(run, problem):
    whole = run(PROBLEMS[problem] + " --window 3,2,30,6 --output run.xdmf")
    attributes = ElementTree.parse("run.xdmf").findall(".//Attribute")
    assert len(attributes) == (9 if problem == "an array" else len(whole))
    for attribute in attributes:
        name, _, element = attribute.get("Name").partition(".")
        path, dataset = attribute[0].text.split(":")
        with h5py.File(path) as file:
            values = file[dataset][...]
        assert values.shape == tuple(map(int, attribute[0].get("Dimensions").split()))
        np.testing.assert_array_equal(values.squeeze(), whole[name][..., int(element)] if element else whole[name])


def test_the_code_in_the_docs_runs(run):
    whole = run("--rule gray-scott --size 300x200")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(code, names)
    np.testing.assert_array_equal(names["cells"]["v"], whole["v"][80:120, 100:200])
    wave = run("--rule heat --input wave.npy")["temperature"]
    assert 0.9 < wave.max() < 1
