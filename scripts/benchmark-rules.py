#!/usr/bin/env python3
"""Times each Python rule of examples/rules beside its twin in C++, on the grids of docs/speed.md.

Each rate is the median of three runs. Further arguments go to `halocell run`. HALOCELL_PROGRAM names the program.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")
ROWS = {
    "highlife": "--size 32768x32768 --steps 4096 --soup 0.5",
    "star-wars": "--size 32768x32768 --steps 2048 --soup 0.5",
    "life-3d": "--size 1024x1024x1024 --steps 512 --soup 0.5",
    "bosco": "--size 16384x16384 --steps 1024 --soup 0.5",
    "critters": "--size 16384x16384 --steps 8192 --soup 0.5",
    "sandpile": "--size 16384x16384 --steps 8192 --boundary dead",
    "fire": "--size 16384x16384 --steps 1024 --soup 0.5",
    "ising": "--size 65536x65536 --steps 128 --soup 0.5 --param temperature=1.5",
    "potts": "--size 16384x16384 --steps 512 --param temperature=1",
    "lenia": "--size 4096x4096 --steps 768",
    "fire-unranged": "--size 16384x16384 --steps 96 --soup 0.5",
    "potts-unranged": "--size 16384x16384 --steps 64 --param q=5",
}
BUILT_IN = ("critters", "sandpile", "potts", "lenia")


def measured(rule: Path | str, flags: str) -> tuple[float, str]:
    """Its rate and its checksum."""
    command = [PROGRAM, "run", "--rule", rule, *flags.split(), *sys.argv[1:], "--skip=off", "--json", "--quiet"]
    records = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return statistics.median(each["cell_updates_per_second"] for each in records), records[0]["checksum"]


def main() -> None:
    print(f"{'':16}{'Python':>10}{'C++':>10}  same cells")
    for name, flags in ROWS.items():
        path = ROOT / f"examples/rules/{name}.py"
        ours, theirs = (
            measured(each, flags) for each in (path, name if name in BUILT_IN else path.with_suffix(".hpp"))
        )
        print(f"{name:16}{ours[0]:10.3g}{theirs[0]:10.3g}  {'yes' if ours[1] == theirs[1] else 'no'}", flush=True)


if __name__ == "__main__":
    main()
