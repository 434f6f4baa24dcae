"""Runs the examples of docs/python.md as they stand."""

import re
import shutil

import pytest
from processes import ROOT, script

from halocell import _core

EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE)


def test_the_examples_of_one_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = script("".join(code for code in EXAMPLES if "mpi4py" not in code), OMP_NUM_THREADS="1")
    assert "#SBATCH --nodes=4" in done.stdout
    assert not done.stderr


@pytest.mark.skipif(not (_core.MPI_FAMILY and shutil.which("mpirun")), reason="needs MPI")
def test_the_example_of_several_ranks():
    pytest.importorskip("mpi4py")
    (code,) = (code for code in EXAMPLES if "mpi4py" in code)
    assert -2 < float(script(code, ["mpirun", "-n", "2"]).stdout) < -1
