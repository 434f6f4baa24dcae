#!/usr/bin/env python3
"""Measures the figures in docs/vlasov.md, with a kernel cache of its own, so that nothing tuned before counts.

variants   each variant's speed at two sizes, beside the gains that the paper reports
forecasts  the forecast of each of some runs that a seed draws, against the run
timings    times each variant's default config, and puts that into the FILE of built-in timings
"""

import argparse
import math
import random
import statistics
import tempfile
from pathlib import Path
from typing import Any

from lib.workloads import BUILT_PROGRAM, ROOT, Program, add_timings, summary_of

VARIANTS = ("reference", "sorted", "atomics", "fused")
PAPERS_GAINS = "1.84 to 2.38"


def variants(halocell: Program, options: argparse.Namespace) -> None:
    """A GPU sorts twice in these steps."""
    star = {"model": "king", "y0": 0.2, "kick": -0.02, "cells": 1024, "rmax": 4, "dt": 4 / 1024, "steps": 257}
    for particles in (1e7, 1e8) if options.backend == "cuda" else (1e5, 1e6):
        rates, checksums = {}, set()
        for variant in VARIANTS:
            records = [halocell("vlasov", **star, particles=particles, variant=variant) for _ in range(options.repeats)]
            rates[variant] = statistics.median(record["particle_steps_per_second"] for record in records)
            checksums |= {record["checksum"] for record in records}
        if len(checksums) > 1:
            raise SystemExit(f"the variants gave different particles: {checksums}")
        print(f"{particles:.0e} particles on {records[0]['device']}; the paper gains {PAPERS_GAINS} times in all")
        for variant, rate in rates.items():
            print(
                f"  {variant:10} {rate / 1e9:8.3f}e9 particle-steps/s  {rate / rates['reference']:6.2f} times",
                flush=True,
            )


def drawn_cluster(halocell: Program, draw: random.Random, most_particles: float) -> dict[str, Any]:
    """A stable one, so that it takes all of its steps."""

    def spread(low: float, high: float) -> int:
        return round(math.exp(draw.uniform(math.log(low), math.log(high))))

    star: dict[str, Any] = {"model": "king", "y0": round(draw.uniform(0.08, 0.26), 3)}
    if draw.random() < 0.5:
        star |= {"model": "polytrope", "index": round(draw.uniform(0.5, 1.5), 2)}
    radius = halocell("vlasov", **star, particles=1, cells=1, rmax=1000, dt=1, steps=0)["steady"]["radius"]
    star |= {
        "particles": spread(5e4, most_particles),
        "cells": spread(128, 8192),
        "kick": round(draw.uniform(-0.02, 0), 3),
    }
    star["rmax"] = round(radius * draw.uniform(1.3, 3), 2)
    return star | {"dt": float(f"{star['rmax'] / star['cells'] * draw.uniform(0.4, 1.3):.2g}")}


def forecasts(halocell: Program, options: argparse.Namespace) -> None:
    if options.tune:
        halocell("tune vlasov", seconds=0)
    draw, errors = random.Random(options.seed), []
    print(f"{'particles':>10} {'cells':>6} {'steps':>6} {'forecast':>9} {'measured':>9} {'error':>7}")
    for _ in range(options.cases):
        star = drawn_cluster(halocell, draw, 3e8 if options.backend == "cuda" else 3e6)
        per_step = halocell("predict vlasov", **star, steps=1000)[0]["step_seconds"] / 1000
        record = halocell("vlasov", **star, steps=math.ceil(draw.uniform(0.5, 1.5) / per_step))
        if record["collapsed"]:
            raise SystemExit(f"a cluster that should be stable has collapsed: {star}")
        forecast, measured = record["forecast"]["step_seconds"], record["step_seconds"]
        errors.append(abs(forecast / measured - 1))
        sizes = f"{star['particles']:10} {star['cells']:6} {record['steps']:6}"
        print(f"{sizes} {forecast:9.3f} {measured:9.3f} {forecast / measured - 1:+7.1%}", flush=True)
    print(f"{record['device']}, {record['forecast']['grade']}: {summary_of(errors)}")


def timings(halocell: Program, options: argparse.Namespace) -> None:
    tunings = [halocell("tune vlasov", variant=variant, seconds=0) for variant in VARIANTS]
    add_timings(options.file, {tuning["class"]: tuning["timings"] for tuning in tunings}, options.backend)


def main() -> None:
    parts = {"variants": variants, "forecasts": forecasts, "timings": timings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--threads")
    parser.add_argument("--program", default=BUILT_PROGRAM)
    parser.add_argument("--repeats", type=int, default=3, help="of each variant's run, for a median")
    parser.add_argument("--cases", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tune", action="store_true", help="forecast from timings made now, and not the built-in ones")
    parser.add_argument("--file", type=Path, default=ROOT / "workloads/vlasov/timings.json")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        halocell = Program(options.program, Path(folder), backend=options.backend, threads=options.threads)
        parts[options.part](halocell, options)


if __name__ == "__main__":
    main()
