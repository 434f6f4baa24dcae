#!/usr/bin/env python3
"""Measures the figures in docs/divide.md, with a kernel cache of its own, so that nothing tuned before counts.

variants   each variant at 1024, 2048 and 4096 bits and on one huge number, with its share of the memory bound
gmp        one core against GMP on the same numbers, which needs a C compiler and GMP's library
forecasts  holds the forecast of each of some runs that a seed draws against the run
timings    tunes, and writes the timings that are built in
"""

import argparse
import ctypes
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from lib.workloads import BUILT_PROGRAM, H100_BYTES_PER_SECOND, ROOT, Program, add_timings, noise_of, summary_of

DIVISOR = 1_000_000_006
REPEATS = 7
# Rivals take so many turns, since another program may slow a core for seconds.
ROUNDS = 3
# A loop in Python would take longer than the divisions. The second and third functions are in no header of GMP's.
GMP_LOOP = """
typedef unsigned long W;
W __gmpn_divrem_1(W*, long, const W*, long, W);
W __gmpn_preinv_divrem_1(W*, long, const W*, long, W, W, int);
W __gmpn_invert_limb(W);
void plain(W* q, W* r, const W* x, const W* d, long count, long n) {
  for (long i = 0; i < count; ++i) r[i] = __gmpn_divrem_1(q + i * n, 0, x + i * n, n, d[i]);
}
void preinverted(W* q, W* r, const W* x, const W* d, long count, long n) {
  const int shift = __builtin_clzl(*d);
  const W inverse = __gmpn_invert_limb(*d << shift);
  for (long i = 0; i < count; ++i) r[i] = __gmpn_preinv_divrem_1(q + i * n, 0, x + i * n, n, *d, inverse, shift);
}
"""


def divisors_for(halocell: Program, count: int, word: int, varying: bool) -> dict[str, Any]:
    """The flag that gives them."""
    if not varying:
        return {"divisor": DIVISOR}
    np.save(halocell.folder / "d.npy", np.random.default_rng(1).integers(1, 2**word, count, f"u{word // 8}"))
    return {"divisors": halocell.folder / "d.npy"}


def least_seconds(work: Callable[..., object], *arguments: object) -> float:
    tries = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work(*arguments)
        tries.append(time.perf_counter() - start)
    return min(tries)


