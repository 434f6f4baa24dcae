"""A forest in which fire spreads to all eight neighbours."""

import halocell as hc

EMPTY, TREE, FIRE = 0, 1, 2
STATES = {"empty": (EMPTY, "#30261c"), "tree": (TREE, "#228b22"), "fire": (FIRE, "#ff8c00")}


@hc.rule(
    ground=hc.Field("uint8", 0, 2, states=STATES),
    growth=hc.Parameter(0.01, 0, 1, "The chance that an empty cell grows a tree."),
    lightning=hc.Parameter(0.00001, 0, 1, "The chance that a tree catches fire by itself."),
)
def fire(cell: hc.Cell, at: hc.At, growth: float, lightning: float) -> None:
    if cell.ground == FIRE:
        cell.ground = EMPTY
    elif cell.ground == TREE:
        if any(at(dx, dy).ground == FIRE for dx, dy in hc.box(1)) or hc.chance(lightning):
            cell.ground = FIRE
    elif hc.chance(growth):
        cell.ground = TREE
