"""Rules whose cells show every way of keeping a value, for the tests of arrays."""

from pathlib import Path

import numpy as np

TEXTS = {
    "bits": """
        FIELD(bool, flag); FIELD(int16_t, height, -300, 300); FIELD(uint8_t, pair[2], 0, 5);
        UPDATE { cell.flag = at(1, 0).flag; cell.height = at(0, 1).height; }""",
    # The bytes cross the 64th plane, beyond which each takes a whole word.
    "words": """
        FIELD(bool, flag); FIELD(int16_t, height); FIELD(double, wide[2]); FIELD(uint64_t, huge); FIELD(float, u);
        FIELD(int8_t, many[60]);
        UPDATE { cell.flag = at(1, 0).flag; cell.height = at(0, 1).height; }""",
    "ground": """
        RADIUS(2); FIELD(float, u); LAYER(uint8_t, kind); LAYER(float, ground); TABLE(float, cost[2][2]);
        PARAMETER(int, gain, 1);
        START { cell.u = cell.ground; }
        UPDATE { cell.u = gain * at(-2, 1).ground + cost[cell.kind % 2][1]; }""",
}
COST = [[0, 10], [0, 20.5]]


def rule_file(folder, name):
    path = Path(folder, f"{name}.hpp")
    path.write_text(TEXTS[name])
    return path


def random_values(info, shape, seed=0):
    random, shape = np.random.default_rng(seed), (*shape, *info.elements)
    if info.dtype.kind == "f":
        return random.normal(size=shape).astype(info.dtype)
    if info.dtype.kind == "b":
        return random.random(shape) < 0.5
    low, high = info.range or (np.iinfo(info.dtype).min, np.iinfo(info.dtype).max)
    return random.integers(low, high, shape, info.dtype, endpoint=True)


def life_step(cells):
    around = sum(np.roll(cells, (dy, dx), (-2, -1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
    return ((around == 3) | ((around == 4) & (cells == 1))).astype(np.uint8)


def ground_step(ground, kind, boundary, gain=1):
    padded = np.pad(ground, 2, {"torus": "wrap", "reflect": "symmetric", "dead": "constant"}[boundary])
    return gain * padded[3:-1, :-4] + np.where(kind % 2, 20.5, 10).astype(np.float32)
