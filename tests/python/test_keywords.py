"""Holds the keywords against the library's tables of options."""

import ast
import datetime
import inspect
import re
import typing
from pathlib import Path

import numpy as np
import pytest
from processes import ROOT

import halocell as hc
from halocell import _core, _keywords, _types


@pytest.mark.parametrize("command", _keywords.COMMANDS + _keywords.JOB_COMMANDS)
def test_the_typed_keywords_are_the_commands_flags(command):
    function = getattr(hc, "describe" if command == "rules" else command)
    typed = getattr(_types, f"{command.title()}Keywords")
    assert typed.__name__ in function.__annotations__["keywords"]
    names = {*typing.get_type_hints(typed), *inspect.signature(function).parameters}
    options = _core.options(command) + (_core.options("run") if command in ("submit", "scaling", "sweep") else [])
    flags = {_keywords.keyword_of(option.name) for option in options}
    assert names - {"keywords", "records", "comm", "progress"} == flags - {"json", "help"}


def test_the_stub_has_the_extensions_names():
    stub = ast.parse((ROOT / "python/halocell/_core.pyi").read_text())
    owners = [_core, *(each for each in vars(_core).values() if inspect.isclass(each))]
    bound = {name for owner in owners for name in vars(owner) if not name.startswith("_")}
    names = [
        node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_") for node in ast.walk(stub)
    ]
    declared = {name for name in names if not name.startswith("_")}
    assert bound == declared - {each.name for each in ast.walk(stub) if isinstance(each, ast.alias)}


@pytest.mark.parametrize(
    ("command", "keywords", "flags"),
    [
        ("run", {"shape": (2, 3, 4), "split": [1, 2, 3], "at": (5, 6, 7)}, "size 4x3x2 split 3x2x1 at 7,6,5"),
        ("run", {"soup_box": (16, 31), "symmetry": "D2_+"}, "soup-box 31x16 symmetry D2_+"),
        ("run", {"size": "4x3", "param": ["a=1", "b=2"], "steps": 1e6}, "size 4x3 param a=1 param b=2 steps 1000000"),
        ("run", {"shape": (8, 9), "window": np.s_[2:, :-1]}, "size 9x8 window 0,2,8,6"),
        ("run", {"seed": np.uint64(2**64 - 1), "soup": None}, f"seed {2**64 - 1}"),
        ("run", {"resume": np.True_, "overlap": False}, "resume on overlap off"),
        (
            "run",
            {"wall_time": datetime.timedelta(minutes=2), "stall_timeout": 1e-5},
            "wall-time 120 stall-timeout 0.00001",
        ),
        ("run", {"devices": [0, 1], "colour_range": (0, 0.5)}, "devices 0,1 colour-range 0,0.5"),
        (
            "run",
            {"palette": ["black", "red"], "kernel_shape": (4, 8, 4, 128)},
            "palette black,red kernel-shape 4,8,4,128",
        ),
        (
            "run",
            {"bins": {"u": (1, 9, 4, "log")}, "histogram": {"u": Path("h.csv")}},
            "bins u=1,9,4,log histogram u=h.csv",
        ),
        ("run", {"bins": (0, 1, 50)}, "bins 0,1,50"),
        ("run", {"schedules": {"t": np.array([[0, 1.5], [9, 2]])}}, "schedule t=0:1.5,9:2"),
        ("run", {"replicas": {"input": [Path("a,b.png"), "c.png"]}}, "replicas input=a,b.png;c.png;"),
        ("predict", {"nodes": range(1, 4), "set": {"a.b": 1e-6}}, "nodes 1,2,3 set a.b=1e-06"),
        ("sweep", {"vary": {"shape": [(1, 2), (3, 4)], "parameters": {"p": [1]}}}, "vary size=2x1,4x3 vary param.p=1"),
    ],
)
def test_values_are_spelt_as_flags(command, keywords, flags):
    assert " ".join(f"{name} {text.decode()}" for name, text in _keywords.flags_of(command, keywords)) == flags


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"halo_dept": 2}, "did you mean `halo_depth`"),
        ({"color_range": (0, 1)}, "did you mean `colour_range`"),
        ({"temperature": 2}, "parameters={...}"),
        ({"soup": 2}, "`soup` must be a number from 0 to 1, not '2'"),
        ({"shape": (8, -1)}, "`shape` must be a whole number from 1"),
        ({"shape": None}, "give `shape`"),
        ({"size": (8, 8)}, "NumPy's order"),
        ({"window": (0, 0, 4, 4)}, "np.s_"),
        ({"resume": True}, "`resume` needs `checkpoint`"),
        ({"rule": lambda cell, at: 0}, "@hc.rule"),
        ({"input": "a\0b"}, "NUL"),
        ({"input": "\ud800"}, "file's name"),
        ({"backend": "a --size"}, "not 'a --size'"),
        ({"replicas": {"seed": range(10**30)}}, "at most"),
        ({"shape": (1 << 24, 1 << 24)}, "smaller `shape`"),
    ],
)
def test_a_refusal_speaks_of_keywords(keywords, words):
    with pytest.raises(hc.InputError, match=re.escape(words)):
        hc.Simulation(**{"shape": (8, 8), "soup": 0.5, **keywords})
