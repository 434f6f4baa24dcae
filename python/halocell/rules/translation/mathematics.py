"""The functions of numbers that a rule can call: Python's own, math's, NumPy's and halocell's."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from . import arithmetic, integers, logic, reals
from .machine import Machine
from .numbers import INT32, Bounds, Kind, Number, cast, kind_of, lifted, number
from .values import described

_ANY: Bounds = (-math.inf, math.inf)
_POSITIVE: Bounds = (0, math.inf)

# Each one's name in C++ and math, its name in NumPy, what it takes and what it gives.
_OF_ONE: list[tuple[str, str, Bounds, Bounds]] = [
    ("sqrt", "sqrt", _POSITIVE, _POSITIVE),
    ("cbrt", "cbrt", _ANY, _ANY),
    ("exp", "exp", _ANY, _POSITIVE),
    ("exp2", "exp2", _ANY, _POSITIVE),
    ("expm1", "expm1", _ANY, (-1, math.inf)),
    ("log", "log", (math.ulp(0), math.inf), _ANY),
    ("log2", "log2", (math.ulp(0), math.inf), _ANY),
    ("log10", "log10", (math.ulp(0), math.inf), _ANY),
    ("log1p", "log1p", (math.nextafter(-1, 0), math.inf), _ANY),
    ("erf", "", _ANY, (-1, 1)),
    ("sin", "sin", _ANY, (-1, 1)),
    ("cos", "cos", _ANY, (-1, 1)),
    ("tan", "tan", _ANY, _ANY),
    ("asin", "arcsin", (-1, 1), (-2, 2)),
    ("acos", "arccos", (-1, 1), (0, 4)),
    ("atan", "arctan", _ANY, (-2, 2)),
    ("sinh", "sinh", _ANY, _ANY),
    ("cosh", "cosh", _ANY, _POSITIVE),
    ("tanh", "tanh", _ANY, (-1, 1)),
    ("fabs", "fabs", _ANY, _POSITIVE),
]
_OF_TWO = [
    ("atan2", "arctan2", (-4, 4)),
    ("hypot", "hypot", _POSITIVE),
    ("copysign", "copysign", _ANY),
    ("fmod", "", _ANY),
]


def _number(out: Machine, value: Any) -> Number:
    return lifted(value) if kind_of(value) else out.refuse(f"this takes a number, and not {described(value)}")


def _reals(out: Machine, is_numpys: bool, *values: Any) -> list[Number]:
    """math works in Python's floats. NumPy keeps a float32."""
    widest = max(_number(out, each).kind for each in values)
    kind = Kind.FLOAT if not is_numpys else Kind.FLOAT32 if widest == Kind.FLOAT32 else Kind.FLOAT64
    return [reals.real(out, each, kind) for each in values]


def _of_one(name: str, is_numpys: bool, domain: Bounds, result: Bounds, out: Machine, value: Any, /) -> Number:
    x: Number = out.bound(_reals(out, is_numpys, value)[0])
    for sign, end, is_beyond in (("<", domain[0], x.low < domain[0]), (">", domain[1], x.high > domain[1])):
        if is_beyond and not is_numpys:
            out.raises_if(
                f"({x.code} {sign} {lifted(float(end)).code})", f"ValueError: math.{name}() is outside its domain"
            )
    return number(f"std::{name}({x.code})", x.kind, *result)


def _of_two(name: str, is_numpys: bool, result: Bounds, out: Machine, a: Any, b: Any, /) -> Number:
    x, y = _reals(out, is_numpys, a, b)
    return number(f"std::{name}({x.code}, {y.code})", x.kind, *result)


def _logarithm(out: Machine, value: Any, base: Any = None, /) -> Any:
    natural = functools.partial(_of_one, "log", False, (math.ulp(0), math.inf), _ANY, out)
    return natural(value) if base is None else arithmetic.binary(out, "/", natural(value), natural(base))


def _rounded(name: str, out: Machine, value: Any, /) -> Number:
    x = _reals(out, _number(out, value).kind > Kind.FLOAT, value)[0]
    if name == "round":
        return reals.nearest(out, x)
    ends = (end if math.isinf(end) else float(getattr(math, name)(end)) for end in (x.low, x.high))
    return number(f"std::{name}({x.code})", x.kind, *ends)


def _to_int(name: str, out: Machine, value: Any, /) -> Any:
    if _number(out, value).is_whole:
        return arithmetic.binary(out, "+", value, 0)
    return reals.truncated(out, lifted(value) if name == "trunc" else _rounded(name, out, value))


def _absolute(out: Machine, value: Any, /) -> Any:
    return arithmetic.absolute(out, _number(out, value))


def _extreme(choose: Callable[[Any, Any], Any], out: Machine, a: Any, b: Any, /) -> Any:
    _number(out, a), _number(out, b)
    return arithmetic.extreme(out, choose, a, b)


def _clamp(out: Machine, value: Any, low: Any, high: Any) -> Any:
    return _extreme(min, out, _extreme(max, out, value, low), high)


def _sign(out: Machine, value: Any, /) -> Any:
    x = out.bound(_number(out, value))
    sign = arithmetic.binary(out, "-", arithmetic.compared(out, "<", 0, x), arithmetic.compared(out, "<", x, 0))
    return sign if x.is_whole else reals.real(out, sign, max(x.kind, Kind.FLOAT))


