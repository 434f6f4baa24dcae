"""Fields, layers and tables as arrays on the host."""

import json
import os
import re
import tempfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from array_rules import COST, ground_step, life_step, random_values, rule_file
from numpy.testing import assert_array_equal
from processes import ROOT, script
from test_commands import sbatch  # noqa: F401
from test_mpi import on_ranks
from test_mpi import pytestmark as needs_mpi

import halocell as hc

CPU = {"backend": "cpu", "threads": 2}
SLOW = {"backend": "reference", "threads": 1}
CELLS = np.random.default_rng(1).integers(0, 2, (9, 150), np.uint8)
GROUND = np.random.default_rng(2).integers(1, 99, (6, 40)).astype(np.float32)
EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python-arrays.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))


def life(**keywords):
    return hc.Simulation(**{"shape": CELLS.shape, "slices": 2, **SLOW, **keywords})


def on_ground(**keywords):
    given = {"layers": {"kind": 0, "ground": GROUND}, "tables": {"cost": COST}, **CPU, **keywords}
    return hc.Simulation(rule_file(".", "ground"), **given)


@pytest.mark.parametrize("words", [1, 2, 4])
def test_written_cells_step_as_numpy_steps_them(words):
    sim = life(**CPU, kernel_shape=(words, 1, 4, 64))
    sim["state"] = CELLS
    sim.advance(2)
    assert type(sim["state"]) is np.ndarray
    assert_array_equal(sim["state"], life_step(life_step(CELLS)), strict=True)


@pytest.mark.parametrize(
    ("rule", "keywords"),
    [
        ("W110", {"shape": 600_000, "soup": 0.5}),
        ("W110", {"shape": 70, "soup": 0.5, "replicas": 3}),
        ("/2/5", {"shape": (7, 33), "soup": 0.5, "replicas": 2}),
        ("3D4,5/5", {"shape": (3, 4, 35), "soup": 0.3, "replicas": 3}),
        ("lbm-d2q9", {"shape": (8, 12)}),
    ],
)
def test_state_is_the_npy_output_and_starts_the_same_cells(rule, keywords):
    sim = hc.Simulation(rule, **keywords, **SLOW, slices=2)
    sim.advance(2)
    sim.save("end.npy")
    assert_array_equal(sim["state"], np.load("end.npy"), strict=True)
    for start in (sim["state"], dict(sim)):
        copy = hc.Simulation(rule, input=start, **SLOW, slices=3)
        assert (copy.shape, copy.checksum) == (sim.shape, sim.checksum)


@pytest.mark.parametrize("layout", [CPU, SLOW])
@pytest.mark.parametrize("rule", ["bits", "words"])
def test_random_windows_of_every_field_act_as_numpys(rule, layout):
    sim = hc.Simulation(rule_file(".", rule), shape=(5, 300), replicas=2, slices=3, **layout)
    model, random = dict(sim), np.random.default_rng(3)

    def index(side):
        low, high = sorted(random.integers(0, side + 1, 2))
        return [slice(low, high), slice(None), low - side if low < side else 0, slice(high, None, -2)][
            random.integers(4)
        ]

    for seed in range(25):
        for name, info in sim.fields.items():
            window = tuple(index(side) for side in model[name].shape)
            model[name][window] = values = random_values(info, sim.shape, seed)[window]
            sim.write(name, values, window)
            window = tuple(index(side) for side in model[name].shape)
            assert_array_equal(sim.read(name, window), model[name][window], strict=True)
    sim.advance(1)
    sim.save("end.npy")
    model["flag"], model["height"] = np.roll(model["flag"], -1, 2), np.roll(model["height"], -1, 1)
    for name, values in model.items():
        assert_array_equal(np.load("end.npy")[name], values, strict=True)


