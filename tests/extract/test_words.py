"""Text comes out as a reader would copy it."""

import re

import pymupdf
import pytest
from pdfs import PROSE, Sheet


def texts(pipeline, sheet):
    return [word.text for word in pipeline.page(sheet, "extract").words]


def pieces(*parts):
    """Text set piece by piece on one line. A part is its text, its size and its rise."""
    sheet, x = Sheet(), 72
    for text, size, rise in parts:
        sheet.text(x, 100 - rise, text, size)
        x += pymupdf.get_text_length(text, fontsize=size)
    return sheet


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([("about 10", 11, 0), ("6", 7, 4), (" cells", 11, 0)], ["about", "10⁶", "cells"]),
        ([("10", 11, 0), ("-3", 7, 5), (" m", 11, 0)], ["10⁻³", "m"]),
        ([("H", 11, 0), ("2", 7, -2), ("O", 11, 0)], ["H₂O"]),
        ([("4", 7, 4), ("See below", 11, 0)], ["⁴See", "below"]),
        ([("the 21", 11, 0), ("st", 7, 4), (" day", 11, 0)], ["the", "21st", "day"]),
        ([("costs 90", 11, 0), ("2", 11, 4), (" now", 11, 0)], ["costs", "90²", "now"]),
        ([("S", 14, 0), ("MALL 12", 10, 0)], ["SMALL", "12"]),
    ],
)
def test_raised_and_lowered_characters_do_not_change_a_number(pipeline, parts, expected):
    assert texts(pipeline, pieces(*parts)) == expected


@pytest.mark.parametrize("offset", [0, 0.3, 1.0])
def test_overprinted_text_is_read_once(pipeline, offset):
    sheet = Sheet()
    for step in range(3):
        sheet.text(72 + offset * step / 2, 100 + offset * step / 2, "Coffee 1100 committee", 14)
    assert texts(pipeline, sheet) == ["Coffee", "1100", "committee"]


def test_overprinting_letter_by_letter_is_read_once(pipeline):
    sheet, x = Sheet(), 72
    for letter in "Bill 1100":
        sheet.text(x, 100, letter, 14).text(x + 0.4, 100, letter, 14)
        x += pymupdf.get_text_length(letter, fontsize=14)
    assert texts(pipeline, sheet) == ["Bill", "1100"]


def stroked(text, size=11, drop=0.0, length=0.3):
    """As TeX sets it: each underscore is a stroke."""
    sheet, x = Sheet(), 72
    for piece in re.split("(_)", text):
        if piece == "_":
            sheet.rule(x + 0.06 * size, 99.8 + drop, x + (0.06 + length) * size, 99.8 + drop, 0.4)
            x += (0.06 + length) * size
        elif piece:
            sheet.text(x, 100, piece, size)
            x += pymupdf.get_text_length(piece, fontsize=size)
    return sheet


@pytest.mark.parametrize("size", [8, 11, 20])
@pytest.mark.parametrize("text", ["set max_flow_rate now", "call __init__ and _stop or EU_ alone"])
def test_a_drawn_underscore_is_typed(pipeline, text, size):
    assert texts(pipeline, stroked(text, size)) == text.split()


@pytest.mark.parametrize("options", [{"drop": 1.6}, {"drop": -3}, {"length": 1.5}])
def test_an_underline_a_tick_or_a_blank_is_no_underscore(pipeline, options):
    assert texts(pipeline, stroked("max_flow", **options)) == ["max", "flow"]


@pytest.mark.parametrize("font", ["XYDASH-Medium", "LINE10"])
def test_a_line_that_tex_draws_with_glyphs_is_no_text(pipeline, font):
    sheet = Sheet().text(200, 200, "CCCCCC", font="cour")
    sheet.document.xref_set_key(sheet.page.get_fonts()[0][0], "BaseFont", f"/{font}")
    assert texts(pipeline, sheet.text(239.6, 200, "12")) == ["12"]


def test_ligatures_are_spelt_out(pipeline):
    assert texts(pipeline, Sheet().text(72, 100, "oﬃce ﬂow ﬁt", font="tiro")) == ["office", "flow", "fit"]


def test_a_ligature_that_only_its_glyph_name_explains_is_spelt_out(pipeline):
    sheet = Sheet().text(72, 100, "a#er #e", font="tiro")
    sheet.document.xref_set_key(sheet.page.get_fonts()[0][0], "Encoding", "<</Differences [35 /f_l]>>")
    assert texts(pipeline, sheet) == ["afler", "fle"]


def test_an_accent_set_over_its_letter_is_composed(pipeline):
    sheet = Sheet().text(72, 100, "Caf").text(89.9, 100, "´").text(89.1, 100, "e noir")
    assert texts(pipeline, sheet) == ["Café", "noir"]


def test_a_spaced_out_heading_is_closed_up_but_a_row_of_letters_is_not(pipeline):
    sheet, x = Sheet(), 72
    for letter in "SAFETY NOTES":
        sheet.text(x, 100, letter.strip(), 14)
        x += pymupdf.get_text_length(letter, fontsize=14) + 4
    for column, letter in enumerate("ABCDE"):
        sheet.text(72 + 20 * column, 200, letter)
    assert texts(pipeline, sheet) == ["SAFETY", "NOTES", *"ABCDE"]


def test_right_to_left_words_are_in_reading_order(pipeline):
    sheet = Sheet()
    sheet.page.insert_htmlbox((72, 72, 400, 120), '<p dir="rtl">שלום עולם גדול</p>')
    assert texts(pipeline, sheet) == ["שלום", "עולם", "גדול"]


