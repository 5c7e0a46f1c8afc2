"""TIFF files, read with libtiff through Pillow. MuPDF's own reader knows neither BigTIFF nor the newer codecs."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pymupdf
from PIL import Image, ImageSequence, TiffImagePlugin
from PIL.ExifTags import Base as Tag

NOT_A_PAGE = 0b101
"""The bits of NewSubfileType that mark a thumbnail and a transparency mask."""
DEFAULT_DPI, SANE_DPI = 96.0, (50, 4800)
MOST_PIXELS = 500_000_000
"""An A0 drawing at 400 dpi has half as many. Pillow's default refuses it."""
SIDEWAYS = range(5, 9)
"""The values of Orientation that exchange width and height."""


class CutTiffError(ValueError):
    """A page's directory or pixels lie beyond the end of the file."""


class Tiff:
    def __init__(self, data: bytes) -> None:
        """Raises CutTiffError for a file that stops early. A TIFF has no end marker that would show it."""
        frames: list[tuple[int, bool]] = []
        with _decoding(), warnings.catch_warnings():
            # Pillow only warns of a directory that is cut.
            warnings.filterwarnings("error", "Corrupt EXIF data|Possibly corrupt EXIF data|Truncated File Read")
            try:
                self._file = TiffImagePlugin.TiffImageFile(io.BytesIO(data))
                for index, _ in enumerate(ImageSequence.Iterator(self._file)):
                    tags = self._file.tag_v2
                    starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, 0)
                    lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, 0)
                    if np.max(np.add(starts, lengths)) > len(data):
                        raise CutTiffError
                    frames.append((index, not tags.get(Tag.NewSubfileType, 0) & NOT_A_PAGE))
            except UserWarning as error:
                raise CutTiffError from error
        self.frames = [index for index, is_page in frames if is_page] or [0]

    def as_pdf(self, number: int) -> pymupdf.Document:
        """A PDF that holds just this page, counted from 1, as a viewer shows it."""
        with _decoding():
            self._file.seek(self.frames[number - 1])
            dpi = [float(each) for each in self._file.info.get("dpi", (0, 0))]
            if self._file.getexif().get(Tag.Orientation) in SIDEWAYS:
                dpi.reverse()
            image = _opaque(self._file)  # Loading a frame applies its orientation.
        across, down = dpi if all(SANE_DPI[0] <= each <= SANE_DPI[1] for each in dpi) else (DEFAULT_DPI, DEFAULT_DPI)
        space = pymupdf.csGRAY if image.mode == "L" else pymupdf.csRGB
        document = pymupdf.open()
        page = document.new_page(width=image.width * 72 / across, height=image.height * 72 / down)
        pixmap = pymupdf.Pixmap(space, image.width, image.height, image.tobytes(), False)
        page.insert_image(page.rect, pixmap=pixmap, keep_proportion=False)
        return document


def is_cut_tiff(data: bytes) -> bool:
    try:
        Tiff(data)
    except ValueError as error:
        return isinstance(error, CutTiffError)
    return False


@contextmanager
def _decoding() -> Iterator[None]:
    """Silences Pillow's remarks on odd tags, and raises its several kinds of error as ValueError."""
    usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS // 2  # It refuses twice its limit.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, SyntaxError, TypeError, KeyError, Image.DecompressionBombError) as error:
        raise ValueError(str(error)) from error
    finally:
        Image.MAX_IMAGE_PIXELS = usual


def _opaque(image: Image.Image) -> Image.Image:
    """In 8-bit grey or RGB, on white."""
    if image.mode.startswith(("I", "F")):
        pixels = np.asarray(image, np.float32)
        return Image.fromarray((pixels * (255 / max(float(pixels.max()), 1e-6))).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        return Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
