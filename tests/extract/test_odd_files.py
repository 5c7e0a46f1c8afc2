"""Sound files that MuPDF reports in misleading ways."""

import zlib

import pymupdf
import pytest
from pdfs import PROSE, Sheet

from pagegate.processors.source import PDF, SourceFile, forget_pictures, loaded_font
from pagegate.schemas.geometry import IDENTITY, Box, Transform


def columns(*texts):
    sheet = Sheet()
    for column, text in enumerate(texts):
        for row, character in enumerate(text):
            sheet.page.insert_text((500 - 24 * column, 100 + 14 * row), character, fontname="japan", fontsize=14)
    return sheet


def test_columns_are_read_from_the_right_without_their_ruby(pipeline):
    sheet = columns("作業の前に必ず電源を切り、圧力が下がる", "まで十分間待ってから弁を開いてください。")
    for row, character in enumerate("でんげん"):
        sheet.page.insert_text((514, 192 + 7 * row), character, fontname="japan", fontsize=7)
    document = pipeline.parse(sheet)
    [element] = document.elements
    assert element.text == "作業の前に必ず電源を切り、圧力が下がるまで十分間待ってから弁を開いてください。"
    assert document.status == "accepted" and element.bbox.normalized[0] > 0.75


def test_columns_beside_level_text_keep_their_order(pipeline):
    sheet = columns("電源を切り圧力が下がる", "まで十分間待つ").paragraph(72, 100, PROSE, width=300)
    assert "電源を切り圧力が下がるまで十分間待つ" in [element.text for element in pipeline.parse(sheet).elements]


def test_a_hyphen_that_is_drawn_stays_though_the_font_calls_it_soft(pipeline):
    sheet = Sheet()
    xref = sheet.page.insert_font("own", fontbuffer=pymupdf.Font("tiro").buffer)
    sheet.page.insert_text((72, 100), "Valid 2017-2021", fontname="own")
    glyphs = {f"<{pymupdf.Font('tiro').has_glyph(ord(each)):04x}>": each for each in "Valid 2017-"}
    pairs = " ".join(f"{glyph} <{ord(each.replace('-', chr(0xAD))):04x}>" for glyph, each in glyphs.items())
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange {len(glyphs)} beginbfchar {pairs} endbfchar"
    sheet.document.update_stream(int(sheet.document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    assert [word.text for word in pipeline.page(sheet.document.tobytes(), "extract").words] == ["Valid", "2017-2021"]


def test_type3_glyphs_that_are_drawn_as_paths_are_text(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    document = sheet.document

    def stream(content):
        document.update_object(xref := document.get_new_xref(), "<<>>")
        document.update_stream(xref, content)
        return xref

    # A stroke that inherits the page's line width cannot be cached as a glyph.
    glyph = stream(b"600 0 d0 100 0 m 100 700 l 500 0 l 500 700 l S")
    font = (
        "<</Type/Font/Subtype/Type3/Name/T3/FontBBox[0 0 600 700]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 78"
        f"/LastChar 78/Widths[600]/Encoding<</Differences[78/N]>>/CharProcs<</N {glyph} 0 R>>>>"
    )
    document.update_object(xref := document.get_new_xref(), font)
    resources = int(document.xref_get_key(sheet.page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, "Font/T3", f"{xref} 0 R")
    last = sheet.page.get_contents()[-1]
    document.update_stream(last, document.xref_stream(last) + b" 80 w BT /T3 12 Tf 72 600 Td (NNN) Tj ET")
    page = pipeline.page(document.tobytes(), "extract")
    assert (page.words[-1].text, page.shapes, page.ocr_requests) == ("NNN", [], [])


@pytest.mark.parametrize("cut, problems", [(3, []), (40, ["page_unrendered"])])
def test_a_stream_that_lacks_only_its_checksum_is_whole(pipeline, cut, problems):
    sheet = Sheet().paragraph(72, 100, PROSE)
    sheet.page.clean_contents()
    document, [xref] = sheet.document, sheet.page.get_contents()
    document.update_stream(xref, zlib.compress(document.xref_stream(xref))[:-cut], compress=False)
    document.xref_set_key(xref, "Filter", "/FlateDecode")
    assert [problem.code for problem in pipeline.page(document.tobytes(), "extract").problems] == problems


def test_forgetting_pictures_restores_their_pixels_and_keeps_the_fonts():
    sheet = Sheet().paragraph(72, 100, PROSE).scanned().text(72, 60, "Received")
    page = SourceFile(sheet.pdf(), PDF).page(1)
    [xref] = page.fonts_in_use = {font[0] for font in page.fonts}
    area = Box(*page.pdf.rect)
    first = page.render(IDENTITY, area)
    page.render(Transform(a=3, d=3), Transform(a=3, d=3).box(area))
    with loaded_font(page.document, xref) as (_, before):
        forget_pictures()
        with loaded_font(page.document, xref) as (_, after):
            assert int(after.this) == int(before.this)
    assert (page.render(IDENTITY, area) == first).all()
