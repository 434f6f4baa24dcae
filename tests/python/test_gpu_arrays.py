"""Arrays on a GPU, by DLPack."""

import gc
import importlib
import os

import numpy as np
import pytest
from array_rules import COST, ground_step, life_step, random_values, rule_file
from numpy.testing import assert_array_equal

import halocell as hc

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
LAYOUTS = [{"backend": "cuda"}, {"backend": "cuda", "slices": 2}, {"backend": "reference", "slices": 2}]
CELLS = np.random.default_rng(1).integers(0, 2, (50, 1111), np.uint8)


def library(name):
    """It skips the test without that library or a GPU."""
    try:
        hc.Simulation(shape=(4, 4), backend="reference").read(device="gpu")
    except hc.Error as error:
        pytest.skip(str(error))
    pytest.importorskip(name)
    return importlib.import_module(name)


@pytest.fixture
def cp():
    return library("cupy")


@pytest.fixture
def torch():
    return library("torch")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cupy_arrays_go_in_and_out(cp, layout):
    sim = hc.Simulation(shape=CELLS.shape, **layout)
    sim["state"] = cp.asarray(CELLS)
    sim.advance(1)
    read = sim.read(device="gpu")
    cells = cp.from_dlpack(read)
    assert cells.data.ptr == cp.asarray(read).data.ptr
    assert_array_equal(np.asarray(read), life_step(CELLS), strict=True)
    sim.close()
    del read, sim
    gc.collect()
    assert_array_equal(cells.get(), life_step(CELLS), strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rule", ["bits", "words"])
def test_windows_of_every_field_pass(cp, rule, layout, tmp_path):
    sim = hc.Simulation(rule_file(tmp_path, rule), shape=(5, 1300), replicas=2, **layout)
    for name, info in sim.fields.items():
        model, other = (random_values(info, sim.shape, seed) for seed in (1, 2))
        sim[name] = cp.asarray(model)
        for window in (np.s_[1, 1:4, 37:1201], np.s_[:, 2, 64:640], np.s_[..., -1], np.s_[:, 3:3]):
            sim[name, window] = cp.asarray(other)[window]
            model[window] = other[window]
            assert_array_equal(cp.from_dlpack(sim.read(name, window, device="gpu")).get(), model[window], strict=True)
        assert_array_equal(sim[name], model, strict=True)
        assert_array_equal(sim.read(name, out=cp.empty(model.shape, model.dtype, "F")).get(), model)


def test_any_type_and_strides_are_taken_where_the_values_fit(cp):
    sim, cells = hc.Simulation(shape=CELLS.shape, backend="cuda"), cp.asarray(CELLS)
    forms = [cells.astype(kind) for kind in ("?", "i1", "u2", "i4", "i8", "u8", "f2", "f4", "f8")]
    for values in (*forms, cp.asfortranarray(cells), cells[::-1, ::-1].copy()[::-1, ::-1], cells.repeat(2, 1)[:, ::2]):
        sim["state"] = cp.asarray(1)
        assert sim.population == CELLS.size
        sim["state"] = values
        assert_array_equal(sim["state"], CELLS)
    for misfit in (2, -1, 0.5, np.nan):
        values = cp.ones(CELLS.shape, np.min_scalar_type(misfit))
        values[49, 1100:] = misfit
        with pytest.raises(hc.InputError, match=rf"state\[49, 1100\] cannot be {misfit}"):
            sim["state"] = values
    assert_array_equal(sim["state"], CELLS)
    sim["state", ::2] = cells[0]
    assert_array_equal(sim["state", 48], CELLS[0])
    assert_array_equal(hc.Simulation(input=cells, backend="reference")["state"], CELLS)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layer_is_written_on_the_gpu(cp, layout, tmp_path):
    ground = np.arange(6 * 700, dtype=np.float32).reshape(6, 700)
    given = {"layers": {"kind": 1, "ground": 0}, "tables": {"cost": COST}, "boundary": "reflect", **layout}
    sim = hc.Simulation(rule_file(tmp_path, "ground"), shape=ground.shape, **given)
    sim["ground"] = cp.asarray(ground, int)
    sim.advance(1)
    assert_array_equal(sim["u"], ground_step(ground, 1, "reflect"))
    for block in sim.blocks():
        assert_array_equal(cp.from_dlpack(block.read("ground", device="gpu")).get(), ground[block.window])


def test_a_write_and_a_read_wait_for_cupys_stream(cp):
    sim, cells = hc.Simulation(shape=CELLS.shape, backend="cuda"), cp.zeros(CELLS.shape, cp.uint8)
    wait = cp.RawKernel('extern "C" __global__ void wait() { for (auto t = clock64(); clock64() - t < 3e8;); }', "wait")
    sim["state"] = cells
    cells.fill(0)
    with cp.cuda.Stream(non_blocking=True):
        wait((1,), (1,), ())
        cells.fill(1)
        sim["state"] = cells
        assert sim.population == CELLS.size
        wait((1,), (1,), ())
        cells.fill(0)
        assert sim.read(out=cells).all()


def test_the_callers_context_stays_current(cp):
    cp.zeros(1)
    seen = [cp.cuda.driver.ctxGetCurrent()]
    with hc.Simulation(shape=CELLS.shape, soup=0.5, backend="cuda", slices=2) as sim:
        sim.observe(lambda sim: seen.append(cp.cuda.driver.ctxGetCurrent()))
        sim.advance(2)
        seen.append(cp.cuda.driver.ctxGetCurrent())
    assert {*seen, cp.cuda.driver.ctxGetCurrent()} == {seen[0]}


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_pytorch_tensors_go_in_and_out(torch, device):
    sim, cells = hc.Simulation("heat", shape=CELLS.shape, backend="cuda"), torch.tensor(CELLS, device=device)
    for values in (cells, cells.bool(), cells.bfloat16(), cells.T.contiguous().T, cells.double().requires_grad_()):
        sim["state"] = 5
        sim["state"] = values
        assert torch.equal(torch.from_dlpack(sim.read(device="gpu")).to(device), cells.float())
    assert torch.equal(sim.read(out=torch.empty(CELLS.shape, device=device)), cells.float())
    assert_array_equal(hc.Simulation(input=cells, backend="reference")["state"], CELLS)


def test_a_write_waits_for_pytorchs_stream(torch):
    sim, cells = hc.Simulation(shape=CELLS.shape, backend="cuda"), torch.zeros(CELLS.shape, device="cuda")
    sim["state"] = cells
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(300_000_000)
        sim["state"] = cells.fill_(1)
    assert sim.population == CELLS.size


def test_jax_arrays_go_in_and_out():
    jax = library("jax")
    sim = hc.Simulation(shape=CELLS.shape, backend="cuda")
    for values in (jax.numpy.asarray(CELLS), jax.numpy.asarray(1 - CELLS, "bfloat16")):
        sim["state"] = values
        cells = jax.dlpack.from_dlpack(sim.read(device="gpu"))
        assert cells.device == values.device
        assert_array_equal(cells, values.astype("uint8"))
    with pytest.raises(hc.InputError, match="cannot be changed"):
        sim.read(out=cells)
    assert_array_equal(hc.Simulation(input=values, backend="reference")["state"], 1 - CELLS)
