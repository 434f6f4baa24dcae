"""Chan's Lenia, with the parameters of the glider Orbium. Its loops are recognised as a convolution."""

import math

import halocell as hc

RADIUS = 13


@hc.rule(a=hc.Field("float32"))
def lenia(cell: hc.Cell, at: hc.At, mu: float = 0.15, sigma: float = 0.015, dt: float = 0.1) -> None:
    total = weights = 0.0
    for dy in range(-RADIUS, RADIUS + 1):
        for dx in range(-RADIUS, RADIUS + 1):
            r = math.hypot(dx, dy) / RADIUS
            if 0 < r < 1:
                weight = math.exp(4 - 1 / (r * (1 - r)))
                total += weight * at(dx, dy).a
                weights += weight
    off = (total / weights - mu) / sigma
    cell.a = hc.clamp(cell.a + dt * (2 * hc.portable_exp(-off * off / 2) - 1), 0, 1)


@lenia.start
def start(cell: hc.Cell, x: int, y: int) -> None:
    if (x // 16 + y // 16) % 2 == 0:
        cell.a = 0.6 * hc.random()


@lenia.mean
def mass(cell: hc.Cell) -> float:
    return cell.a
