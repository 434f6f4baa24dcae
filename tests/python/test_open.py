"""hc.open, the reader that 0.1.0 came with, and XDMF files, against the .npy that the same run wrote."""

import os
import pickle
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray as xr

import halocell as hc
from halocell._backend import HalocellBackend

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")
RULES = {
    "named": "FIELD(int, state); START { cell.state = x - y; } UPDATE {}",
    "wide": "FIELD(double, u[2]); FIELD(int8_t, n); FIELD(bool, b); START { cell = {{.1 * x, -1}, -3, x % 3 == 0}; } "
    "UPDATE {}",
    "bytes": "FIELD(uint8_t, a, 0, 5); FIELD(bool, b); FIELD(int, state2, 100, 255); "
    "START { cell = {uint8_t(random_below(6)), chance(0.5), 100 + int(x)}; } UPDATE {}",
    "ranges": "FIELD(int, a, -3, 4); FIELD(bool, b); FIELD(uint16_t, c[2], 290, 300); FIELD(int8_t, d, -128, -1); "
    "START { cell = {random_below(8) - 3, chance(0.5), {290, uint16_t(290 + x % 11)}, int8_t(-1 - x)}; } UPDATE {}",
    "mixed": 'FIELD(int, a, -3, 4); FIELD(float, z); LAYER(float, slope); PARAMETER(float, rate, 1, 0, 9, ""); '
    "START { cell = {random_below(8) - 3, 0}; } UPDATE { cell.z += rate * cell.slope; }",
}
# The flags, and the axes of the first field.
PROBLEMS = {
    "life": ("--size 77x21 --soup 0.5", "y x"),
    "planes": ("--rule 345/2/24 --size 77x21 --soup 0.5", "y x"),
    "line": ("--rule W30 --size 77 --soup 0.5", "x"),
    "solid": ("--rule 3D4..9/5 --size 37x9x7 --soup 0.2", "z y x"),
    "replicas": ("--size 37x9 --soup 0.5 --replicas seed=1..3", "replica y x"),
    "replicas of a line": ("--rule W30 --size 77 --soup 0.5 --replicas seed=1..3", "replica x"),
    "replicas of a solid": ("--rule 3D4..9/5 --size 37x4x5 --soup 0.3 --replicas seed=1..3", "replica z y x"),
    "a changed parameter": ("--rule ising --size 38x10 --soup 0.5 --schedule temperature=0:3,5:1", "y x"),
    "two fields": ("--rule gray-scott --size 37x29", "y x"),
    "an array": ("--rule lbm-d2q9 --size 37x9", "y x f_element"),
    "a field named state": ("--rule named.hpp --size 37x9", "y x"),
    "a range": ("--rule potts --size 78x22", "y x"),
    "ranges of bytes": ("--rule bytes.hpp --size 77x9 --replicas seed=1..2 --slices 2", "replica y x"),
    "signed ranges": ("--rule ranges.hpp --size 77x9", "y x"),
    "a layer": ("--rule mixed.hpp --layer slope=slope.npy --param rate=2", "y x"),
}


def run_here(flags):
    """Gives the last generation's arrays by field name."""
    for name, text in RULES.items():
        Path(name + ".hpp").write_text(text)
    np.save("slope.npy", np.arange(9 * 37, dtype=np.float32).reshape(9, 37))
    steps = "" if "--steps" in flags else "--steps 5"
    command = f"run --backend reference --threads 1 {steps} --output run.h5 --output run.npy {flags}"
    subprocess.run([PROGRAM, *command.split()], check=True)
    array = np.load("run.npy")
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    return {next(iter(hc.open("run.h5"))): array}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flip_last_value(path, name="state"):
    with h5py.File(path, "r+") as file:
        dataset = file["fields"][name]
        last = tuple(side - 1 for side in dataset.shape)
        dataset[last] = 0 if dataset[last] else 1


def random_index(random, side):
    low, high = random.integers(-side - 2, side + 2, 2)
    return [
        slice(None),
        int(random.integers(-side, side)),
        slice(low, high),
        slice(low, None, int(random.integers(1, 9))),
        slice(None, None, -int(random.integers(1, 9))),
        random.integers(-side, side, random.integers(0, 6)),
        random.random(side) < 0.3,
    ][random.integers(7)]


