#!/usr/bin/env python3
"""Measures the figures in docs/elements.md, with a kernel cache of its own, so that nothing tuned before counts.

bounds     each kind's speed at 1e7 elements, as a share of the memory bound
peer       one core against scikit-fem, from arrays to the matrix and load; it needs that and the halocell package
forecasts  the forecast of each of some runs that a seed draws, at sizes that were never timed, against the run
compare    the winners in some FILEs of `halocell tune elements --json`, and what each loses under another's
timings    puts the winners and timings of such FILEs among the built-in ones
"""

import argparse
import json
import math
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from lib.workloads import BUILT_PROGRAM, H100_BYTES_PER_SECOND, ROOT, Program, add_timings, noise_of, summary_of

CORNERS = {"tet": 4, "prism": 6}
IN_A_CELL = {"tet": 6, "prism": 2}
FULL = np.array([2, 0.1, 0.2, 0.3, 3, 0.4, 0.5, 0.6, 4, 1, -2, 3, 5, 7])
REPEATS = 9
BUILT_IN = ROOT / "workloads/elements/timings.json"


def problem(halocell: Program, shape: str, equation: str, elements: float, mesh: Path | None = None) -> dict[str, Any]:
    """The flags of a mesh, or of a box with about so many elements."""
    cells = round((elements / IN_A_CELL[shape]) ** (1 / 3))
    flags: dict[str, Any] = {"mesh": mesh} if mesh else {"box": cells, "shape": shape, "warp": 0.3}
    if equation == "poisson":
        return flags
    count = halocell("elements", **flags)["elements"] if mesh else IN_A_CELL[shape] * cells**3
    scales = np.random.default_rng(1).uniform(1, 2, (count, 1)) if equation == "varying" else 1
    np.save(halocell.folder / "c.npy", scales * FULL)
    return flags | {"coefficients": halocell.folder / "c.npy"}


def config_of(trial: dict[str, Any]) -> str:
    shared = trial.get("shared", "none")
    return f"{trial['variant']}, {trial['storage']}" + ("" if shared == "none" else f", shared {shared}")


def bounds(halocell: Program, options: argparse.Namespace) -> None:
    for shape in ["tet"] if options.mesh else CORNERS:
        for equation in ("poisson", "varying"):
            run = halocell(
                "elements", **problem(halocell, shape, equation, options.elements, options.mesh), repeats=REPEATS
            )
            kernel = run["kernels"][0]
            n = CORNERS[kernel["shape"]]
            bound = options.bandwidth / (8 * (3 * n + n * (n + 1) + (14 if equation == "varying" else 0)))
            seconds = run["integrate_seconds"] + run["assemble_seconds"]
            integrated, assembled = run["elements_per_second"], run["elements"] / seconds
            print(
                f"{run['elements']} {kernel['shape']}, {equation} ({config_of(kernel)}) on {run['device']}: "
                f"integrated {integrated:.3g}/s, {integrated / bound:.0%}; assembled {assembled:.3g}/s, "
                f"{assembled / bound:.0%}; forecast {run['forecast']['kernel_seconds'] / seconds - 1:+.1%}; "
                f"preparing {run['prepare_seconds']:.2f} s",
                flush=True,
            )


def least_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def peers_assembly(points: Any, corners: Any, is_full: bool) -> tuple[Any, Any]:
    """Poisson's equation on tetrahedra needs only one point, and gets no more."""
    import skfem  # type: ignore[import-not-found, import-untyped, unused-ignore]
    from skfem.helpers import dot  # type: ignore[import-not-found, import-untyped, unused-ignore]

    if corners.shape[1] == 4:
        rule = None if is_full else (np.full((3, 1), 0.25), np.array([1 / 6]))
        basis = skfem.Basis(skfem.MeshTet(points.T.copy(), corners.T.copy()), skfem.ElementTetP1(), quadrature=rule)
    else:
        places = [
            (x, y, (1 + z / 3**0.5) / 2) for x, y in ((1 / 6, 1 / 6), (2 / 3, 1 / 6), (1 / 6, 2 / 3)) for z in (-1, 1)
        ]
        mesh = skfem.MeshWedge1(points.T.copy(), corners.T.copy())
        basis = skfem.Basis(mesh, skfem.ElementWedge1(), quadrature=(np.array(places).T, np.full(6, 1 / 12)))

    def form(u: Any, v: Any, _: Any) -> Any:
        if not is_full:
            return dot(u.grad, v.grad)
        flux, drift = np.tensordot(FULL[:9].reshape(3, 3), u.grad, 1), np.tensordot(FULL[9:12], u.grad, 1)
        return dot(flux, v.grad) + v * (drift + FULL[12] * u)

    load = skfem.LinearForm(lambda v, _: (FULL[13] if is_full else 1) * v)
    return skfem.BilinearForm(form).assemble(basis), load.assemble(basis)


