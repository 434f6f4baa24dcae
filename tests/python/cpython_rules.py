"""Steps a rule by calling its functions in CPython, a cell at a time."""

import inspect
import itertools

import numpy as np

import halocell as hc


def _as_read(value):
    """Whole numbers and bools are Python's, and floats stay NumPy's."""
    if value.ndim > 0:
        return [_as_read(each) for each in value]
    return value if value.dtype.kind == "f" else value.item()


def _call(function, first, known):
    names = list(inspect.signature(function).parameters)[1:]
    return function(first, **{name: known[name] for name in names if name in known})


def _phase(function, cells, layers, wraps, places, known, is_block):
    shape = layers["shape"]
    after = {name: array.copy() for name, array in cells.items()}

    def read(place):
        is_inside = wraps or all(0 <= k < side for k, side in zip(place, shape, strict=True))
        place = tuple(k % side for k, side in zip(place, shape, strict=True))
        arrays = cells | layers["arrays"]
        values = {name: each[place] if is_inside else np.zeros_like(each[place])[()] for name, each in arrays.items()}
        return hc.Cell(**{name: _as_read(value) for name, value in values.items()}), is_inside

    for place in places:

        def moved(*offsets, place=place):
            return tuple(k + d for k, d in zip(place, (*offsets, 0, 0)[: len(shape)][::-1], strict=True))

        own = [moved(*each[::-1]) for each in itertools.product((0, 1), repeat=len(shape))] if is_block else [place]
        changed = [read(each)[0] for each in own]
        around = {"at": lambda *d: read(moved(*d))[0], "inside": lambda *d: read(moved(*d))[1]}
        _call(
            function, changed if is_block else changed[0], known | around | dict(zip("xyz", place[::-1], strict=False))
        )
        for each, cell in zip(own, changed, strict=True):
            for name in after:
                after[name][tuple(k % side for k, side in zip(each, shape, strict=True))] = getattr(cell, name)
    return after


def stepped(phases, cells, shape, steps=1, scheme=None, wraps=True, layers=None, **known):
    """`cells` has an array for each field, and `known` the parameters and tables."""
    fixed = {"shape": shape, "arrays": layers or {}}
    known |= dict(zip(("width", "height", "depth"), shape[::-1], strict=False))
    for generation, function in itertools.product(range(steps), phases):
        places = list(np.ndindex(*shape))
        turns = [places]
        if scheme == "checkerboard":
            turns = [[each for each in places if sum(each) % 2 == colour] for colour in (0, 1)]
        elif scheme == "margolus":
            turns = [[each for each in places if all(k % 2 == generation % 2 for k in each)]]
        for due in turns:
            cells = _phase(function, cells, fixed, wraps, due, known | {"generation": generation}, scheme == "margolus")
    return cells


def simulated(rule, cells, shape, steps=1, **keywords):
    with hc.Simulation(rule, shape=shape, **keywords) as sim:
        for name, array in cells.items():
            sim[name] = array
        sim.advance(steps)
        return {name: np.array(sim[name]) for name in cells}


def assert_same(found, wanted):
    for name, array in wanted.items():
        np.testing.assert_array_equal(found[name], array, err_msg=name)