def check_any_indexing(whole, rounds):
    random = np.random.default_rng(1)
    dataset = hc.open("run.h5")
    assert list(dataset) == list(whole)
    for name, array in whole.items():
        lazy = dataset[name].variable
        plain = xr.Variable(lazy.dims, array)
        for _ in range(rounds):
            key = tuple(random_index(random, side) for side in array.shape)
            np.testing.assert_array_equal(lazy[key].values, plain[key].values, strict=True, err_msg=str(key))
        points = tuple(xr.Variable("point", random.integers(0, side, 9)) for side in array.shape)
        np.testing.assert_array_equal(lazy[points].values, plain[points].values, strict=True)
        np.testing.assert_array_equal(lazy.T[::2].values, array.T[::2], strict=True)
        np.testing.assert_array_equal(lazy.values, array, strict=True)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_both_readers_give_the_runs_own_arrays(problem):
    flags, axes = PROBLEMS[problem]
    whole = run_here(flags)
    assert hc.open("run.h5")[next(iter(whole))].dims == tuple(axes.split())
    check_any_indexing(whole, 25)

    read_cells = runpy.run_path(DATA / "halocell_checkpoint.py")["read_cells"]
    if problem == "signed ranges":  # It would take their planes for those of a byte.
        with pytest.raises(ValueError, match="format version 2"):
            read_cells("run.h5")
        return
    found = read_cells("run.h5")
    assert found.keys() == whole.keys()
    for name, array in whole.items():
        stored = array.reshape(-1, 4, 37) if problem == "replicas of a solid" else array
        np.testing.assert_array_equal(found[name], stored)
        np.testing.assert_array_equal(read_cells("run.h5", np.s_[1:5])[name], stored[1:5])


@pytest.mark.parametrize(
    "flags",
    [
        "--size 8300x600 --soup 0.5 --steps 0",
        "--rule W30 --size 2200000 --soup 0.5 --steps 0",
        "--rule wide.hpp --size 300x600",
        "--rule 3D4..9/5 --size 40x70x70 --soup 0.2 --steps 0",
        "--rule potts --size 4200x300 --steps 0",
    ],
)
def test_damage_is_found_in_the_part_that_has_it(flags):
    whole = run_here(flags)
    check_any_indexing(whole, 4)
    name = next(iter(whole))
    lazy = hc.open("run.h5")[name]
    flip_last_value("run.h5", name)
    np.testing.assert_array_equal(lazy[:5], whole[name][:5])
    with pytest.raises(hc.InputError, match=r"run\.h5 is damaged"):
        lazy[-1].load()


def test_a_slice_skips_the_parts_between_its_places():
    whole = run_here("--size 100x768 --soup 0.5")["state"]
    with h5py.File("run.h5", "r+") as file:
        file["fields/state"][0, 300, 0] ^= 1
    cells = hc.open("run.h5")["state"]
    np.testing.assert_array_equal(cells[::600], whole[::600])
    np.testing.assert_array_equal(cells[[767, 3]], whole[[767, 3]])
    with pytest.raises(hc.InputError, match="damaged"):
        cells[::400].load()


def test_opening_a_huge_file_reads_no_cells():
    run_here("--rule W30 --size 64 --soup 0 --steps 0")
    with h5py.File("run.h5", "r+") as file:  # Its cells take no room, since they are never written.
        file.attrs["size"] = [2**36]
        del file["fields/state"], file["part_checksums"]
        file.create_dataset("fields/state", (1, 2**33), np.uint8).attrs["encoding"] = np.bytes_("bit-planes")
        file.create_dataset("part_checksums", (1, 1, 2**10), np.uint64).attrs["part_size"] = [2**26, 1, 1]
    dataset = hc.open("run.h5")
    assert "68719476736" in repr(dataset)
    assert not dataset["state"].sel(x=slice(2**35, 2**35 + 9)).values.any()


@pytest.mark.parametrize("name", ["checkpoint", "replicas", "unbounded"])
def test_a_file_of_the_first_release_opens(name):
    dataset = hc.open(DATA / f"{name}-v1.h5")
    read_cells = runpy.run_path(DATA / "halocell_checkpoint.py")["read_cells"]
    for field, array in read_cells(DATA / f"{name}-v1.h5").items():
        np.testing.assert_array_equal(dataset[field], array, strict=True)
        assert np.count_nonzero(array) == dataset.attrs["population"] > 0


