"""Star clusters from Python: arrays in and out, the other commands, and the manual's example."""

import _thread
import json
import re
import subprocess
import threading
import time
import typing

import numpy as np
import pytest
from processes import ROOT

import halocell as hc
from halocell import _core, _keywords, _types

GRID = {"cells": 32, "rmax": 3, "dt": 0.04, "backend": "cpu", "threads": 1}
KING = {"model": "king", "y0": 0.3, "kick": -0.05, "particles": 2e3}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [*_keywords.WORKLOAD_COMMANDS, "submit vlasov"])
def test_the_typed_keywords_are_the_flags(command):
    typed = getattr(_types, command.title().replace(" ", "") + "Keywords")
    options = _core.options(command) + (_core.options("vlasov") if command == "submit vlasov" else [])
    flags = {_keywords.keyword_of(option.name) for option in options}
    assert set(typing.get_type_hints(typed)) - {"comm", "progress"} == flags - {
        "json",
        "help",
        "calibrate",
        "check",
        "probe",
    }


def test_the_arrays_are_those_of_the_programs_files():
    star = hc.vlasov(**KING, **GRID, steps=20)
    files = {"output": "p.npy", "fields": "f.npy", "stats": "s.csv", "steps": 20}
    flags = [f"--{name}={value}" for name, value in (KING | GRID | files).items()]
    done = subprocess.run([hc.program(), "vlasov", *flags, "--json"], capture_output=True, check=True)
    assert star.record["checksum"] == json.loads(done.stdout)["checksum"]
    assert not star.collapsed
    np.testing.assert_array_equal(star.particles, np.load("p.npy"))
    np.testing.assert_array_equal(star.fields, np.load("f.npy"))
    table = np.genfromtxt("s.csv", delimiter=",", names=True)
    assert list(star.history) == list(table.dtype.names)
    for name, values in star.history.items():
        np.testing.assert_array_equal(values, table[name])


def test_any_array_of_rows_is_a_start():
    start = hc.vlasov(**KING, **GRID, steps=0).particles.astype(np.float32)
    wanted = hc.vlasov(input=start.astype(np.float64), **GRID, steps=5).particles
    np.save("start.npy", start)
    for given in (start, np.asfortranarray(start), start.astype(">f8"), start.tolist(), "start.npy"):
        np.testing.assert_array_equal(hc.vlasov(input=given, **GRID, steps=5).particles, wanted)
    assert hc.vlasov(input=start, **GRID, steps=5, keep_particles=False).particles is None


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"input": np.ones((4, 3))}, "must be (particles, 4)"),
        ({"input": np.ones((0, 4))}, "no particles"),
        ({"input": np.ma.masked_equal([[1, 0, 0, 0]], 0)}, "masked"),
        ({"input": [[1, 0, 0, 0], [1, 0, -1, 0]]}, "row 1 has"),
        ({"model": "king", "particles": 9}, "`y0` is missing"),
        ({**KING, "kik": 1}, "did you mean `kick`"),
    ],
)
def test_bad_input_is_refused(keywords, words):
    with pytest.raises(hc.InputError, match=re.escape(words)):
        hc.vlasov(**keywords, **GRID, steps=1)


def test_an_unknown_keyword_is_not_taken_for_a_rules_parameter():
    with pytest.raises(hc.ArgumentError, match=r"^there is no keyword 'temperature'$"):
        hc.vlasov(**KING, **GRID, steps=1, temperature=2)


def test_ctrl_c_leaves_a_checkpoint(tmp_path):
    def interrupt_once_it_has_begun():
        while not list(tmp_path.glob("*.h5")):
            time.sleep(0.01)
        _thread.interrupt_main()

    slow = KING | GRID | {"dt": 1e-7}  # It has no time to collapse.
    run = {**slow, "checkpoint": "star.h5", "resume": True}
    threading.Thread(target=interrupt_once_it_has_begun, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        hc.vlasov(**run, steps=10**8, checkpoint_every=0.1)
    steps = hc.status(checkpoint="star.h5") + 3
    resumed = hc.vlasov(**run, steps=steps)
    assert resumed.record["start_step"] == steps - 3 > 0
    np.testing.assert_array_equal(resumed.particles, hc.vlasov(**slow, steps=steps).particles)


def test_an_array_is_forecast_and_submitted():
    run = {"input": np.tile([1, 0, 0, 1e-4], (50, 1)), "cells": 32, "rmax": 3, "dt": 0.04, "steps": 1000}
    forecast = hc.predict_vlasov(**run, machine="h100-infiniband", nodes=[1, 2])
    assert list(forecast["devices"]) == [8, 16]
    job = hc.submit_vlasov(**run, machine="h100-infiniband", nodes=2, job_dir="star", dry_run=True)
    assert job["forecasts"][0]["step_seconds"] == forecast["step_seconds"][1]
    assert re.search(r"star/inputs/\w+/particles.npy", job["scripts"][0]["text"])


def test_the_manuals_example_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/vlasov.md").read_text(), re.DOTALL)[1], names)
    assert names["star"].collapsed