def test_a_window_crosses_replicas_in_three_dimensions():
    model = np.random.default_rng(4).integers(0, 2, (3, 4, 5, 6), np.uint8)
    sim = hc.Simulation("3D4,5/5", input=model, **SLOW, slices=2)
    sim["state", 1:, 1:3, 2] = model[1:, 1:3, 2] = 1
    assert_array_equal(sim["state", :, 2:], model[:, 2:])
    with pytest.raises(hc.InputError, match=r"state\[2, 1, 0, 0\] cannot be 2"):
        sim["state", 2, 1] = 2


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        memoryview,
        pd.DataFrame,
        np.ma.array,
        *(lambda cells, kind=kind: cells.astype(kind) for kind in ("?", "i1", "i8", ">u8", "f2", ">f8", "g", "O")),
        lambda cells: (cells * 255).view(bool),
        lambda cells: cells[::-1, ::-1].copy()[::-1, ::-1],
        lambda cells: np.repeat(cells, 3, axis=1)[:, ::3],
        lambda cells: read_only(cells.copy()),
        lambda cells: np.rec.fromarrays([cells, cells.astype("f8")]).f1,
        lambda cells: xr.DataArray(cells.T, dims=("x", "y")),
        lambda cells: xr.DataArray(cells, dims=("lat", "lon")),
    ],
)
def test_any_form_of_the_values_gives_the_same_cells(form):
    written = life()
    written["state"] = form(CELLS)
    for sim in (written, hc.Simulation(input=form(CELLS), **SLOW)):
        assert_array_equal(sim["state"], CELLS)


def test_values_broadcast_and_masks_pick():
    sim, model = life(), np.zeros_like(CELLS)
    for window, values in [
        (np.s_[:], 1),
        (np.s_[2:5], CELLS[0]),
        (np.s_[..., 140:999], CELLS[:, :1]),
        (np.s_[3, 4], 0.0),
        (np.s_[-1], CELLS[None, 1]),
        (np.s_[5:5], 1),
        (CELLS == 0, False),
        (np.s_[[1, 2], [3, 4]], [1, 0]),
    ]:
        sim["state", window] = model[window] = values
        assert_array_equal(sim["state", window], model[window], strict=True)
        assert_array_equal(sim["state"], model)
    sim["state"] = np.ma.masked_invalid(np.where(CELLS, np.nan, 1))
    assert_array_equal(sim["state"], np.where(CELLS, model, 1))
    sim["state"] = xr.DataArray(CELLS[:, 0], dims="y")
    assert_array_equal(sim["state"], np.broadcast_to(CELLS[:, :1], CELLS.shape))


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("flag", 2, "from 0 to 1"),
        ("height", np.where(np.arange(70) == 69, 1 << 15, 0), r"height\[0, 69\] cannot be 32768"),
        ("height", 0.5, "whole numbers"),
        ("height", np.uint64(2**64 - 1), "18446744073709551615"),
        ("huge", -1, "from 0 to 18446744073709551615"),
        ("huge", 2.0**64, "cannot be"),
        ("huge", 2**64, "64 bits"),
        ("u", np.nan, "NaN or infinite"),
        ("u", np.float16("inf"), "NaN or infinite"),
        ("u", 1e39, "a float"),
        ("wide", [0, -np.inf], r"wide\[0, 0, 1\]"),
        ("u", np.ones((70, 3)), r"\(70, 3\) does not fit the shape \(3, 70\)"),
        ("u", np.ones((2, 3, 70)), "does not fit"),
        ("u", [], "does not fit"),
        ("u", [[1], [1, 2]], "array of numbers"),
        ("u", 1j, "complex"),
        ("u", "1", "must hold"),
        ("u", None, "NoneType"),
        ("height", np.ma.array([0.5] * 70, mask=[1] + [0] * 69), "0.5"),
        ("state", 1, "only: flag, height"),
        (3, 1, "starts with a name"),
        (("u", 3), 1, "outside the shape"),
        (("u", 0, 0, 0), 1, "too long"),
        (("u", 0.5), 1, "no index"),
        (("u", np.s_[::0]), 1, "zero"),
        (("height", np.s_[::2]), 70000, "70000"),
    ],
)
def test_what_does_not_fit_is_named_and_changes_nothing(name, values, words):
    sim = hc.Simulation(rule_file(".", "words"), shape=(3, 70), slices=2, **SLOW)
    sim["height"] = sim["u"] = 7
    checksum = sim.checksum
    with pytest.raises(hc.InputError, match=words):
        sim[name] = values
    assert sim.checksum == checksum


