"""How a simulation draws itself. The devices reduce the cells, and the library colours them."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _core
from ._extras import needs
from ._keywords import Flags, flags_of, unknown
from ._pictures import EASILY_SEEN, Animation, Picture, img_of
from ._session import names_in
from ._values import is_text, joined, whole_of, window_of
from .errors import Error, InputError

if TYPE_CHECKING:
    from typing import Unpack

    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

    from ._simulation import Simulation
    from ._types import PictureKeywords

Drawn = TypeVar("Drawn")

PICTURE_KEYWORDS = (
    *("window", "picture_size", "show", "colour_range", "palette"),
    *("background", "colour_bar", "enlarge", "show_replica"),
)
USUAL_FRAMES = 100
MAX_FRAMES = 10**6
MAX_ROWS = 8192
SHOWN_REPLICAS = 4


def _window_text(sim: Simulation, window: Any) -> Any:
    if window is None or is_text(window):
        return window
    shape = sim.shape[-sim._about.dimensions :]
    numbers = window_of(window, shape)
    if len(shape) == 3 and numbers[5] == shape[0]:  # Without z, it goes through every replica's slices.
        numbers = numbers[:2] + numbers[3:5]
    return joined("window", numbers)


def picture_flags(sim: Simulation, keywords: Mapping[str, Any], **defaults: Any) -> Flags:
    """The keywords win over the simulation's own, and those over the defaults. Its own window is for its outputs."""
    for keyword in keywords.keys() - {*PICTURE_KEYWORDS, *defaults}:
        raise unknown(keyword, list(PICTURE_KEYWORDS))
    flags = flags_of("run", {**keywords, "window": _window_text(sim, keywords.get("window"))})
    styles = {keyword.replace("_", "-") for keyword in PICTURE_KEYWORDS[1:]}
    for weaker in ([flag for flag in sim._flags if flag[0] in styles], flags_of("run", defaults)):
        given = names_in(flags)
        flags += [flag for flag in weaker if flag[0] not in given]
    return flags


def _view(sim: Simulation, keywords: Mapping[str, Any], **defaults: Any) -> Flags:
    return picture_flags(sim, keywords, show_replica=0 if sim._about.replicas else None, **defaults)


def _draw(sim: Simulation, flags: Flags) -> _core.Picture:
    with sim._held() as core:
        return _core.picture(core, flags)


def _film(sim: Simulation, steps: int, every: int, flags: Flags) -> _core.Film:
    film, taken = _core.Film(flags), None

    def take(_: object = None) -> None:
        nonlocal taken
        if sim.generation != taken:
            taken = sim.generation
            film.add(core)

    with sim._held() as core:
        take()
        observer = sim.observe(take, every)
        try:
            sim.advance(steps)
        finally:
            observer.cancel()
        take()
    return film