def cases(options: argparse.Namespace) -> list[tuple[int, int, bool]]:
    """The count, the bits, and whether the divisors vary."""
    batches = [(8 * options.bytes // bits, bits, varying) for varying in (False, True) for bits in options.bits]
    return [*batches, (1, 8 * options.bytes, False)]


def title(count: int, bits: int, varying: bool) -> str:
    return f"{count} x {bits} bits, {'varying divisors' if varying else 'one divisor'}"


def variants(halocell: Program, options: argparse.Namespace) -> None:
    bandwidth = options.bandwidth or H100_BYTES_PER_SECOND
    if options.backend == "cpu" and not options.bandwidth:
        bandwidth = 2 * options.bytes / least_seconds(np.copyto, *np.ones((2, options.bytes), np.uint8))
    print(f"The memory bound is taken as {bandwidth:.3g} bytes/s.")
    for count, bits, varying in cases(options):
        flags = {
            "random": count,
            "bits": bits,
            "word": options.word,
            **divisors_for(halocell, count, options.word, varying),
        }
        flags |= {"lanes": options.lanes} if options.lanes else {}
        moved = count * (2 * bits + (2 if varying else 1) * options.word) / 8
        print(title(count, bits, varying))
        seconds = {}
        for variant in options.variants:
            run = halocell("divide", **flags, variant=variant, repeats=REPEATS)
            seconds[variant] = run["divide_seconds"]
            print(
                f"  {variant:<10}{run['variant'] if variant == 'auto' else '':<9}"
                f"{run['lanes']:>3} lanes of {run['lane_words']:>2} words"
                f"{run['divisions_per_second']:>11.3g} divisions/s"
                f"{moved / seconds[variant] / bandwidth:>6.0%} of the bound",
                flush=True,
            )
        if {"takahashi", "jebelean"} <= seconds.keys():
            print(f"  jebelean is {seconds['takahashi'] / seconds['jebelean']:.2f} times as fast as takahashi")
    print(f"On {run['device']}. The paper's ratios are 0.8, 1.4 and 2.5 with varying divisors, and 2.3 to 6 with one.")


def gmp(halocell: Program, options: argparse.Namespace) -> None:
    folder = halocell.folder
    compiler = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-lgmp", "-o", str(folder / "loop.so")]
    try:
        subprocess.run(compiler, input=GMP_LOOP, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"this needs a C compiler and GMP's library (libgmp-dev): {error}") from error
    loops = ctypes.CDLL(str(folder / "loop.so"))
    for count, bits, varying in cases(options):
        x = np.random.default_rng(0).integers(0, 2**64, (count, bits // 64), np.uint64)
        np.save(folder / "x.npy", x)
        divisors = divisors_for(halocell, count, 64, varying)
        d = np.load(divisors["divisors"]) if varying else np.full(count, DIVISOR, np.uint64)
        q, r = np.ones_like(x), np.ones_like(d)
        arguments = [*(array.ctypes for array in (q, r, x, d)), *map(ctypes.c_long, x.shape)]
        peers = [loops.plain] if varying else [loops.plain, loops.preinverted]
        ours, theirs = [], []
        for _ in range(ROUNDS):
            run = halocell("divide", input=folder / "x.npy", **divisors, quotient=folder / "q.npy", repeats=REPEATS)
            ours.append(run["divide_seconds"])
            theirs += [least_seconds(peer, *arguments) for peer in peers]
        if not np.array_equal(q, np.load(folder / "q.npy")):
            raise SystemExit("the quotients differ from GMP's")
        print(f"{title(count, bits, varying)}: {min(theirs) / min(ours):.2f} times GMP's speed", flush=True)
    print(f"On {run['device']}.")


def forecasts(halocell: Program, options: argparse.Namespace) -> None:
    if options.tune:
        halocell("tune divide", word=options.word)
    draw, misses, cases_run = random.Random(options.seed), [], []
    for _ in range(options.runs):
        size, varying = int(options.bytes * 2 ** draw.uniform(-4, 1)), draw.random() < 0.5
        bits = 8 * size if draw.random() < 0.2 else int(2 ** draw.uniform(7, 19))
        count, word = 8 * size // bits, options.word or draw.choice((32, 64))
        flags = {"random": count, "bits": bits, "word": word, **divisors_for(halocell, count, word, varying)}
        run = halocell("divide", **flags, repeats=REPEATS)
        cases_run.append((run["divide_seconds"], count, bits, word, varying))
        misses.append(run["forecast"]["divide_seconds"] / run["divide_seconds"] - 1)
        print(
            f"{title(count, bits, varying)}, words of {word}: {run['forecast']['grade']}, {misses[-1]:+.1%}", flush=True
        )
    print(summary_of(misses))
    repeats = []
    for seconds, count, bits, word, varying in cases_run if options.backend == "cpu" else []:
        flags = {"random": count, "bits": bits, "word": word, **divisors_for(halocell, count, word, varying)}
        repeats.append((seconds, halocell("divide", **flags, repeats=REPEATS)["divide_seconds"]))
    if repeats:
        print(noise_of(repeats))


def timings(halocell: Program, options: argparse.Namespace) -> None:
    entries = {}
    for kind in halocell("tune divide", seconds=600, trial_bytes=options.bytes)["kinds"]:
        del kind["trials"]
        name = f"{kind['word_bits']} bits, {'varying' if kind['varying'] else 'constant'}, class {kind['length_class']}"
        entries[name] = kind
    add_timings(options.file, entries, options.backend)


def main() -> None:
    suites = {"variants": variants, "gmp": gmp, "forecasts": forecasts, "timings": timings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--program", default=BUILT_PROGRAM)
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda", help="gmp takes cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--word", type=int, choices=(32, 64), help="default: 64, which gmp takes; forecasts draws it")
    parser.add_argument("--bits", type=int, nargs="*", default=[1024, 2048, 4096])
    parser.add_argument("--variants", nargs="+", default=["auto", "serial", "takahashi", "jebelean"])
    parser.add_argument("--lanes", type=int, help="default: each variant's own")
    parser.add_argument("--bytes", type=int, help="in the dividends (default: 2^30 on a GPU, and 2^27 on a CPU)")
    parser.add_argument("--bandwidth", type=float, help="bytes/s (default: an H100's 3e12, or one core's copy)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--tune", action="store_true", help="forecast from timings made now, and not the built-in ones")
    parser.add_argument("--file", type=Path, default=ROOT / "workloads/divide/timings.json")
    options = parser.parse_args()
    options.word = options.word or (None if options.suite == "forecasts" else 64)
    options.backend = "cpu" if options.suite == "gmp" else options.backend
    options.bytes = options.bytes or 2 ** (30 if options.backend == "cuda" else 27)
    with tempfile.TemporaryDirectory(prefix="halocell-") as folder:
        halocell = Program(options.program, Path(folder), backend=options.backend, threads=options.threads)
        suites[options.suite](halocell, options)


if __name__ == "__main__":
    main()
