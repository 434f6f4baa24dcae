"""Pictures, plots and animations of a simulation, against its cells and the program's own files."""

import base64
import io
import re
import shutil
import subprocess
import threading

import matplotlib.figure
import numpy as np
import pytest
from PIL import Image, ImageSequence
from processes import ROOT, script

import halocell as hc
from halocell import _core

RAMP = "FIELD(float, u); START { cell.u = x + 100 * replica; } UPDATE { cell.u += 8; }"
GLIDER = "#CXRLE Pos=10,-20\nx = 3, y = 3\nbo$2bo$3o!\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ramp.hpp").write_text(RAMP)
    (tmp_path / "glider.rle").write_text(GLIDER)


def simulation(rule="B3/S23", **keywords):
    return hc.Simulation(rule, backend="reference", threads=1, **keywords)


def frames_of(file):
    with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def embedded(html):
    return [base64.b64decode(data) for data in re.findall(r'base64,([^"]*)', html)]


def is_lit(rgb):
    return np.asarray(rgb)[..., 0] > 0


def test_a_small_grid_shows_each_cell_as_a_square_and_is_left_as_it_was():
    sim, twin = (simulation("ising", shape=(20, 32), soup=0.5) for _ in range(2))
    (png,) = frames_of(sim._repr_png_())
    assert png.shape == (320, 512, 3)
    np.testing.assert_array_equal(is_lit(png), sim["state"].repeat(16, 0).repeat(16, 1))
    assert embedded(sim._repr_html_()) == [sim._repr_png_()]
    for each in (sim, twin):
        each.advance(3)
    assert (sim.generation, sim.checksum) == (3, twin.checksum)


def test_a_large_grid_is_reduced_and_a_lone_cell_stays_visible():
    sim = simulation(shape=(1024, 2048))
    cells = sim["state"].copy()
    cells[401, 1203] = 1
    sim["state"] = cells
    (png,) = frames_of(sim._repr_png_())
    assert png.shape == (256, 512, 3)
    assert np.argwhere(is_lit(png)).tolist() == [[100, 300]]


def test_lines_slices_windows_and_replicas_show_their_own_cells():
    line = simulation("W30", shape=64, soup=0.5)
    np.testing.assert_array_equal(is_lit(frames_of(line._repr_png_())[0]), np.tile(line["state"].repeat(8), (32, 1)))
    solid = simulation("3D4,5/5", shape=(5, 6, 7), soup=0.5)
    np.testing.assert_array_equal(is_lit(solid.picture()), solid["state"][2])
    np.testing.assert_array_equal(is_lit(solid.picture(window=np.s_[4:5, 1:])), solid["state"][4, 1:])
    solids = simulation("3D4,5/5", shape=(5, 6, 7), soup=0.5, replicas=2)
    corner = solids.picture(window=np.s_[:, 1:], show_replica=1)
    np.testing.assert_array_equal(is_lit(corner), solids["state"][1, 2, 1:])
    many = simulation(shape=(8, 8), soup=0.5, replicas=6)
    np.testing.assert_array_equal(is_lit(many.picture(show_replica=5)), many["state"][5])
    shown = [is_lit(frames_of(png)[0])[::64, ::64] for png in embedded(many._repr_html_())]
    np.testing.assert_array_equal(shown, many["state"][:4])


def test_replicas_share_a_scale():
    sim = simulation("ramp.hpp", shape=(4, 101), replicas=2, palette="grey")
    first, second = (frames_of(png)[0][0, :, 0] for png in embedded(sim._repr_html_()))
    assert first[0] == 0 < first[-1] == second[0] < second[-1] == 255


def test_a_picture_is_the_one_that_is_saved():
    sim = simulation("ramp.hpp", shape=(16, 16), palette="magma")
    style = {"window": np.s_[2:9, 3:], "colour_bar": True, "colour_range": (0, 40), "enlarge": 20}
    sim.save("ramp.png", **style)
    np.testing.assert_array_equal(frames_of(sim.picture(**style)._repr_png_()), frames_of("ramp.png"))


def test_a_rules_name_stays_text():
    shutil.copy("ramp.hpp", '<b x="$_$">.hpp')
    sim = simulation('<b x="$_$">.hpp', shape=(4, 4))
    for html in (sim._repr_html_(), sim.animate(1)._repr_html_()):
        assert "<b" not in html and "&lt;b x=&quot;" in html
    figure = matplotlib.figure.Figure()
    sim.plot(figure.add_subplot())
    figure.savefig(io.BytesIO())


def test_a_simulation_that_is_busy_or_closed_shows_only_its_text():
    sim, shown = simulation(shape=(8, 8), soup=0.5), []

    def show_from_another_thread(_):
        thread = threading.Thread(target=lambda: shown.append(sim._repr_html_()))
        thread.start()
        thread.join()

    sim.observe(show_from_another_thread)
    sim.advance(1)
    sim.close()
    assert shown and not any(shown) and sim._repr_png_() is None


