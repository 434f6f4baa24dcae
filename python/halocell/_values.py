"""Spells Python's values as the program's flags take them."""

from __future__ import annotations

import datetime
import itertools
import numbers
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from .errors import ArgumentError, InputError

MOST_ITEMS = 1 << 20


def shown(value: object) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print thousands of digits.
        return "so large a number"


def wrong(keyword: str, wanted: str, value: object) -> ArgumentError:
    return ArgumentError(f"`{keyword}` must be {wanted}, not {shown(value)}")


def plain(value: Any) -> Any:
    """Turns a NumPy scalar, or an array of no axes, into Python's own."""
    return value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value


def is_text(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def is_list(value: object) -> bool:
    return isinstance(plain(value), Iterable) and not is_text(value) and not isinstance(value, Mapping | Set)


def items_of(keyword: str, value: Any) -> list[Any]:
    """The items of a list, a range or an array. Anything else is its own one item."""
    items = list(itertools.islice(value, MOST_ITEMS + 1)) if is_list(value) else [value]
    if len(items) > MOST_ITEMS:
        raise InputError(f"`{keyword}` may have at most {MOST_ITEMS} values")
    return items


def real_of(keyword: str, value: Any) -> float:
    value = plain(value)
    try:
        if isinstance(value, numbers.Real):
            return float(value)
    except OverflowError:
        pass
    raise wrong(keyword, "a number", value)


def whole_of(keyword: str, value: Any, low: int = 0, high: int = 1 << 61) -> int:
    """A float will do if it is whole, as 1e6 is."""
    value = plain(value)
    is_whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or isinstance(value, bool) or not low <= int(value) <= high:
        raise wrong(keyword, f"a whole number from {low} to {'2^61' if high == 1 << 61 else high}", value)
    return int(value)


def seconds_of(keyword: str, value: Any) -> float:
    return value.total_seconds() if isinstance(value, datetime.timedelta) else real_of(keyword, value)


def encoded(keyword: str, text: str | bytes | os.PathLike[Any]) -> bytes:
    try:
        result = os.fsencode(text)
    except (UnicodeEncodeError, TypeError):
        raise wrong(keyword, "text that a file's name could hold", text) from None
    if b"\0" in result:
        raise wrong(keyword, "text without a NUL character", text)
    return result


def text_of(keyword: str, value: Any) -> str:
    """Spells one number, string or path."""
    value = plain(value)
    if is_text(value):
        return os.fsdecode(encoded(keyword, value))
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong(keyword, "a number, a string or a path", value)
    real = real_of(keyword, value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    return str(int(real)) if real.is_integer() and abs(real) < 1 << 63 else repr(real)


def joined(keyword: str, value: Any, separator: str = ",") -> str:
    texts = [text_of(keyword, item) for item in items_of(keyword, value)]
    if not texts:
        raise InputError(f"`{keyword}` has no values")
    return separator.join(texts)


def x_first(keyword: str, value: Any, separator: str = ",") -> str:
    """Spells a value for each axis, given in NumPy's order."""
    return joined(keyword, items_of(keyword, value)[::-1], separator)


def listed(keyword: str, texts: Sequence[str]) -> str:
    """Spells the values of replicas or of a sweep. Semicolons part them if any has a comma."""
    if not texts:
        raise InputError(f"`{keyword}` has a list with no values")
    if any(";" in text or not text for text in texts):
        raise InputError(f"a value in `{keyword}` cannot be empty or hold a semicolon")
    return ";".join(texts) + ";" if any("," in text for text in texts) else ",".join(texts)


def pairs_in(value: Any) -> Any:
    """Those of a mapping or of a pandas Series."""
    return iter(value.items()) if callable(getattr(value, "items", None)) else value


def points_of(keyword: str, value: Any) -> str:
    """Spells a schedule: a mapping from generations to values, pairs of the two, or a file."""
    if is_text(value):
        return text_of(keyword, value)
    pairs = [items_of(keyword, pair) for pair in items_of(keyword, pairs_in(value))]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise wrong(keyword, "like {'temperature': {0: 3.0, 1000: 2.0}}", value)
    return ",".join(joined(keyword, pair, ":") for pair in pairs)


def window_of(window: Any, shape: Sequence[int] | None = None) -> list[int]:
    """Gives the corner and then the size, x first, of a slice for each axis in NumPy's order."""
    slices = items_of("window", window)
    if not slices or not all(isinstance(each, slice) and plain(each.step) in (None, 1) for each in slices):
        raise wrong("window", "a slice with no step for each axis, like np.s_[0:64, 32:96]", window)
    if shape is not None and len(slices) > len(shape):
        raise InputError(f"`window` has {len(slices)} axes, and the grid has {len(shape)}")
    slices += [slice(None)] * (len(shape or ()) - len(slices))
    corner, size = [], []
    for axis, each in enumerate(slices):
        start, stop = (None if end is None else whole_of("window", end, -(1 << 36)) for end in (each.start, each.stop))
        if shape is not None:
            start, stop, _ = slice(start, stop).indices(shape[axis])
        if stop is None or min(start or 0, stop) < 0:
            raise InputError("without `shape`, each slice of `window` needs an end, and none may be negative")
        if stop <= (start or 0):
            raise InputError("`window` holds no cells")
        corner.append(start or 0)
        size.append(stop - (start or 0))
    return corner[::-1] + size[::-1]
