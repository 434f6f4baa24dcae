"""Rules as Python functions. The program carries a copy of this package, which so needs only the standard library."""

from .declarations import Convolution, Field, Layer, Parameter, Table
from .definition import Rule, rule
from .source import RuleError
from .vocabulary import (
    At,
    Cell,
    box,
    chance,
    clamp,
    cos_turns,
    diamond,
    disc,
    portable_exp,
    random,
    random_below,
    sin_turns,
)

__all__ = [
    "At",
    "Cell",
    "Convolution",
    "Field",
    "Layer",
    "Parameter",
    "Rule",
    "RuleError",
    "Table",
    "box",
    "chance",
    "clamp",
    "cos_turns",
    "diamond",
    "disc",
    "portable_exp",
    "random",
    "random_below",
    "rule",
    "sin_turns",
]
