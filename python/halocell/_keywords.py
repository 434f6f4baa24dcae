"""Turns keywords into flags, and flags in messages back into keywords, by the library's tables of options."""

from __future__ import annotations

import datetime
import difflib
import functools
import numbers
import os
import re
from collections.abc import Mapping
from typing import Any

from . import _core
from ._values import (
    MOST_ITEMS,
    encoded,
    is_list,
    is_text,
    items_of,
    joined,
    listed,
    plain,
    points_of,
    seconds_of,
    text_of,
    whole_of,
    window_of,
    wrong,
    x_first,
)
from .errors import ArgumentError, Error, InputError

Flags = list[tuple[str, bytes]]

COMMANDS = ("run", "predict", "calibrate", "validate", "tune", "bench", "check", "rules")
JOB_COMMANDS = ("submit", "scaling", "sweep", "status", "gather")
WORKLOAD_COMMANDS = tuple(
    verb + name for name in ("vlasov", "divide", "elements") for verb in ("", "predict ", "tune ")
)
# These flags also go by their own names.
RENAMED = {
    "size": "shape",
    "param": "parameters",
    "layer": "layers",
    "table": "tables",
    "schedule": "schedules",
    "import": "imports",
}
SEPARATORS_OF_AXES = {"size": "x", "soup-box": "x", "split": "x", "at": ",", "boundary": ","}


def keyword_of(flag: str) -> str:
    return RENAMED.get(flag, flag.replace("-", "_"))


@functools.cache
def options_of(command: str) -> dict[str, _core.Option]:
    """By their keywords."""
    options = [option for option in _core.options(command) if option.name not in ("json", "help")]
    return {keyword: each for each in options for keyword in (keyword_of(each.name), each.name.replace("-", "_"))}


@functools.cache
def written_by(command: str) -> frozenset[str]:
    """The flags that name what it writes. The tables mark only those that a job places in its folder."""
    others = {"run": {"record", "checkpoint"}, "submit": {"job-dir"}, "sweep": {"job-dir"}, "calibrate": {"output"}}
    others |= {"vlasov": others["run"], "submit vlasov": others["submit"]}
    marked = {option.name for option in options_of(command).values() if option.is_written}
    return frozenset(marked | others.get(command, set()))


def anchored(flags: Flags) -> Flags:
    """A simulation writes later, when the working folder may be another."""
    files = {name for name in written_by("run") if options_of("run")[keyword_of(name)].value.startswith("FILE")}
    return [(name, os.path.join(os.getcwdb(), value) if value and name in files else value) for name, value in flags]


def unknown(keyword: object, known: list[str]) -> ArgumentError:
    close = difflib.get_close_matches(str(keyword).replace("color", "colour"), known, n=1)
    message = f"there is no keyword {keyword!r}"
    if close:
        message += f": did you mean `{close[0]}`?"
    elif "parameters" in known:
        message += ": a rule's parameters go in parameters={...}"
    return ArgumentError(message)


def flags_of(command: str, keywords: Mapping[str, Any], shape: tuple[int, ...] | None = None) -> Flags:
    """`shape` is that of the grid which a window is cut from, unless the keywords give it."""
    options = options_of(command)
    flags: Flags = []
    for keyword, value in keywords.items():
        if keyword not in options:
            raise unknown(keyword, list(options))
        if value is None:
            continue
        option = options[keyword]
        if option.name == "window" and not is_text(value):
            texts = [joined(keyword, window_of(value, shape or shape_in(keywords)))]
        elif option.name == "replicas" and isinstance(plain(value), numbers.Real):
            texts = [counted_seeds(value, keywords.get("seed"))]
        else:
            texts = spelt(option, keyword, value)
        flags += [(option.name, encoded(keyword, text)) for text in texts]
    if isinstance(plain(keywords.get("replicas")), numbers.Real):
        return [flag for flag in flags if flag[0] != "seed"]
    return flags


def shape_in(keywords: Mapping[str, Any]) -> tuple[int, ...] | None:
    shape = keywords.get("shape")
    return None if shape is None else tuple(whole_of("shape", side, 1, 1 << 36) for side in items_of("shape", shape))


def counted_seeds(count: Any, seed: Any) -> str:
    """From a seed they are spread as the library spreads them, so that two ensembles never share a replica."""
    replicas = range(whole_of("replicas", count, 1, MOST_ITEMS))
    if seed is None:
        return f"seed=0..{replicas[-1]}"
    first = whole_of("seed", seed, 0, 2**64 - 1)
    return "seed=" + ",".join(str((first + (replica << 32)) % 2**64) for replica in replicas)


