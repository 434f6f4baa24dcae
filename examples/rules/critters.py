"""Toffoli and Margolus's Critters, a reversible rule on blocks of 2 x 2 cells."""

import halocell as hc


@hc.rule(alive=hc.Field("uint8", 0, 1), scheme="margolus")
def critters(block: list[hc.Cell]) -> None:
    before = [cell.alive for cell in block]
    if sum(before) == 2:
        return
    if sum(before) == 3:
        before.reverse()
    for cell, alive in zip(block, before, strict=True):
        cell.alive = not alive
