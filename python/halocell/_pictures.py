"""Pictures and animations, which show themselves in a notebook."""

from __future__ import annotations

import base64
import html
import struct
import tempfile
import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core
from ._values import encoded, is_text, wrong

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._types import PathLike

EASILY_SEEN = 512
"""The side in pixels that a small picture grows to, and that a notebook's own are reduced to."""
LINE_HEIGHT = 32
MAX_EMBEDDED_BYTES = 32 << 20


def png_of(rgb: NDArray[np.uint8]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">2I5B", rgb.shape[1], rgb.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rgb))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + rows, b"IEND")))


def img_of(kind: str, data: bytes, words: str, style: str = "") -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{html.escape(words)}" style="image-rendering: pixelated;{style}">'


class Picture:
    """What `Simulation.picture` returns. A notebook shows it, and `np.asarray` gives its `rgb`."""

    def __init__(self, rgb: NDArray[np.uint8], grows: bool = True) -> None:
        self.rgb = rgb
        """Shaped (rows, columns, 3)."""
        self._grows = grows

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.rgb.astype(dtype or self.rgb.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<Picture of {self.rgb.shape[1]} x {self.rgb.shape[0]} pixels>"

    def _repr_png_(self) -> bytes:
        height, width, _ = self.rgb.shape
        times = max(EASILY_SEEN // max(height, width), 1) if self._grows else 1
        return png_of(self.rgb.repeat(max(times, LINE_HEIGHT) if height == 1 else times, 0).repeat(times, 1))


class Animation:
    """What `Simulation.animate` returns. A notebook plays it.

    Its frames wait, compressed, in a temporary file. Of several ranks, the first has them, and only it writes or shows.
    """

    def __init__(self, film: _core.Film, words: str, has_frames: bool, is_line: bool) -> None:
        self._film, self._words, self._has_frames = film, words, has_frames
        self._style = f" width: {EASILY_SEEN}px; height: {LINE_HEIGHT}px;" if is_line else ""
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._film.frames()

    def __repr__(self) -> str:
        return f"<Animation of {self._words}, {len(self)} frames>"

    def save(self, path: PathLike) -> None:
        """Writes a .gif, or an .mp4 if the program ffmpeg is on the PATH."""
        if not is_text(path):
            raise wrong("path", "a string or a path", path)
        if self._has_frames:
            with self._lock:
                self._film.save(encoded("path", path))

    def _repr_html_(self) -> str | None:
        if not self._has_frames:
            return None
        with tempfile.TemporaryDirectory(prefix="halocell-") as folder:
            gif = Path(folder, "film.gif")
            self.save(gif)
            if gif.stat().st_size <= MAX_EMBEDDED_BYTES:
                return img_of("gif", gif.read_bytes(), self._words, self._style)
        advice = "is too large for a notebook: save() it, or lower `picture_size` or raise `every`"
        return f"<p>{html.escape(repr(self))} {advice}.</p>"
