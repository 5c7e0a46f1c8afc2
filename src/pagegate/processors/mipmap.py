"""A large picture of a page: decoded once, and resampled from its mipmap for every render.

MuPDF would decode it again at each scale, and neither its JPEG decoder nor its scaler uses SIMD.
"""

import io
import math
import warnings
from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile
from pymupdf import mupdf

from pagegate.schemas.geometry import Box, Transform

cv2.setNumThreads(0)  # the runtimes use a process for each core

Samples = NDArray[np.uint8]

JPEG_LEVELS = 3
"""A JPEG can be decoded at down to an eighth of its size."""
ALIASING = 1.2
"""A picture that shrinks by more than this is averaged by area, or thin lines could fall between the samples."""


class Mipmap:
    """Level n is the picture halved n times."""

    def __init__(self, image: mupdf.fz_image) -> None:
        self._image = image
        self._levels: dict[tuple[int, int], Samples] = {}
        self._space, self._alpha = mupdf.FzColorspace(mupdf.ll_fz_keep_colorspace(image.colorspace)), False

    def samples(self, level: int, decoded_at: int) -> Samples:
        """A level, as halving makes it from a finer one or the same. Earlier calls make no difference to it."""
        if (key := (level, decoded_at)) not in self._levels:
            halve = level > decoded_at
            self._levels[key] = _halved(self.samples(level - 1, decoded_at)) if halve else self._decoded(level)
        return self._levels[key]

    def resampled(
        self, samples: Samples, placement: Transform, window: Box, *, color: bool, fine: bool
    ) -> mupdf.FzImage:
        """The pixels in `window`, where `placement` maps the picture's unit square to pixels.

        A `fine` result is fit for OCR, and takes several times as long.
        """
        to_samples = Transform(e=window.x0, f=window.y0).then(placement.inverse()).then(_unit_square_to(samples))
        steps = math.hypot(to_samples.a, to_samples.c), math.hypot(to_samples.b, to_samples.d)
        seen = to_samples.box(Box(0, 0, window.width, window.height)).padded(2 * steps[0] + 2, 2 * steps[1] + 2)
        left, top, right, bottom = (max(0, round(edge)) for edge in seen)
        part = samples[top:bottom, left:right]
        to_unit = to_samples.then(Transform(e=-left, f=-top)).then(_unit_square_to(part).inverse())
        if not color and not self._alpha and self._space.fz_colorspace_is_rgb():
            part = np.asarray(cv2.cvtColor(part, cv2.COLOR_RGB2GRAY), np.uint8)
        if max(steps) > (ALIASING if fine else 2.1):
            size = [max(1, round(side / max(step, 1))) for side, step in zip(part.shape[1::-1], steps, strict=True)]
            part = np.asarray(cv2.resize(part, size, interpolation=cv2.INTER_AREA), np.uint8)
        return self.as_image(_warped(part, to_unit.then(_unit_square_to(part)), window))

    def as_image(self, samples: Samples) -> mupdf.FzImage:
        """Samples of this picture, as MuPDF takes them."""
        made_gray = samples.ndim == 2 and self._space.fz_colorspace_is_rgb()
        space = mupdf.fz_device_gray() if made_gray else self._space
        pixmap = mupdf.fz_new_pixmap(space, *samples.shape[1::-1], mupdf.FzSeparations(), self._alpha)
        np.frombuffer(pixmap.fz_pixmap_samples_memoryview(), np.uint8).reshape(samples.shape)[:] = samples
        return mupdf.fz_new_image_from_pixmap(pixmap, mupdf.FzImage())

    def _decoded(self, level: int) -> Samples:
        done = min(level, JPEG_LEVELS)
        if (samples := self._from_jpeg(done)) is None:
            pixmap = mupdf.FzPixmap(mupdf.ll_fz_get_unscaled_pixmap_from_image(self._image))
            self._space, self._alpha, done = pixmap.fz_pixmap_colorspace(), bool(pixmap.alpha()), 0
            rows = np.frombuffer(pixmap.fz_pixmap_samples_memoryview(), np.uint8)
            samples = rows.reshape(pixmap.h(), pixmap.w(), pixmap.n())
            samples = samples if level else samples.copy()  # The rows belong to the pixmap.
        for _ in range(done, level):
            samples = _halved(samples)
        return samples

    def _from_jpeg(self, level: int) -> Samples | None:
        """None unless it is a sound JPEG in grey or RGB, whose samples the PDF leaves as they are."""
        image, stream = self._image, mupdf.ll_fz_compressed_image_buffer(self._image)
        if not stream or stream.params.type != mupdf.FZ_IMAGE_JPEG or image.use_decode or image.use_colorkey:
            return None
        mode = "RGB" if self._space.fz_colorspace_is_rgb() else "L" if self._space.fz_colorspace_is_gray() else None
        with suppress(OSError, SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            jpeg = JpegImageFile(io.BytesIO(mupdf.ll_fz_buffer_storage_memoryview(stream.buffer, 0)))
            if (jpeg.mode, jpeg.size) == (mode, (image.w, image.h)):
                jpeg.draft(None, (max(1, image.w >> level), max(1, image.h >> level)))
                jpeg.load()
                return np.asarray(jpeg)
        return None


def _unit_square_to(samples: Samples) -> Transform:
    return Transform(samples.shape[1], 0, 0, samples.shape[0])


def _warped(samples: Samples, to_samples: Transform, window: Box) -> Samples:
    """The pixels of a window, whose own coordinates `to_samples` maps to those of the samples."""
    width, height, left, top = map(round, (window.width, window.height, to_samples.e, to_samples.f))
    if np.allclose(to_samples, Transform(e=left, f=top), rtol=0, atol=1e-6):
        return samples[top : top + height, left : left + width]
    a, b, c, d, e, f = Transform(e=0.5, f=0.5).then(to_samples).then(Transform(e=-0.5, f=-0.5))  # from pixel centres
    matrix, flags = np.array([[a, c, e], [b, d, f]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(samples, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _halved(samples: Samples) -> Samples:
    """An odd last row or column is left out, which moves nothing by more than half a new pixel."""
    height, width = (max(1, side // 2) for side in samples.shape[:2])
    even = samples[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
