"""Starts the program, and scripts in interpreters of their own."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import halocell as hc

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 240
ENVIRONMENT = {
    "PYTHONPATH": str(Path(hc.__file__).parents[1].absolute()),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def program(line):
    """Gives the JSON that `halocell LINE` prints."""
    command, *words = line.split()
    done = subprocess.run([hc.program(), command, "--json", *words], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def script(code, launcher=(), succeeds=True, **environment):
    done = subprocess.run(
        [*launcher, sys.executable, "-X", "faulthandler", "-c", "import halocell as hc\n" + textwrap.dedent(code)],
        env=os.environ | ENVIRONMENT | environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert (done.returncode == 0) == succeeds, f"exit code {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr}"
    return done
