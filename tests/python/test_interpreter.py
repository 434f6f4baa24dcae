"""Threads, signals, forks and exits. Each case has an interpreter of its own, which must not crash or hang."""

import os
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
from processes import ENVIRONMENT, program, script

import halocell as hc

START = """
        import logging, os, signal, sys, threading, time
        LIFE = dict(shape=(24, 40), soup=0.4, threads=1)
        def later(number):
            threading.Timer(0.5, os.kill, (os.getpid(), number)).start()
        def raised(kind, work, *arguments, **keywords):
            try:
                work(*arguments, **keywords)
            except kind as error:
                return error
            sys.exit(f"no {kind}")
"""


def case(code, **more):
    return script(START + code, **more)


def checksum_at(generation):
    return program(f"run --size 40x24 --soup 0.4 --threads 1 --steps {generation}")["checksum"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checksum_at(1)  # Compiles the kernel, so that signals find the run stepping.


def test_ctrl_c_leaves_it_usable():
    done = case("""
        sim = hc.Simulation(**LIFE)
        later(signal.SIGINT)  # From a thread, which needs the GIL.
        raised(KeyboardInterrupt, sim.advance, 10**15)
        sim.advance(3)
        print(sim.generation, sim.checksum)
    """)
    generation, checksum = done.stdout.split()
    assert checksum == checksum_at(generation)
    assert not done.stderr


def test_ctrl_c_in_a_loop_of_short_calls_leaves_no_lock_behind():
    case("""
        sim = hc.Simulation(**LIFE, checkpoint="run.h5")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        kept = []
        for attempt in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-5 * (1 + attempt))
                while True:
                    sim.advance(0), sim.generation
            except KeyboardInterrupt as error:
                kept.append(error)  # As a notebook does.
        closer = threading.Thread(target=sim.close)
        closer.start(), closer.join()
        assert sim.closed
    """)


@pytest.mark.parametrize(("name", "kind"), [("SIGINT", "KeyboardInterrupt"), ("SIGTERM", "hc.Stopped")])
@pytest.mark.parametrize("call", ["hc.run(**keywords)", "with hc.Simulation(**keywords) as sim: sim.finish()"])
def test_a_signal_leaves_a_checkpoint(name, kind, call):
    case(f"""
        keywords = dict(LIFE, steps=10**15, checkpoint="run.h5")
        def work():
            {call}
        class Armed(logging.Handler):
            def emit(self, note):
                if "backend" in note.getMessage():  # It is about to step.
                    later(signal.{name})
        logging.basicConfig(level=logging.INFO, handlers=[Armed()])
        raised({kind}, work)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        raised(KeyboardInterrupt, signal.raise_signal, signal.SIGINT)
    """)
    assert hc.Simulation(input="run.h5").checksum == checksum_at(hc.status(checkpoint="run.h5"))


def test_ctrl_c_stops_a_sweep():
    case("""
        later(signal.SIGINT)
        raised(KeyboardInterrupt, hc.sweep, **LIFE, steps=10**15, vary={"seed": [1, 2]}, job_dir="scan", local=True)
    """)


def test_a_signals_handler_cannot_use_it_in_mid_step():
    case("""
        sim = hc.Simulation(**LIFE)
        for misuse in (sim.close, sim.advance, lambda: sim.checksum):
            signal.signal(signal.SIGUSR1, lambda *_: (repr(sim), misuse()))
            later(signal.SIGUSR1)
            raised(hc.InputError, sim.advance, 10**15)
        assert sim.population > 0
    """)


def test_threads_take_turns():
    done = case("""
        from concurrent.futures import ThreadPoolExecutor
        sim = hc.Simulation(**LIFE)
        sim.observe(lambda sim: time.sleep(0.001), every=7)
        def work(number):
            own = hc.Simulation(**LIFE)
            for _ in range(10):
                sim.advance(5), sim.population, repr(sim), sim.save(f"{number}.h5")
                own.advance(20), own.save(f"own{number}.h5")
            return hc.Simulation(input=f"own{number}.h5").checksum
        print(*set(ThreadPoolExecutor(4).map(work, range(4))) | {sim.checksum})
    """)
    assert done.stdout.split() == [checksum_at(200)]


def test_a_callback_that_waits_for_another_thread_is_no_deadlock():
    case("""
        from concurrent.futures import ThreadPoolExecutor
        hc._turns.PATIENCE_SECONDS = 0.2
        sim = hc.Simulation(**LIFE)
        sim.observe(lambda sim: ThreadPoolExecutor().submit(lambda: sim.population).result())
        assert "callback" in str(raised(hc.Error, sim.advance))
    """)


def test_children_of_a_fork_run_their_own():
    case("""
        import multiprocessing
        def work(_):
            return hc.run(shape=(2048, 2048), soup=0.5, steps=4, threads=2, backend="cpu")["checksum"]
        expected = work(0)
        sim = hc.Simulation(**LIFE, backend="cpu", checkpoint="run.h5")
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(work, range(2)) == [expected] * 2
        before = sorted(os.listdir())
        if os.fork() == 0:
            assert "fork" in str(raised(hc.InputError, sim.advance))
            del sim
            sys.exit()
        assert os.wait()[1] == 0
        assert (work(0), sorted(os.listdir())) == (expected, before)
    """)


@pytest.mark.parametrize(
    "work",
    [
        "sim.advance(10**15)",
        "[sim.advance() for _ in range(10**15)]",
        "sim.observe(lambda sim: [time.sleep(0.001) for _ in range(10**15)]), sim.advance()",
        "hc.run(**LIFE, steps=10**15)",
    ],
)
def test_python_exits_cleanly_over_a_daemon_thread(work):
    done = case(f"""
        sim, idle = hc.Simulation(**LIFE), hc.Simulation(**LIFE, checkpoint="run.h5")
        idle.observe(lambda _: idle.population)
        idle.advance(3)
        threading.Thread(target=lambda: ({work}), daemon=True).start()
        time.sleep(0.3)
    """)
    assert not done.stderr


@pytest.mark.parametrize(
    ("progress", "is_terminal", "is_shown"), [(None, 1, 1), (None, 0, 0), (False, 1, 0), (True, 0, 1)]
)
def test_progress(progress, is_terminal, is_shown):
    done = case(f"""
        hc._console.QUIET_SECONDS = 0.05
        sys.stderr = type("Stream", (), dict(write=sys.stdout.write, flush=id, closed=False))()
        sys.stderr.isatty, sys.stderr.flush = lambda: {is_terminal}, sys.stdout.flush
        sim = hc.Simulation(**LIFE, progress={progress})
        later(signal.SIGINT)
        raised(KeyboardInterrupt, sim.advance, 10**9)
    """)
    assert ("/1000000000" in done.stdout) == is_shown


def test_progress_in_a_notebook(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    code = """
import halocell as hc
hc._console.QUIET_SECONDS = 0.05
sim = hc.Simulation(shape=(24, 40), soup=0.4, threads=1)
sim.observe(lambda sim: True, seconds=0.6)
sim.advance(10**12)
"""
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *rest)

    notebook = Client(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])).execute()
    assert "<progress" in "".join(shown)
    assert [output["data"] for output in notebook.cells[0].outputs] == [{"text/plain": ""}]


@pytest.mark.parametrize("seed", [1, 2])
def test_odd_values_give_a_result_or_an_error(seed):
    script(f"import runpy; runpy.run_path({str(Path(__file__).with_name('odd_values.py'))!r})['main']({seed})")
