"""Artwork keeps its sure labels and raises no doubt. Print that cannot be read is reported where it is."""

import cv2
import pymupdf
import pytest
import scans
from pdfs import CODES, PROSE, Sheet

from pagegate.processors.ocr.image.lettering import find_lettering
from pagegate.schemas.geometry import Box

SIZE = (420, 300)
HEBREW = "יש לבדוק את חדר המשאבות בתחילת כל משמרת"


def read(page):
    return [word.text for word in page.words if word.source == "ocr"]


def below_prose(picture):
    return Sheet(SIZE).paragraph(40, 40, PROSE, 340).picture(80, 100, 332, 280, picture)


def in_points(region):
    x, y, width, height = region
    return Box(x * SIZE[0], y * SIZE[1], (x + width) * SIZE[0], (y + height) * SIZE[1])


@pytest.fixture
def unsure_of_sevens(pipeline, monkeypatch):
    def unsure(read):
        return lambda *asked: [
            [g._replace(confidence=0.55) if g.text == "7" else g for g in line] for line in read(*asked)
        ]

    for reader in (pipeline.context.ocr.builtin, pipeline.context.ocr.recognizer("en", None)):
        monkeypatch.setattr(reader, "read", unsure(reader.read))


def test_an_unsure_label_of_a_chart_is_dropped_and_the_chart_stays_a_figure(pipeline, unsure_of_sevens):
    chart = Sheet((252, 180)).text(20, 20, "Inlet pressure", 12).text(40, 60, "17 kPa", 12).text(150, 40, "25 kPa", 12)
    chart.box(40, 70, 70, 170, fill=(0.2, 0.2, 0.2)).box(150, 50, 180, 170, fill=(0.2, 0.2, 0.2))
    page = pipeline.page(below_prose(chart.png()), until="ocr")
    assert (read(page), len(page.pictures), page.problems) == (["Inlet", "pressure", "25", "kPa"], 1, [])


def test_an_unsure_cell_in_a_picture_of_a_table_stays_for_the_gate(pipeline, unsure_of_sevens):
    rows = [["Pump", "Limit"], ["North", "17 kPa"], ["South", "25 kPa"]]
    table = (
        Sheet((252, 180)).table(20, 20, rows, [100, 100]).picture(20, 110, 120, 175, scans.saved(scans.photograph()))
    )
    assert "17" in read(pipeline.page(below_prose(table.png()), until="ocr"))


def test_a_page_that_is_only_a_photograph_is_a_figure(pipeline):
    document = pipeline.parse(scans.saved(scans.photograph(1100, 800)))
    assert (document.status, [element.type for element in document.elements]) == ("accepted", ["figure"])


@pytest.mark.parametrize("sigma", [4, 8, 14])
def test_a_blurred_page_is_no_photograph(pipeline, sigma):
    sheet = Sheet().text(72, 80, "Station", 22, "hebo").paragraph(72, 130, f"{PROSE} {CODES} {PROSE}")
    page = pipeline.page(scans.saved(cv2.GaussianBlur(scans.pixels(sheet), (0, 0), sigma)), until="ocr")
    assert page.page_type == "scanned"
    assert [(reason.code, reason.region) for reason in page.problems] == [("unreadable_text", None)]


def test_a_block_of_blurred_print_as_dark_as_a_photograph_is_no_figure(pipeline):
    image = scans.pixels(Sheet().paragraph(20, 40, PROSE * 24, 380), 150)
    page = pipeline.page(scans.saved(cv2.GaussianBlur(image, (0, 0), 4), dpi=(150, 150)), until="ocr")
    assert [(reason.code, reason.region) for reason in page.problems] == [("unreadable_text", None)]


def test_a_soft_photograph_on_a_scanned_sheet_is_no_blurred_print(pipeline):
    soft = scans.saved(cv2.GaussianBlur(scans.photograph(), (0, 0), 6))
    assert pipeline.page(below_prose(soft).scanned(), until="ocr").problems == []


def test_a_blurred_paragraph_is_reported_where_it_is(pipeline):
    image = scans.pixels(Sheet(SIZE).paragraph(40, 40, f"{PROSE} {PROSE}", 340).paragraph(40, 230, CODES, 340))
    image[550:] = cv2.GaussianBlur(image[550:], (0, 0), 5)
    (reason,) = pipeline.page(scans.saved(image), until="ocr").problems
    assert reason.code == "unreadable_text"
    assert in_points(reason.region).iou(Box(40, 220, 380, 248)) > 0.6


