"""What the benchmarks of all workloads need."""

import json
import os
import statistics
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILT_PROGRAM = str(ROOT / os.environ.get("HALOCELL_BUILD", "build") / "halocell")
H100_BYTES_PER_SECOND = 3.0e12


class Program:
    """Runs halocell's commands with a kernel cache in `folder`, and gives their JSON. A flag of None is left out."""

    def __init__(self, path: str, folder: Path, **flags: object) -> None:
        self.folder = folder
        self._path = path
        self._flags = flags
        self._environment = {**os.environ, "HALOCELL_CACHE": str(folder / "cache")}

    def __call__(self, command: str, **flags: object) -> Any:
        given = (self._flags | flags).items()
        words = [f"--{name.replace('_', '-')}={value}" for name, value in given if value is not None]
        line = [self._path, *command.split(), *words, "--json", "--quiet"]
        return json.loads(subprocess.run(line, stdout=subprocess.PIPE, env=self._environment, check=True).stdout)


def summary_of(misses: Iterable[float]) -> str:
    sizes = sorted(map(abs, misses))
    return (
        f"{sum(size <= 0.1 for size in sizes)} of {len(sizes)} are within 10%. "
        f"The median miss is {statistics.median(sizes):.1%}, and the worst {sizes[-1]:.1%}."
    )


def noise_of(repeats: Iterable[tuple[float, float]]) -> str:
    """Of pairs of times of one run. No forecast can be much closer than one of those is to the other."""
    return f"Each run as a forecast of its own repeat: {summary_of(first / second - 1 for first, second in repeats)}"


def add_timings(path: Path, entries: Mapping[str, Any], renewed_backend: str = "") -> None:
    """Puts them into a file of built-in timings, in place of those of the same names, and of a whole back end."""
    before = json.loads(path.read_text())["timings"] if path.exists() else {}
    before = {name: each for name, each in before.items() if each["backend"] != renewed_backend}
    lines = ",\n".join(
        f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in sorted({**before, **entries}.items())
    )
    path.write_text(f'{{"format_version": 1, "timings": {{\n{lines}\n}}}}\n')
