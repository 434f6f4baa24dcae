"""Evans's Bosco's rule, on a square of 11 x 11 cells."""

import halocell as hc

RADIUS = 5


@hc.rule(alive=hc.Field("bool"))
def bosco(cell: hc.Cell, at: hc.At) -> None:
    count = 0
    for dy in range(-RADIUS, RADIUS + 1):
        for dx in range(-RADIUS, RADIUS + 1):
            if at(dx, dy).alive:
                count += 1
    cell.alive = 34 <= count <= (58 if cell.alive else 45)
