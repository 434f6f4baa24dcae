"""Gives odd values to every keyword and method. All that may come of one is a result, or an hc.Error."""

import collections
import datetime
import decimal
import fractions
import functools
import itertools
import random
import warnings
from pathlib import Path

import numpy as np

import halocell as hc
from halocell._keywords import options_of

NAN, INFINITY = float("nan"), float("inf")
LOOP: list[object] = []
LOOP.append(LOOP)
ATOMS = [
    *(None, True, False, 0, 1, -1, 3, 2**31, 2**63, -(2**63), 2**64, 10**30, 10**5000),
    *(0.5, -0.0, 1e-320, 1e308, NAN, INFINITY, -INFINITY, 1j, fractions.Fraction(1, 3), decimal.Decimal("NaN")),
    *("", " ", "--", "-", "a\0b", "\ud800", "\udcff", "é=\n", "x" * 100_000, "{}", "%s%n", "1..1000000000", "0x", "="),
    *(b"\xff", b"", bytearray(b"1"), Path("no/such.h5"), Path("."), "odd.h5", "odd.csv", "odd.png"),
    *(np.float32("nan"), np.int8(-3), np.uint64(2**64 - 1), np.True_, np.array(2), np.zeros((0, 3)), np.ones((2, 2))),
    *(np.array(["a"]), np.array([None]), np.datetime64("NaT"), np.ma.masked, np.longdouble(2)),
    *((), [], {}, set(), {1, 2}, LOOP, range(0), range(10**30), slice(None), slice(5, 2), slice(0, 10**30), ...),
    *(object(), int, print, datetime.timedelta(-1), datetime.timedelta.max),
]
NAMES = ["temperature", "seed", "soup", "state", "input", "", "\0", "\ud800", "a=b", 1, None]
SMALL = {"shape": (8, 8), "soup": 0.5, "threads": 1, "backend": "reference", "quiet": True}


def odd_value(chance, depth=0):
    kind = chance.random() if depth < 2 else 0
    if kind < 0.6:
        return chance.choice(ATOMS)
    if kind < 0.8:
        return [odd_value(chance, depth + 1) for _ in range(chance.randint(1, 3))]
    return {chance.choice(NAMES): odd_value(chance, depth + 1)}


def simulate(**keywords):
    with hc.Simulation(**keywords) as sim:
        sim.advance(2)


def calls():
    """Gives functions of one value, by name."""
    job = {"shape": (8, 8), "soup": 0.5, "steps": 5, "machine": "h100-infiniband", "quiet": True}
    for function, command, base in (
        (simulate, "run", {"rule": "ising", **SMALL}),
        (hc.predict, "predict", job),
        (hc.submit, "submit", {**job, "job_dir": "job"}),
        (hc.sweep, "sweep", {**job, "job_dir": "job", "vary": {"seed": [1]}}),
    ):
        fixed = {"dry_run": True} if "job_dir" in base else {}
        for keyword in sorted({*options_of(command), "comm", "progress"} - {"probe"}):
            yield (
                f"{command} {keyword}",
                lambda value, f=function, k=keyword, base=base, fixed=fixed: f(**{**base, k: value, **fixed}),
            )
    sim = hc.Simulation("ising", **SMALL, steps=50, replicas=2)
    yield "advance", sim.advance
    yield "save", sim.save
    yield "callback", lambda value: sim.observe(value).cancel()
    yield "parameters", functools.partial(setattr, sim, "parameters")
    yield "temperature", functools.partial(sim.parameters.__setitem__, "temperature")
    yield "name", sim.parameters.get
    for keyword in ("every", "per_decade", "seconds", "at_end", "name", "state"):
        yield keyword, lambda value, k=keyword: sim.observe(id, **{"name": "mine", k: value}).cancel()
    for keyword in ("window", "palette", "enlarge", "colour_range", "show", "picture_size"):
        yield f"save {keyword}", lambda value, k=keyword: sim.save("odd.png", **{"show_replica": 0, k: value})


def main(seed, tries=8):
    warnings.simplefilter("ignore", hc.HalocellWarning)
    chance = random.Random(seed)
    outcomes = collections.Counter()
    for (name, call), attempt in itertools.product(calls(), range(tries)):
        print(name, attempt, end="; ", flush=True)
        try:
            call(odd_value(chance))
            outcomes["taken"] += 1
        except hc.Error as error:
            outcomes["refused"] += len(str(error)) > 0
    assert outcomes["refused"] > outcomes["taken"] > 0, outcomes
