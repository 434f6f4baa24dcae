"""What halocell offers a rule. Outside a simulation it is plain Python, so a rule can be tried by hand."""

import itertools
import math
import random as standard_random
import types
from collections.abc import Callable
from typing import Any

Offsets = tuple[tuple[int, ...], ...]


class Cell(types.SimpleNamespace):
    """The type of `cell`, with an attribute for each field and layer."""


At = Callable[..., Cell]
"""The type of `at`."""


def chance(probability: float) -> bool:
    """True with this probability, to within 2**-32. Each call is an independent draw."""
    return random() < probability


def random_below(bound: int) -> int:
    """A whole number from 0 to `bound - 1`, each as likely as the next."""
    return standard_random.randrange(bound)


def random() -> float:
    """A number from 0 up to, but not at, 1. In a rule it has 24 random bits."""
    return standard_random.random()


def clamp(value: Any, low: Any, high: Any) -> Any:
    """The nearest number to `value` from `low` to `high`."""
    return min(max(value, low), high)


def portable_exp(power: Any) -> Any:
    """e to this power, with the same bits on every device. That of a float32 is a float32."""
    return type(power)(math.exp(power)) if hasattr(power, "dtype") and power.dtype.kind == "f" else math.exp(power)


def sin_turns(turns: float) -> float:
    """sin(2 pi turns), with the same bits on every device."""
    return math.sin(math.tau * turns)


def cos_turns(turns: float) -> float:
    """cos(2 pi turns), with the same bits on every device."""
    return math.cos(math.tau * turns)


def _offsets(radius: float, dimensions: int, centre: bool, has: Callable[[tuple[int, ...]], bool]) -> Offsets:
    if not 0 <= radius < 65 or dimensions not in (1, 2, 3):
        raise ValueError("a neighbourhood has a radius from 0 to 64, in 1, 2 or 3 dimensions")
    every = itertools.product(range(-int(radius), int(radius) + 1), repeat=dimensions)
    return tuple(each[::-1] for each in every if has(each) and (centre or any(each)))


def box(radius: int, dimensions: int = 2, *, centre: bool = True) -> Offsets:
    """The offsets (dx, dy) up to `radius` along each axis, in reading order."""
    return _offsets(radius, dimensions, centre, lambda _: True)


def diamond(radius: int, dimensions: int = 2, *, centre: bool = True) -> Offsets:
    """The offsets with abs(dx) + abs(dy) <= radius, in reading order."""
    return _offsets(radius, dimensions, centre, lambda offset: sum(map(abs, offset)) <= radius)


def disc(radius: float, dimensions: int = 2, *, centre: bool = True) -> Offsets:
    """The offsets with dx**2 + dy**2 <= radius**2, in reading order."""
    return _offsets(radius, dimensions, centre, lambda offset: sum(each * each for each in offset) <= radius * radius)
