"""Imports the packages that halocell can do without."""

import importlib
from types import ModuleType


def needs(name: str) -> ModuleType:
    """Imports a module, or says how to get it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise ImportError(f"this needs {package}, which `pip install 'halocell[all]'` brings", name=package) from error
