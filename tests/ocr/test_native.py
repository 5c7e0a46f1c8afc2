"""Native text and OCR on one page."""

import pymupdf
import pytest
import scans
from msgspec.structs import replace
from pdfs import CODES, PROSE, Sheet

from pagegate.processors.ocr import native, ocr
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import OcrRequest, PageContent, Word

SIZE = (420, 300)


def words(page, source=None):
    return " ".join(word.text for word in page.words if source in (None, word.source))


def with_layer(shown, hidden):
    return Sheet(SIZE).paragraph(40, 60, shown, 340).scanned().paragraph(40, 60, hidden, 340, render_mode=3)


def test_text_in_a_picture_joins_the_native_text(pipeline):
    picture = Sheet((360, 60)).paragraph(10, 20, CODES, 330).png()
    page = pipeline.page(Sheet(SIZE).paragraph(40, 60, PROSE, 340).picture(30, 150, 390, 210, picture), until="ocr")
    assert (page.page_type, words(page, "native"), words(page, "ocr")) == ("hybrid", PROSE, CODES)
    assert page.pictures == []


def test_a_photograph_gives_no_text_and_stays_a_picture(pipeline):
    sheet = Sheet(SIZE).paragraph(40, 40, PROSE, 340).picture(80, 100, 332, 280, scans.saved(scans.photograph()))
    page = pipeline.page(sheet, until="ocr")
    assert (page.page_type, words(page), len(page.pictures), page.problems) == ("born_digital", PROSE, 1, [])


