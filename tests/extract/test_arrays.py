"""The arrays of glyphs and of pixels agree with the plain ways of getting the same values."""

import numpy as np
import pymupdf
import pytest
from pdfs import PROSE, Sheet

from pagegate.processors.extract import stext
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.spans import TEXT_FLAGS, text_page
from pagegate.processors.source import PDF, SourceFile
from pagegate.schemas.geometry import IDENTITY, Box


@pytest.fixture
def source():
    sheet = Sheet()
    sheet.paragraph(72, 100, PROSE)
    sheet.text(72, 400, "Größe 12 µm", 20, font="tibo", color=(1, 0, 0))
    sheet.text(72, 430, "slanted", font="tiit")
    sheet.box(500, 800, 600, 850, fill=(0, 0.5, 1))
    return SourceFile(sheet.pdf(), PDF).page(1)


def test_glyphs_read_from_memory_are_those_that_pymupdf_reports(source):
    page = text_page(source, IDENTITY, TEXT_FLAGS)
    spans = [span for block in page.extractRAWDICT()["blocks"] for line in block["lines"] for span in line["spans"]]
    chars = [(char, span) for span in spans for char in span["chars"]]
    glyphs = stext.glyphs_of(page)
    assert glyphs.text == "".join(char["c"] for char, _ in chars)
    assert glyphs.boxes.tolist() == [list(char["bbox"]) for char, _ in chars]
    assert glyphs.origins.tolist() == [list(char["origin"]) for char, _ in chars]
    assert glyphs.sizes.tolist() == [span["size"] for _, span in chars]
    styles = [glyphs.styles[index] for index in glyphs.style]
    assert [(style.font, style.color) for style in styles] == [(span["font"], span["color"]) for _, span in chars]


def test_a_font_says_whether_it_is_bold_or_italic():
    fonts = [pymupdf.Font(name).this for name in ("tiro", "tibo", "tiit")]
    found, _ = stext._fonts(np.array([font.m_internal_value() for font in fonts]))
    assert [font[1:] for font in found] == [(False, False), (True, False), (False, True)]


@pytest.mark.parametrize("struct", ["LINE", "CHAR", "FONT"])
def test_another_layout_of_a_struct_is_an_error(source, monkeypatch, struct):
    fields = [(name, kind) for name, (kind, _) in getattr(stext, struct).fields.items()]
    monkeypatch.setattr(stext, struct, np.dtype([("added", "u4"), *fields], align=True))
    stext._check_layout.cache_clear()
    with pytest.raises(RuntimeError, match=pymupdf.mupdf_version):
        stext.glyphs_of(text_page(source, IDENTITY, TEXT_FLAGS))


def test_the_samples_of_a_box_lie_in_its_window(source):
    ink, random = PageInk(source, IDENTITY, Box(*source.pdf.rect)), np.random.default_rng(1)
    corners = random.uniform(-30, 870, (300, 2))
    boxes = np.hstack((corners, corners + random.uniform(0, 40, (300, 2))))
    rows, columns, on_page = ink.samples(boxes)
    assert 100 < on_page.sum() < 300
    for box, row, across in zip(boxes[on_page], rows[on_page], columns.T[on_page], strict=True):
        inside = np.zeros_like(ink.background, bool)
        inside[ink.window(*box)] = True
        assert inside[row, across].all()
