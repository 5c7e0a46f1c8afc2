"""A sound TIFF shows the same page, however it was saved."""

import io

import numpy as np
import pytest
from pdfs import PROSE, Sheet
from PIL import Image, TiffImagePlugin

from pagegate.processors.source import SourceFile
from pagegate.schemas.geometry import Box, Transform

DPI = 100
PAGE = Image.open(io.BytesIO(Sheet((432, 288)).paragraph(36, 60, PROSE, width=300).png(DPI)))
FLIP = Image.Transpose


def saved(image=PAGE, **options):
    file = io.BytesIO()
    image.save(file, "TIFF", **{"dpi": (DPI, DPI), **options})
    return file.getvalue()


def with_thumbnail_first():
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as writer:
        PAGE.resize((60, 40)).save(writer, "TIFF", tiffinfo={254: 1})
        writer.newFrame()
        PAGE.save(writer, "TIFF", dpi=(DPI, DPI))
        writer.newFrame()
    return file.getvalue()


def with_two_values_in_a_tag_for_one():
    """Pillow warns of it."""
    entry = b"\x28\x01\x03\x00\x01\x00\x00\x00"  # ResolutionUnit, SHORT, one value
    assert entry in saved()
    return saved().replace(entry, b"\x28\x01\x03\x00\x02\x00\x00\x00")


def transparent():
    image = Image.new("LA", PAGE.size)
    image.putalpha(Image.fromarray(255 - np.asarray(PAGE)))
    return saved(image)


SOUND = {
    "big": lambda: saved(big_tiff=True),
    "zstd": lambda: saved(compression="zstd"),
    "fax": lambda: saved(PAGE.point(lambda tone: 255 * (tone > 128)).convert("1"), compression="group4"),
    "sixteen bits": lambda: saved(Image.fromarray(np.asarray(PAGE).astype(np.uint16) * 257)),
    "cmyk": lambda: saved(PAGE.convert("CMYK")),
    "transparent": transparent,
    "thumbnail": with_thumbnail_first,
    "odd tag": with_two_values_in_a_tag_for_one,
    "mirrored": lambda: saved(PAGE.transpose(FLIP.FLIP_LEFT_RIGHT), tiffinfo={274: 2}),
    "bottom up": lambda: saved(PAGE.transpose(FLIP.FLIP_TOP_BOTTOM), tiffinfo={274: 4}, compression="tiff_lzw"),
    "transposed": lambda: saved(PAGE.transpose(FLIP.TRANSPOSE), tiffinfo={274: 5}),
    "turned": lambda: saved(PAGE.transpose(FLIP.ROTATE_90), tiffinfo={274: 6}, compression="tiff_lzw"),
}


@pytest.mark.parametrize("make", SOUND.values(), ids=SOUND)
def test_a_sound_tiff_is_taken_and_shows_its_page(pipeline, make):
    job = pipeline.job(data := make())
    assert (job.problems, job.media_type, job.page_count) == ([], "image/tiff", 1)
    page = SourceFile(data, "image/tiff").page(1)
    assert tuple(page.pdf.rect) == pytest.approx((0, 0, 432, 288), abs=0.1)
    shown = page.render(Transform(a=DPI / 72, d=DPI / 72), Box(0, 0, *PAGE.size))
    assert np.abs(shown.astype(int) - np.asarray(PAGE)).mean() < 2
