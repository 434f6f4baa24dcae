"""HighLife, B36/S23."""

import halocell as hc


@hc.rule(alive=hc.Field("bool"))
def highlife(cell: hc.Cell, at: hc.At) -> None:
    count = 0
    for dy in (-1, 0, 1):
        for dx in (-1, 0, 1):
            if (dx, dy) != (0, 0) and at(dx, dy).alive:
                count += 1
    cell.alive = count in (2, 3) if cell.alive else count in (3, 6)
