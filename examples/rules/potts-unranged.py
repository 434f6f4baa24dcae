"""The Potts model with a phase for each colour of the checkerboard. Its field has no range: compare potts.py."""

import numpy as np

import halocell as hc


def metropolis(cell: hc.Cell, at: hc.At, q: int, temperature: float) -> None:
    def bonds(s: int) -> int:
        return sum(at(dx, dy).s == s for dx, dy in hc.diamond(1, centre=False))

    offered = (cell.s + 1 + hc.random_below(q - 1)) % q
    cost = bonds(cell.s) - bonds(offered)
    if cost <= 0 or hc.random() < np.exp(-cost / temperature):
        cell.s = offered


@hc.rule(s=hc.Field("uint8"), q=hc.Parameter(3, 2, 255), temperature=hc.Parameter(0.995, 0.01, 100, type="float32"))
def potts_unranged(cell: hc.Cell, at: hc.At, x: int, y: int, q: int, temperature: float) -> None:
    if (x + y) % 2 == 0:
        metropolis(cell, at, q, temperature)


@potts_unranged.phase
def odd(cell: hc.Cell, at: hc.At, x: int, y: int, q: int, temperature: float) -> None:
    if (x + y) % 2 == 1:
        metropolis(cell, at, q, temperature)


@potts_unranged.start
def start(cell: hc.Cell, q: int) -> None:
    cell.s = hc.random_below(q)
