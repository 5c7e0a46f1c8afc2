"""MuPDF's view of a page's text: lines of spans of characters, in drawing order."""

import math
from collections import Counter
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Box, Transform

RawLine = dict[str, Any]
RawSpan = dict[str, Any]

# With accurate boxes a character's box is as tall as its glyph's ink, and as wide as its advance.
TEXT_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_ACCURATE_BBOXES
PICTURE_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_PRESERVE_IMAGES
LEVEL_WITHIN = 3
"""Degrees. Text laid over a scan follows its skew, and is still level text."""


def read_lines(source: SourcePage, transform: Transform) -> tuple[list[RawLine], list[Box]]:
    """The text lines, and the boxes of the pictures, after `transform`."""
    blocks = _text_page(source, transform, TEXT_FLAGS).extractRAWDICT()["blocks"]
    lines = [line for block in blocks for line in block.get("lines", ())]
    pictures = [Box(*info["bbox"]) for info in _text_page(source, transform, PICTURE_FLAGS).extractIMGINFO()]
    return lines, pictures


def _text_page(source: SourcePage, transform: Transform, flags: int) -> pymupdf.TextPage:
    area = mupdf.FzRect(*transform.box(Box(*source.pdf.rect)))
    text_page = mupdf.FzStextPage(area)
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    mupdf.fz_run_display_list(source.drawing.this, device, mupdf.FzMatrix(*transform), area, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text_page)


def angle_of(line: RawLine) -> int:
    """Degrees clockwise, snapped to a quarter turn where that is near."""
    if line["wmode"]:
        return 90
    degrees = math.degrees(math.atan2(line["dir"][1], line["dir"][0]))
    quarter = round(degrees / 90) * 90
    return (quarter if abs(degrees - quarter) <= LEVEL_WITHIN else round(degrees)) % 360


def main_direction(lines: list[RawLine]) -> int:
    """The quarter turn at which most of the text runs. Vertical writing stays as it is."""
    counts: Counter[int] = Counter({0: 0})
    for line in lines:
        if not line["wmode"] and (angle := angle_of(line)) % 90 == 0:
            counts[angle] += sum(len(span["chars"]) for span in line["spans"])
    return counts.most_common(1)[0][0]