def test_fields_are_described_and_follow_their_parameters():
    sim = hc.Simulation("potts", shape=(4, 4), parameters={"q": 3}, **SLOW)
    assert sim.fields == {"spin": hc.ArrayInfo("spin", "field", np.dtype("uint8"), (), (0, 2))}
    assert ("spin" in sim, "state" in sim, "u" in sim, list(sim)) == (True, True, False, ["spin"])
    with pytest.raises(KeyError):
        sim["u"]
    with pytest.raises(hc.InputError, match="from 0 to 2"):
        sim["state"] = 3
    sim.parameters["q"] = 5
    sim["state"] = 4
    assert (sim.fields["spin"].range, sim["spin", 1, 1]) == ((0, 4), 4)
    sim.close()
    with pytest.raises(hc.InputError, match="closed"):
        sim["spin"]


def test_an_assignment_into_the_copy_is_refused():
    sim = life()
    with pytest.raises(hc.InputError, match="is a copy"):
        sim["state"][3, 4] = 1
    with pytest.raises(hc.InputError, match="is a copy"):
        sim["state"][3][4:] += 1
    cells = sim["state"]
    cells[sim["state"] == 0] = 1
    assert sim.population == 0
    sim["state"] = cells
    sim["state", 0] -= 1
    assert sim.population == CELLS[1:].size


def test_a_read_fills_only_an_array_that_can_take_it():
    sim, out = life(input=CELLS), np.zeros((150, 18), np.uint8)
    sim.read(out=out[:, ::2].T)
    assert_array_equal(out[:, ::2].T, CELLS)
    assert not out[:, 1::2].any()
    for wrong in (out, CELLS[:1].copy(), CELLS.astype(int), read_only(CELLS.copy()), CELLS.tolist()):
        with pytest.raises(hc.InputError):
            sim.read(out=wrong)
    with pytest.raises(hc.InputError, match="no GPU 99"):
        sim.read(device="cuda:99")


def test_an_unbounded_pattern_is_its_live_cells():
    glider = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    sim = hc.Simulation(input=np.pad(glider, 2), boundary="unbounded", steps=40, **SLOW)
    sim.advance(20)
    assert_array_equal(sim["state"], glider)
    sim["state"] = glider[::-1]
    sim.advance(20)
    assert_array_equal(sim.blocks()[0]["state"], glider[::-1])


def test_an_empty_tube_can_be_drawn_on():
    sim = hc.Simulation("B3/S23:T0,8", input=np.zeros((8, 1), int), **SLOW)
    sim["state", 5:8, 0] = 1
    assert sim["state"].ravel().tolist() == [0, 0, 0, 0, 0, 1, 1, 1]
    sim.advance(1)
    assert sim["state"][6].tolist() == [1, 1, 1]


def test_a_soup_takes_the_grid_of_its_rule():
    assert hc.Simulation("B3/S23:K20*,16", soup=0.4, **SLOW).shape == (16, 20)


def test_a_replica_that_has_ended_keeps_its_cells():
    sim = hc.Simulation(input=[CELLS * 0, CELLS], stop_on_extinction=True, **SLOW)
    sim.advance(2)
    sim["state", 1] = 1
    with pytest.raises(hc.InputError, match="replica 0 ended"):
        sim["state"] = 1


@pytest.mark.parametrize("boundary", ["torus", "reflect", "dead"])
def test_a_written_layer_reaches_its_ghost_cells_and_outlasts_a_parameter(boundary):
    sim, ground = on_ground(boundary=boundary, slices=4, split=(2, 2)), GROUND.copy()
    assert_array_equal(sim["u"], GROUND)
    sim["ground", :2, 19:] = ground[:2, 19:] = -GROUND[:2, 19:]
    sim["kind"] = GROUND
    sim.parameters["gain"] = 2
    sim.advance(1)
    assert_array_equal(sim["u"], ground_step(ground, GROUND, boundary, 2))
    assert_array_equal(sim["ground"], ground, strict=True)
    assert_array_equal(sim["cost", :, 1], [10, 20.5])
    with pytest.raises(hc.InputError, match="compiled into the rule"):
        sim["cost"] = 0


