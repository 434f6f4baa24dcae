"""A forest fire among four neighbours. Its field has no range, so it runs a cell at a time: compare fire.py."""

import halocell as hc


@hc.rule(s=hc.Field("uint8"))
def fire_unranged(cell: hc.Cell, at: hc.At, growth: float = 0.01, lightning: float = 0.00001) -> None:
    near = at(-1, 0).s == 2 or at(1, 0).s == 2 or at(0, -1).s == 2 or at(0, 1).s == 2
    luck = hc.chance(lightning if cell.s else growth)
    cell.s = 0 if cell.s == 2 else 1 + (near or luck) if cell.s == 1 else luck
