"""The Potts model: each cell has one of q spins, and each pair of like neighbours lowers the energy by 1."""

import math

import halocell as hc


@hc.rule(
    spin=hc.Field("uint8", 0, "q - 1"),
    q=hc.Parameter(5, 2, 256, "The number of spins."),
    temperature=hc.Parameter(0.8, 0, 1e6, "In units of J."),
    scheme="checkerboard",
)
def potts(cell: hc.Cell, at: hc.At, q: int, temperature: float) -> None:
    def bonds(spin: int) -> int:
        return sum(at(dx, dy).spin == spin for dx, dy in hc.diamond(1, centre=False))

    offered = (cell.spin + 1 + hc.random_below(q - 1)) % q
    cost = bonds(cell.spin) - bonds(offered)
    if cost <= 0 or hc.chance(math.exp(-cost / temperature)):
        cell.spin = offered


@potts.start
def start(cell: hc.Cell, q: int) -> None:
    cell.spin = hc.random_below(q)


@potts.mean
def energy(cell: hc.Cell, at: hc.At) -> int:
    return -(cell.spin == at(1, 0).spin) - (cell.spin == at(0, 1).spin)
