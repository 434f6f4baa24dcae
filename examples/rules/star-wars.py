"""Star Wars, the Generations rule 345/2/4."""

import halocell as hc


@hc.rule(stage=hc.Field("uint8", 0, 3))
def star_wars(cell: hc.Cell, at: hc.At) -> None:
    count = sum(at(dx, dy).stage == 1 for dx, dy in hc.box(1, centre=False))
    match cell.stage:
        case 0:
            cell.stage = 1 if count == 2 else 0
        case 1:
            cell.stage = 1 if 3 <= count <= 5 else 2
        case _:
            cell.stage = (cell.stage + 1) % 4
