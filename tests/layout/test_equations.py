import io

import numpy as np
import pymupdf
import pytest
from elements import of_type, searchable
from pdfs import CODES, PROSE, Sheet
from PIL import Image

from pagegate.processors.layout.formula_ink import loses_levels


def inline(before, top, bottom, after, size=7, bar=True):
    """A line of text with a stacked fraction in it."""
    sheet = Sheet().text(72, 100, before)
    left = 73 + pymupdf.get_text_length(before, fontsize=11)
    widths = [pymupdf.get_text_length(term, fontsize=size) for term in (top, bottom)]
    for term, width, y in zip((top, bottom), widths, (95.8, 98 + 0.8 * size), strict=True):
        sheet.text(left + (max(widths) - width) / 2, y, term, size)
    if bar:
        sheet.rule(left, 97, left + max(widths), 97, width=0.4)
    return sheet.text(left + max(widths) + 1, 100, after)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("Drill 2", "3", "4", " inch deep"), "Drill 2 3/4 inch deep"),
        (("Use a ", "15", "16", "-inch socket"), "Use a 15/16-inch socket"),
        (("so that ", "1", "2n", "x is small"), "so that 1/(2n) x is small"),
        (("it is ", "a+b", "2", "."), "it is (a+b)/2."),
        (("", "1", "2", " turn to the left"), "1/2 turn to the left"),
    ],
)
def test_a_stacked_fraction_in_a_sentence_is_written_along_its_line(pipeline, parts, expected):
    assert searchable(pipeline.parse(inline(*parts))) == [expected]


def test_tolerances_set_one_over_the_other_are_no_fraction(pipeline):
    page = pipeline.page(inline("Length 20", "3", "4", " mm", bar=False), "extract")
    assert "/" not in "".join(word.text for word in page.words)


def test_a_sum_under_a_rule_is_no_fraction(pipeline):
    sheet = Sheet().text(72, 100, "Parts").text(200, 100, "120").rule(200, 103, 219, 103).text(200, 114, "560")
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["Parts", "120", "560"]