def test_a_file_with_one_checksum_is_verified_whole_and_then_by_parts():
    whole = run_here("--size 100x768 --soup 0.5")["state"]
    with h5py.File("run.h5", "r+") as file:
        del file["part_checksums"]
    verified = hc.open("run.h5")["state"]
    np.testing.assert_array_equal(verified[0], whole[0])
    flip_last_value("run.h5")
    np.testing.assert_array_equal(verified[1], whole[1])
    for cells in (verified[-1], hc.open("run.h5")["state"][0]):
        with pytest.raises(hc.InputError, match="damaged"):
            cells.load()


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_file_that_is_replaced_gives_none_of_its_new_cells(replace):
    later = run_here("--size 77x21 --soup 0.5 --steps 9")["state"]
    os.rename("run.h5", "later.h5")
    run_here("--size 77x21 --soup 0.5")
    dataset = hc.open("run.h5")
    pickled = pickle.dumps(dataset)
    replace("later.h5", "run.h5")
    for stale in (dataset, pickle.loads(pickled)):
        with pytest.raises(hc.InputError, match="replaced"):
            stale.load()
    np.testing.assert_array_equal(hc.open("run.h5")["state"], later)


@pytest.mark.parametrize("problem", ["planes", "ranges of bytes"])
def test_no_cut_or_changed_byte_gives_other_values(problem):
    run_here(PROBLEMS[problem][0])
    whole, good = hc.open("run.h5").load(), Path("run.h5").read_bytes()
    refused = 0
    for at in range(0, len(good), 41):
        for damaged in (good[:at], good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1 :]):
            Path("bad.h5").write_bytes(damaged)
            try:
                xr.testing.assert_identical(hc.open("bad.h5").load(), whole)
            except hc.InputError:
                refused += 1
    assert refused > len(good) // 41


def test_chunks_threads_and_pickles_give_the_same_values(tmp_path, monkeypatch):
    whole = run_here("--rule gray-scott --size 300x600")["v"]
    chunked = xr.open_dataset("run.h5", engine=HalocellBackend, chunks={"y": 50, "x": 100}, drop_variables="u")
    assert list(chunked) == ["v"] and chunked["v"].data.npartitions == 36
    pickled, lazy = pickle.dumps(hc.open("run.h5", chunks="auto")), hc.open("run.h5")["v"]
    monkeypatch.chdir(tmp_path.parent)
    np.testing.assert_array_equal(chunked["v"], whole)
    np.testing.assert_array_equal(pickle.loads(pickled)["v"], whole)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(list(threads.map(lambda y: lazy[y].values, range(0, 600, 9))), whole[::9])


def test_it_is_labelled_with_the_run():
    run_here("--rule ising --size 8x4 --soup 0.5 --replicas seed=7,8 --replicas param.temperature=2,3.5")
    dataset = hc.open("run.h5")
    pairs = zip(dataset["seed"].values, dataset["temperature"].values, strict=True)
    assert sorted(pairs) == [(7, 2), (7, 3.5), (8, 2), (8, 3.5)]
    assert (dataset.attrs["rule"], dataset.attrs["generation"], dataset["generation"]) == ("ising", 5, 5)
    with h5py.File("run.h5") as file:
        assert dataset.attrs["checksum"] == file.attrs["checksum"].decode()
    dataset.to_netcdf("run.nc", engine="scipy")
    xr.testing.assert_equal(xr.load_dataset("run.nc", engine="scipy"), dataset)


def test_a_field_keeps_a_name_that_a_label_would_take():
    Path("clash.hpp").write_text('FIELD(float, generation); FIELD(int, x); PARAMETER(float, r, 2, 0, 9, ""); UPDATE {}')
    run_here("--rule clash.hpp --size 8x4 --soup 0.5")
    dataset = hc.open("run.h5")
    assert list(dataset) == ["generation", "x"] and dataset["x"].dims == ("y", "x_")
    assert (dataset["generation_"], dataset["r"]) == (5, 2)


