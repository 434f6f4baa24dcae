"""The Ising model, by Metropolis's rule. 0 and 1 are the spins down and up."""

import math

import halocell as hc


def spin(cell: hc.Cell) -> int:
    return 2 * cell.up - 1


@hc.rule(up=hc.Field("uint8", 0, 1), scheme="checkerboard")
def ising(cell: hc.Cell, at: hc.At, temperature: float = 2.269185) -> None:
    cost = 2 * spin(cell) * (spin(at(-1, 0)) + spin(at(1, 0)) + spin(at(0, -1)) + spin(at(0, 1)))
    if cost <= 0 or hc.chance(math.exp(-cost / temperature)):
        cell.up = 1 - cell.up


@ising.mean
def energy(cell: hc.Cell, at: hc.At) -> int:
    return -spin(cell) * (spin(at(1, 0)) + spin(at(0, 1)))


@ising.mean
def magnetisation(cell: hc.Cell) -> int:
    return spin(cell)
