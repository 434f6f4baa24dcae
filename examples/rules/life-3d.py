"""Bays's Life in three dimensions, 3D4,5/5."""

import halocell as hc


@hc.rule(alive=hc.Field("bool"))
def life_3d(cell: hc.Cell, at: hc.At) -> None:
    count = -cell.alive
    for dz in range(-1, 2):
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                count += at(dx, dy, dz).alive
    cell.alive = count == 5 or (cell.alive and count == 4)