def _spacing(steps: int, every: int | None, usual: int, most: int) -> int:
    every = max(-(-steps // usual), 1) if every is None else whole_of("every", every, 1)
    if steps // every > most:
        raise InputError(f"that would take {steps // every} pictures, and may take at most {most}: raise `every`")
    return every


class Display:
    """The Simulation's pictures. Their keywords are the flags of `halocell run` for one:

    `show`, `palette`, `colour_range`, `colour_bar`, `background`, `show_replica` (default: the first), `picture_size`,
    `enlarge`, and `window`, which is a slice for each axis. In 3D they show the window's middle slice.
    """

    def picture(self, **keywords: Unpack[PictureKeywords]) -> Picture:
        """Draws the present cells, as `save("x.png")` would.

        >>> sim.picture(show="u", palette="inferno", colour_bar=True, window=np.s_[:100, 50:250])
        """
        sim = cast("Simulation", self)
        flags = _view(sim, keywords)
        return Picture(_draw(sim, flags).rgb, grows="enlarge" not in names_in(flags))

    def plot(self, ax: Axes | None = None, **keywords: Unpack[PictureKeywords]) -> AxesImage:
        """Draws the `picture` with matplotlib, on axes that count cells. A scale of colours gets a `colour_bar`."""
        sim = cast("Simulation", self)
        pyplot = needs("matplotlib.pyplot")
        flags = _view(sim, keywords, colour_bar=True)
        picture = _draw(sim, [flag for flag in flags if flag[0] != "colour-bar"])
        ax = ax or pyplot.gca()
        x, y, width, height = picture.cells
        is_line = sim._about.dimensions == 1
        image = ax.imshow(picture.rgb, extent=(x - 0.5, x + width - 0.5, y + height - 0.5, y - 0.5))
        if is_line:
            ax.set(aspect=width / 16, yticks=[])
        ax.set(xlabel="x", ylabel="" if is_line else "y")
        ax.set_title(f"{sim.rule}, generation {sim.generation}", parse_math=False)
        if picture.range and ("colour-bar", b"on") in flags:
            image.set(cmap=needs("matplotlib.colors").ListedColormap(picture.scale / 255), clim=picture.range)
            ax.figure.colorbar(image, ax=ax).set_label(dict(flags).get("show", b"").decode(), parse_math=False)
        return image

    def animate(
        self, steps: int, every: int | None = None, *, frame_rate: float = 10, **keywords: Unpack[PictureKeywords]
    ) -> Animation:
        """Advances, and films it with one scale of colours. The result plays in a notebook, and saves as .gif or .mp4.

        >>> sim.animate(500, every=5, palette="magma").save("run.mp4")

        The frames are now, at each multiple of `every` steps (default: a hundredth of `steps`), and at the end.
        """
        sim = cast("Simulation", self)
        steps = whole_of("steps", steps)
        flags = _view(sim, {**keywords, "frame_rate": frame_rate}, picture_size=EASILY_SEEN, frame_rate=None)
        with sim._held() as core:
            first = sim.generation
            film = _film(sim, steps, _spacing(steps, every, USUAL_FRAMES, MAX_FRAMES), flags)
            words = f"{sim.rule}, generations {first} to {sim.generation}"
            return Animation(film, words, has_frames=_core.rank_of(core) == 0, is_line=sim._about.dimensions == 1)

    def space_time(self, steps: int, every: int | None = None, **keywords: Unpack[PictureKeywords]) -> Picture | None:
        """Advances a one-dimensional rule, and draws a row for each of `animate`'s frames, from the top down.

        By default there are up to `picture_size` rows. Of several ranks, all but the first get None.
        """
        sim = cast("Simulation", self)
        if sim._about.dimensions != 1:
            raise InputError(
                f"a space-time diagram is of a one-dimensional rule, and {sim.rule} is none: use animate()"
            )
        steps = whole_of("steps", steps)
        flags = _view(sim, {**keywords, "colour_bar": False, "enlarge": 1}, picture_size=2048)
        every = _spacing(steps, every, max(int(dict(flags)["picture-size"]), 1), MAX_ROWS)
        with sim._held() as core:
            film = _film(sim, steps, every, flags)
            return Picture(film.stacked()) if _core.rank_of(core) == 0 else None

    def _repr_png_(self) -> bytes | None:
        return _if_at_hand(cast("Simulation", self), lambda sim: _thumbnail(sim)[0])

    def _repr_html_(self) -> str | None:
        return _if_at_hand(cast("Simulation", self), _html_of)


def _if_at_hand(sim: Simulation, draw: Callable[[Simulation], Drawn]) -> Drawn | None:
    """A notebook shows a simulation unasked, so that may neither fail nor wait, for a thread or for other ranks."""
    if sim.closed or sim._about.ranks > 1 or not sim._session.is_free():
        return None
    try:
        return draw(sim)
    except Error:
        return None


def _thumbnail(sim: Simulation, **keywords: Any) -> tuple[bytes, tuple[float, float] | None]:
    picture = _draw(sim, _view(sim, keywords, picture_size=EASILY_SEEN))
    return Picture(picture.rgb)._repr_png_(), picture.range


def _html_of(sim: Simulation) -> str:
    words = repr(sim)[1:-1]
    if not sim._about.replicas:
        return f"<div>{img_of('png', _thumbnail(sim)[0], words)}<p>{html.escape(words)}</p></div>"
    replicas = range(min(sim._about.replicas, SHOWN_REPLICAS))
    drawn = [_thumbnail(sim, show_replica=replica) for replica in replicas]
    if len(ranges := {ends for _, ends in drawn if ends}) > 1:
        shared = min(low for low, _ in ranges), max(high for _, high in ranges)
        drawn = [_thumbnail(sim, show_replica=replica, colour_range=shared) for replica in replicas]
    style = " display: inline; width: 23%; margin-right: 1%;"
    images = "".join(img_of("png", png, f"replica {replica}", style) for replica, (png, _) in enumerate(drawn))
    return f"<div>{images}<p>{html.escape(words)}. These are replicas 0 to {replicas[-1]}.</p></div>"
