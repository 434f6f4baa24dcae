"""Simulations on mpi4py's communicators."""

import ctypes.util
import importlib.util
import re
import shutil
import subprocess

import pytest
from processes import program, script

from halocell import _core

pytestmark = pytest.mark.skipif(
    not (_core.MPI_FAMILY and shutil.which("mpirun") and importlib.util.find_spec("mpi4py")), reason="needs mpi4py"
)
START = """
        import gc, os, signal, sys, threading
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        LIFE = dict(shape=(24, 40), soup=0.4, threads=1, backend="cpu")
"""


def on_ranks(count, code, **more):
    return script(START + code, ["mpirun", "-n", str(count)], **more)


def checksum_of(seed):
    return program(f"run --size 40x24 --soup 0.4 --threads 1 --steps 20 --seed {seed}")["checksum"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_whole_and_split_communicators_give_the_programs_cells():
    on_ranks(
        3,
        f"""
        with hc.Simulation(**LIFE, seed=1, comm=world, checkpoint="run.h5") as sim:
            sim.observe(lambda sim: sim.population, every=3)
            sim.advance(20)
            assert (sim.checksum, sim.record()["ranks"]) == ("{checksum_of(1)}", 3)
        part = world.Split(world.rank // 2)
        sim = hc.Simulation(**LIFE, seed=1 + world.rank // 2, comm=part)
        part.Free()
        sim.advance(20)
        assert sim.checksum == ["{checksum_of(1)}", "{checksum_of(2)}"][world.rank // 2]
        assert hc.run(input="run.h5", steps=0, comm=world)["checksum"] == "{checksum_of(1)}"
        """,
    )


def test_ranks_may_drop_a_simulation_at_different_times():
    on_ranks(
        2,
        """
        kept = [hc.Simulation(**LIFE, comm=world, checkpoint="run.h5")]
        if world.rank == 0:
            kept.clear()
        hc.Simulation(**LIFE, comm=world).advance(3)
        kept.clear()
        last = hc.Simulation(**LIFE, comm=world, checkpoint="run.h5")  # The first has let go of the file.
        MPI.Finalize()
        try:
            last.advance()
        except hc.InputError:
            sys.exit()
        sys.exit(1)
        """,
    )


@pytest.mark.parametrize(
    "failure",
    ["1 / world.rank", "sim.observe(lambda sim: (1 / world.rank, sim.population))"],
    ids=["alone", "callback"],
)
def test_one_ranks_exception_ends_the_job(failure):
    code = f"""
        hc._mpi.VOTE_SECONDS = 0.2
        with hc.Simulation(**LIFE, comm=world, stall_timeout=0) as sim:
            {failure}
            sim.advance(5)
        """
    assert "ZeroDivisionError" in on_ranks(2, code, succeeds=False).stderr


def test_every_rank_hears_of_ctrl_c_and_of_a_callbacks_exception():
    on_ranks(
        2,
        """
        sim = hc.Simulation(**LIFE, comm=world)
        if world.rank == 1:
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            sim.advance(10**15)
        except KeyboardInterrupt:
            sim.advance(2)
        assert len(set(world.allgather((sim.generation, sim.checksum)))) == 1
        sim.observe(lambda sim: 1 / world.rank)
        try:
            sim.advance(2)
        except (ZeroDivisionError, hc.Error) as error:
            assert world.allgather(str(error))[1] == "a callback failed on rank 0"
            sys.exit()
        sys.exit(1)
        """,
    )


def test_without_comm_it_starts_no_mpi_and_warns_of_shared_files():
    code = """
        hc.run(shape=(8, 8), soup=0.5, steps=1, output="end.npy")
        assert not hc._core.mpi_is_started()
    """
    assert script(code, ["mpirun", "-n", "2"]).stderr.count("each may overwrite end.npy") == 1


@pytest.mark.parametrize("comm", ["MPI.COMM_NULL", "world.py2f()"])
def test_what_is_no_communicator_is_refused(comm):
    assert "`comm`" in on_ranks(1, f"        hc.Simulation(**LIFE, comm={comm})", succeeds=False).stderr


@pytest.mark.skipif(_core.MPI_FAMILY != "Open MPI" or not ctypes.util.find_library("mpich"), reason="needs two MPIs")
def test_another_mpi_is_refused(tmp_path):
    # Debian gives MPICH's library another name than mpi4py looks for.
    found = re.search(r"=> (\S+/libmpich\.so\.12)", subprocess.check_output(["/sbin/ldconfig", "-p"], text=True))
    (tmp_path / "libmpi.so.12").symlink_to(found[1])
    done = script(
        START
        + """
        if "MPICH" in MPI.Get_library_version():
            hc.Simulation(**LIFE).save("alone.h5")
            hc.Simulation(**LIFE, comm=world)
        sys.exit("mpi4py cannot choose")
        """,
        succeeds=False,
        MPI4PY_MPIABI="mpich",
        LD_LIBRARY_PATH=str(tmp_path),
    )
    if "mpi4py cannot choose" in done.stderr:
        pytest.skip("this mpi4py was built for one MPI")
    assert "another MPI library" in done.stderr