def spelt(option: _core.Option, keyword: str, value: Any) -> list[str]:
    """A string is taken as the flag would take it."""
    value = plain(value)
    if keyword == "shape" and option.name == "size":
        return [x_first(keyword, shape_in({keyword: value}), "x")]
    if is_text(value):
        return [text_of(keyword, value)]
    if keyword == "size":
        raise ArgumentError("`size` takes the flag's text, like '512x256': give shape=(256, 512), in NumPy's order")
    if option.value in ("", "on|off"):
        if not isinstance(value, int) or value not in (0, 1):
            raise wrong(keyword, "True or False", value)
        return ["on" if value else "off"]
    if option.name == "rule" and callable(value):
        raise wrong(keyword, "a string, a path, or a function under @hc.rule(...)", value)
    if option.name in SEPARATORS_OF_AXES:
        return [x_first(keyword, value, SEPARATORS_OF_AXES[option.name])]
    if option.value in ("TIME", "SECONDS") or isinstance(value, datetime.timedelta):
        return [f"{seconds_of(keyword, value):.9f}".rstrip("0").rstrip(".")]
    if option.is_repeatable and "=" in option.value and callable(getattr(value, "items", None)):
        return [text for name, each in value.items() for text in named(option, keyword, name, each)]
    items = items_of(keyword, value)
    if not option.value.endswith(("LIST", "HIGH", "HIGH,N", "R,W")) and not all(map(is_text, items)):
        if re.search("FILE|DIR|FOLDER|RULE|RECORD", option.value):
            raise wrong(keyword, "a string or a path", value)
        if is_list(value):
            raise wrong(keyword, "one value" if not option.is_repeatable else "a mapping, or strings", value)
    if option.is_repeatable and all(map(is_text, items)):
        return [text_of(keyword, item) for item in items]
    if len(items) > 1 and re.search("FILE|DIR|FOLDER|RULE", option.value):
        raise wrong(keyword, "one string or path", value)
    return [joined(keyword, items)]


def named(option: _core.Option, keyword: str, name: Any, value: Any) -> list[str]:
    """Spells one entry of a mapping."""
    if not isinstance(name, str) or not name or "=" in name:
        raise wrong(keyword, "a mapping from names", name)
    if option.name == "vary":
        return varied(name, value)
    if option.name == "replicas" and name == "parameters" and isinstance(value, Mapping):
        return [text for each, values in value.items() for text in named(option, keyword, f"param.{each}", values)]
    if option.name == "schedule":
        return [f"{name}={points_of(keyword, value)}"]
    if option.name == "replicas" and not isinstance(value, str):
        return [f"{name}={listed(keyword, [text_of(keyword, item) for item in items_of(keyword, value)])}"]
    return [f"{name}={joined(keyword, int(value) if isinstance(plain(value), bool) else value)}"]


def varied(keyword: str, values: Any) -> list[str]:
    """Spells the values that a sweep gives to a keyword of a run."""
    options = options_of("run")
    if keyword == "parameters" and isinstance(values, Mapping):
        return [text for name, each in values.items() for text in varied(f"param.{name}", each)]
    if keyword not in options and "." not in keyword:
        raise unknown(keyword, list(options))
    name = options[keyword].name if keyword in options else keyword
    if isinstance(values, str):
        return [f"{name}={values}"]
    if "." in keyword:
        texts = [text_of("vary", value) for value in items_of("vary", values)]
    else:
        texts = [",".join(spelt(options[keyword], keyword, value)) for value in items_of("vary", values)]
    return [f"{name}={listed('vary', texts)}"]


def reworded(message: str) -> str:
    """Names keywords in place of flags. What is in quotes stays, as do later lines, which may be a compiler's."""
    commands = COMMANDS + JOB_COMMANDS + WORKLOAD_COMMANDS
    known = {option.name for command in commands for option in options_of(command).values()} - {"mpi"}

    def replaced(match: re.Match[str]) -> str:
        if match["flag"] not in known:
            return match[0]
        if match["sides"] and match["flag"] in ("size", "soup-box", "split"):
            return f"{keyword_of(match['flag'])}={tuple(int(side) for side in match['sides'].split('x'))[::-1]}"
        return f"`{keyword_of(match['flag'])}`" + (f" {match['sides']}" if match["sides"] else "")

    first, newline, rest = message.partition("\n")
    value = r" (?P<sides>\d+(?:x\d+)+)| (?:FILE(?:\.\w+)?|DIR|N|WxH(?:xD)?)\b(?!=)"
    flag = rf"(?<![^ (])--(?P<flag>[a-z][a-z0-9-]*)(?![\w/=])(?:{value})?"
    return re.sub(rf"(?<!\w)'[^']*'|{flag}", replaced, first) + newline + rest


def error_of(message: str, is_bad_input: bool, is_on_all_ranks: bool) -> Error:
    """The extension raises this for an error of the library's."""
    if not is_on_all_ranks:
        from ._mpi import abort_at_exit

        abort_at_exit()
    return (InputError if is_bad_input else Error)(reworded(message))
