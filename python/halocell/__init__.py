"""Cellular automata on CPUs, GPUs and clusters, with a forecast of the runtime."""

from .errors import Error, HalocellWarning, InputError

__all__ = ["Error", "HalocellWarning", "InputError"]