def test_a_plot_has_the_cells_places_and_the_values_scale():
    axes = matplotlib.figure.Figure().add_subplot()
    sim = simulation("ramp.hpp", shape=(8, 32))
    image = sim.plot(axes, window=np.s_[2:, 10:21])
    assert tuple(image.get_extent()) == (9.5, 20.5, 7.5, 1.5)
    assert (image.colorbar.vmin, image.colorbar.vmax) == (10, 20)
    np.testing.assert_allclose(image.cmap(1.0)[:3], image.get_array()[0, -1] / 255)
    assert sim.plot(axes, colour_bar=False).colorbar is None
    assert tuple(simulation(input="glider.rle").plot(axes).get_extent()) == (9.5, 12.5, -17.5, -20.5)


def test_an_animation_has_one_scale_and_ends_with_the_last_generation():
    sim = simulation("ramp.hpp", shape=(4, 8))
    sim.advance(1)
    film = sim.animate(6, every=3, palette="grey", enlarge=1)
    film.save("ramp.gif")
    values = 8 * np.array([1, 3, 6, 7])[:, None] + np.arange(8)
    np.testing.assert_allclose(np.array(frames_of("ramp.gif"))[:, 0, :, 0], 255 * (values - 8) / 55, atol=1)
    np.testing.assert_array_equal(frames_of(embedded(film._repr_html_())[0]), frames_of("ramp.gif"))
    sim.advance(6)
    assert (len(film), sim.generation) == (4, 13)


def test_an_animation_follows_an_unbounded_pattern_until_the_run_is_over():
    simulation(input="glider.rle", steps=8).animate(100, every=4, enlarge=1).save("glider.gif")
    assert [np.argwhere(is_lit(frame)).min(0).tolist() for frame in frames_of("glider.gif")] == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_an_animation_saves_as_a_video():
    simulation(shape=(32, 32), soup=0.4).animate(9, frame_rate=25).save("life.mp4")
    probe = "ffprobe -v error -show_entries stream=width,r_frame_rate,nb_frames -of csv=p=0 life.mp4"
    assert subprocess.check_output(probe.split(), text=True).strip() == "512,25/1,10"


def test_a_space_time_diagram_has_a_row_for_each_generation():
    sim, rows = simulation("W30", shape=40, soup=0.5), []
    sim.observe(lambda sim: rows.append(sim["state"]))
    diagram = sim.space_time(30)
    np.testing.assert_array_equal(is_lit(diagram), rows)
    assert len(rows) == 31


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda sim: sim.picture(show="w"), "nothing called 'w'"),
        (lambda sim: sim.picture(cmap="magma"), "no keyword 'cmap'"),
        (lambda sim: sim.picture(show_replica=3), "no replica 3"),
        (lambda sim: sim.animate(5, palette="no such"), "no such"),
        (lambda sim: sim.animate(5, every=0), "every"),
        (lambda sim: sim.animate(10**9, every=1), "raise `every`"),
        (lambda sim: sim.animate(5, frame_rate=-1), "frame_rate"),
        (lambda sim: sim.animate(0).save("film.png"), r"\.gif"),
        (lambda sim: sim.animate(0).save("no/film.gif"), "no/film.gif"),
        (lambda sim: sim.space_time(5), "one-dimensional"),
    ],
)
def test_what_cannot_be_drawn_is_refused_before_any_step(call, cause):
    sim = simulation("ramp.hpp", shape=(4, 4))
    with pytest.raises(hc.InputError, match=cause):
        call(sim)
    sim.advance(1)
    assert sim.generation == 1


@pytest.mark.skipif(not (_core.MPI_FAMILY and shutil.which("mpirun")), reason="needs MPI")
def test_ranks_draw_together_and_one_alone_waits_for_no_other():
    pytest.importorskip("mpi4py")
    code = """
        from mpi4py import MPI
        sim = hc.Simulation(shape=(24, 40), soup=0.4, backend="reference", threads=1, comm=MPI.COMM_WORLD)
        film = sim.animate(4)
        film.save("ranks.gif")
        assert ((sim.picture().rgb[..., 0] > 0) == sim["state"]).all()
        if MPI.COMM_WORLD.rank == 0:
            assert sim._repr_html_() is None and sim._repr_png_() is None and "image/gif" in film._repr_html_()
        sim.close()
        """
    script(code, ["mpirun", "-n", "2"])
    simulation(shape=(24, 40), soup=0.4).animate(4).save("alone.gif")
    np.testing.assert_array_equal(frames_of("ranks.gif"), frames_of("alone.gif"))


def test_the_examples_in_the_manual_run():
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/notebooks.md").read_text(), re.DOTALL | re.MULTILINE)
    names = {}
    exec("".join(examples), names)
    assert len(frames_of("spots.gif")) == 11
    assert names["saved"]["state"].sel(replica=0).mean() > 0.9
