"""Bak, Tang and Wiesenfeld's sandpile. A cell with four grains or more gives one to each neighbour."""

import halocell as hc


@hc.rule(grains=hc.Field("uint8", 0, 7))
def sandpile(cell: hc.Cell, at: hc.At) -> None:
    if cell.grains >= 4:
        cell.grains -= 4
    for dx, dy in hc.diamond(1, centre=False):
        cell.grains += at(dx, dy).grains >= 4


@sandpile.start
def start(cell: hc.Cell) -> None:
    cell.grains = hc.random_below(8)


@sandpile.total
def toppling(cell: hc.Cell) -> int:
    return cell.grains >= 4
