"""Holds a Simulation against the program."""

import copy
import gc
import inspect
import json
import logging
import pickle
import textwrap
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from processes import ROOT, program

import halocell as hc

LIFE = {"shape": (24, 40), "soup": 0.4, "seed": 3, "threads": 1}
FLAGS = "--size 40x24 --soup 0.4 --seed 3 --threads 1"
TEMPERATURES = {"shape": (16, 16), "soup": 1, "threads": 1, "replicas": {"temperature": [1.5, 3.5], "seed": range(3)}}
REPLICAS = "--rule ising --size 16x16 --soup 1 --threads 1 --replicas temperature=1.5,3.5 --replicas seed=0..2"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"rule": "B36/S23", **LIFE}, f"--rule B36/S23 {FLAGS}"),
        ({**LIFE, "boundary": ("dead", "torus"), "split": (2, 1), "slices": 2}, f"{FLAGS} --boundary torus,dead"),
        ({"rule": "W30", "shape": 99, "soup": np.float64(0.5)}, "--rule W30 --size 99 --soup 0.5"),
        ({"rule": "3D4,5/5", "shape": np.array([6, 8, 10]), "soup": 0.2}, "--rule 3D4,5/5 --size 10x8x6 --soup 0.2"),
        ({"rule": "ising", **LIFE, "parameters": {"temperature": 3}}, f"--rule ising {FLAGS} --param temperature=3"),
        (
            {"rule": "ising", **LIFE, "schedules": {"temperature": {0: 4, 20: 1.5}}},
            f"--rule ising {FLAGS} --schedule temperature=0:4,20:1.5",
        ),
        ({"rule": "ising", **TEMPERATURES}, REPLICAS),
        ({**LIFE, "seed": None, "replicas": 3}, "--size 40x24 --soup 0.4 --replicas seed=0..2"),
        ({**LIFE, "replicas": 2}, f"--size 40x24 --soup 0.4 --replicas seed=3,{3 + 2**32}"),
    ],
)
def test_it_gives_the_programs_cells(keywords, flags):
    expected = program(f"run {flags} --steps 30")
    sim = hc.Simulation(**keywords)
    sim.advance(7)
    sim.advance(np.int16(23))
    assert (sim.generation, sim.population, sim.checksum) == (30, expected["population"], expected["checksum"])
    record = hc.run(**keywords, steps=30)
    assert record.keys() == expected.keys()
    assert (record["checksum"], record["size"]) == (expected["checksum"], expected["size"])


def test_a_rule_may_be_a_function_or_its_file():
    @hc.rule(s=hc.Field("uint8", 0, 1))
    def seeds(cell, at):
        n = 0
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                n += at(dx, dy).s
        cell.s = 1 if cell.s == 0 and n == 2 else 0

    sim = hc.Simulation(seeds, **LIFE)
    Path("seeds.py").write_text("import halocell as hc\n" + textwrap.dedent(inspect.getsource(seeds)))
    del seeds
    sim.advance(5)
    assert sim.population == hc.run("B2/S", **LIFE, steps=5)["population"]
    assert sim.checksum == hc.run("seeds.py", **LIFE, steps=5)["checksum"]


def test_a_place_and_a_window_are_in_numpys_order():
    Path("cell.rle").write_text("x = 1, y = 1\no!\n")
    sim = hc.Simulation(input=Path("cell.rle"), shape=(8, 12), at=(2, 9))
    sim.save("all.npy")
    sim.save("part.npy", window=np.s_[1:4, -4:])
    assert sim.shape == (8, 12)
    assert np.argwhere(np.load("all.npy")).tolist() == [[2, 9]]
    assert np.array_equal(np.load("part.npy"), np.load("all.npy")[1:4, -4:])


def test_a_changed_parameter_is_as_a_schedules_jump():
    sim = hc.Simulation("ising", **LIFE, parameters={"temperature": 1.5})
    sim.advance(10)
    sim.parameters["temperature"] = 4
    sim.advance(10)
    assert sim.parameters == {"temperature": 4}
    assert sim.checksum == program(f"run --rule ising {FLAGS} --schedule temperature=9:1.5,10:4 --steps 20")["checksum"]
    for value in (float("nan"), -1, "hot", [1, 2], 10**400):
        with pytest.raises(hc.InputError):
            sim.parameters["temperature"] = value
    with pytest.raises(KeyError, match="only: temperature"):
        sim.parameters["temp"] = 1
    assert "temp" not in sim.parameters
    assert sim.parameters["temperature"] == 4