def test_a_label_on_a_photograph_is_read(pipeline):
    labelled = Sheet((252, 180)).picture(0, 0, 252, 180, scans.saved(scans.photograph() // 2))
    labelled.text(60, 100, "Cooling tower", 16, "hebo", color=(1, 1, 1))
    page = pipeline.page(Sheet(SIZE).paragraph(40, 40, PROSE, 340).picture(80, 100, 332, 280, labelled.png()), "ocr")
    assert (words(page, "ocr"), len(page.pictures)) == ("Cooling tower", 1)


def test_a_stamp_on_a_turned_scan_is_kept_where_it_is(pipeline):
    sheet = Sheet(SIZE).paragraph(40, 60, PROSE, 340).scanned(turn=180).text(40, 30, "Received 4 May")
    page = pipeline.page(sheet, until="ocr")
    assert (words(page, "native"), words(page, "ocr")) == ("Received 4 May", PROSE)
    x, y, *_ = page.locate(page.words[0].box).normalized
    assert (x * SIZE[0], y * SIZE[1]) == pytest.approx((40, 21), abs=2)


def test_an_old_ocr_layer_that_agrees_is_not_doubled(pipeline):
    page = pipeline.page(with_layer(CODES, CODES), until="ocr")
    assert (words(page), page.trace.decisions) == (CODES, [])


def test_the_picture_beats_an_old_layer_and_the_loser_is_kept(pipeline):
    page = pipeline.page(with_layer(PROSE, PROSE.replace("pump", "purnp")), until="ocr")
    assert words(page) == PROSE
    assert [(each.chosen, each.source, each.alternatives) for each in page.trace.decisions] == [
        ("pump", "ocr", ["purnp"])
    ]


@pytest.mark.parametrize(("shown", "hidden"), [("E417", "E411"), ("80", "30")])
def test_a_layer_that_differs_in_a_critical_token_quarantines(pipeline, shown, hidden):
    document = pipeline.parse(with_layer(CODES, CODES.replace(shown, hidden)))
    (clash,) = [token for token in document.pages[0].trace.critical_tokens if token.status == "clash"]
    assert [candidate.split()[0] for candidate in clash.candidates] == [shown, hidden]
    assert document.status == "quarantined"


def test_healthy_native_text_wins_when_ocr_is_forced(pipeline):
    page = pipeline.page(Sheet(SIZE).paragraph(40, 60, f"{PROSE} {CODES}", 340), until="ocr", ocr="always")
    assert (words(page), words(page, "ocr"), page.page_type) == (f"{PROSE} {CODES}", "", "born_digital")


def test_only_the_cropped_part_is_read(pipeline):
    scan = Sheet(SIZE).paragraph(40, 60, PROSE, 340).paragraph(40, 220, CODES, 340).scanned()
    assert words(pipeline.page(scan, until="ocr", crop=[0, 0.6, 1, 0.4])) == CODES


def test_only_the_broken_word_is_replaced_and_it_keeps_its_place(pipeline):
    sheet = Sheet(SIZE).paragraph(40, 60, PROSE, 340)
    job, page = pipeline.job(sheet), pipeline.page(sheet, until="extract")
    broken = [word for word in page.words if word.text in ("shift", "inlet")]
    page.words = [word for word in page.words if word not in broken]
    page.candidates = [replace(word, text=word.text.replace("i", "\ufffd")) for word in broken]
    page.ocr_requests = [OcrRequest(Box.around(word.box for word in broken).padded(9, 2), "unhealthy_text")]

    ocr(page, job, pipeline.context)

    assert (words(page), words(page, "ocr")) == (PROSE, "shift inlet")
    assert [word.box for word in page.words if word.source == "ocr"] == [word.box for word in broken]


def test_a_broken_word_that_cannot_be_read_is_a_doubtful_token_in_its_place(pipeline, monkeypatch):
    sheet = Sheet(SIZE).paragraph(40, 60, PROSE, 340)
    job, page = pipeline.job(sheet), pipeline.page(sheet, until="extract")
    (broken,) = [word for word in page.words if word.text == "operator"]
    page.words.remove(broken)
    page.candidates, page.ocr_requests = [broken], [OcrRequest(broken.box.padded(2), "unhealthy_text")]
    for reader in (pipeline.context.ocr.builtin, pipeline.context.ocr.recognizer("en", None)):
        monkeypatch.setattr(reader, "read", lambda lines, _: [[] for _ in lines])

    ocr(page, job, pipeline.context)

    assert (words(page), page.problems) == (PROSE.replace("operator", "\ufffd"), [])
    assert [(token.status, token.bbox) for token in page.trace.critical_tokens] == [
        ("doubtful", page.locate(broken.box))
    ]


@pytest.mark.parametrize(("confidence", "kept"), [(0.95, "STOP"), (0.8, "\ufffc")])
def test_a_key_that_is_read_unsurely_leaves_an_icon(confidence, kept):
    page, box = PageContent(1, width=400, height=300), Box(40, 40, 66, 50)
    read = Word("STOP", box, 10, 1, source="ocr", confidence=confidence)
    native.merge(page, [Word("\ufffd", box, 10, 0)], [read], {}, same_ink=True)
    assert ([word.text for word in page.words], page.trace.critical_tokens) == ([kept], [])


@pytest.mark.parametrize(("read", "kept"), [("≤", "≤"), ("S", "5")])
def test_a_sign_that_the_text_layer_gives_as_a_figure_is_taken_from_ocr(read, kept):
    page, box = PageContent(1, width=400, height=300), Box(40, 40, 46, 50)
    page.words = [Word("5", box, 10, 0)]
    native.merge(page, [], [Word(read, box, 10, 1, source="ocr", confidence=0.95)], {}, same_ink=True)
    assert words(page) == kept


def enciphered(*lines):
    """A page whose text font reports other letters and digits than it draws."""
    sheet, font = Sheet((520, 300)), pymupdf.Font("tiro")
    xref = sheet.page.insert_font("F0", fontbuffer=font.buffer)
    for row, line in enumerate(lines):
        sheet.text(30, 40 + 16 * row, line, font="F0")
    pairs = [f"<{font.has_glyph(code):04x}> <{code + 7 if code > 47 else code:04x}>" for code in range(32, 123)]
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar"
    sheet.document.update_stream(int(sheet.document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    return sheet


def test_a_broken_font_is_learned_from_ocr_so_that_signs_and_scripts_are_kept(pipeline):
    lines = [PROSE[:87], PROSE[88:], "at 25 or 52 or 250 or 520 litres of oil"]
    sheet = enciphered(*lines).text(30, 120, "≤", font="symb").text(36.1, 120, "250 r", font="F0")
    sheet.text(59.1, 116, "2", 7, "F0").text(30, 150, "Q", font="F0").text(42, 150, "is rare", font="F0")
    sheet.text(30, 180, "-", font="F0").text(46, 180, "light", font="F0")
    page = pipeline.page(sheet.document.tobytes(), "ocr")
    assert words(page) == " ".join([*lines, "≤250 r² Q is rare - light"])
    assert {word.text: word.source for word in page.words if word.text in ("r²", "Q")} == {"r²": "native", "Q": "ocr"}
    assert page.page_type == "corrupted_text"


@pytest.mark.parametrize(("text", "width", "expected"), [("(\ufffd)", 30, True), ("kZgblZ\ufffdwib_fbh", 75, False)])
def test_a_long_broken_word_is_not_taken_for_a_key(text, width, expected):
    assert native.is_key(Word(text, Box(0, 0, width, 10), 10, 0)) is expected


def test_a_subscript_in_a_broken_font_of_its_own_is_named_by_its_shape(pipeline):
    sheet = enciphered(PROSE[:87], PROSE[88:]).text(30, 120, "peak", font="F0")
    xref = sheet.page.insert_font("F1", fontbuffer=pymupdf.Font("tibo").buffer)
    sheet.text(50.8, 122, "m", 7, "F1")
    pair = f"<{pymupdf.Font('tibo').has_glyph(ord('m')):04x}> <004f>"
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange 1 beginbfchar {pair} endbfchar"
    sheet.document.update_stream(int(sheet.document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    page = pipeline.page(sheet.document.tobytes(), "ocr")
    assert (page.words[-1].text, page.words[-1].source) == ("peakm", "native")
