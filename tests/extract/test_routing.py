"""Pages are typed, and sent to OCR, by what is on them."""

import pymupdf
import pytest
from pdfs import CODES, PROSE, Sheet


def prose():
    return Sheet().paragraph(72, 100, f"{PROSE} {CODES}")


def remapped(change, codes=CODES):
    """A page whose font reports `change(letter)` for each letter that it draws."""
    sheet, font = Sheet(), pymupdf.Font("tiro")
    sheet.page.insert_font("F0", fontbuffer=font.buffer)
    sheet.text(72, 100, PROSE[:80], font="F0").text(72, 115, codes, font="F0")
    pairs = [
        f"<{font.has_glyph(ord(c)):04x}> <{change(c).encode('utf-16-be').hex()}>" for c in sorted(set(PROSE + codes))
    ]
    cmap = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <0000> <ffff> "
        f"endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap end end"
    )
    xref = sheet.page.get_fonts()[0][0]
    sheet.document.update_stream(int(sheet.document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    return sheet


def causes(page):
    return [request.cause for request in page.ocr_requests]


def shifted(letter):
    return chr((ord(letter) - 97 + 3) % 26 + 97) if letter.islower() else letter


LIES = {
    "private use": lambda c: chr(0xE000 + ord(c)),
    "shifted alphabet": shifted,
    "two digits swapped": lambda c: {"4": "7", "7": "4"}.get(c, c),
    "a digit read as two others": lambda c: {"4": "70"}.get(c, c),
    "two vowels swapped": lambda c: {"a": "e", "e": "a"}.get(c, c),
    "Latin read as Cyrillic": lambda c: chr(ord(c) - 97 + 0x430) if c.islower() else c,
    "Latin read as accented letters": lambda c: chr(ord(c) - 97 + 0xE0) if c.islower() else c,
    "Latin read as Mac Roman": lambda c: bytes([ord(c) + 58]).decode("mac_roman") if c.islower() else c,
    "letters read as signs": lambda c: chr(ord(c) - 97 + 33) if c.islower() else c,
    "Latin read as Han": lambda c: chr(ord(c) + 0x4E00) if c.isalnum() else c,
}


@pytest.mark.parametrize("lie", LIES.values(), ids=LIES)
def test_a_font_map_that_lies_is_not_believed(pipeline, lie):
    page = pipeline.page(remapped(lie), "extract")
    assert (page.page_type, page.words, causes(page)) == ("corrupted_text", [], ["unhealthy_text"])


def test_a_true_font_map_is_believed(pipeline):
    page = pipeline.page(remapped(lambda c: c), "extract")
    assert (page.page_type, causes(page)) == ("born_digital", [])


def test_one_unmapped_glyph_sends_only_its_word_to_ocr(pipeline):
    page = pipeline.page(remapped(lambda c: "\ue001" if c == "F" else c), "extract")
    assert [word.text for word in page.candidates] == ["\ufffdit"]
    assert (page.page_type, len(page.ocr_requests)) == ("born_digital", 1)
    assert page.ocr_requests[0].box.width < 30


def test_a_scan_with_a_stamp_is_a_scan(pipeline):
    page = pipeline.page(prose().scanned().text(400, 820, "Received 3 May, copy 17", 8), "extract")
    assert (page.page_type, causes(page)) == ("scanned", ["scan"])


def test_an_invisible_layer_is_only_a_candidate(pipeline):
    page = pipeline.page(prose().scanned().text(72, 100, "The right shift", render_mode=3), "extract")
    assert (page.page_type, page.words) == ("scanned", [])
    assert [word.text for word in page.candidates] == ["The", "right", "shift"]


def test_a_picture_of_text_is_read_and_a_plain_one_is_not(pipeline):
    sheet = prose().picture(72, 300, 372, 350, Sheet((300, 50)).text(10, 30, CODES[:40]).png())
    sheet.picture(72, 400, 372, 500, Sheet((30, 10)).box(0, 0, 30, 10, fill=(0.4, 0.5, 0.6)).png(72))
    page = pipeline.page(sheet, "extract")
    assert [tuple(map(round, request.box)) for request in page.ocr_requests] == [(72, 300, 372, 350)]


def test_letters_drawn_as_outlines_are_read(pipeline):
    drawing = Sheet().text(72, 400, CODES).page.get_svg_image(text_as_path=True)
    sheet = prose()
    sheet.page.show_pdf_page(
        sheet.page.rect, pymupdf.open("pdf", pymupdf.open("svg", drawing.encode()).convert_to_pdf())
    )
    page = pipeline.page(sheet, "extract")
    assert causes(page) == ["outlines"]
    assert page.ocr_requests[0].box.width > 350


def test_the_marks_of_a_plot_are_not_lettering(pipeline):
    sheet = prose()
    shape = sheet.page.new_shape()
    for index in range(2000):
        shape.draw_circle((100 + index % 50 * 6, 300 + index // 50 * 6), 2)
        shape.finish(fill=(0, 0, 1))
    shape.commit()
    page = pipeline.page(sheet, "extract")
    assert (causes(page), len(page.shapes)) == ([], 1)


@pytest.mark.parametrize("sheet", [Sheet, lambda: Sheet().scanned()], ids=["digital", "scanned"])
def test_an_empty_page_is_blank(pipeline, sheet):
    page = pipeline.page(sheet(), "extract")
    assert (page.page_type, causes(page)) == ("blank", [])


@pytest.mark.parametrize(
    ("sheet", "code"), [(lambda: prose().scanned(), "inked_but_empty"), (lambda: remapped(shifted), "unreadable_text")]
)
def test_without_ocr_a_page_that_needs_it_is_quarantined(pipeline, sheet, code):
    document = pipeline.parse(sheet(), ocr="never")
    assert document.status == "quarantined"
    assert code in [reason.code for reason in document.reasons]


def test_rules_are_whole_whichever_way_they_are_drawn(pipeline):
    sheet = prose().rule(72, 300, 200, 300).rule(200, 300, 400, 300).box(72, 320, 400, 320.7, fill=(0, 0, 0))
    sheet.box(72, 340, 400, 400, stroke=(0, 0, 0)).box(72, 500, 400, 501, fill=(1, 1, 1))
    rules = pipeline.page(sheet, "extract").rules
    level = [(round(rule.x0), round(rule.x1), round(rule.cy)) for rule in rules if rule.width > rule.height]
    assert level == [(72, 400, 300), (72, 400, 320), (72, 400, 340), (72, 400, 400)]
    assert len(rules) == 6


def test_a_formula_sign_that_is_named_after_a_letter_is_known_by_its_shape(pipeline):
    sheet = remapped(lambda c: {"=": "¼", "+": "þ", "(": "ð", ")": "Þ"}.get(c, c), "y = (a + b) and ½ or ¼")
    assert " ".join(word.text for word in pipeline.page(sheet, "extract").words).endswith("y = (a + b) and ½ or ¼")


def test_source_code_full_of_signs_is_not_gibberish(pipeline):
    code = r"\def\@tempa#1{\expandafter\@gobble\string#1}%% \let\@@end\relax \ifx\@empty#2\else"
    page = pipeline.page(Sheet().paragraph(72, 100, code, font="cour"), "extract")
    assert (page.trace.text_health.faults, len(page.words)) == ([], 3)


def test_a_capital_that_is_mapped_to_its_small_letter_is_read_as_printed(pipeline):
    page = pipeline.page(remapped(lambda c: c.lower() if c in "TG" else c), "extract")
    assert " ".join(word.text for word in page.words) == f"{PROSE[:80]} {CODES}"


def test_a_page_that_holds_only_a_drawing_does_not_stop_its_document(pipeline):
    document = pipeline.parse(prose().next_page().box(100, 100, 300, 300, stroke=(0, 0, 0)).rule(72, 500, 500, 500))
    assert (document.status, [page.page_type for page in document.pages]) == ("accepted", ["born_digital"] * 2)


@pytest.mark.parametrize(("arrow", "hook_at", "expected"), [("←", 309.5, "↩"), ("→", 299, "↪")])
def test_an_arrow_with_a_nameless_hook_needs_no_ocr(pipeline, arrow, hook_at, expected):
    sheet = remapped(lambda c: "\ue001" if c == "," else c)
    pieces = [(300, arrow, "symb"), (hook_at, ",", "F0")]
    for x, text, font in sorted(pieces):
        sheet.text(x, 300, text, font=font)
    page = pipeline.page(sheet, "extract")
    assert [word.text for word in page.words + page.candidates if word.box.y0 > 200] == [expected]
    assert not any(request.box.y1 > 200 for request in page.ocr_requests)


def test_a_point_that_only_actual_text_names_stays_in_its_number(pipeline):
    """InDesign may map a full stop to a space and a full stop, and name it in /ActualText."""
    sheet = remapped(lambda c: " ." if c == "." else c, "1540.0 tons")
    xref = sheet.page.get_contents()[-1]
    point = b"%04x" % pymupdf.Font("tiro").has_glyph(ord("."))
    marked = b">]TJ /Span <</ActualText (.)>> BDC [<" + point + b">]TJ EMC [<"
    sheet.document.update_stream(xref, sheet.document.xref_stream(xref).replace(point, marked))
    assert [word.text for word in pipeline.page(sheet, "extract").words][-2:] == ["1540.0", "tons"]