def test_a_line_in_an_unknown_script_is_reported_where_it_is(pipeline):
    sheet = Sheet(SIZE).paragraph(30, 40, PROSE, 360)
    sheet.page.insert_htmlbox(pymupdf.Rect(30, 150, 400, 200), HEBREW)
    (reason,) = pipeline.page(sheet.scanned(), until="ocr").problems
    assert in_points(reason.region).share_in(Box(25, 148, 400, 170)) == 1


def test_the_cheap_test_finds_print_and_passes_over_a_photograph():
    photograph = cv2.GaussianBlur(scans.photograph(), (0, 0), 5)
    assert find_lettering(photograph, 28) == []
    cv2.putText(photograph, "Valve 12", (200, 250), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)
    assert Box.around(find_lettering(photograph, 28)).iou(Box(200, 228, 330, 252)) > 0.5


def test_a_photograph_costs_no_reading(pipeline, monkeypatch):
    monkeypatch.setattr(pipeline.context.ocr, "detector", lambda preferred: pytest.fail("the detector ran"))
    page = pipeline.page(below_prose(scans.saved(scans.photograph())), until="ocr")
    assert (read(page), len(page.pictures)) == ([], 1)


def test_values_on_the_slices_of_a_pie_are_read_in_either_tone(pipeline):
    pie = Sheet((252, 180))
    pie.page.draw_circle((126, 90), 80, color=None, fill=(0.6, 0.6, 0.6))
    pie.page.draw_sector((126, 90), (126, 10), 180, color=None, fill=(0.25, 0.25, 0.25))
    pie.text(70, 95, "45%", 12, color=(1, 1, 1)).text(155, 95, "55%", 12)
    assert sorted(read(pipeline.page(below_prose(pie.png()), until="ocr"))) == ["45%", "55%"]


def test_grid_lines_and_the_outlines_of_native_labels_are_no_words(pipeline):
    chart = Sheet((252, 180)).text(20, 20, "Inlet pressure", 12).text(120, 60, "42 kPa", 12)
    for x in range(40, 240, 40):
        chart.box(x, 150, x + 0.8, 159, fill=(0, 0, 0))
    chart.box(40, 70, 70, 140, fill=(0.2, 0.2, 0.2))
    page = pipeline.page(below_prose(chart.png()).text(200, 160, "42 kPa", 12), until="ocr")
    assert (read(page), [word.text for word in page.words].count("42")) == (["Inlet", "pressure"], 1)


def test_an_unsure_word_in_a_title_leaves_a_gap(pipeline, unsure_of_sevens):
    chart = Sheet((252, 180)).text(20, 20, "Inlet pressure of 777 pumps", 12).box(40, 70, 70, 170, fill=(0.2, 0.2, 0.2))
    page = pipeline.page(below_prose(chart.png()), until="ocr")
    assert (read(page), page.problems) == (["Inlet", "pressure", "of", "…", "pumps"], [])


@pytest.mark.parametrize("degrees", [90, 270])
def test_text_that_was_pasted_in_turned_is_read(pipeline, degrees):
    image = scans.turned(scans.pixels(Sheet((200, 200)).paragraph(15, 30, PROSE, 170)), degrees)
    sheet = Sheet((420, 420)).paragraph(40, 40, CODES * 4, 340).picture(80, 170, 310, 400, scans.saved(image))
    assert PROSE in " ".join(element.text for element in pipeline.parse(sheet).elements if element.searchable)


def test_a_key_is_read_without_its_frame(pipeline):
    key = Sheet((44, 18)).box(2, 2, 42, 16).text(5, 12.5, "ENTER", 10)
    sheet = Sheet(SIZE).paragraph(40, 40, PROSE, 340).text(40, 150, "Then press").picture(98, 137, 142, 155, key.png())
    assert read(pipeline.page(sheet, until="ocr")) == ["ENTER"]


def test_a_screenshot_is_not_turned_by_the_chance_rows_of_its_few_letters(pipeline):
    menu = Sheet((252, 180)).box(5, 5, 247, 175)
    for step, word in enumerate(["Open", "Save", "Close", "Print", "Quit"]):
        menu.text(15 + 45 * step, 60 + 3 * step, word, 13)
    page = pipeline.page(below_prose(menu.png()), until="ocr")
    assert not any(step.startswith("deskew") for step in page.trace.ocr_regions[0].preprocessing)
    assert {"Open", "Quit"} <= set(read(page))


def test_pale_labels_are_read_whole(pipeline):
    panel = Sheet((252, 180)).box(0, 0, 252, 180, fill=0.93).text(20, 30, "Survey of readers", 12)
    for row, label in enumerate(["Fully agree", "Partly agree", "Do not agree"]):
        panel.text(20, 70 + 30 * row, label, 8, color=0.72)
    words = read(pipeline.page(below_prose(panel.png(130)), "ocr"))
    assert " ".join(words) == "Survey of readers Fully agree Partly agree Do not agree"
