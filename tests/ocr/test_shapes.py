"""Where the ink overrules an engine that is sure of itself."""

import cv2
import numpy as np
import pymupdf
import pytest
import scans
from pdfs import Sheet

from pagegate.processors.ocr.engine import Glyph
from pagegate.processors.ocr.filtering import is_text
from pagegate.processors.ocr.image.lines import Strip, tight_strip
from pagegate.processors.ocr.text.pieces import OcrLine, Piece
from pagegate.processors.ocr.text.shapes import mended
from pagegate.processors.ocr.text.spaces import find_spaces
from pagegate.schemas.geometry import Box


def strip_of(sheet):
    pixmap = sheet.page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    gray = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
    x, y, width, height = cv2.boundingRect((gray < 150).view(np.uint8))
    return Strip(gray[y : y + height, x : x + width], Box(x, y, x + width, y + height), em=28)


@pytest.mark.parametrize(("printed", "read"), [("9,182.50", "9,182..50"), ("3.5", "3..5"), ("10..25", "10..25")])
def test_a_number_has_as_many_points_as_its_ink(printed, read):
    strip = strip_of(Sheet().text(72, 100, printed))
    assert mended(read, strip, 0, strip.width) == printed


@pytest.mark.parametrize(
    ("sheet", "kept"),
    [(Sheet().rule(72, 100, 72, 140, 1.2), False), (Sheet().text(72, 140, "1", 56), True)],
    ids=["the side of a box", "the number of a chapter"],
)
def test_a_tall_stroke_is_no_figure_one(sheet, kept):
    strip = strip_of(sheet)
    assert is_text(OcrLine(strip, [Piece("1", 0, strip.width, 0.99, None)])) is kept


def test_the_gap_between_the_strokes_of_a_syllable_is_no_space():
    letters = [Glyph("이", 14, 1.0), Glyph("상", 52, 1.0)]
    assert find_spaces(letters, [], [(0, 17), (24, 27), (37, 70)], 32, True) == (letters, [])


def test_the_room_beside_a_typewriters_hyphen_is_no_space():
    text = "at a b LM -22"
    places = [index - (index > 9) for index, character in enumerate(text) if character != " "]
    letters = [Glyph(character, 20 * at + 10, 1.0) for character, at in zip(text.replace(" ", ""), places, strict=True)]
    runs = [(20 * at + (6 if at == 9 else 2), 20 * at + (14 if at == 9 else 18)) for at in places]
    assert [index for index, _, _ in find_spaces(letters, [2, 3, 4, 6], runs, 30, True)[1]] == [2, 3, 4]


def test_a_round_icon_is_no_circled_figure():
    figure, icon = Sheet((30, 30)).text(5, 22, "④", 16), Sheet((30, 30))
    icon.page.draw_circle((15, 15), 8)
    icon.page.draw_polyline([(11, 17), (15, 11), (19, 17)], fill=(0, 0, 0))
    strips = (tight_strip(scans.pixels(sheet), 0, 0, 40) for sheet in (figure, icon))
    assert [mended("④", strip, 0, strip.width) for strip in strips] == ["④", ""]