def peer(_: Program, options: argparse.Namespace) -> None:
    import halocell as hc

    for shape in ("tet", "prism"):
        cells = round((min(options.elements, 1e6) / IN_A_CELL[shape]) ** (1 / 3))
        points = hc.elements(box=cells, shape="tet", warp=0.3, backend="cpu").nodes
        x, y, z = 1, cells + 1, (cells + 1) ** 2
        pieces = [[0, a, a + b, x + y + z] for a in (x, y, z) for b in (x, y, z) if a != b]
        if shape == "prism":
            pieces = [[0, a, x + y, z, a + z, x + y + z] for a in (x, y)]
        firsts = np.arange(z * y).reshape(y, y, y)[:-1, :-1, :-1].reshape(-1, 1, 1)
        corners = (firsts + np.array(pieces)).reshape(-1, CORNERS[shape])
        mesh: dict[str, Any] = {"points": points, "tetrahedra" if shape == "tet" else "prisms": corners}
        for is_full in (False, True):
            ours = partial(hc.elements, **mesh, coefficients=FULL if is_full else None, backend="cpu", threads=1)
            seconds, result = least_seconds(ours)
            peers_seconds, (matrix, load) = least_seconds(partial(peers_assembly, points, corners, is_full))
            if abs(matrix - result.matrix).max() > 1e-11 * abs(matrix).max() or not np.allclose(
                load, result.load, 1e-9, 0
            ):
                raise SystemExit(f"the two differ for {shape}")
            print(
                f"{len(corners)} {shape}, {'uniform' if is_full else 'poisson'}: {seconds:.2f} s, against "
                f"{peers_seconds:.2f} s: {peers_seconds / seconds:.1f} times as fast",
                flush=True,
            )


def forecasts(halocell: Program, options: argparse.Namespace) -> None:
    kinds = (
        halocell("tune elements", seconds=0)["kinds"]
        if options.tune
        else json.loads(BUILT_IN.read_text())["timings"].values()
    )
    timed = {count for kind in kinds for count, _ in kind["kernel_seconds"]}
    draw = random.Random(options.seed)
    misses: list[float] = []
    cases_run = []
    while len(misses) < options.cases:
        shape, equation = draw.choice(list(CORNERS)), draw.choice(["poisson", "uniform", "varying"])
        elements = options.elements * math.exp(draw.uniform(math.log(0.01), math.log(2)))
        run = halocell("elements", **problem(halocell, shape, equation, elements), repeats=REPEATS)
        if run["elements"] in timed:
            continue
        seconds = run["integrate_seconds"] + run["assemble_seconds"]
        cases_run.append((seconds, shape, equation, elements))
        misses.append(run["forecast"]["kernel_seconds"] / seconds - 1)
        print(
            f"{run['elements']:9} {shape}, {equation}: {run['forecast']['grade']}, kernels {misses[-1]:+.1%}, "
            f"in all {run['forecast']['total_seconds'] / run['total_seconds'] - 1:+.0%}",
            flush=True,
        )
    print(f"{run['device']}: {summary_of(misses)}")
    repeats = []
    for seconds, shape, equation, elements in cases_run if options.backend == "cpu" else []:
        run = halocell("elements", **problem(halocell, shape, equation, elements), repeats=REPEATS)
        repeats.append((seconds, run["integrate_seconds"] + run["assemble_seconds"]))
    if repeats:
        print(noise_of(repeats))


def compare(_: Program, options: argparse.Namespace) -> None:
    """By the speed of integration. Each width of a CPU's vectors counts as a device, and has no shared memory."""
    tables: dict[str, dict[str, dict[str, Any]]] = {}
    for path in options.files:
        for kind in json.loads(path.read_text())["kinds"]:
            for trial in kind["trials"]:
                device = path.stem + (f"/{trial['vector_bits']}" if "vector_bits" in trial else "")
                tables.setdefault(f"{kind['shape']}, {kind['equation']}", {}).setdefault(device, {})[
                    config_of(trial)
                ] = trial

    def rate(trial: dict[str, Any]) -> float:
        return float(trial.get("integrated_per_second", trial["estimated_integrated_per_second"]))

    for title, devices in tables.items():
        winners = {device: max(trials.values(), key=rate) for device, trials in devices.items()}
        print(f"{title}: the losses are under the winners of {', '.join(winners)}, and under the model's choice")
        for device, trials in devices.items():
            best = winners[device]
            others = [*winners.values(), max(trials.values(), key=lambda each: each["estimated_integrated_per_second"])]
            taken = [trials.get(config_of(each)) or trials[config_of({**each, "shared": "none"})] for each in others]
            print(
                f"  {device:12} {config_of(best):56} {best.get('registers', ''):3} {best.get('spilled_bytes', ''):3} "
                f"{rate(best):9.3g}/s{'' if 'integrated_per_second' in best else ' (estimated)'} ",
                *(f"{1 - rate(each) / rate(best):4.0%}" for each in taken),
            )


def timings(_: Program, options: argparse.Namespace) -> None:
    kinds = [kind for path in options.files for kind in json.loads(path.read_text())["kinds"]]
    add_timings(
        BUILT_IN,
        {
            f"{kind['shape']}, {kind['equation']} on {kind['device']}": {
                key: kind[key] for key in kind if key != "trials"
            }
            for kind in kinds
        },
    )


def main() -> None:
    parts = {"bounds": bounds, "peer": peer, "forecasts": forecasts, "compare": compare, "timings": timings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--program", default=BUILT_PROGRAM)
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--elements", type=float, default=1e7, help="forecasts take from a hundredth to twice as many")
    parser.add_argument("--mesh", type=Path, help="for bounds, in place of boxes")
    parser.add_argument("--bandwidth", type=float, default=H100_BYTES_PER_SECOND, help="bytes/s (default: an H100's)")
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tune", action="store_true", help="forecast from timings made now, and not the built-in ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](
            Program(options.program, Path(folder), backend=options.backend, threads=options.threads), options
        )


if __name__ == "__main__":
    main()
