"""Python rules from the command line, in jobs and across a resume, and beside their twins in C++."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from processes import ENVIRONMENT, ROOT, program, script

import halocell as hc
from halocell import _core

EXAMPLES = ROOT / "examples/rules"
BRAIN = """
import halocell as hc

@hc.rule(s=hc.Field("uint8", 0, 2))
def brain(cell, at):
    n = 0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            if at(dx, dy).s == 1:
                n += 1
    if cell.s == 0:
        cell.s = 1 if n == 2 else 0
    else:
        cell.s = (cell.s + 1) % 3
"""
RUN = "--size 64x32 --soup 0.4 --steps 20"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HALOCELL_PYTHON", sys.executable)


def refusal(line):
    done = subprocess.run([hc.program(), *line.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    return done.stderr


def twin_of(name):
    return EXAMPLES / f"{name}.hpp" if (EXAMPLES / f"{name}.hpp").exists() else name


@pytest.mark.parametrize(
    "name", ["highlife", "star-wars", "life-3d", "bosco", "critters", "sandpile", "fire", "ising", "potts"]
)
def test_an_example_compiles_to_its_twins_gates(name):
    ours, theirs = hc.describe(EXAMPLES / f"{name}.py"), hc.describe(twin_of(name))
    assert (ours["skeleton"], ours["planes"], ours["gates"]) == (theirs["skeleton"], theirs["planes"], theirs["gates"])


@pytest.mark.parametrize("name", ["potts", "fire-unranged"])
def test_a_random_example_draws_as_its_twin(name):
    ours, theirs = (program(f"run --rule {each} {RUN}") for each in (EXAMPLES / f"{name}.py", twin_of(name)))
    assert ours["checksum"] == theirs["checksum"]
    assert ours["observables"].items() <= theirs["observables"].items()


def test_a_script_is_run_only_as_far_as_its_rule():
    ending = "print('chatter')\nhc.Simulation(brain, shape=(8, 8))\nopen('went-on', 'w')\n"
    Path("model.py").write_bytes(b"\xef\xbb\xbf" + (BRAIN + ending).replace("\n", "\r\n").encode())
    Path("json.py").write_text("raise SystemExit('this is not the standard library')")
    record = program(f"run --rule model.py {RUN}")
    assert (record["rule"], record["population"]) == ("brain.py", program(f"run --rule /2/3 {RUN}")["population"])
    assert sorted(each.name for each in Path().iterdir()) == ["json.py", "model.py"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BRAIN.replace("n += 1", "print(n)"), r"model.py, line 10: a rule cannot call print\(\)\n +print\(n\)"),
        (BRAIN.replace("n = 0", "n = = 0"), "model.py, line 6: SyntaxError"),
        (BRAIN.replace("0, 2", "0, 300"), "model.py, line 4: a field's highest value"),
        (BRAIN.replace("% 3", "% 4"), "model.py, line [0-9]+: .*range"),
        (BRAIN.replace("s=hc.F", "new=hc.F").replace(".s", ".new"), "model.py, line 5: the name new already has"),
        ("import no_such_module", "model.py, line 1: ModuleNotFoundError.*HALOCELL_PYTHON"),
        ("x = 1", "defines no rule"),
        (BRAIN + "hc.run(brain)\n@brain.phase\ndef late(cell): pass", "line 16: this must come before line 15"),
        (BRAIN + BRAIN.replace("brain", "other"), r"2 rules \(brain, other\)"),
        ("import os; os._exit(3)", "ended before it had translated"),
    ],
)
def test_a_faulty_file(text, cause):
    Path("model.py").write_text(text)
    assert re.search(cause, refusal(f"run --rule model.py {RUN}"))


def test_only_a_file_that_is_named_is_run():
    Path("brain.py").write_text(BRAIN)
    program(f"run --rule brain.py {RUN} --output end.h5 --output end.rle")
    Path("brain.py").write_text("open('ran', 'w')")
    for start in ("end.h5", "end.rle"):
        assert "--rule" in refusal(f"run --input {start} --steps 1")
    assert not Path("ran").exists()


def test_a_run_resumes_wherever_the_function_has_moved():
    script(f"{BRAIN}\nhc.run(brain, shape=(32, 64), soup=0.4, steps=7, checkpoint='run.h5')")
    Path("moved.py").write_text("# A comment.\n" + BRAIN.replace("    n = 0", "\n    n = 0  # Another."))
    resumed = program(f"run --rule moved.py {RUN} --checkpoint run.h5 --resume")
    assert (resumed["start_generation"], resumed["checksum"]) == (7, program(f"run --rule moved.py {RUN}")["checksum"])
    Path("moved.py").write_text(BRAIN.replace("n == 2", "n == 3"))
    assert "source" in refusal(f"run --rule moved.py {RUN} --checkpoint run.h5 --resume")


def test_a_rule_follows_its_globals():
    Path("model.py").write_text(BRAIN.replace("n == 2", "n == BIRTH"))
    rule = runpy.run_path("model.py")["brain"]
    for birth in (2, 3):
        rule.__wrapped__.__globals__["BIRTH"] = birth
        ours, theirs = (hc.run(each, shape=(32, 64), soup=0.4, steps=3) for each in (rule, f"/{birth}/3"))
        assert ours["population"] == theirs["population"]


def test_a_job_needs_no_python(monkeypatch):
    Path("brain.py").write_text(BRAIN + "open('translations', 'a').write('.')")
    wanted = program(f"run --rule brain.py {RUN}")
    job = f"--dry-run --machine h100-infiniband --job-dir sweep --vary seed=1..2 -- --rule brain.py {RUN}"
    program(f"sweep {job}")
    assert Path("translations").read_text() == ".."

    Path("sbatch").write_text("#!/bin/sh\necho 41\n")
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    for other in ("scontrol", "sinfo", "squeue", "sacct"):
        Path(other).symlink_to("/bin/false")
    submitted = program(f"submit --machine h100-infiniband --nodes 1 --job-dir job -- --rule brain.py {RUN}")
    (copy,) = Path("job").glob("inputs/*/*.hpp")
    assert str(copy) in submitted["scripts"][0]["text"]
    monkeypatch.setenv("HALOCELL_PYTHON", "no-python-here")
    found = program(f"run --rule {copy} {RUN}")
    assert (found["rule"], found["checksum"]) == ("brain.py", wanted["checksum"])
    assert "needs Python 3.11" in refusal(f"run --rule brain.py {RUN}")


@pytest.mark.skipif(not (_core.MPI_FAMILY and shutil.which("mpirun")), reason="needs MPI")
def test_only_the_first_rank_runs_the_file():
    Path("brain.py").write_text(BRAIN + "open('translations', 'a').write('.')")
    command = ["mpirun", "-n", "2", hc.program(), "run", "--json", "--rule", "brain.py", *RUN.split()]
    done = subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, text=True, check=True)
    assert Path("translations").read_text() == "."
    assert json.loads(done.stdout)["checksum"] == program(f"run --rule brain.py {RUN}")["checksum"]


@pytest.mark.parametrize("page", ["README.md", "docs/python-rules.md"])
def test_the_manuals_example(page):
    (code,) = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert 0.01 < float(script(code).stdout) < 0.9