def test_replicas_have_their_own_parameters_and_observables():
    expected = program(f"run {REPLICAS} --steps 20 --burn-in 0")["replicas"]
    sim = hc.Simulation("ising", **TEMPERATURES)
    sim.advance(20)
    assert sim.shape == (6, 16, 16)
    assert sim.observables["energy"].tolist() == [each["observables"]["energy"] for each in expected]
    assert sim.replicas()["checksum"].tolist() == [each["checksum"] for each in expected]
    assert sim.parameters["temperature"].tolist() == [1.5] * 3 + [3.5] * 3
    sim.parameters["temperature"] = np.arange(1, 7)
    assert sim.parameters["temperature"].tolist() == [1, 2, 3, 4, 5, 6]


def test_statistics_and_means_are_the_programs():
    expected = program(f"run {REPLICAS} --steps 200 --burn-in 20 --stats s.csv --stats-every 5")
    sim = hc.Simulation("ising", **TEMPERATURES, stats_every=5, burn_in=20)
    sim.advance(200)
    pd.testing.assert_frame_equal(sim.statistics(), pd.read_csv("s.csv"), check_dtype=False)
    assert sim.means()[["temperature", "replicas"]].to_numpy().tolist() == [[1.5, 3], [3.5, 3]]
    for pooled, key in ((True, "pooled"), (False, "replicas")):
        assert sim.means(pooled)["energy"].tolist() == [each["means"]["energy"]["mean"] for each in expected[key]]


def test_statistics_must_be_asked_for():
    with pytest.raises(hc.InputError, match="stats=True"):
        hc.Simulation(**LIFE, stats=False).statistics()
    sim = hc.Simulation(**LIFE, stats=True)
    sim.advance(3)
    assert sim.statistics()["generation"].tolist() == [0, 1, 2, 3]


def test_triggers():
    sim = hc.Simulation(**LIFE, steps=100)
    seen = {"every": [], "per_decade": [], "at_end": [], "seconds": []}
    for key, value in (("every", 40), ("per_decade", 1), ("at_end", True), ("seconds", 1e-9)):
        sim.observe(lambda sim, key=key: seen[key].append(sim.generation), **{key: value})
    assert sim.finish()["generation"] == 100
    assert seen.pop("seconds")
    assert seen == {"every": [0, 40, 80], "per_decade": [0, 1, 10, 100], "at_end": [100]}


def test_a_callback_ends_the_run_or_cancels_itself():
    sim = hc.Simulation(**LIFE)
    seen = []
    once = sim.observe(lambda sim: (seen.append(sim.generation), once.cancel()))
    sim.observe(lambda sim: sim.population)
    sim.observe(lambda sim: np.int64(sim.generation) >= 12, every=4)
    sim.advance(100)
    assert (seen, sim.generation, sim.is_over) == ([0], 12, True)


def test_what_a_callback_raises_reaches_the_caller_and_the_run_goes_on():
    sim = hc.Simulation(**LIFE)
    sim.observe(lambda sim: 1 / (sim.generation - 5))
    with pytest.raises(ZeroDivisionError):
        sim.advance(20)
    sim.advance(20 - sim.generation)
    assert sim.checksum == program(f"run {FLAGS} --steps 20")["checksum"]


@pytest.mark.parametrize("misuse", [hc.Simulation.advance, hc.Simulation.finish, hc.Simulation.close])
def test_a_callback_cannot_advance_or_close(misuse):
    sim = hc.Simulation(**LIFE)
    observer = sim.observe(misuse)
    with pytest.raises(hc.InputError, match="cannot"):
        sim.advance(3)
    observer.cancel()
    sim.advance(3)
    assert sim.generation == 3


def test_a_cycle_through_a_callback_is_collected():
    def made():
        sim = hc.Simulation(**LIFE)
        sim.observe(lambda _: sim.population)
        sim.advance(2)
        return weakref.ref(sim)

    reference = made()
    gc.collect()
    assert reference() is None


def test_it_resumes_with_its_callbacks_state():
    def attempt(generations):
        with hc.Simulation("ising", **LIFE, steps=50, checkpoint="run.h5", resume=True, stats_every=10) as sim:
            kept = {"seen": []}
            sim.observe(lambda sim: kept["seen"].append(sim.generation), 10, name="mine", state=kept)
            sim.advance(generations)
            return sim.checksum, kept["seen"], sim.statistics()["generation"].tolist()

    attempt(25)
    generations = [0, 10, 20, 30, 40, 50]
    assert attempt(1000) == (program(f"run --rule ising {FLAGS} --steps 50")["checksum"], generations, generations)


