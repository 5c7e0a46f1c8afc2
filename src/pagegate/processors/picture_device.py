"""A MuPDF device that scales a page's large pictures itself, and passes all else on to the device that draws."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from pymupdf import mupdf

from pagegate.schemas.geometry import Box, Transform

if TYPE_CHECKING:
    from pagegate.processors.mipmap import Mipmap

FEWEST_PIXELS, MOST_BYTES = 100_000, 120 << 20
"""Other pictures are left to MuPDF. It draws a small one quickly, and a huge one without holding all of it."""
UNIT_SQUARE = Box(0, 0, 1, 1)
_OWN_CALLS = ("fill_image", "fill_image_mask", "clip_image_mask", "begin_tile", "end_tile")


class PictureDevice(mupdf.FzDevice2):  # type: ignore[misc]
    """Draws within `bounds`. `mipmaps` keeps each picture, by its address, for the page's other renders.

    Those need no second decoding if they have at most `detail` times the resolution of this one.
    """

    def __init__(
        self, draw: mupdf.FzDevice, bounds: Box, mipmaps: dict[int, "Mipmap"], detail: float, *, color: bool
    ) -> None:
        super().__init__()
        self._draw, self._bounds, self._mipmaps, self._detail = draw.m_internal, bounds, mipmaps, detail
        self._color, self._open_tiles = color, 0
        self.error: Exception | None = None
        """For the caller to raise. MuPDF would swallow it, and draw the page without the picture."""
        device = self.m_internal
        device.passthrough = self._draw
        for name, function in _passing_calls().items():
            setattr(device, name, function)
        for name in _OWN_CALLS:
            getattr(self, f"use_virtual_{name}")()

    def fill_image(self, _: object, *arguments: Any) -> None:
        self._paint(mupdf.ll_fz_fill_image, *arguments)

    def fill_image_mask(self, _: object, *arguments: Any) -> None:
        self._paint(mupdf.ll_fz_fill_image_mask, *arguments)

    def clip_image_mask(self, _: object, *arguments: Any) -> None:
        self._paint(mupdf.ll_fz_clip_image_mask, *arguments)

    def begin_tile(self, _: object, *arguments: Any) -> int:
        self._open_tiles += 1
        return int(mupdf.ll_fz_begin_tile_tid(self._draw, *arguments))

    def end_tile(self, _: object) -> None:
        self._open_tiles -= 1
        mupdf.ll_fz_end_tile(self._draw)

    def _paint(self, call: Callable[..., None], image: mupdf.fz_image, matrix: mupdf.fz_matrix, *rest: Any) -> None:
        scaled, pixels = None, image.w * image.h
        if pixels >= FEWEST_PIXELS and pixels * image.n <= MOST_BYTES and not image.scalable:
            try:
                scaled = self._scaled(image, matrix)
            except mupdf.FzErrorBase:
                pass  # MuPDF draws what it can of a damaged picture.
            except Exception as error:
                self.error = error
        if scaled:
            image, matrix = scaled[0].m_internal, mupdf.ll_fz_make_matrix(*scaled[1])
        with suppress(mupdf.FzErrorBase):  # MuPDF would ignore it too, but only after printing it.
            call(self._draw, image, matrix, *rest)

    def _scaled(self, image: mupdf.fz_image, matrix: mupdf.fz_matrix) -> tuple[mupdf.FzImage, Transform] | None:
        """The part of the picture that shows, with a sample for each pixel, and where it goes."""
        from pagegate.processors.mipmap import Mipmap  # OpenCV loads only in a process that meets a large picture

        placement = Transform(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)
        a, b, c, d, _, _ = placement
        if not 1 <= abs(a * d - b * c) < 1e12:
            return None
        shrink = min(image.w / math.hypot(a, b), image.h / math.hypot(c, d))
        if (address := int(image.this)) not in self._mipmaps:
            self._mipmaps[address] = Mipmap(image)
        mipmap = self._mipmaps[address]
        samples = mipmap.samples(_level(shrink), _level(shrink / self._detail))
        box = placement.box(UNIT_SQUARE)
        if upright := min(abs(b) + abs(c), abs(a) + abs(d)) < 0.01:
            placement, box = _on_pixels(placement, box)
        window = box.clipped(self._bounds)
        inside = upright or (window == self._bounds and placement.inverse().box(window).share_in(UNIT_SQUARE) == 1)
        # A pattern's tile is drawn once, maybe out of bounds, and then copied.
        if self._open_tiles or not inside or not window.area:
            return mipmap.as_image(samples), placement
        place = Transform(window.width, 0, 0, window.height, window.x0, window.y0)
        fine = not self._color and self._detail < 1.2
        return mipmap.resampled(samples, placement, window, color=self._color, fine=fine), place


def _level(shrink: float) -> int:
    """How often a picture can be halved if it is drawn this many times smaller."""
    return max(0, math.floor(math.log2(1.05 * shrink)))


def _on_pixels(placement: Transform, box: Box) -> tuple[Transform, Box]:
    """An upright picture's placement and box, with each edge moved to the nearest edge of a pixel."""
    x0, y0, x1, y1 = map(round, box)
    width, height = max(1, x1 - x0), max(1, y1 - y0)
    to_unit = Transform(box.width, 0, 0, box.height, box.x0, box.y0).inverse()
    turn = Transform(*map(round, placement.then(to_unit)))
    return turn.then(Transform(width, 0, 0, height, x0, y0)), Box(x0, y0, x0 + width, y0 + height)


@cache
def _passing_calls() -> dict[str, object]:
    """The C functions of MuPDF's passthrough device, so that text and paths never enter Python."""
    target = mupdf.FzDevice2()
    passing = mupdf.fz_new_passthrough_device_of_size(target, 1024)
    names = (name.removeprefix("use_virtual_") for name in dir(mupdf.FzDevice2) if name.startswith("use_virtual_"))
    calls = {name: getattr(passing.m_internal, name) for name in names if name not in ("close_device", "drop_device")}
    mupdf.fz_close_device(passing)
    return calls
