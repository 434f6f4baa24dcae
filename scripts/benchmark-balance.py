#!/usr/bin/env python3
"""Times uneven runs with --balance off and on, and fails unless balancing gives the same cells twice as quickly.

`ranks` is Life on CPU ranks of which one is held to a fifth of its speed: each is pinned to a core, and four busy loops
share the second one's. It needs Open MPI and idle cores, and takes about 30 s.
`fire` starts in a corner of a forest on 8 slices of a GPU. Further arguments go to `halocell run`.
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
FIRE = Path(__file__).resolve().parent.parent / "examples/rules/fire-front.hpp"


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


def slow_rank(program: str, ranks: int, size: str, seconds: float) -> list[dict[str, Any]]:
    cpus = cores()[:ranks]
    if not 2 <= ranks <= len(cpus):
        sys.exit(f"--ranks must be from 2 to the {len(cores())} cores that there are")
    free = run(program, cpus, size, 128, "off")
    each = free["step_seconds"] / free["steps"]
    steps = max(round(seconds / (1 + BUSY_LOOPS) / each / 32), 1) * 32
    print(f"Life on {size} for {steps} steps, on {ranks} ranks of one {free['device']['name']}")
    print(f"  no rank held back  {each * steps:6.2f} s, at the pace of a short run")
    with held_back(cpus[1]):
        return [run(program, cpus, size, steps, balance) for balance in ("off", "on")]


def corner_fire(program: str, more: list[str]) -> list[dict[str, Any]]:
    flags = {"--backend": "cuda", "--slices": "8", "--size": "131072x131072", "--steps": "22000"}
    command = [program, "run", "--rule", str(FIRE), "--boundary=dead", "--param=centre=0", "--json", *more]
    command += [f"{name}={value}" for name, value in flags.items() if not any(word.startswith(name) for word in more)]
    if not any("burnout=" in word for word in more):
        command.append("--param=burnout=0.001")
    print(" ".join(command[1:]))
    return [json.loads(subprocess.check_output([*command, "--balance", balance])) for balance in ("off", "on")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the halocell program")
    cases = parser.add_subparsers(dest="case", required=True)
    cases.add_parser("fire")
    ranks = cases.add_parser("ranks")
    ranks.add_argument("--ranks", type=int, default=4)
    ranks.add_argument("--size", default="32768x32768")
    ranks.add_argument("--seconds", type=float, default=14, help="of stepping without balancing, roughly")
    given, more = parser.parse_known_args()
    if given.case == "fire":
        off, on = corner_fire(given.program, more)
    else:
        parser.parse_args()
        off, on = slow_rank(given.program, given.ranks, given.size, given.seconds)

    gain = off["step_seconds"] / on["step_seconds"]
    same = off["checksum"] == on["checksum"]
    print(f"  --balance off      {off['step_seconds']:6.2f} s")
    print(f"  --balance on       {on['step_seconds']:6.2f} s, {json.dumps(on.get('balance', 'with no move'))}")
    print(f"  {gain:.2f} times as quickly, with {'the same' if same else 'ANOTHER'} checksum")
    return 0 if same and gain >= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
