#!/usr/bin/env python3
"""Times Life on CPU ranks of which one is held to a fifth of its speed, with --balance off and on.

Each rank is pinned to a core, and four busy loops share the second rank's. It needs Open MPI and idle cores, takes
about 30 s, and fails unless balancing gives the same cells at least twice as quickly.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BUSY_LOOPS = 4


def cores() -> list[int]:
    """One allowed CPU of each physical core, leaving the first, which takes most interrupts, for last."""
    by_core: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        by_core.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(by_core.values())[::-1]


def pinned(cpu: int) -> list[str]:
    return ["taskset", "-c", str(cpu)]


@contextlib.contextmanager
def held_back(cpu: int) -> Iterator[None]:
    # They end by themselves if this script is killed.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    loops = [subprocess.Popen([*pinned(cpu), sys.executable, "-c", spin]) for _ in range(BUSY_LOOPS)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def run(program: str, cpus: list[int], size: str, steps: int, balance: str) -> dict[str, Any]:
    flags = f"run --backend cpu --threads 1 --soup 0.5 --size {size} --steps {steps} --balance {balance} --json"
    command = ["mpirun", "--bind-to", "none", "--oversubscribe", "--mca", "mpi_yield_when_idle", "0"]
    for cpu in cpus:
        command += ["-n", "1", *pinned(cpu), program, *flags.split(), ":"]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    done = subprocess.run(command[:-1], env=os.environ | as_root, stdout=subprocess.PIPE, check=True)
    record: dict[str, Any] = json.loads(done.stdout)
    return record


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the halocell program")
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--size", default="32768x32768")
    parser.add_argument("--seconds", type=float, default=14, help="of stepping without balancing, roughly")
    given = parser.parse_args()
    cpus = cores()[: given.ranks]
    if not 2 <= given.ranks <= len(cpus):
        parser.error(f"--ranks must be from 2 to the {len(cores())} cores that there are")

    free = run(given.program, cpus, given.size, 128, "off")
    each = free["step_seconds"] / free["steps"]
    steps = max(round(given.seconds / (1 + BUSY_LOOPS) / each / 32), 1) * 32
    with held_back(cpus[1]):
        off, on = (run(given.program, cpus, given.size, steps, balance) for balance in ("off", "on"))

    gain = off["step_seconds"] / on["step_seconds"]
    same = off["checksum"] == on["checksum"]
    print(f"Life on {given.size} for {steps} steps, on {given.ranks} ranks of one {on['device']['name']}")
    print(f"  no rank held back  {each * steps:6.2f} s, at the pace of a short run")
    print(f"  --balance off      {off['step_seconds']:6.2f} s")
    print(f"  --balance on       {on['step_seconds']:6.2f} s, {json.dumps(on.get('balance', 'with no move'))}")
    print(f"  {gain:.2f} times as quickly, with {'the same' if same else 'ANOTHER'} checksum")
    return 0 if same and gain >= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
