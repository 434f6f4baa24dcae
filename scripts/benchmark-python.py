#!/usr/bin/env python3
"""Times advance(1) on a small grid from C++ and from Python.

usage: scripts/benchmark-python.py [BUILD-FOLDER [BACKEND]]
"""

import importlib
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIDE, STEPS, TRIES = 64, 2000, 50
LOOP = """
#include <halocell/simulation.hpp>
#include <iostream>
namespace hc = halocell::api;
using Clock = std::chrono::steady_clock;

int main(int, char** words) {
  const auto spec = hc::from_flags<hc::RunSpec>(
      {{"size", words[1]}, {"soup", "0.4"}, {"threads", "1"}, {"backend", words[2]}});
  hc::Simulation life(spec.problem, spec.layout);
  for (int attempt = 0; attempt < TRIES; ++attempt) {
    const auto began = Clock::now();
    for (int step = 0; step < STEPS; ++step) life.advance(1);
    std::cout << std::chrono::duration<double>(Clock::now() - began).count() << "\\n";
  }
}
"""


def seconds_in_cpp(build: Path, backend: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "loop")
        flags = ["-std=c++20", "-O2", "-DHALOCELL_WITH_MPI=0", f"-DSTEPS={STEPS}", f"-DTRIES={TRIES}"]
        paths = [f"-I{ROOT}/include", f"-L{build}", f"-Wl,-rpath,{build}", "-lhalocell", f"-o{program}"]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, "-xc++", "-", *paths], input=LOOP, text=True, check=True)
        return [float(line) for line in subprocess.check_output([program, f"{SIDE}x{SIDE}", backend]).split()]


def seconds_in_python(build: Path, backend: str) -> list[float]:
    sys.path.insert(0, str(build / "python"))
    life = importlib.import_module("halocell").Simulation(shape=(SIDE, SIDE), soup=0.4, threads=1, backend=backend)
    return timeit.repeat("life.advance(1)", number=STEPS, repeat=TRIES, globals={"life": life})


def main(folder: str = str(ROOT / "build"), backend: str = "cpu") -> None:
    build = Path(folder).resolve()
    cpp, python = (1e6 * min(timed(build, backend)) / STEPS for timed in (seconds_in_cpp, seconds_in_python))
    print(f"Life on {SIDE} x {SIDE}, {backend}: {cpp:.1f} µs a step from C++, {python:.1f} from Python")


if __name__ == "__main__":
    main(*sys.argv[1:])