def test_a_checkpoint_tells_a_written_layer_by_its_values():
    with on_ground(checkpoint="run.h5", slices=2) as sim:
        sim["ground"] += 1
        sim.advance(2)
    with pytest.raises(hc.InputError, match="layer ground is what was written into it"):
        on_ground(checkpoint="run.h5", resume=True)
    assert on_ground(checkpoint="run.h5", resume=True, layers={"kind": 0, "ground": GROUND + 1}).generation == 2


def test_a_layer_takes_frames_and_cells_with_no_data():
    frames = np.ma.masked_greater([GROUND, GROUND + 50], 100)
    sim = on_ground(layers={"kind": 0, "ground": frames}, layer_every={"ground": 1}, no_data={"ground": -1})
    sim.advance(1)
    assert_array_equal(sim["ground"], frames[1].filled(-1))
    with pytest.raises(hc.InputError, match="frame"):
        sim["ground"] = 0


def test_a_mapping_gives_the_fields_that_it_names():
    sim = hc.Simulation(rule_file(".", "bits"), input={"pair": [4, 5], "height": -GROUND}, **SLOW)
    assert_array_equal(sim["height"], -GROUND)
    assert_array_equal(sim["pair"], np.broadcast_to([4, 5], (6, 40, 2)))
    sim.save("run.h5")
    assert hc.Simulation(rule_file(".", "bits"), input=dict(sim), **SLOW).checksum == sim.checksum


def test_a_first_axis_gives_each_replica_its_cells():
    start = np.stack([CELLS[:8], 1 - CELLS[:8]])
    sim = hc.Simulation("ising", input=2 * start.astype(int) - 1, replicas={"temperature": [1, 2]}, **SLOW)
    assert_array_equal(sim["state"], start)
    assert_array_equal(sim.parameters["temperature"], [1, 2])
    assert hc.Simulation("ising", input=start, **SLOW).rule == "ising3d"
    assert hc.Simulation(input=CELLS, replicas=3, **SLOW).population == 3 * CELLS.sum()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"input": CELLS * 2}, r"the input's array: element \[\d, \d\] is 2"),
        ({"input": [CELLS] * 2, "replicas": 3}, "has 2 replicas"),
        ({"input": np.zeros((9, 9, 3))}, "three-dimensional"),
        ({"input": np.zeros((0, 9))}, "each side"),
        ({"input": np.ma.masked_equal(CELLS, 0)}, "masked"),
        ({"input": {"u": CELLS}}, "fields are: state"),
        ({"input": {"state": 1}}, "give `shape`"),
        ({"input": CELLS, "layers": {"fuel": CELLS}}, "no layer 'fuel'"),
        ({"rule": "gray-scott", "input": {"u": CELLS, "v": GROUND}}, "no one grid"),
    ],
)
def test_a_bad_start_is_told_without_its_file(keywords, words):
    with pytest.raises(hc.InputError, match=words) as refusal:
        hc.run(**keywords, steps=1, **SLOW)
    assert "temporary" not in str(refusal.value)
    assert not os.listdir("temporary")


def test_a_large_start_goes_in_pieces_if_the_disk_has_room(monkeypatch):
    monkeypatch.setattr("halocell._staging.PIECE_BYTES", 64)
    assert_array_equal(hc.Simulation(input=CELLS[::-1], **SLOW)["state"], CELLS[::-1])
    assert hc.Simulation("gray-scott", input={"u": 1, "v": [0, 1] * 9}, shape=(3, 18), **SLOW)["v"].sum() == 27
    with pytest.raises(hc.Error, match="TMPDIR"):
        hc.Simulation(input={"state": 1}, shape=(1 << 26, 1 << 26))


def test_a_resume_knows_the_same_values_in_any_form():
    keywords = {"checkpoint": "run.h5", "resume": True, "record": "run.json", **SLOW}
    hc.run(input=CELLS, steps=2, **keywords)
    record = hc.run(input=np.asfortranarray(CELLS, float), steps=3, **keywords)
    assert (record["start_generation"], record["input"]) == (2, "an array")
    assert "temporary" not in json.dumps(record)
    with pytest.raises(hc.InputError, match="another problem"):
        hc.run(input=1 - CELLS, steps=4, **keywords)


