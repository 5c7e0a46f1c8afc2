"""Korean and Russian among Latin codes, with no language given."""

import numpy as np
import pymupdf
import pytest
import scans
from pdfs import PROSE, Sheet

from pagegate.connectors import models
from pagegate.processors.ocr import upright
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.reading import read_quickly
from pagegate.schemas.geometry import Box

ENGLISH = [PROSE[:59].strip(), "Fit gasket GS-4471 above 80 mTorr."]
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
    assert set(page.models) >= {"pagegate_line"}


@pytest.mark.parametrize("word", ["위험", "ОПАСНО"])
def test_one_foreign_word_on_an_english_page(pipeline, word):
    lines = [PROSE[:59].strip(), word, "Keep your hands clear of the rotor."]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)


@pytest.mark.parametrize("lines", [ENGLISH, KOREAN, RUSSIAN])
def test_tesseract_reads_english_when_asked_and_leaves_other_scripts_to_the_built_in_model(pipeline, lines):
    page = pipeline.page(scan(*lines), until="ocr", engine="tesseract")
    assert text_of(page) == " ".join(lines)
    assert {word.font for word in page.words if word.text.isalpha()} == {
        "tesseract" if lines is ENGLISH else "pagegate"
    }


@pytest.mark.parametrize("lines", [ENGLISH, KOREAN, RUSSIAN])
def test_the_built_in_model_reads_all_three_with_nothing_installed(pipeline, monkeypatch, lines):
    monkeypatch.setattr(models, "find_tesseract", lambda *_: None)
    monkeypatch.setattr(models.ModelFolder, "find", lambda *_: None)
    page = pipeline.page(scan(*lines), until="ocr")
    assert (text_of(page), list(page.models)) == (" ".join(lines), ["pagegate_line"])


def test_without_an_engine_for_a_named_language_the_reason_gives_the_cure(pipeline, monkeypatch):
    monkeypatch.setattr(models, "find_tesseract", lambda *_: None)
    sheet = Sheet((420, 120))
    sheet.page.insert_htmlbox(pymupdf.Rect(30, 30, 400, 100), "Το αντλιοστάσιο ελέγχεται στην αρχή κάθε βάρδιας")
    (reason,) = pipeline.page(sheet.scanned(), until="ocr", languages=["el"]).problems
    assert (reason.code, "pagegate models pull --lang el" in reason.message) == ("unsupported_script", True)


def test_no_word_mixes_scripts_or_takes_a_look_alike(pipeline):
    lines = [
        "Договор с ООО «Ромашка» подписан по закону № 44-ФЗ и акту КС-2.",
        "Раздел VI. Задачи ведут в Tracker, а отчёт хранят в PDF.",
    ]
    page = pipeline.page(scan(*lines), until="ocr")
    assert text_of(page) == " ".join(lines)
    assert [token for token in page.trace.critical_tokens if token.status != "confirmed"] == []


def test_a_page_is_read_in_its_own_script_whatever_language_is_named(pipeline):
    assert text_of(pipeline.page(scan(*RUSSIAN), until="ocr", languages=["en"])) == " ".join(RUSSIAN)


@pytest.mark.parametrize("engine", [None, "tesseract"])
def test_accents_are_read_without_pp_ocr(pipeline, monkeypatch, engine):
    monkeypatch.setattr(models.ModelFolder, "find", lambda *_: None)
    lines = [
        "Après l’arrêt, vidangez la chaudière et ôtez le câble.",
        "Prüfen Sie die Größe der Türöffnung regelmäßig.",
        "Przed użyciem należy sprawdzić ciśnienie w układzie.",
        "La válvula pequeña está detrás del depósito.",
    ]
    assert text_of(pipeline.page(scan(*lines), until="ocr", engine=engine)).replace("'", "’") == " ".join(lines)


def test_clean_english_prose_needs_no_second_engine(pipeline):
    page = pipeline.page(Sheet((420, 140)).paragraph(30, 40, PROSE, 360).scanned(), until="ocr")
    assert (text_of(page), list(page.models)) == (PROSE, ["pagegate_line"])


@pytest.mark.parametrize(
    "lines", [["本公司成立于北京，主要业务是技术研发。"], ["ポンプを点検する前に電源を切ってください。"]]
)
def test_chinese_and_japanese_are_read_without_being_named(pipeline, lines):
    assert text_of(pipeline.page(scan(*lines), until="ocr")).replace(" ", "") == lines[0]


def test_korean_syllables_that_differ_by_a_stroke(pipeline):
    lines = ["오류 코드를 확인하고 고장 기록을 남기십시오.", "하드웨어와 소프트웨어 설정을 점검하십시오."]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)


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
    reader = pipeline.context.ocr.builtin
    read = reader.read

    def worn(lines, effort):
        return [[g._replace(confidence=0.6) if g.text == "P" else g for g in line] for line in read(lines, effort)]

    monkeypatch.setattr(reader, "read", worn)
    lines = ["He is elected like the Pope by the nation.", PROSE[:59].strip()]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)


def test_a_large_korean_title_keeps_its_final_consonants(pipeline):
    sheet = Sheet((420, 240)).text(30, 60, "안전 점검 전에 읽을 설명", 28)
    for index, line in enumerate(KOREAN * 3):
        sheet.text(30, 100 + 20 * index, line, 10)
    assert text_of(pipeline.page(sheet.scanned(), until="ocr")).startswith("안전 점검 전에 읽을 설명 압력이")


def test_chinese_characters_in_korean_prose_are_read(pipeline):
    lines = ["美 연준은 회의에서 금리를 동결하고 對中 수출은 감소했다.", KOREAN[0]]
    assert text_of(pipeline.page(scan(*lines), until="ocr")) == " ".join(lines)


def test_a_line_is_read_though_a_stray_mark_makes_it_taller(pipeline):
    text = PROSE[:59].strip()
    image = scans.pixels(Sheet((420, 60)).text(10, 20, text, 12))
    rows, columns = np.nonzero(image < 128)
    image = image[rows.min() : rows.max() + 28, columns.min() : columns.max() + 1].copy()
    image[-12:, 300:304] = 0
    (line,) = read_quickly([Strip(image, Box(0, 0, *image.shape[::-1]), em=33)], pipeline.context.ocr.builtin)
    assert line.text == text.replace(" ", "")


def test_small_figures_beside_larger_print_are_no_letters(pipeline):
    sheet = Sheet((420, 200)).paragraph(30, 40, PROSE, 360).text(60, 140, "300", 7).text(160, 140, "30%", 7)
    assert set(text_of(pipeline.page(sheet.scanned(), until="ocr")).split()[-2:]) == {"300", "30%"}