def test_an_unbounded_pattern_has_its_place_on_the_plane():
    Path("glider.rle").write_text("#CXRLE Pos=10,-20\nx = 3, y = 3\nbo$2bo$3o!\n")
    run_here("--input glider.rle")
    dataset = hc.open("run.h5")
    np.testing.assert_array_equal(dataset["state"], [[1, 0, 1], [0, 1, 1], [0, 1, 0]])
    assert (dataset["x"].values.tolist(), dataset["y"].values.tolist()) == ([11, 12, 13], [-18, -17, -16])
    assert (dataset.attrs["boundary"], dataset.attrs["corner"]) == ("unbounded", [11, -18])


def test_a_rule_in_the_file_is_only_text():
    whole = run_here(PROBLEMS["a field named state"][0])
    with h5py.File("run.h5", "r+") as file:
        file.attrs["rule_source"] = np.bytes_(b"#error no rule \xff")
    dataset = hc.open("run.h5")
    assert dataset.attrs["rule_source"].startswith("#error no rule")
    np.testing.assert_array_equal(dataset["state"], whole["state"])


def test_a_wrong_file_is_named():
    run_here(PROBLEMS["life"][0])
    assert HalocellBackend().guess_can_open("run.h5")
    shutil.copy("run.h5", "line.h5")
    with h5py.File("run.h5", "r+") as newer, h5py.File("line.h5", "r+") as line:
        newer.attrs["format_version"], line.attrs["dimensions"] = 3, 1
    h5py.File("other.h5", "w").close()
    causes = {
        "run.h5": "newer halocell",
        "other.h5": "did not write it",
        "run.npy": "no checkpoint",
        "no.h5": "no file",
    }
    for path, cause in {**causes, "line.h5": "damaged", ".": "directory", 3: "by its path"}.items():
        assert not HalocellBackend().guess_can_open(path)
        with pytest.raises(hc.InputError, match=cause):
            hc.open(path)


@pytest.mark.parametrize("modules", ["h5py, halocell", "halocell, h5py"])
def test_h5py_works_beside_it(modules):
    code = f"""import {modules}
halocell.Simulation("B3/S23", shape=(8, 8), soup=0.5, backend="reference").save("run.h5")
with h5py.File("run.h5") as file:
    assert file.attrs["population"] == halocell.open("run.h5")["state"].sum() > 0"""
    paths = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True, env={**os.environ, "PYTHONPATH": paths})


@pytest.mark.parametrize("problem", ["planes", "solid", "two fields", "an array"])
def test_an_xdmf_file_leads_to_the_windows_values(problem):
    whole = run_here(PROBLEMS[problem][0] + " --window 3,2,30,6 --output run.xdmf")
    attributes = ElementTree.parse("run.xdmf").findall(".//Attribute")
    assert len(attributes) == (9 if problem == "an array" else len(whole))
    for attribute in attributes:
        name, _, element = attribute.get("Name").partition(".")
        path, dataset = attribute[0].text.split(":")
        with h5py.File(path) as file:
            values = file[dataset][...]
        assert values.shape == tuple(map(int, attribute[0].get("Dimensions").split()))
        np.testing.assert_array_equal(values.squeeze(), whole[name][..., int(element)] if element else whole[name])


def test_both_readers_open_a_python_rule_whose_layer_and_parameter_have_changed():
    @hc.rule(s=hc.Field("uint8", 0, 2), rough=hc.Layer("uint8"))
    def ratchet(cell, at, turn=1):
        cell.s = (at(1, 0).s + turn * cell.rough) % 3

    rough = np.arange(6 * 40, dtype=np.uint8).reshape(6, 40)
    with hc.Simulation(ratchet, layers={"rough": rough}, backend="reference") as sim:
        sim.advance(1)
        sim.parameters["turn"] = 2
        sim["rough"] = rough[::-1]
        sim.advance(1)
        sim.save("run.h5")
    wanted = (np.roll(rough % 3, -1, 1) + 2 * rough[::-1].astype(int)) % 3
    dataset, released = hc.open("run.h5"), runpy.run_path(DATA / "halocell_checkpoint.py")
    np.testing.assert_array_equal(dataset["s"], wanted)
    np.testing.assert_array_equal(released["read_cells"]("run.h5")["s"], wanted)
    assert dataset["turn"] == released["read_header"]("run.h5")["parameters"]["turn"] == 2
