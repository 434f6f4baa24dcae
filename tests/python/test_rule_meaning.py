"""Holds rules against the same functions run by CPython. A GPU takes them where there is one."""

import collections
import enum
import inspect
import itertools
import math
import runpy

import numpy as np
import pytest
from cpython_rules import assert_same, simulated, stepped
from random_functions import PRELUDE, Author

import halocell as hc


def soup(shape, dtype, low, high, seed=1):
    return np.random.default_rng(seed).integers(low, high, shape, dtype, endpoint=True)


def defined(text, tmp_path):
    (tmp_path / "model.py").write_text(text)
    return runpy.run_path(str(tmp_path / "model.py"))["model"]


def test_random_functions_a_cell_at_a_time(tmp_path):
    count, shape = 40, (12, 24)
    text = PRELUDE + "\n".join(Author(seed).function(f"f{seed}") for seed in range(count))
    text += f"""
@hc.rule(s=hc.Field("int8"), out=hc.Field("int64", length={count}))
def model(cell, at):
    for k, function in enumerate([{", ".join(f"f{seed}" for seed in range(count))}]):
        cell.out[k] = function(cell.s, at(1, 0).s % 8, at(0, -1).s // 30)
"""
    rule = defined(text, tmp_path)
    cells = {"s": soup(shape, "int8", -128, 127), "out": np.zeros((*shape, count), "int64")}
    cells["s"][::2] //= 24
    assert_same(simulated(rule, cells, shape), stepped([rule], cells, shape))


@pytest.mark.parametrize("seed", [1007, 1012])
def test_random_functions_as_gates(seed, tmp_path):
    text = PRELUDE + Author(seed, has_floats=False).function("f", depth=1)
    text += """
@hc.rule(s=hc.Field("int8", -2, 4))
def model(cell, at):
    cell.s = f(cell.s, at(1, 0).s, at(-1, 1).s) % 7 - 2
"""
    rule, shape = defined(text, tmp_path), (16, 70)
    assert hc.describe(rule)["obstacle"] is None
    cells = {"s": soup(shape, "int8", -2, 4)}
    assert_same(simulated(rule, cells, shape, 2), stepped([rule], cells, shape, 2))


