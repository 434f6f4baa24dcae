#!/usr/bin/env python3
"""Measures the model's errors in docs/model-accuracy.md, on cases that a seed draws.

It calibrates unless FOLDER has a machine.json, saves every forecast, and then runs each case in a fresh process.
FOLDER gets probed.json, records/ and cases.csv. `gpu` is one GPU and its slices, `cpu` is MPI ranks on this host, and
`link` is two nodes through srun.
"""

import argparse
import csv
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LONG_ROUND_SECONDS = 250e-6
Row = dict[str, Any]


@dataclass
class Rule:
    name: str
    dimensions: int = 2
    # The cells that a GPU takes about a millisecond a generation over, or has room for.
    cells: float = 2e9

    @property
    def is_users(self) -> bool:
        return self.name.endswith(".hpp")


def rules(draw: random.Random) -> list[Rule]:
    def counts(first: int) -> str:
        return "".join(map(str, sorted(draw.sample(range(first, 9), draw.randint(1, 4)))))

    radius = draw.randint(2, 14)
    area = (2 * radius + 1) ** 2
    example = "examples/rules/{}.hpp".format
    return [
        Rule("B3/S23", cells=1e10),
        Rule(f"B{counts(2)}/S{counts(0)}", cells=1e10),
        Rule(draw.choice(["B3/S2-i34q", "B2-a/S12", "B2ce3aik4-jqr/S1c2-ak3nqy5ej"]), cells=5e9),
        Rule(f"{counts(0)}/{counts(2)}/{draw.choice([3, 4, 7, 24])}"),
        Rule("WireWorld", cells=5e9),
        Rule(f"R{radius},C0,M1,S{area * 28 // 100}..{area * 48 // 100},B{area * 28 // 100}..{area * 37 // 100},NM"),
        Rule("R9,C4,M1,S90..120,B100..130,NC", cells=5e8),
        Rule(f"W{draw.choice([30, 54, 90, 150])}", 1),
        Rule(draw.choice(["3D4,5/5", "3D4..7/6E"]), 3),
        Rule("ising"),
        Rule("ising3d", 3, 1e9),
        Rule("domany-kinzel", 1),
        Rule("forest-fire"),
        Rule("hpp"),
        Rule("fhp", cells=1e9),
        Rule("potts", cells=1e9),
        Rule("sandpile"),
        Rule("critters", cells=5e9),
        Rule("heat", cells=5e8),
        Rule("gray-scott", cells=2e8),
        Rule("lbm-d2q9", cells=5e7),
        Rule("sir", cells=2e8),
        Rule(example("star-wars")),
        Rule(example("bosco")),
        Rule(example("fire")),
        Rule(example("ising")),
        Rule(example("voter"), cells=3e8),
        Rule(example("potts-unranged"), cells=1e8),
        Rule(example("wave"), 3, 1e8),
        Rule(example("lenia"), cells=4e6),
    ]


@dataclass
class Case:
    rule: Rule
    flags: list[str]
    ranks: int
    seconds: float
    tries: int
    calibrated: Row = field(default_factory=dict)
    probed: Row = field(default_factory=dict)


def draw_case(number: int, rule: Rule, draw: random.Random, options: argparse.Namespace) -> Case:
    """Of each three, one is large, one small and one bound by its exchange. Every third three go through MPI."""
    gpu = options.kind == "gpu"
    is_mpi = number // 3 % 3 == 0
    share = 10 ** -draw.uniform(*[(0, 1), (1, 3), (2, 3.5)][number % 3]) * (1 if gpu else 0.01)
    side = (rule.cells * share) ** (1 / rule.dimensions)
    sides = [max(round(side * 2 ** draw.uniform(-0.5, 0.5) / 2) * 2, 64) for _ in range(rule.dimensions)]
    flags = ["--rule", rule.name, "--size", "x".join(map(str, sides)), "--soup", "0.4"]
    if draw.random() < 0.2:
        flags += ["--boundary", "dead"]
    if number % 3 == 2:
        flags += ["--halo-depth", str(draw.choice([1, 2, 4] if rule.cells < 1e9 else [2, 4, 8, 16]))]
    ranks = 1
    if gpu:
        flags += ["--slices", str(draw.choice([2, 3, 4, 6, 8] if is_mpi or number % 3 == 2 else [1, 2, 4, 6, 8]))]
        flags += ["--transport", "mpi"] if is_mpi else []
    else:
        ranks = 2 if options.kind == "link" else draw.choice([n for n in (2, 3, 4, 8, 16) if n <= options.ranks])
        flags += ["--threads", "1"]
    is_long = number % 20 == 0 and number < 20 * options.long
    return Case(rule, flags, ranks, 20 if is_long else options.seconds, 3 if number % 5 == 4 else 1)


