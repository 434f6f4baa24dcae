"""Runs the manual's commands, a page at a time, on small grids and for few steps."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("HALOCELL_PROGRAM", ROOT / "build/halocell")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALLER = {
    "--size": lambda size: "x".join(str(min(int(side), 48)) for side in size.split("x")),
    "--steps": lambda steps: str(min(int(steps), 40)),
    "--burn-in": lambda _: "10",
    "--window": lambda _: "0,0,32,16",
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(page):
    """Gives the arguments of each, without what it is piped to. Slices stand in for a launcher's ranks."""
    for line in "".join(blocks(page.read_text(), "sh")).replace("\\\n", "").splitlines():
        if match := re.match(r"(?:mpirun -n (\d+) |srun (?:.*-N (\d+))?.*?)?halocell ([^|]*)", line):
            ranks = match[1] or match[2]
            yield shlex.split(match[3], comments=True) + (["--slices", ranks] if ranks else [])


def halocell(arguments):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"halocell {shlex.join(arguments)}\n{done.stderr}"


def as_run_here(arguments):
    """Jobs are drafted but not queued. What needs a finished job or a GPU has its flags checked."""
    name, *rest = ("machine.json" if word == "profile/machine.json" else word for word in arguments)
    is_calibration = name == "calibrate" and "--rule" not in rest  # The fixture has run it.
    if name == "status" or is_calibration or {"...", "big/record.json"} & set(rest):
        return [name, "--help", *(word for word in rest if word != "...")]
    if name == "predict":
        return [name, *rest]
    rest = [SMALLER.get(flag, str)(word) for flag, word in zip(arguments, rest, strict=False)]
    if name in ("submit", "sweep", "scaling"):
        return [name, "--dry-run", *("h100-infiniband" if word == "machine.json" else word for word in rest)]
    quick = {
        "calibrate": ["--machine", "machine.json"] if "--machine" not in rest else [],
        "validate": ["--cases", "2", "--max-error", "100"],
        "tune": ["--seconds", "1"],
    }
    return [name, *rest, *quick.get(name, [])]


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "machine.json"
    halocell(["calibrate", "--runs", "30", "--output", str(path)])
    return path


@pytest.fixture
def readers_files(tmp_path, monkeypatch, profile):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HALOCELL_CACHE", str(profile.parent / "cache"))
    Path("examples").symlink_to(ROOT / "examples")
    shutil.copy(profile, "machine.json")
    Path("life.py").write_text(blocks((ROOT / "README.md").read_text(), "python")[0])
    Path("mine.hpp").write_text(blocks((ROOT / "docs/own-rules.md").read_text(), "cpp")[0])
    Path("forest.hpp").write_text(blocks((ROOT / "docs/finite-rules.md").read_text(), "cpp")[0])
    Path("voter.hpp").write_text(blocks((ROOT / "docs/tutorial.md").read_text(), "cpp")[0])
    Path("Sparks.rule").write_text(re.search(r"@RULE Sparks[^`]*", (ROOT / "docs/rule-files.md").read_text())[0])
    Path("glider.rle").write_text(blocks((ROOT / "docs/files.md").read_text(), "rle")[0])
    Path("gun.rle").write_text("x = 3, y = 3\nbo$2bo$3o!\n")
    Path("Langtons-Loops.rle").write_text("x = 3, y = 1, rule = Langtons-Loops\nABA!\n")
    np.save("wave.npy", np.zeros((4, 4)))


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_run(page, readers_files):
    for arguments in commands(page):
        halocell(as_run_here(arguments))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], link
