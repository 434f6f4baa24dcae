"""Cellular automata on CPUs, GPUs and clusters, with a forecast of the runtime.

>>> import halocell as hc
>>> sim = hc.Simulation("B36/S23", shape=(256, 512), soup=0.4, seed=3)
>>> sim.advance(100)
>>> cells = sim["state"]
"""

from . import _core
from ._access import Block
from ._arrays import ArrayInfo
from ._commands import (
    bench,
    calibrate,
    check,
    describe,
    gather,
    info,
    list_rules,
    predict,
    program,
    run,
    scaling,
    status,
    submit,
    sweep,
    tune,
    validate,
)
from ._dataset import open
from ._divide import DivisionResult, divide, predict_divide, tune_divide
from ._elements import ElementsResult, elements, predict_elements, tune_elements
from ._gpu_array import GpuArray
from ._observers import Observer
from ._parameters import Parameters
from ._pictures import Animation, Picture
from ._simulation import Simulation
from ._vlasov import VlasovResult, predict_vlasov, submit_vlasov, tune_vlasov, vlasov
from .errors import ArgumentError, Error, HalocellWarning, InputError, Stopped
from .rules import (
    At,
    Cell,
    Convolution,
    Field,
    Layer,
    Parameter,
    Rule,
    RuleError,
    Table,
    box,
    chance,
    clamp,
    cos_turns,
    diamond,
    disc,
    portable_exp,
    random,
    random_below,
    rule,
    sin_turns,
)

__version__: str = _core.version()

__all__ = [
    "Animation",
    "ArgumentError",
    "ArrayInfo",
    "At",
    "Block",
    "Cell",
    "Convolution",
    "DivisionResult",
    "ElementsResult",
    "Error",
    "Field",
    "GpuArray",
    "HalocellWarning",
    "InputError",
    "Layer",
    "Observer",
    "Parameter",
    "Parameters",
    "Picture",
    "Rule",
    "RuleError",
    "Simulation",
    "Stopped",
    "Table",
    "VlasovResult",
    "bench",
    "box",
    "calibrate",
    "chance",
    "check",
    "clamp",
    "cos_turns",
    "describe",
    "diamond",
    "disc",
    "divide",
    "elements",
    "gather",
    "info",
    "list_rules",
    "open",
    "portable_exp",
    "predict",
    "predict_divide",
    "predict_elements",
    "predict_vlasov",
    "program",
    "random",
    "random_below",
    "rule",
    "run",
    "scaling",
    "sin_turns",
    "status",
    "submit",
    "submit_vlasov",
    "sweep",
    "tune",
    "tune_divide",
    "tune_elements",
    "tune_vlasov",
    "validate",
    "vlasov",
]
