"""MuPDF's view of a page's text: lines of spans of characters, in drawing order."""

import math
import re
import unicodedata
from collections import Counter
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.page import Shape

RawLine = dict[str, Any]
RawSpan = dict[str, Any]

# With accurate boxes a character's box is as tall as its glyph's ink, and as wide as its advance.
TEXT_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_ACCURATE_BBOXES
PICTURE_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_PRESERVE_IMAGES
NEEDS_SPELLING = re.compile("[\u0590-\u109f\u1780-\u17ff\ue000-\uf8ff\ufffd\x00-\x08]")
"""Shaped scripts, and glyphs with no character of their own."""
STROKE_FONT = re.compile(r"XY(?:DASH|LINE|CIRC|BSQL|[AB]TIP|(?:CM|EU|LU)[AB]T)|LINEW?10|LCIRCLEW?10")
"""TeX draws diagrams with fonts of line segments and arrowheads, whose glyphs report arbitrary letters."""
CALLS_STREAM = re.compile(rb"Do(?<=\sDo)\b")
LEVEL_WITHIN = 3
"""Degrees. Text laid over a scan follows its skew, and is still level text."""


def read_lines(source: SourcePage, transform: Transform) -> list[RawLine]:
    text = text_page(source, transform, TEXT_FLAGS)
    if _may_have_actual_text(source):
        drawn = text_page(source, transform, TEXT_FLAGS | mupdf.FZ_STEXT_IGNORE_ACTUALTEXT)
        text = drawn if _contradicts(text.extractText(), drawn.extractText()) else text
    return [line for block in text.extractRAWDICT()["blocks"] for line in block.get("lines", ())]


def take_strokes(lines: list[RawLine]) -> list[Shape]:
    """Removes the glyphs that are pieces of a drawing, and returns them as such."""
    strokes = []
    for line in lines:
        if drawn := [span for span in line["spans"] if STROKE_FONT.match(span["font"])]:
            line["spans"] = [span for span in line["spans"] if not STROKE_FONT.match(span["font"])]
            strokes += [Shape(Box(*span["bbox"]), stroked=True, rectangular=False) for span in drawn]
    return strokes


def read_pictures(source: SourcePage, transform: Transform) -> list[dict[str, Any]]:
    """In the form of PyMuPDF's `get_image_info`, which would interpret the page again."""
    return list(text_page(source, transform, PICTURE_FLAGS).extractIMGINFO())


def _may_have_actual_text(source: SourcePage) -> bool:
    """It needs marked content with properties, in the page's own stream or in one that the page calls or wears."""
    if source.pdf.first_annot or source.pdf.first_widget or source.catalog_has("StructTreeRoot"):
        return True
    content = source.pdf.read_contents()
    return b"BDC" in content or bool(CALLS_STREAM.search(content))


def _contradicts(stated: str, drawn: str) -> bool:
    """Whether /ActualText says something else than glyphs that speak for themselves.

    It is there to spell out ligatures, small capitals and the clusters of shaped scripts, but can hold anything.
    """
    if stated == drawn or NEEDS_SPELLING.search(drawn):
        return False
    return _letters(stated) != _letters(drawn)


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def text_page(source: SourcePage, transform: Transform, flags: int) -> pymupdf.TextPage:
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
    """The quarter turn at which most of the text runs. Vertical writing runs at 90 degrees."""
    counts: Counter[int] = Counter({0: 0})
    for line in lines:
        if (angle := angle_of(line)) % 90 == 0:
            counts[angle] += sum(len(span["chars"]) for span in line["spans"])
    return counts.most_common(1)[0][0]
