"""Korean and Russian among Latin codes, with no language given."""

import pymupdf
import pytest
from pdfs import PROSE, Sheet

from pagegate.connectors import models
from pagegate.processors.ocr import upright
from pagegate.processors.ocr.text.reading import Readers

KOREAN = ["압력이 80 mTorr 이상이면 E417 경보가 울립니다.", "부품 GS-4471을 교체하고 main valve를 여십시오."]
RUSSIAN = ["Сигнал E417 звучит при давлении выше 80 mTorr.", "Замените насос GS-4471 и подайте 12 кПа или 488 mm."]


def scan(*lines, turn=0):
    sheet = Sheet((420, 70 + 20 * len(lines)))
    for index, line in enumerate(lines):
        sheet.text(30, 40 + 20 * index, line, 12)
    return sheet.scanned(turn=turn)


def text_of(page):
    assert page.problems == []
    return " ".join(word.text for word in page.words)


@pytest.mark.parametrize("lines", [KOREAN, RUSSIAN])
@pytest.mark.parametrize("turn", [0, 180])
def test_a_mixed_page_keeps_its_codes_and_spaces(pipeline, lines, turn):
    page = pipeline.page(scan(*lines, turn=turn), until="ocr")
    assert text_of(page) == " ".join(lines)
    assert {"E417", "80 mTorr", "GS-4471"} <= {t.text for t in page.trace.critical_tokens if t.status == "confirmed"}


def test_three_languages_on_one_page(pipeline):
    lines = [
        "Close the valve before any repair.",
        "수리하기 전에 전원을 차단하십시오.",
        "Перед ремонтом закройте клапан.",
    ]
    page = pipeline.page(scan(*lines), until="ocr")
    assert text_of(page) == " ".join(lines)
    assert set(page.models) == {"PP-OCRv6_small_rec", "tesseract-kor", "tesseract-rus"}


@pytest.mark.parametrize("word", ["위험", "ОПАСНО"])
def test_one_foreign_word_on_an_english_page(pipeline, word):
    lines = [PROSE[:59].strip(), word, "Keep your hands clear of the rotor."]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)


@pytest.mark.parametrize("lines", [[PROSE[:59].strip(), "Fit gasket GS-4471 above 80 mTorr."], KOREAN, RUSSIAN])
def test_tesseract_alone_reads_all_three(pipeline, lines):
    page = pipeline.page(scan(*lines), until="ocr", engine="tesseract")
    assert text_of(page) == " ".join(lines)
    assert all(name.startswith("tesseract-") for name in page.models)


@pytest.mark.parametrize("lines", [KOREAN, RUSSIAN])
def test_without_an_engine_for_the_script_the_page_is_quarantined_with_the_cure(pipeline, monkeypatch, lines):
    monkeypatch.setattr(models, "find_tesseract", lambda *_: None)
    document = pipeline.parse(scan(*lines))
    assert (document.status, document.reasons[0].code) == ("quarantined", "unsupported_script")
    assert "pagegate models pull --lang ko,ru" in document.reasons[0].message


def test_the_wrong_language_is_no_way_past_the_gate(pipeline):
    document = pipeline.parse(scan(*RUSSIAN), languages=["en"])
    assert (document.status, document.reasons[0].code) == ("quarantined", "unsupported_script")


@pytest.mark.parametrize(
    "line",
    ["יש לבדוק את חדר המשאבות בתחילת כל משמרת", "Το αντλιοστάσιο ελέγχεται στην αρχή κάθε βάρδιας"],
)
def test_one_line_in_another_script_quarantines_an_english_page(pipeline, line):
    sheet = Sheet((420, 200)).paragraph(30, 40, PROSE, 360)
    sheet.page.insert_htmlbox(pymupdf.Rect(30, 110, 400, 160), line)
    assert [reason.code for reason in pipeline.page(sheet.scanned(), until="ocr").problems] == ["unsupported_script"]


def test_a_language_that_is_named_is_read(pipeline):
    line = "Перед ремонтом потрібно вимкнути живлення."
    assert text_of(pipeline.page(scan(line), until="ocr", languages=["uk"])) == line


def test_a_page_that_reads_poorly_is_not_turned_for_scraps_that_read_well(pipeline, monkeypatch):
    def legibility(sample, reader):
        return 0.6 if any(len(strip.runs) > 8 for strip in sample) else 0.8

    monkeypatch.setattr(upright, "_legibility", legibility)
    page = pipeline.page(scan(*KOREAN * 3), until="ocr")
    assert page.to_display.a == pytest.approx(1, abs=0.01)


def test_a_worn_english_word_is_not_taken_for_its_cyrillic_twin(pipeline, monkeypatch):
    reader = pipeline.context.ocr.recognizer("en", None)
    read = reader.read

    def worn(lines, effort):
        return [[g._replace(confidence=0.6) if g.text == "P" else g for g in line] for line in read(lines, effort)]

    monkeypatch.setattr(reader, "read", worn)
    monkeypatch.setattr(Readers, "foreign", lambda *_: pytest.fail("another script was tried"))
    lines = ["He is elected like the Pope by the nation.", PROSE[:59].strip()]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)