def test_styles_are_kept(pipeline):
    sheet = Sheet().text(72, 100, "bold", font="hebo").text(72, 130, "slanted", font="tiit")
    words = pipeline.page(sheet.text(72, 160, "code", font="cour"), "extract").words
    assert [(w.bold, w.italic, w.mono) for w in words] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def test_a_form_value_is_text(pipeline):
    sheet, field = Sheet().text(72, 100, "Ticket:"), pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "ticket", "TK-9034"
    field.rect = pymupdf.Rect(120, 88, 260, 104)
    sheet.page.add_widget(field)
    page = pipeline.page(sheet, "extract")
    assert ([word.text for word in page.words], page.page_type) == (["Ticket:", "TK-9034"], "form_table")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_turned_and_cropped_page_is_read_upright_and_its_boxes_lie_on_the_ink(pipeline, rotation):
    sheet = Sheet().text(150, 200, "Landmark", 20).paragraph(100, 400, PROSE, width=300)
    sheet.page.set_cropbox(pymupdf.Rect(50, 80, 500, 700))
    sheet.page.set_rotation(rotation)
    page = pipeline.page(sheet, "extract")
    word = page.words[0]
    assert (word.text, word.angle, round(word.box.x0)) == ("Landmark", 0, 100)

    x, y, width, height = page.locate(word.box).normalized
    shown = pymupdf.Rect(x * page.width, y * page.height, (x + width) * page.width, (y + height) * page.height)
    assert shown in (sheet.page.search_for("Landmark")[0] * sheet.page.rotation_matrix) + (-1, -1, 1, 1)
    left, bottom, _, top = page.locate(word.box).pdf_points
    assert (left, bottom, top) == pytest.approx((150, 842 - 204, 842 - 184), abs=0.1)


def test_a_space_drawn_elsewhere_does_not_part_a_word(pipeline):
    sheet = Sheet()
    sheet.text(72, 100, "Issues")
    sheet.text(72, 300, " ")
    sheet.text(72 + pymupdf.get_text_length("Issues", fontsize=11), 100, ":")
    assert texts(pipeline, sheet) == ["Issues:"]


def test_the_space_of_a_blank_line_does_not_lift_the_next_line(pipeline):
    sheet = Sheet().text(72, 92.5, " ", 12).text(72, 100, "Scope of work", 12)
    assert [round(word.box.y1) for word in pipeline.page(sheet, "extract").words] == [102] * 3


def test_scripts_that_are_drawn_after_their_line_take_their_places(pipeline):
    parts = [("Mix H", 11, 0), ("2", 7, -2), ("O and CO", 11, 0), ("2", 7, -2), (" on 5 m", 11, 0), ("3", 7, 4)]
    starts = [72 + sum(pymupdf.get_text_length(text, fontsize=size) for text, size, _ in parts[:n]) for n in range(6)]
    sheet = Sheet()
    for x, (text, size, rise) in sorted(zip(starts, parts, strict=True), key=lambda part: -part[1][1]):
        sheet.text(x, 100 - rise, text, size)
    assert texts(pipeline, sheet) == ["Mix", "H₂O", "and", "CO₂", "on", "5", "m³"]


def test_small_text_that_lies_across_a_line_gives_it_no_letters(pipeline):
    sheet = Sheet().text(72, 100, "Drivers for value", 16).text(300, 300, "Aside").text(90, 103, "Corporate tale", 9)
    assert texts(pipeline, sheet) == ["Drivers", "for", "value", "Aside", "Corporate", "tale"]


@pytest.mark.parametrize(("left", "right", "font"), [("−", "0.5", "tiro"), ("≤", "40", "tiro"), ("約", "18", "japan")])
def test_a_thin_space_after_a_sign_or_an_ideograph_is_a_space(pipeline, left, right, font):
    width = pymupdf.Font(font).text_length(left, 11)
    sheet = Sheet().text(72, 100, left, font=font).text(72 + width + 0.25 * 11, 100, right)
    assert texts(pipeline, sheet) == [left, right]


@pytest.mark.parametrize(("back", "down"), [(6.5, 0), (-0.5, 6)])
def test_text_that_overruns_its_cell_stays_apart_from_the_next_in_the_same_font(pipeline, back, down):
    end = 72 + pymupdf.get_text_length("unwrapdiff(1)")
    sheet = Sheet().text(72, 100, "unwrapdiff(1)").text(end - back, 100 + down, "demangle patches")
    assert texts(pipeline, sheet) == ["unwrapdiff(1)", "demangle", "patches"]


@pytest.mark.parametrize(("length", "expected"), [(6.4, "≥"), (16, ">")])
def test_a_sign_that_is_underlined_alone_is_completed(pipeline, length, expected):
    sheet = Sheet().text(72, 100, "mink").text(100, 100, "> 5").rule(100, 101.2, 100 + length, 101.2)
    assert texts(pipeline, sheet) == ["mink", expected, "5"]


@pytest.mark.parametrize(("sign", "font", "expected"), [("≤", "symb", "≤"), ("ℵ", "symb", "\ufffc")])
def test_a_sign_that_is_drawn_as_an_outline_between_words_is_read_or_marked(pipeline, sign, font, expected):
    glyph = Sheet((12, 16)).text(0, 12, sign, font=font).page.get_svg_image(text_as_path=True)
    outline = pymupdf.open("pdf", pymupdf.open("svg", glyph.encode()).convert_to_pdf())
    sheet = Sheet().text(72, 100, "while").text(112, 100, "25 or less")
    sheet.page.show_pdf_page(pymupdf.Rect(101, 88, 113, 104), outline)
    assert texts(pipeline, sheet) == ["while", expected, "25", "or", "less"]
