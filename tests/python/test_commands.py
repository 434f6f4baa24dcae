"""Holds the functions against the program's commands."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from processes import program, script

import halocell as hc

JOB = {"shape": (4096, 8192), "soup": 0.5, "steps": 1000, "machine": "h100-infiniband"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sbatch(tmp_path, monkeypatch):
    """Stands in for Slurm. Its log has each script that was queued."""
    mock = tmp_path / "bin/sbatch"
    mock.parent.mkdir()
    mock.write_text(f'#!/bin/sh\nfor script; do :; done\ncat "$script" >> {tmp_path}/queued\necho 41\n')
    mock.chmod(0o755)
    for other in ("scontrol", "sinfo", "squeue", "sacct", "srun"):
        mock.with_name(other).symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(mock.parent), prepend=os.pathsep)
    return tmp_path / "queued"


def test_predict():
    table = hc.predict("ising", **JOB, nodes=[1, 2, 4])
    rows = program(
        "predict --rule ising --size 8192x4096 --soup 0.5 --steps 1000 --machine h100-infiniband --nodes 1..4"
    )
    assert list(table.columns) == list(rows[0])
    for key in ("nodes", "step_seconds", "total_seconds", "bytes_per_device", "fits", "parts"):
        assert table[key].tolist() == [row[key] for row in rows]
    with pytest.raises(hc.InputError, match="`steps` is missing"):
        hc.predict(**JOB | {"steps": None})


def test_submit_queues_the_programs_script(sbatch, monkeypatch):
    monkeypatch.setenv("SBATCH_QOS", "mine")
    run = "--rule ising --size 8192x4096 --soup 0.5 --steps 1000"
    drafted = program(f"submit --dry-run --machine h100-infiniband --nodes 2 --partition p --job-dir job -- {run}")
    queued = hc.submit("ising", **JOB, nodes=2, partition="p", job_dir="job")
    assert queued["job_ids"] == ["41"]
    assert sbatch.read_text() == drafted["scripts"][0]["text"]
    assert os.popen("echo $SBATCH_QOS").read() == "mine\n"
    assert len(hc.status("job")) == len(program("status job")) == 1


def test_a_job_keeps_a_functions_rule_and_an_array(sbatch):
    @hc.rule(s=hc.Field("uint8", 0, 1))
    def drift(cell, at):
        cell.s = at(-1, 0).s

    cells = np.eye(64, 96, dtype=np.uint8)
    hc.submit(drift, input=cells, steps=5, machine="h100-infiniband", job_dir="job")
    del drift
    assert tempfile.gettempdir() + "/halocell-" not in sbatch.read_text()
    (rule,), (start,) = (list(Path("job").rglob(pattern)) for pattern in ("*.hpp", "*.npy"))
    program(f"run --rule {rule} --input {start} --steps 5 --output end.npy")
    assert np.array_equal(np.load("end.npy").view(np.uint8), np.roll(cells, 5, axis=1))


def test_the_other_jobs(sbatch):
    assert len(hc.scaling(**JOB, nodes=[1, 2], job_dir="study")["job_ids"]) == 3
    assert "calibrate" in hc.submit(calibrate=True, runs=50, gpus_per_node=4, job_dir="profile")["scripts"][0]["text"]
    with pytest.raises(hc.ArgumentError, match="did you mean `partition`"):
        hc.submit(**JOB, job_dir="job", partiton="p")


def test_a_sweep_here():
    varied = {"shape": [(8, 16), (16, 8)], "parameters": {"temperature": [1.5, 3]}}
    assert hc.sweep("ising", soup=0.5, steps=5, vary=varied, job_dir="scan", local=True)["finished_cases"] == 4
    table = hc.gather("scan")
    run = "run --rule ising --size 16x8 --soup 0.5 --steps 5 --param temperature=1.5"
    assert table["checksum"][0] == program(run)["checksum"]
    assert table["checksum"].nunique() == 4


def test_a_profile_and_records_pass_as_dicts():
    profile = hc.calibrate("machine.json", runs=30, backend="cpu")
    assert profile == json.loads(Path("machine.json").read_text())
    record = hc.run(shape=(512, 512), soup=0.5, steps=100, backend="cpu", record="record.json")
    found = hc.validate([record], machine=profile, max_error=100)
    assert (
        found["median_error"] == program("validate record.json --machine machine.json --max-error 100")["median_error"]
    )
    with pytest.raises(hc.Error, match="median") as failure:
        hc.validate(record, machine=profile, max_error=1e-9)
    assert len(failure.value.result["cases"]) == 1


def test_descriptions():
    assert hc.describe("ising", parameters={"temperature": 3}) == program("rules ising --param temperature=3")[0]
    assert hc.list_rules()["name"].tolist() == [rule["name"] for rule in program("rules")]
    assert hc.info()["version"] == hc.__version__


def test_tune_and_check(tmp_path, monkeypatch):
    assert hc.check(backend="cpu", threads=1).keys() == program("check --backend cpu --threads 1").keys()
    monkeypatch.setenv("HALOCELL_CACHE", str(tmp_path / "cache"))
    assert hc.tune(shape=(64, 256), seconds=0.01).keys() == program("tune --size 256x64 --seconds 0.01").keys()


def test_importing_is_light_and_a_missing_extra_is_named():
    script("""
        import sys
        assert not {"pandas", "xarray", "matplotlib", "h5py", "mpi4py"} & sys.modules.keys()
        sys.modules["pandas"] = None
        try:
            hc.list_rules()
        except ImportError as error:
            sys.exit("halocell[all]" not in str(error))
        sys.exit(1)
    """)