def test_a_time_limit_raises_stopped():
    keywords = {**LIFE, "steps": 10**15, "checkpoint": "run.h5", "resume": True, "wall_time": 0.3}
    with pytest.raises(hc.Stopped, match="`resume` goes on") as first, hc.Simulation(**keywords) as sim:
        sim.advance(10**15)
    with pytest.raises(hc.Stopped) as second:
        hc.run(**keywords)
    assert second.value.result["start_generation"] == first.value.result["generation"]
    assert pickle.loads(pickle.dumps(second.value)).result["stopped_by"] == "time limit"


def test_closing_writes_the_outputs_where_they_were_asked_for(tmp_path, monkeypatch):
    expected = program(f"run {FLAGS} --steps 9 --output program.rle --stats program.csv")
    Path("other").mkdir()
    with hc.Simulation(**LIFE, output=["end.rle", Path("end.h5")], stats="s.csv", record="r.json") as sim:
        monkeypatch.chdir("other")
        sim.advance(9)
    monkeypatch.chdir(tmp_path)
    assert Path("end.rle").read_text() == Path("program.rle").read_text()
    assert Path("s.csv").read_text() == Path("program.csv").read_text()
    assert json.loads(Path("r.json").read_text())["checksum"] == expected["checksum"]
    assert hc.Simulation(input="end.h5").checksum == expected["checksum"]


def test_closing_early_warns_of_outputs_that_are_not_written():
    with pytest.warns(hc.HalocellWarning, match="wrote no outputs") as caught:
        hc.Simulation(**LIFE, steps=9, output="end.rle").close()
    assert caught[0].filename == __file__
    with pytest.warns(hc.HalocellWarning, match="dropped before finish"):
        hc.Simulation(**LIFE, stats="s.csv").advance(3)


def test_a_closed_simulation_refuses_all():
    sim = hc.Simulation(**LIFE)
    parameters, observer = sim.parameters, sim.observe(print)
    assert repr(sim).startswith("<Simulation of B3/S23, shape (24, 40), generation 0 on ")
    sim.close()
    sim.close()
    observer.cancel()
    assert repr(sim) == "<Simulation, closed>"
    for use in (sim.advance, sim.finish, sim.record, lambda: sim.population, lambda: dict(parameters)):
        with pytest.raises(hc.InputError, match="closed"):
            use()


@pytest.mark.parametrize("how", [pickle.dumps, copy.copy, copy.deepcopy])
def test_it_cannot_be_copied(how):
    with pytest.raises(TypeError, match="save"):
        how(hc.Simulation(**LIFE))


def test_a_rule_that_falls_to_the_slow_kernel_says_why(caplog):
    with caplog.at_level(logging.WARNING):
        hc.Simulation("heat", **LIFE)
        hc.Simulation(ROOT / "examples/rules/fire-unranged.hpp", **LIFE, quiet=True)
        assert not caplog.messages
        hc.Simulation(ROOT / "examples/rules/fire-unranged.hpp", **LIFE)
    assert "line 2 gives s no range" in caplog.text


def test_a_run_that_a_callback_has_ended_stays_ended(tmp_path):
    def attempt(callback):
        with hc.Simulation(shape=(16, 16), soup=0.5, steps=100, checkpoint=tmp_path / "run.h5", resume=True) as sim:
            sim.observe(callback, every=10)
            return sim.finish()["generation"]

    assert [attempt(lambda sim: sim.generation >= 20) for _ in range(2)] == [20, 20]
    assert attempt(lambda sim: sim.generation >= 50) == 50


def test_slips_that_would_be_lost_are_refused():
    with hc.Simulation("ising", shape=(16, 16), soup=0.5) as sim:
        with pytest.raises(AttributeError, match="parameters"):
            sim.temperature = 1.0
        with pytest.raises(hc.InputError, match="strings as keys"):
            sim.observe(print, name="counts", state={"by size": {1: 7}})


def test_a_soup_in_a_box_needs_no_shape():
    sim = hc.Simulation(soup=0.5, soup_box=(12, 31), symmetry="D4_+", backend="reference")
    assert sim["state"].shape == (12, 31)
    sim.advance(30)
    cells = sim["state"]
    assert cells.any() and (cells == cells[::-1]).all() and (cells == cells[:, ::-1]).all()