def test_a_fraction_whose_bar_is_typed_as_dashes_is_read_as_one(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(238, 168, "running time")
    sheet.text(140, 180, f"Availability = {'-' * 36} × 100").text(211, 192, "running time + downtime")
    document = pipeline.parse(sheet.paragraph(72, 230, CODES))
    assert of_type(document, "equation") == ["Availability = (running time)/(running time + downtime) × 100"]


def test_what_lies_under_a_root_is_bracketed(pipeline):
    sheet = Sheet().text(72, 100, "The side is")
    sheet.text(130, 100, "√", font="symb").text(136.5, 100, "a + b").rule(136, 90.2, 162, 90.2, 0.4)
    assert searchable(pipeline.parse(sheet.text(165, 100, "+ 1 at most."))) == ["The side is √(a + b) + 1 at most."]


def test_a_sign_that_only_its_tex_name_explains_is_read(pipeline):
    sheet = Sheet().text(72, 100, "the total # x of # y #", font="tiro")
    encoding = "<</Differences [35 /summationtext]>>"
    sheet.document.xref_set_key(sheet.page.get_fonts()[0][0], "Encoding", encoding)
    assert [word.text for word in pipeline.page(sheet, "extract").words][2] == "∑"


def displayed(pipeline, sheet):
    document = pipeline.parse(sheet.paragraph(72, 100, PROSE).paragraph(72, 240, CODES))
    assert searchable(document)[::2] == [PROSE, CODES]
    (equation,) = (element for element in document.elements if element.type == "equation")
    return equation


def fraction(sheet, x, top, bottom, width):
    for term, y in ((top, 174), (bottom, 188)):
        sheet.text(x + (width - pymupdf.get_text_length(term, fontsize=11)) / 2, y, term)
    return sheet.rule(x, 177.2, x + width, 177.2, width=0.4)


def test_the_limits_of_a_sum_follow_its_sign_and_its_box_holds_them(pipeline):
    sheet = Sheet().text(220, 180, "s =").text(240, 183, "∑", 16, font="symb").text(241, 193, "i=1", 7)
    equation = displayed(pipeline, sheet.text(244, 168, "n", 7).text(255, 180, "x").text(260.6, 182.5, "i", 7))
    assert equation.text == "s = ∑_(i=1)^n x_i"
    _, top, _, height = equation.bbox.normalized
    assert top * sheet.page.rect.height < 165 and (top + height) * sheet.page.rect.height > 192


def test_two_fractions_whose_bars_nearly_meet_stay_two(pipeline):
    sheet = fraction(fraction(Sheet().text(220, 180, "y ="), 238, "1", "2", 7), 247.4, "a", "b + c", 25)
    assert displayed(pipeline, sheet).text == "y = 1/2 a/(b + c)"


def test_a_formula_is_read_by_its_places_in_whatever_order_it_was_drawn(pipeline):
    sheet = Sheet().text(263.8, 175.5, "2", 7).text(258, 180, "x", font="tiit").text(220, 180, "y", font="tiit")
    sheet.text(241, 174, "1").text(241, 188, "2").rule(240, 177.2, 248, 177.2, width=0.4)
    assert (
        displayed(pipeline, sheet.text(229, 180, "=", font="symb").text(250, 180, "+", font="symb")).text
        == "y = 1/2 + x²"
    )


def test_a_bar_that_is_a_glyph_makes_a_fraction_and_no_matrix(pipeline):
    sheet = Sheet().text(215, 180, "y =").text(249, 173, "T").text(249, 188, "K").text(247, 180, "―")
    for x, pieces in ((238, "⎛⎝"), (262, "⎞⎠")):
        sheet.text(x, 175, pieces[0], font="symb").text(x, 186, pieces[1], font="symb")
    assert displayed(pipeline, sheet).text.replace(" ", "") == "y=(T/K)"


def test_the_rows_of_a_matrix_are_parted_by_semicolons(pipeline):
    sheet = Sheet().text(215, 180, "A =")
    for x, pieces in ((238, "⎛⎝"), (275, "⎞⎠")):
        sheet.text(x, 175, pieces[0], font="symb").text(x, 186, pieces[1], font="symb")
    sheet.text(246, 174, "1").text(265, 174, "2").text(246, 187, "3").text(265, 187, "4")
    assert displayed(pipeline, sheet).text == "A = (1, 2; 3, 4)"


def test_a_formula_with_a_row_that_cannot_be_placed_is_not_searchable(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(240, 180, "r = max (a + t) for k").text(254, 189, "1 = t = n", 7)
    document = pipeline.parse(sheet.paragraph(72, 220, CODES))
    assert len(of_type(document, "equation")) == 1
    assert searchable(document) == [PROSE, CODES]


def test_the_cells_of_a_table_beside_a_formula_make_no_fraction(pipeline):
    sheet = Sheet().text(72, 100, "p").text(80, 100, "=", font="symb").text(90, 100, "1")
    for row, number in enumerate(("239", "178", "139", "146")):
        top = 104 + 15 * row
        sheet.text(74, top + 11, number).rule(72, top, 94, top, width=0.4)
    assert "/" not in "".join(word.text for word in pipeline.page(sheet, "extract").words)


@pytest.mark.parametrize(
    ("reading", "lost"),
    [("y = 1/2 x - 50", False), ("y = 1x - 50", True), ("y 1/2 x - 50", True), ("y = 1/2 x 50", True)],
)
def test_what_ocr_read_of_a_formula_is_held_against_its_ink(reading, lost):
    formula = Sheet((120, 30)).text(2, 20, "y = ", 14).text(31, 12, "1", 9).text(31, 25, "2", 9)
    formula.rule(29, 15.5, 38, 15.5, width=0.6).text(42, 20, "x - 50", 14)
    pixels = np.array(Image.open(io.BytesIO(formula.png(144))).convert("RGB"))
    assert loses_levels(reading, pixels) is lost


def test_a_negative_amount_is_no_equations_number(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 180, "Change in balance").text(480, 180, "(28)")
    assert not of_type(pipeline.parse(sheet), "equation")