def test_a_job_keeps_its_arrays_as_files(tmp_path, sbatch):  # noqa: F811
    problem = {"layers": {"kind": 1, "ground": GROUND}, "tables": {"cost": COST}, "input": [GROUND] * 2, "steps": 2}
    rule = rule_file(".", "ground")
    assert len(hc.predict(rule, **problem, machine="h100-infiniband", nodes=[1])) == 1
    hc.submit(rule, **problem, machine="h100-infiniband", nodes=1, gpus_per_node=1, job_dir="job")
    files = {path.stem: path for path in (tmp_path / "job/inputs").rglob("*.npy")}
    assert_array_equal(np.load(files["layer-ground"]), GROUND)
    assert "temporary" not in sbatch.read_text()
    layers = {name: files[f"layer-{name}"] for name in ("kind", "ground")}
    from_files = hc.run(rule, input=files["input"], layers=layers, tables={"cost": files["table-cost"]}, steps=2, **CPU)
    assert from_files["checksum"] == hc.run(rule, **problem, **CPU)["checksum"]


@needs_mpi
def test_ranks_share_windows_and_have_their_own_blocks():
    rule_file(".", "ground")
    on_ranks(
        3,
        f"""
        import numpy as np
        sys.path.insert(0, {os.path.dirname(__file__)!r})
        from array_rules import COST, ground_step, life_step
        cells = np.random.default_rng(1).integers(0, 2, (12, 70), np.uint8)
        sim = hc.Simulation(input=cells, comm=world, backend="reference", slices=2)
        assert (sim["state"] == cells).all() and (sim["state", 3:9, 5] == cells[3:9, 5]).all()
        assert world.allreduce(sum(np.prod(block.shape) for block in sim.blocks())) == cells.size
        for window in world.bcast([block.window for block in sim.blocks()], root=1):
            cells[window] ^= 1
        if world.rank == 1:
            for block in sim.blocks():
                block["state"] = 1 - block["state"]
                assert (block["state", 0] == cells[block.window][0]).all()

        def is_refused(call, words):
            try:
                call()
            except hc.InputError as error:
                return words in str(error)

        assert is_refused(lambda: sim.write("state", np.where(np.arange(840).reshape(12, 70) == 839, 2, 0)), "[11, 69]")
        assert is_refused(lambda: sim.read("state", world.rank), "but rank 0")
        assert world.rank != 2 or is_refused(lambda: sim.blocks()[0].write("state", 2), "cannot be 2")
        sim.advance(1)
        assert (sim["state"] == life_step(cells)).all()

        ground = np.arange(240, dtype="f4").reshape(6, 40)
        keywords = dict(tables={{"cost": COST}}, shape=(6, 40), backend="cpu", threads=1, checkpoint="run.h5")
        with hc.Simulation("ground.hpp", layers=dict(kind=0, ground=0), comm=world, **keywords) as sim:
            sim["ground"] = ground
            sim.advance(1)
            assert (sim["u"] == ground_step(ground, 0, "torus")).all() and (sim["ground"] == ground).all()
            assert all((block["ground"] == ground[block.window]).all() for block in sim.blocks())
            assert is_refused(lambda: sim.blocks()[0].write("ground", 1), "together")
        """,
    )
    layers = {"kind": 0, "ground": np.arange(240).reshape(6, 40)}
    assert on_ground(layers=layers, checkpoint="run.h5", resume=True).generation == 1


def test_the_manuals_examples_on_the_host():
    done = script("".join(code for code in EXAMPLES if not re.search("cupy|mpi4py", code)), OMP_NUM_THREADS="1")
    assert done.stdout == "[[0 1 0]\n [0 0 1]\n [1 1 1]]\n"


@needs_mpi
def test_the_manuals_example_of_blocks():
    (code,) = (code for code in EXAMPLES if "mpi4py" in code)
    assert script(code, ["mpirun", "-n", "2"], OMP_NUM_THREADS="1").stdout.count("slice(0, 256, None)") == 2