def _power(out: Machine, base: Any, exponent: Any, modulus: Any = None, /) -> Any:
    result = arithmetic.binary(out, "**", base, exponent)
    if modulus is not None and not _number(out, result).is_whole:
        out.refuse("pow() with a modulus takes whole numbers, and an exponent that cannot be negative")
    return result if modulus is None else arithmetic.binary(out, "%", result, modulus)


def _divmod(out: Machine, a: Any, b: Any, /) -> Any:
    a, b = out.bound(a), out.bound(b)
    return tuple(out.bound(arithmetic.binary(out, sign, a, b)) for sign in ("//", "%"))


def _classified(name: str, out: Machine, value: Any, /) -> Any:
    x = out.bound(_reals(out, True, value)[0])
    is_number = arithmetic.compared(out, "==", x, x)
    is_finite = arithmetic.compared(out, "==", arithmetic.binary(out, "-", x, x), 0)
    is_infinite = logic.both(out, is_number, arithmetic.negation(is_finite))
    return {"isnan": arithmetic.negation(is_number), "isinf": is_infinite, "isfinite": is_finite}[name]


def _chance(out: Machine, probability: Any) -> Number:
    return out.drawn(number(f"chance({_reals(out, False, probability)[0].code})", Kind.BOOL))


def _random(out: Machine) -> Number:
    return out.drawn(number("double(random())", Kind.FLOAT, 0.0, 1 - 2**-24))


def _random_below(out: Machine, bound: Any) -> Number:
    if not _number(out, bound).is_whole:
        out.refuse("random_below() takes a whole number")
    n = out.bound(integers.signed(out, lifted(bound)))
    out.raises_if(arithmetic.compared(out, "<", INT32[1], n), "random_below() takes a bound under 2**31")
    out.raises_if(n.high < 1 or (n.low < INT32[0] and f"({n.code} < 1)"), "random_below() needs a bound of at least 1")
    return out.drawn(number(f"random_below({cast(n, 'int')})", Kind.INT, 0, min(n.high, INT32[1]) - 1))


def _portable(name: str, result: Bounds, out: Machine, value: Any, /) -> Number:
    x = _reals(out, name == "portable_exp" and _number(out, value).kind > Kind.FLOAT, value)[0]
    return number(f"{name}({x.code})", x.kind, *result)


def _scaled(factor: float, is_numpys: bool, out: Machine, value: Any, /) -> Any:
    return arithmetic.binary(out, "*", _reals(out, is_numpys, value)[0], factor)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"math.{name}": functools.partial(_of_one, name, False, takes, gives) for name, _, takes, gives in _OF_ONE},
    **{f"numpy.{other}": functools.partial(_of_one, name, True, takes, gives) for name, other, takes, gives in _OF_ONE},
    **{f"math.{name}": functools.partial(_of_two, name, False, result) for name, _, result in _OF_TWO},
    **{f"numpy.{other}": functools.partial(_of_two, name, True, result) for name, other, result in _OF_TWO},
    **{f"math.{name}": functools.partial(_to_int, name) for name in ("floor", "ceil", "trunc")},
    **{f"numpy.{name}": functools.partial(_rounded, name) for name in ("floor", "ceil", "trunc", "round")},
    **{
        f"{module}.{name}": functools.partial(_classified, name)
        for module in ("math", "numpy")
        for name in ("isnan", "isinf", "isfinite")
    },
    **{
        f"{module}.degrees": functools.partial(_scaled, 180 / math.pi, module == "numpy")
        for module in ("math", "numpy")
    },
    **{
        f"{module}.radians": functools.partial(_scaled, math.pi / 180, module == "numpy")
        for module in ("math", "numpy")
    },
    "math.log": _logarithm,
    "math.pow": lambda out, a, b, /: reals.power(out, *_reals(out, False, a, b)),
    "builtins.int": functools.partial(_to_int, "trunc"),
    "builtins.round": functools.partial(_to_int, "round"),
    "builtins.float": lambda out, value, /: _reals(out, False, value)[0],
    "builtins.abs": _absolute,
    "builtins.pow": _power,
    "builtins.divmod": _divmod,
    "numpy.float32": lambda out, value, /: reals.real(out, _number(out, value), Kind.FLOAT32),
    "numpy.float64": lambda out, value, /: reals.real(out, _number(out, value), Kind.FLOAT64),
    "numpy.absolute": _absolute,
    "numpy.minimum": functools.partial(_extreme, min),
    "numpy.maximum": functools.partial(_extreme, max),
    "numpy.clip": _clamp,
    "numpy.sign": _sign,
    "numpy.where": lambda out, holds, a, b, /: arithmetic.selected(out, logic.truth(out, holds), a, b),
    "hc.clamp": _clamp,
    "hc.chance": _chance,
    "hc.random": _random,
    "hc.random_below": _random_below,
    "hc.portable_exp": functools.partial(_portable, "portable_exp", _POSITIVE),
    "hc.sin_turns": functools.partial(_portable, "sin_turns", (-2, 2)),
    "hc.cos_turns": functools.partial(_portable, "cos_turns", (-2, 2)),
}
NEVER_CONSTANT = {"hc.chance", "hc.random", "hc.random_below"}
