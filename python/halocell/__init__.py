"""Cellular automata on CPUs, GPUs and clusters, with a forecast of the runtime.

>>> import halocell as hc
>>> sim = hc.Simulation("B36/S23", shape=(256, 512), soup=0.4, seed=3)
>>> sim.advance(100)
>>> cells = sim["state"]
"""

from . import _core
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
from ._observers import Observer
from ._parameters import Parameters
from ._pictures import Animation, Picture
from ._simulation import Simulation
from .errors import ArgumentError, Error, HalocellWarning, InputError, Stopped

__version__: str = _core.version()

__all__ = [
    "Animation",
    "ArgumentError",
    "Error",
    "HalocellWarning",
    "InputError",
    "Observer",
    "Parameters",
    "Picture",
    "Simulation",
    "Stopped",
    "bench",
    "calibrate",
    "check",
    "describe",
    "gather",
    "info",
    "list_rules",
    "open",
    "predict",
    "program",
    "run",
    "scaling",
    "status",
    "submit",
    "sweep",
    "tune",
    "validate",
]
