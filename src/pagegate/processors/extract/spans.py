"""Runs a page through MuPDF's text device, for its glyphs and for the places of its pictures."""

import re
import unicodedata
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagegate.processors.extract.arrays import group_boxes, group_starts, to_boxes
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.stext import glyphs_of
from pagegate.processors.source import SourcePage, ignore_text
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.page import Shape

# With accurate boxes a character's box is as tall as its glyph's ink, and as wide as its advance.
TEXT_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_ACCURATE_BBOXES
PICTURE_FLAGS = mupdf.FZ_STEXT_CLIP | mupdf.FZ_STEXT_PRESERVE_IMAGES
NEEDS_SPELLING = re.compile("[\u0590-\u109f\u1780-\u17ff\ue000-\uf8ff\ufffd\x00-\x08]")
"""Shaped scripts, and glyphs with no character of their own."""
STROKE_FONT = re.compile(r"XY(?:DASH|LINE|CIRC|BSQL|[AB]TIP|(?:CM|EU|LU)[AB]T)|LINEW?10|LCIRCLEW?10")
"""TeX draws diagrams with fonts of line segments and arrowheads, whose glyphs report arbitrary letters."""


def read_glyphs(source: SourcePage, transform: Transform) -> Glyphs:
    text = text_page(source, transform, TEXT_FLAGS)
    if not source.inventory.has_actual_text:
        return glyphs_of(text)
    drawn = text_page(source, transform, TEXT_FLAGS | mupdf.FZ_STEXT_IGNORE_ACTUALTEXT)
    if (stated := text.extractText()) == (shown := drawn.extractText()):
        return glyphs_of(text)
    return glyphs_of(drawn) if _contradicts(stated, shown) else _with_boxes(glyphs_of(text), glyphs_of(drawn))


def take_strokes(glyphs: Glyphs) -> tuple[Glyphs, list[Shape]]:
    """The glyphs that are text, and as shapes those that are pieces of a drawing."""
    drawn = glyphs.styled(lambda style: STROKE_FONT.match(style.font))
    if not drawn.any():
        return glyphs, []
    boxes = to_boxes(group_boxes(glyphs.boxes[drawn], group_starts(glyphs.span[drawn])))
    return glyphs.only(~drawn), [Shape(box, stroked=True, rectangular=False) for box in boxes]


def read_pictures(source: SourcePage, transform: Transform) -> list[dict[str, Any]]:
    """In the form of PyMuPDF's `get_image_info`, which would interpret the page again."""
    if not source.inventory.has_pictures:
        return []
    return list(text_page(source, transform, PICTURE_FLAGS, text=False).extractIMGINFO())


def _contradicts(stated: str, drawn: str) -> bool:
    """Whether /ActualText has other letters than the glyphs, where those are mapped and need no shaping.

    It is there to spell out ligatures, small capitals and the clusters of shaped scripts, but can hold anything.
    """
    if NEEDS_SPELLING.search(drawn):
        return False
    return _letters(stated) != _letters(drawn)


def _with_boxes(stated: Glyphs, drawn: Glyphs) -> Glyphs:
    """MuPDF may give a character of /ActualText no width, and take the glyph that it stands for as a space.

    Such a character gets that glyph's box.
    """
    flat = stated.boxes[:, 0] == stated.boxes[:, 2]
    rows = np.flatnonzero(flat[:-1] & stated.inferred[1:] & ~stated.spaces[:-1])
    inked = np.flatnonzero((drawn.boxes[:, 2:] > drawn.boxes[:, :2]).all(axis=1))
    at = dict(zip(map(tuple, drawn.origins[inked].round(1).tolist()), inked.tolist(), strict=True))
    for row, origin in zip(rows.tolist(), stated.origins[rows].round(1).tolist(), strict=True):
        if (glyph := at.get(tuple(origin))) is not None:
            stated.boxes[row] = drawn.boxes[glyph]
    return stated


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def text_page(source: SourcePage, transform: Transform, flags: int, *, text: bool = True) -> pymupdf.TextPage:
    area = transform.box(Box(*source.pdf.rect))
    text_page = mupdf.FzStextPage(mupdf.FzRect(*area))
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    if not text:
        ignore_text(device)
    source.run(device, transform, area)
    return pymupdf.TextPage(text_page)


def main_direction(glyphs: Glyphs) -> int:
    """The quarter turn at which most of the text runs."""
    return 90 * int(np.bincount(glyphs.angles, minlength=360)[::90].argmax())
