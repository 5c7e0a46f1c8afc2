"""Large pictures are decoded and scaled outside MuPDF, and must look as MuPDF itself draws them."""

import io

import cv2
import numpy as np
import pymupdf
import pytest
from PIL import Image

from pagegate.processors.source import PDF, SourceFile, forget_pictures
from pagegate.schemas.geometry import Box, Transform

PLACE = pymupdf.Rect(20.3, 30.6, 220.3, 170.6)


def picture(mode, kind):
    y, x = np.mgrid[:700, :1000]
    channels = x // 4, y // 3, 255 * ((x // 200 + y // 140) % 2), 255 * (x > 300)
    buffer = io.BytesIO()
    Image.fromarray(np.dstack(channels).astype(np.uint8)).convert(mode, dither=Image.Dither.NONE).save(buffer, kind)
    return buffer.getvalue()


def page_with(stream, rotate=0, content=None, **keys):
    document = pymupdf.open()
    page = document.new_page(width=250, height=200)
    xref = page.insert_image(PLACE, stream=stream, rotate=rotate, keep_proportion=False)
    for key, value in keys.items():
        document.xref_set_key(xref, key, value)
    if content:
        tile = document.get_new_xref()
        resources = f"/Resources<</XObject<</I {xref} 0 R>>>>"
        pattern = "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 90 70]/XStep 90/YStep 70"
        document.update_object(tile, f"<<{pattern}{resources}>>")
        document.update_stream(tile, b"90 0 0 70 0 0 cm /I Do")
        document.xref_set_key(page.xref, "Resources", f"<</Pattern<</P {tile} 0 R>>/XObject<</I {xref} 0 R>>>>")
        document.update_stream(page.get_contents()[0], content)
    return document.tobytes()


PAGES = {
    "grey JPEG": lambda: page_with(picture("L", "JPEG")),
    "turned JPEG": lambda: page_with(picture("RGB", "JPEG"), rotate=90),
    "inverted JPEG": lambda: page_with(picture("L", "JPEG"), Decode="[1 0]"),
    "CMYK JPEG": lambda: page_with(picture("CMYK", "JPEG")),
    "cut JPEG": lambda: page_with(picture("RGB", "JPEG")[:9000]),
    "soft mask": lambda: page_with(picture("RGBA", "PNG")),
    "colour key": lambda: page_with(picture("L", "PNG"), Mask="[0 90]"),
    "stencil": lambda: page_with(picture("1", "PNG"), ImageMask="true", ColorSpace="null"),
    "skewed": lambda: page_with(picture("RGB", "JPEG"), content=b"220 20 -15 170 25 5 cm /I Do"),
    "pattern": lambda: page_with(picture("RGB", "JPEG"), content=b"/Pattern cs /P scn 0 0 250 200 re f"),
}


@pytest.mark.parametrize("kind", PAGES)
@pytest.mark.parametrize(("zoom", "color"), [(1, False), (3, True), (5, False)])
def test_a_picture_looks_as_mupdf_draws_it(kind, zoom, color):
    data, area = PAGES[kind](), Box(60, 50, 200, 120)
    scale = Transform(zoom, 0, 0, zoom)
    ours = SourceFile(data, PDF).page(1).render(scale, scale.box(area), color=color)
    theirs = pymupdf.open(stream=data)[0].get_pixmap(
        matrix=scale, clip=area, colorspace=pymupdf.csRGB if color else pymupdf.csGRAY
    )
    expected = np.frombuffer(theirs.samples, np.uint8).reshape(ours.shape)
    assert np.ptp(expected) > 60
    assert cv2.absdiff(ours, expected).mean() < 5


@pytest.mark.parametrize("kind", ["grey JPEG", "soft mask"])
def test_earlier_renders_make_no_difference(kind):
    data, area = PAGES[kind](), Box(0, 0, 250, 200)
    fresh = SourceFile(data, PDF).page(1).render(Transform(), area)
    forget_pictures()
    page = SourceFile(data, PDF).page(1)
    page.render(Transform(8, 0, 0, 8), area)
    assert np.array_equal(page.render(Transform(), area), fresh)