MASK = 2**64 - 1
WIDE = [
    lambda a, b, h: (h * 0x9E3779B97F4A7C15 + a) & MASK,
    lambda a, b, h: ((h ^ h >> 31) * 0xBF58476D1CE4E5B9 % 2**64) >> 7,
    lambda a, b, h: (a * 10**12 * 10**12 - b) % 1_000_003,
    lambda a, b, h: pow(a, 20, 97),
    lambda a, b, h: (a * b) // 7 % 2**64,
    lambda a, b, h: (a // -1 + abs(a) - -b) % 2**64,
    lambda a, b, h: h // 3 + h % 5,
    lambda a, b, h: (a << (b & 127)) & MASK,
    lambda a, b, h: (a >> (b & 127)) & MASK,
    lambda a, b, h: (h > a * a) + 2 * (a < b) + 4 * (a * 2 > 2**31) + 8 * (a < h) + 16 * (h <= b) + 32 * (a == h),
    lambda a, b, h: h.bit_count() + a.bit_count(),
    lambda a, b, h: ~a & 0xFFFF_FFFF,
    lambda a, b, h: 2 ** (a % 64) + 0 * (-1) ** (b % 9),
]


def test_whole_numbers_do_not_wrap():
    @hc.rule(a=hc.Field("int32"), h=hc.Field("uint64"), out=hc.Field("uint64", length=len(WIDE)))
    def wide(cell, at):
        cell.out = [each(cell.a, at(1, 0).a, cell.h) for each in WIDE]

    shape = (6, 16)
    cells = {"a": soup(shape, "int32", -(2**31), 2**31 - 1), "h": soup(shape, "uint64", 0, MASK)}
    cells["a"][0, :6], cells["h"][0, :3] = (-(2**31), -1, 2**31 - 1, 0, -(2**31), -(2**31)), (0, MASK, 2**63)
    cells["out"] = np.zeros((*shape, len(WIDE)), "uint64")
    assert_same(simulated(wide, cells, shape), stepped([wide], cells, shape))


EXACT = [
    lambda u, v, n: u * 0.1 + 1 / 3,
    lambda u, v, n: float(u) * 0.1,
    lambda u, v, n: u * v - n,
    lambda u, v, n: n / 7 + n // 2 + n % -3,
    lambda u, v, n: float(v) % 0.7 + float(v) // -0.3,
    lambda u, v, n: u % -1.5 + u // 0.25,
    lambda u, v, n: round(n / 2) + int(v) + math.floor(u) + math.ceil(v),
    lambda u, v, n: math.sqrt(u * u + 1),
    lambda u, v, n: np.sqrt(abs(u)),
    lambda u, v, n: np.float32(n / 3) * 0.7,
    lambda u, v, n: float(max(u, 0.5)) + float(min(v, 1.5)) + min(n, 2.5),
    lambda u, v, n: np.clip(u, -1, 1) + np.sign(v) + np.floor(u),
    lambda u, v, n: 2**-3 * (u > 0.1) + 2 ** (n % 5 - 2),
]
NEAR = [
    lambda u, v, n: math.exp(u) + math.log(abs(v) + 1, 3) + math.tanh(v) + math.atan2(u, v) + math.hypot(v, n),
    lambda u, v, n: v**3 + abs(v) ** 0.3 + float(v) ** -2,
    lambda u, v, n: hc.portable_exp(v) + hc.sin_turns(v) + hc.cos_turns(float(u)) + math.degrees(v),
]


def test_floats_are_pythons_and_numpys():
    @hc.rule(u=hc.Field("float32"), v=hc.Field("float64"), n=hc.Field("int8"), out=hc.Field("float64", length=16))
    def reals(cell):
        for k, each in enumerate(EXACT + NEAR):
            cell.out[k] = each(cell.u, cell.v, cell.n)

    shape, dice = (8, 16), np.random.default_rng(2)
    cells = {"u": dice.normal(0, 3, shape).astype("float32"), "v": dice.normal(0, 3, shape)}
    cells |= {"n": soup(shape, "int8", -9, 9), "out": np.zeros((*shape, 16))}
    found, wanted = simulated(reals, cells, shape)["out"], stepped([reals], cells, shape)["out"]
    np.testing.assert_array_equal(found[..., : len(EXACT)], wanted[..., : len(EXACT)])
    np.testing.assert_allclose(found, wanted, rtol=1e-12)


class Kind(enum.IntEnum):
    ROCK = 0
    PAPER = 1
    SCISSORS = 2


Step = collections.namedtuple("Step", "dx dy")
WEIGHTS = np.array([[1, 2, 1], [2, 0, -2], [1, 3, 1]])
BEATS = {Kind.ROCK: Kind.PAPER, Kind.PAPER: Kind.SCISSORS, Kind.SCISSORS: Kind.ROCK}


def around(at):
    for dx, dy in itertools.product((-1, 0, 1), repeat=2):
        if dx or dy:
            yield at(dx, dy)


def commonest(cell, at):
    counts = [0] * 3
    for each in around(at):
        counts[each.s] += 1
    return counts.index(max(counts))


def named(cell, at):
    if cell.s == 0:
        mood = "calm"
    elif cell.s == 1:
        mood = "cross"
    elif cell.s == 2:
        mood = None
    return 7 if mood is None else {"calm": 1, "cross": 2}[mood] + (mood == "cross")


def best_neighbour(cell, at):
    best, score = None, -math.inf
    for step in (Step(1, 0), Step(dx=0, dy=-1), Step(-1, 1)):
        other = at(step.dx, step.dy)
        if other.s != cell.s and other.s > score:
            best, score = other, other.s
    return -1 if best is None else best.t + score


def filtered(cell, at):
    others = [each.t for each in around(at) if each.s == BEATS[cell.s]]
    return others[cell.t % len(others)] + others[-1] + others.count(3) if others else 99


def matched(cell, at):
    match (cell.s, at(1, 0).s):
        case (Kind.ROCK, 1 | 2 as other):
            return other
        case (own, other) if own == other:
            return 5
    return 8


def closures(cell, at):
    total = 0

    def add(value, *more, times=1):
        nonlocal total
        total += times * (value + sum(more))

    def countdown(n):
        return 0 if n == 0 else at(n - 2, 0).t + 2 * countdown(n - 1)

    add(cell.t, 1, 2, times=cell.s)
    (add if cell.s else lambda value: add(-value))(countdown(3))
    first, *rest = same = [cell.s, total, 4]
    other = same
    other += [first]
    return total + len(same) + sum(rest)


def collatz(cell, at):
    n, steps = cell.t + 1, 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def lazily(cell, at):
    seen = []
    found = any(seen.append(k) or at(k, 0).s == 0 or 6 // at(k, 0).s == 3 for k in (-1, 0, 1))
    return 10 * len(seen) + found


IDIOMS = [
    *(commonest, named, best_neighbour, filtered, matched, closures, collatz, lazily),
    lambda cell, at: BEATS[Kind(cell.s)] + np.sum([cell.t, 2]) + int(np.mean([each.t for each in around(at)]) * 8),
    lambda cell, at: sorted(each.t for each in around(at))[4],
    lambda cell, at: max(around(at), key=lambda each: (each.s, -each.t)).t,
    lambda cell, at: sum(WEIGHTS[dy + 1, dx + 1] * at(dx, dy).t for dx, dy in hc.box(1)),
    lambda cell, at: WEIGHTS[cell.s][cell.t % 3] + sum(WEIGHTS[-1 - cell.s]) + WEIGHTS.sum(),
    lambda cell, at: at(cell.s - 1, cell.t % 3 - 1).t + at(*[(1, 0), (0, 1), (-1, 0)][cell.s]).t,
    lambda cell, at: sum(k * v for k, v in enumerate(map(abs, reversed([cell.s, -cell.t])), start=2)),
]


def test_pythons_idioms():
    @hc.rule(s=hc.Field("uint8", 0, 2), t=hc.Field("uint8", 0, 30), out=hc.Field("int32", length=len(IDIOMS)))
    def idioms(cell, at):
        cell.out[:] = (each(cell, at) for each in IDIOMS)

    shape = (12, 20)
    cells = {"s": soup(shape, "uint8", 0, 2), "t": soup(shape, "uint8", 0, 30, 2)}
    cells["out"] = np.zeros((*shape, len(IDIOMS)), "int32")
    assert_same(simulated(idioms, cells, shape), stepped([idioms], cells, shape))


def test_phases_layers_tables_places_and_a_dead_edge():
    @hc.rule(
        n=hc.Field("int32"),
        kind=hc.Layer("uint8"),
        cost=hc.Table("int16", (4, 2)),
        reach=hc.Parameter(1, 0, 2),
    )
    def flows(cell, at, inside, cost, reach, gain=3):
        for d in range(-reach, reach + 1):
            if inside(d, -d):
                cell.n += at(d, -d).n // gain + cost[at(0, d).kind, d % 2]

    @flows.phase
    def settle(cell, x, y, width, height, generation):
        cell.n = (cell.n + x * height - y * width + generation) % 1000 - 500

    shape = (9, 14)
    cells, layers = {"n": soup(shape, "int32", -500, 500)}, {"kind": soup(shape, "uint8", 0, 3)}
    cost, parameters = soup((4, 2), "int16", -9, 9), {"reach": 2, "gain": -4}
    found = simulated(
        flows, cells, shape, 3, boundary="dead", layers=layers, tables={"cost": cost}, parameters=parameters
    )
    known = parameters | {"cost": cost.astype(object)}
    assert_same(found, stepped([flows, settle], cells, shape, 3, wraps=False, layers=layers, **known))


def test_a_block_whose_cells_change_places():
    @hc.rule(s=hc.Field("uint8", 0, 2), scheme="margolus")
    def sand(block):
        for top in (0, 1):
            if block[top].s > block[top + 2].s:
                block[top], block[top + 2] = block[top + 2], block[top]
        block[block[0].s].s = (block[3].s + block[1].s) % 3

    cells = {"s": soup((8, 12), "uint8", 0, 2)}
    assert hc.describe(sand)["obstacle"] is None
    assert_same(simulated(sand, cells, (8, 12), 3), stepped([sand], cells, (8, 12), 3, "margolus"))


def test_a_checkerboard_in_three_dimensions():
    @hc.rule(s=hc.Field("int8", -1, 1), scheme="checkerboard")
    def vote(cell, at):
        cell.s = (sum(at(*offset).s for offset in hc.diamond(1, 3)) // 2 + 1) % 3 - 1

    cells = {"s": soup((4, 6, 8), "int8", -1, 1)}
    assert_same(simulated(vote, cells, (4, 6, 8), 2), stepped([vote], cells, (4, 6, 8), 2, "checkerboard"))


def test_a_long_loop_in_one_dimension():
    @hc.rule(s=hc.Field("bool"))
    def wide(cell, at):
        count = 0
        for dx in range(-40, 41):
            if dx != 0 and at(dx).s:
                count += 1
        cell.s = count % 3 == 1

    cells = {"s": soup((100,), "bool", 0, 1)}
    assert hc.describe(wide)["obstacle"] is None
    assert_same(simulated(wide, cells, (100,), 2), stepped([wide], cells, (100,), 2))


def test_a_weighted_disc_becomes_a_convolution():
    @hc.rule(u=hc.Field("float32"))
    def blur(cell, at):
        total = 0
        for dy in range(-5, 6):
            for dx in range(-5, 6):
                if dx * dx + dy * dy <= 25:
                    total += at(dx, dy).u * (0.01 + 0.001 * dx - 0.0005 * dy)
        cell.u = total - cell.u / 2

    cells = {"u": np.random.default_rng(3).random((12, 16), "float32")}
    assert hc.describe(blur)["skeleton"] == "convolution"
    np.testing.assert_allclose(simulated(blur, cells, (12, 16))["u"], stepped([blur], cells, (12, 16))["u"], atol=1e-6)


def test_convolutions_observables_and_a_start():
    lopsided = np.arange(15.0).reshape(3, 5)

    def bell(distance, spread):
        return math.exp(-distance / spread)

    @hc.rule(
        u=hc.Field("float32"),
        v=hc.Field("float32"),
        spread=hc.Parameter(2.0, 0.1, 9),
        near=hc.Convolution("u", lopsided),
        far=hc.Convolution("u", bell, 3, normalised=True),
    )
    def sums(cell, near, far):
        cell.u, cell.v = near, far

    @sums.start
    def start(cell, x, y):
        cell.u = (x * x + 3 * y) % 7

    @sums.total
    def rising(cell, at):
        return at(1, 0).u > cell.u

    @sums.maximum
    def peak(cell):
        return cell.v

    sums.derive(twice="2 * peak")
    y, x = np.indices((10, 12))
    u = (x * x + 3 * y) % 7
    far = {(dx, dy): bell(math.hypot(dx, dy), 1.5) for dx, dy in hc.box(3)}
    with hc.Simulation(sums, shape=u.shape, parameters={"spread": 1.5}) as sim:
        sim.advance(1)
        wanted = sum(
            lopsided[dy + 1, dx + 2] * np.roll(u, (-dy, -dx), (0, 1)) for dx in range(-2, 3) for dy in (-1, 0, 1)
        )
        np.testing.assert_array_equal(sim["u"], wanted)
        assert sim.observables["rising"] == (np.roll(wanted, -1, 1) > wanted).sum()
        wanted = sum(weight * np.roll(u, (-dy, -dx), (0, 1)) for (dx, dy), weight in far.items()) / sum(far.values())
        np.testing.assert_allclose(sim["v"], wanted, rtol=1e-5)
        assert sim.observables["twice"] == pytest.approx(2 * wanted.max(), rel=1e-5)


def test_a_failed_step_leaves_no_cells_to_read():
    with hc.Simulation("heat", shape=(4, 4), backend="cpu") as sim:
        sim["temperature"] = 3e38
        with pytest.raises(hc.InputError, match="infinite"):
            sim.advance(5)
        with pytest.raises(hc.InputError, match="after its error"):
            sim["temperature"]


def test_what_python_would_raise_ends_the_run_at_its_line():
    @hc.rule(s=hc.Field("uint8"))
    def faulty(cell, at, fault=0):
        if fault == 1:
            cell.s = 10 // (cell.s - 3)  # ZeroDivisionError
        if fault == 2:
            cell.s = [1, 2][cell.s]  # IndexError
        if fault == 3:
            cell.s = {0: 1}[cell.s]  # KeyError
        if fault == 4:
            assert cell.s < 3, "too many"  # AssertionError: too many
        if fault == 5:
            cell.s = int(math.sqrt(2 - cell.s))  # ValueError
        if fault == 6:
            cell.s = cell.s**60 // 5 > 0  # 64 bits
        if fault == 9:
            cell.s = 1 / np.float64(cell.s - 3) < 2  # ZeroDivisionError
        while fault == 10 and cell.s != 1:  # not ended after 100,000 turns
            cell.s = cell.s * 3 % 6
        if fault == 7:
            value = 1
        if fault >= 7:
            cell.s = value  # UnboundLocalError
        cell.s -= fault == 0 and 4  # outside 0 to 255

    lines, first = inspect.getsourcelines(faulty.__wrapped__)
    causes = [(first + k, line.partition("# ")[2].strip()) for k, line in enumerate(lines) if "# " in line]
    for fault, (line, cause) in zip((1, 2, 3, 4, 5, 6, 9, 10, 8, 0), causes, strict=True):
        with pytest.raises(hc.InputError, match=f"test_rule_meaning.py, line {line}: .*{cause}"):
            simulated(faulty, {"s": np.full((4, 4), 3, "uint8")}, (4, 4), parameters={"fault": fault}, backend="cpu")
