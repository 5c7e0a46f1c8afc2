"""Glyphs that the file calls by a wrong name are known by their ink."""

import pymupdf
import pytest
from pdfs import PROSE, Sheet


def misnamed(text, names, face="tiro", font_name=None):
    """A page with `text` in an embedded font that reports `names[character]` for some of its glyphs."""
    sheet, font = Sheet(), pymupdf.Font(face)
    xref = sheet.page.insert_font("F0", fontbuffer=font.buffer)
    sheet.page.insert_text((72, 100), text, fontname="F0", fontsize=11)
    document = sheet.document
    for each in (xref, int(document.xref_get_key(xref, "DescendantFonts")[1].strip("[").split()[0])):
        document.xref_set_key(each, "BaseFont", f"/{font_name or 'Text'}")
    pairs = [f"<{font.has_glyph(ord(c)):04x}> <{names.get(c, c).encode('utf-16-be').hex()}>" for c in sorted(set(text))]
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar"
    document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    return sheet


def read(pipeline, sheet):
    page = pipeline.page(sheet.document.tobytes(), "extract")
    return " ".join(word.text for word in page.words), [word.text for word in page.candidates]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sales in FY24³ rose by 3 points", {"³": "3"}),
        ("then x is 0.5, or 1/k", {".": ":", ",": ";", "/": "="}),
        ("so that x = 5; y: 7", {}),
    ],
)
def test_a_glyph_whose_ink_leaves_no_doubt_gets_its_character(pipeline, text, names):
    assert read(pipeline, misnamed(text, names, font_name="CMMI10")) == (text, [])


def test_an_inferior_figure_is_a_subscript(pipeline):
    assert read(pipeline, misnamed("about 2 kg of CO₂", {"₂": "2"}, "cjk")) == ("about 2 kg of CO₂", [])


@pytest.mark.parametrize(
    ("word", "names", "doubted"),
    [("ﬁeld", {"ﬁ": "i"}, "\ufffdeld"), ("oﬀer", {"ﬀ": "f"}, "o\ufffder"), ("work…", {"…": "9"}, "work\ufffd")],
)
def test_a_word_with_a_glyph_that_cannot_be_its_letter_goes_to_ocr(pipeline, word, names, doubted):
    assert read(pipeline, misnamed(f"{PROSE[:60]} {word}", names))[1] == [doubted]


def test_the_ligature_of_t_and_h_is_not_believed_to_be_an_h(pipeline):
    assert read(pipeline, misnamed(f"{PROSE[:60]} ﬄese", {"ﬄ": "h"}))[1] == ["\ufffdese"]


def test_a_ligature_that_is_spelt_out_and_stretched_type_are_believed(pipeline):
    sheet, origin = misnamed("the ﬁrst of its kind", {"ﬁ": "fi"}), pymupdf.Point(72, 200)
    sheet.page.insert_text(origin, "kind", fontname="F0", fontsize=11, morph=(origin, pymupdf.Matrix(4, 1)))
    assert read(pipeline, sheet) == ("the first of its kind kind", [])


def test_a_second_alphabet_of_fixed_pitch_has_no_ligatures(pipeline):
    wide = dict(zip("ｆｉｌｅ", "file", strict=True))
    sheet = misnamed("a little file ｆｉｌｅ", wide, "cjk")
    sheet.document.update_stream(sheet.page.get_contents()[0], b"")
    sheet.text(72, 100, "a little file", font="F0").page.insert_text((72, 130), "ｆｉｌｅ", fontname="F0")
    assert read(pipeline, sheet) == ("a little file file", [])


@pytest.mark.parametrize("font_name", ["WP-MathA", "MathematicalPi-One"])
def test_a_font_that_has_only_signs_is_read_by_its_shapes(pipeline, font_name):
    sheet = misnamed("≤ ° ±", {"≤": "#", "°": "E", "±": "6"}, "symb", font_name)
    assert read(pipeline, sheet) == ("≤ ° ±", [])
