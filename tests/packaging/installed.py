"""Tries an installed package and its program. Run it in an empty folder, with their environment's Python."""

import json
import shutil
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path

import numpy as np

import halocell as hc

BRAIN = """\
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
PROGRAM = Path(sys.prefix, "bin/halocell")
START = ["--size", "96x64", "--soup", "0.4", "--seed", "3", "--steps", "20", "--backend", "cpu"]


def halocell(*arguments: str) -> str:
    return subprocess.run(["halocell", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


package = Path(hc.__file__).parent
assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
assert shutil.which("halocell") == str(PROGRAM) and PROGRAM.read_bytes().startswith(b"\x7fELF")
assert halocell("--version").split()[1] == hc.__version__ == metadata.version("halocell")

Path("brain.py").write_text(BRAIN)
for rule in ("brain.py", "B36/S23"):
    simulation = hc.Simulation(rule, shape=(64, 96), soup=0.4, seed=3, backend="cpu")
    simulation.advance(20)
    assert simulation.population > 0
    assert simulation.checksum == json.loads(halocell("run", "--json", "--quiet", "--rule", rule, *START))["checksum"]

simulation.save("run.h5")
if util.find_spec("xarray"):
    assert np.array_equal(hc.open("run.h5")["state"], simulation["state"])
else:
    try:
        hc.open("run.h5")
    except ImportError as error:
        assert "halocell[all]" in str(error)
    else:
        raise AssertionError("hc.open did without xarray")

job = hc.submit(
    "ising", shape=(4096, 4096), soup=0.5, steps=100, machine="h100-infiniband", job_dir="job", dry_run=True
)
assert str(PROGRAM.resolve()) in json.dumps(job)
print(f"halocell {hc.__version__} works in {sys.prefix}")