class Campaign:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder.resolve()
        self.machine = self.folder / "machine.json"
        self.probed = self.folder / "probed.json"

    def launcher(self, ranks: int) -> list[str]:
        if self.options.kind == "link":
            return ["srun", "--mpi=pmix", "--nodes", "2", "--ntasks-per-node", "1"]
        return ["mpirun", "-n", str(ranks), "--bind-to", "core" if self.options.kind == "cpu" else "none"]

    def call(self, *words: object, launcher: list[str] | None = None) -> Any:
        # With no misses of its own to go by, each forecast has the range that halocell ships.
        with tempfile.TemporaryDirectory() as state:
            command = [*(launcher or []), self.options.program, *map(str, words), "--json", "--quiet"]
            environment = {**os.environ, "XDG_STATE_HOME": state}
            done = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    def predict(self, case: Case, machine: Path, *more: object) -> Row:
        size = ["--nodes", 2, "--ranks-per-node", 1] if self.options.kind == "link" else ["--ranks", case.ranks]
        return dict(self.call("predict", "--machine", machine, *case.flags, *size, *more)[0])

    def prepare(self, case: Case) -> None:
        trial = 1 << 16
        steps = case.seconds / self.predict(case, self.machine, "--steps", trial)["step_seconds"] * trial
        case.flags += ["--steps", str(max(round(steps), 1))]
        case.calibrated = self.predict(case, self.machine)

    def run(self, case: Case, machine: Path, *more: object) -> Row:
        launcher = None if self.options.kind == "gpu" else self.launcher(case.ranks)
        as_priced = ("--skip=off", "--balance=off")
        return dict(self.call("run", "--machine", machine, *case.flags, *as_priced, *more, launcher=launcher))

    def measure(self, number: int, case: Case) -> Row:
        case.probed = self.predict(case, self.probed, "--probe")
        # The calibrated forecast is of the layout that runs.
        layout = [
            "--split",
            "x".join(map(str, case.probed["split"])),
            "--overlap",
            "on" if case.probed["overlap"] else "off",
        ]
        depth = [] if "--halo-depth" in case.flags else ["--halo-depth", case.probed["halo_depth"]]
        chosen_seconds = case.calibrated["step_seconds"]
        case.calibrated = self.predict(case, self.machine, *layout, *depth)
        records = sorted((self.run(case, self.probed) for _ in range(case.tries)), key=lambda r: r["step_seconds"])
        record = records[len(records) // 2]
        (self.folder / "records" / f"{number:03}.json").write_text(json.dumps(record, indent=1))
        seconds = record["step_seconds"]
        return {
            "flags": " ".join(case.flags),
            "ranks": case.ranks,
            "is_users": case.rule.is_users,
            "bottleneck": case.probed["bottleneck"],
            "round_seconds": case.probed["round_seconds"] * seconds / case.probed["step_seconds"],
            "step_seconds": seconds,
            "total_seconds": record["total_seconds"],
            "spread": records[-1]["step_seconds"] / records[0]["step_seconds"] - 1 if case.tries > 1 else "",
            "first_choice_seconds": chosen_seconds,
            **{
                f"{grade}_{key}": forecast[key]
                for grade, forecast in (("probed", case.probed), ("calibrated", case.calibrated))
                for key in ("step_seconds", "low_seconds", "high_seconds", "total_seconds")
            },
        }

    def carry_out(self) -> list[Row]:
        (self.folder / "records").mkdir(parents=True)
        if not self.machine.exists():
            backend = "cuda" if self.options.kind == "gpu" else "cpu"
            launcher = self.launcher(1 if self.options.kind == "gpu" else self.options.ranks)
            self.call("calibrate", "--backend", backend, "--output", self.machine, launcher=launcher)
        shutil.copy(self.machine, self.probed)
        draw = random.Random(self.options.seed)
        pool: list[Rule] = []
        while len(pool) < self.options.cases:
            pool += draw.sample(fresh := rules(draw), len(fresh))
        cases = [draw_case(number, pool[number], draw, self.options) for number in range(self.options.cases)]
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(self.prepare, cases))
        rows: list[Row] = []
        with (self.folder / "cases.csv").open("w", newline="") as file:
            for number, case in enumerate(cases):
                rows.append(self.measure(number, case))
                table = csv.DictWriter(file, rows[0], lineterminator="\n")
                table.writerows(rows[-1:] if number > 0 else [{key: key for key in rows[0]}, rows[0]])
                file.flush()
        return rows


def summarise(rows: list[Row]) -> None:
    def line(title: str, grade: str, key: str, belongs: Callable[[Row], bool]) -> None:
        chosen = list(filter(belongs, rows))
        if not chosen:
            return
        errors = sorted(abs(row[f"{grade}_{key}"] / row[key] - 1) for row in chosen)
        held = sum(row[f"{grade}_low_seconds"] <= row["step_seconds"] <= row[f"{grade}_high_seconds"] for row in chosen)
        figures = (statistics.median(errors), errors[math.ceil(0.9 * len(errors)) - 1], errors[-1])
        print(f"| {title} | {len(chosen)} | " + " | ".join(f"{each:.1%}" for each in figures) + f" | {held} |")

    def is_long(row: Row) -> bool:
        return bool(row["round_seconds"] >= LONG_ROUND_SECONDS)

    print("| Forecast | Cases | Median | Nine in ten | Worst | Stepping in range |")
    line("Probed, long rounds", "probed", "step_seconds", is_long)
    line("Of those, bound by memory", "probed", "step_seconds", lambda r: is_long(r) and "memory" in r["bottleneck"])
    line("Probed, short rounds", "probed", "step_seconds", lambda r: not is_long(r))
    line("Probed, through MPI", "probed", "step_seconds", lambda r: "mpi" in r["flags"] or r["ranks"] > 1)
    line("Probed, the whole run", "probed", "total_seconds", lambda _: True)
    line("Calibrated, built-in rules", "calibrated", "step_seconds", lambda r: not r["is_users"])
    line("Calibrated, users' rules", "calibrated", "step_seconds", lambda r: r["is_users"])
    spreads = [row["spread"] for row in rows if row["spread"] != ""]
    if spreads:
        print(
            f"Three repeats differ by {statistics.median(spreads):.1%} at the median, and {max(spreads):.1%} at worst."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["gpu", "cpu", "link"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=1, help="that a case steps for")
    parser.add_argument("--long", type=int, default=5, help="the cases that step for 20 seconds instead")
    parser.add_argument("--ranks", type=int, default=os.cpu_count(), help="the most, for cpu")
    parser.add_argument("--program", default=str(ROOT / os.environ.get("HALOCELL_BUILD", "build") / "halocell"))
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    summarise(Campaign(parser.parse_args()).carry_out())


if __name__ == "__main__":
    main()
