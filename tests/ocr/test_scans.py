"""A scan gives the text, the boxes and the structure of the page that it is a picture of."""

import numpy as np
import pytest
import scans
from pdfs import CODES, PROSE, Sheet

from pagegate.schemas.geometry import Box

SIZE = (420, 240)
TEXT = f"{PROSE} {CODES}"


def sheet():
    return Sheet(SIZE).paragraph(40, 60, PROSE, 340).paragraph(40, 140, CODES, 340)


def text_of(document):
    assert document.status == "accepted", document.reasons
    return " ".join(element.text for element in document.elements if element.searchable)


@pytest.mark.parametrize("degrees", [0, 1.5, -7, 30, 90, 180, 183, 270])
def test_any_turn_is_read_and_boxes_land_on_the_ink(pipeline, degrees):
    marker = Sheet(SIZE).paragraph(40, 140, CODES, 340)
    ys, xs = np.nonzero((shown := scans.turned(scans.pixels(marker), degrees)) < 128)
    ink = Box(
        xs.min() / shown.shape[1], ys.min() / shown.shape[0], xs.max() / shown.shape[1], ys.max() / shown.shape[0]
    )

    document = pipeline.parse(scans.saved(scans.turned(scans.pixels(sheet()), degrees)))

    assert text_of(document) == TEXT
    x, y, width, height = document.elements[-1].bbox.normalized
    assert ink.share_in(Box(x, y, x + width, y + height)) > 0.95
    assert width * height < 1.7 * ink.area
    assert document.pages[0].page_type == "scanned"


def test_the_turn_and_the_skew_are_recorded(pipeline):
    page = pipeline.page(scans.saved(scans.turned(scans.pixels(sheet()), 92)), until="ocr")
    turn, skew = page.trace.ocr_regions[0].preprocessing
    assert turn == "rotate 90"
    assert float(skew.removeprefix("deskew ")) == pytest.approx(2, abs=0.2)
    assert page.render.dpi == pytest.approx(200, abs=1)
    assert set(page.models) == {"PP-OCRv6_small_rec", "pagegate_line"}


@pytest.mark.parametrize(
    "damage", [scans.grainy, scans.speckled, scans.faded, scans.shadowed, scans.bordered, np.invert]
)
def test_a_poor_scan_is_read(pipeline, damage):
    assert text_of(pipeline.parse(scans.saved(damage(scans.pixels(sheet()))))) == TEXT


@pytest.mark.parametrize(("real", "stated"), [(75, 75), (100, 100), (600, 600), (300, 72), (200, 600)])
def test_resolution_does_not_matter_whatever_the_file_says_it_is(pipeline, real, stated):
    image = scans.saved(scans.pixels(sheet(), real), kind="JPEG", dpi=(stated, stated), quality=80)
    assert text_of(pipeline.parse(image)) == TEXT


def test_a_fax_of_two_pages(pipeline):
    pages = [scans.faxed(scans.pixels(Sheet(SIZE).paragraph(40, 60, text, 340, 12))) for text in (PROSE, CODES)]
    document = pipeline.parse(scans.saved(*pages, kind="TIFF", dpi=(204, 98), compression="group4"))
    assert [(element.page, element.text) for element in document.elements] == [(1, PROSE), (2, CODES)]


def test_text_on_a_grey_ground_in_a_jpeg_loses_no_line(pipeline):
    page = Sheet(SIZE).box(20, 30, 400, 200, fill=(0.83, 0.83, 0.83)).paragraph(40, 60, TEXT, 340, font="tibo")
    assert text_of(pipeline.parse(scans.saved(scans.turned(scans.pixels(page), 0.6), kind="JPEG", quality=60))) == TEXT


def test_two_columns_out_of_step_are_not_taken_for_a_slant(pipeline):
    page = Sheet(SIZE).paragraph(30, 50, PROSE, 170, 10).paragraph(220, 56, PROSE, 170, 10)
    assert abs(pipeline.page(page.scanned(), until="ocr").to_display.b) < np.radians(0.4)


def test_sizes_weights_and_slants_are_those_of_the_type(pipeline):
    page = Sheet(SIZE).text(40, 40, "Daily rounds", 18, "hebo").paragraph(40, 70, PROSE, 340)
    page.text(40, 140, "some new sensors are worn", 11).text(40, 170, "Printed in slanted letters", 11, "heit")
    words = {word.text: word for word in pipeline.page(page.scanned(), until="ocr").words}
    assert words["Daily"].size == pytest.approx(18, rel=0.1)
    assert words["night"].size == words["sensors"].size == pytest.approx(11, rel=0.08)
    assert [text for text, word in words.items() if word.bold] == ["Daily", "rounds"]
    assert [text for text, word in words.items() if word.italic] == ["Printed", "in", "slanted", "letters"]


def test_a_scan_has_the_structure_of_its_original(pipeline):
    rows = [["Pump", "Limit", "State"], ["North", "120", "ready"], ["South", "7", "worn"], ["East", "-45", "ready"]]
    page = Sheet((420, 420)).text(40, 60, "Daily checks", 18, "hebo").paragraph(40, 90, PROSE, 340)
    page.table(40, 160, rows, [110, 110, 110])
    for y, item in ((290, "Open the drain"), (306, "Wipe the housing")):
        page.text(44, y, "\u2022", 11).text(60, y, item)

    def structure(document):
        return [
            (e.type, e.text, e.table and [(c.row, c.col, c.text) for c in e.table.cells]) for e in document.elements
        ]

    scan = scans.saved(scans.turned(scans.pixels(page), 0.8), kind="JPEG", quality=70)
    assert structure(pipeline.parse(scan)) == structure(pipeline.parse(page))


def test_light_text_on_a_dark_banner_is_read(pipeline):
    page = (
        sheet().box(40, 180, 380, 200, fill=(0.35, 0.35, 0.35)).text(170, 194, "CAUTION", 11, "hebo", color=(1, 1, 1))
    )
    read = pipeline.page(page.scanned(), until="ocr")
    assert read.words[-1].text == "CAUTION"
    assert any(shape.box.iou(Box(40, 180, 380, 200)) > 0.8 for shape in read.shapes)


def test_light_text_along_a_dark_tab_is_read(pipeline):
    page = sheet().box(0, 10, 32, 230, fill=(0.4, 0.4, 0.4)).box(0, 10, 90, 30, fill=(0.6, 0.6, 0.6))
    page.text(21, 180, "MAINTENANCE", 12, "hebo", color=(1, 1, 1), rotate=90)
    assert "MAINTENANCE" in [word.text for word in pipeline.page(page.scanned(), until="ocr").words]


def test_a_label_that_runs_upwards_is_read(pipeline):
    page = sheet().text(25, 170, "Pressure over time", 10, rotate=90)
    turned = [word for word in pipeline.page(page.scanned(), until="ocr").words if word.angle]
    assert [(word.text, word.angle) for word in turned] == [("Pressure", 270), ("over", 270), ("time", 270)]


def test_an_empty_sheet_with_dust_on_it_is_blank(pipeline):
    dusty = scans.speckled(np.full((700, 900), 250, np.uint8), 0.0005)
    page = pipeline.page(scans.saved(dusty), until="ocr")
    assert (page.page_type, page.words, page.problems) == ("blank", [], [])


def test_display_type_beside_small_print(pipeline):
    page = Sheet((600, 320)).text(30, 130, "DANGER", 120, "hebo").paragraph(40, 200, PROSE)
    assert " ".join(word.text for word in pipeline.page(page.scanned(), until="ocr").words) == f"DANGER {PROSE}"


def test_small_print_on_a_large_sheet(pipeline):
    page = Sheet((1684, 2384)).paragraph(60, 80, PROSE, size=8).text(600, 1200, "Site plan", 40)
    words = pipeline.page(page.scanned(dpi=150), until="ocr").words
    assert " ".join(word.text for word in words) == f"{PROSE} Site plan"


@pytest.mark.parametrize(
    "corners",
    [[(0.2, 0.08), (0.8, 0.1), (0.97, 0.93), (0.04, 0.9)], [(0.05, 0.04), (0.93, 0.2), (0.95, 0.82), (0.08, 0.97)]],
    ids=["tilted forward", "tilted sideways"],
)
@pytest.mark.parametrize("turn", [0, 90])
def test_a_photograph_taken_at_an_angle_has_the_structure_of_the_sheet(pipeline, corners, turn):
    rows = [["Pump", "Limit", "State"], ["North", "120", "ready"], ["South", "7", "worn"]]
    page = Sheet((420, 420)).text(40, 60, "Daily checks", 18, "hebo").paragraph(40, 90, PROSE, 340)
    page.table(40, 170, rows, [110, 110, 110]).paragraph(40, 330, CODES, 340)

    def photographed(sheet):
        return scans.turned(scans.shadowed(scans.at_an_angle(scans.pixels(sheet), corners)), turn)

    document = pipeline.parse(scans.saved(photographed(page), kind="JPEG", quality=80))

    assert text_of(document) == text_of(pipeline.parse(page))
    assert [e.type for e in document.elements if e.type != "paragraph"] == ["heading", "table"]
    blank, marked = (
        photographed(each) for each in (Sheet((420, 420)), Sheet((420, 420)).paragraph(40, 330, CODES, 340))
    )
    ys, xs = np.nonzero(blank.astype(int) - marked > 60)
    ink = Box(*(np.array([xs.min(), ys.min(), xs.max(), ys.max()]) / (blank.shape[::-1] * 2)))
    x, y, width, height = document.elements[-1].bbox.normalized
    assert ink.iou(Box(x, y, x + width, y + height)) > 0.6


def test_a_long_line_up_the_margin_is_read_whole(pipeline):
    page = (
        Sheet((420, 420))
        .paragraph(90, 90, PROSE, 300)
        .text(40, 380, "Received 29 December 2023 at 14 40", 20, rotate=90)
    )
    words = pipeline.page(page.scanned(), until="ocr").words
    assert " ".join(word.text for word in words if not word.angle) == PROSE
    assert len([word for word in words if word.angle]) == 7


def test_a_russian_word_of_one_letter_is_kept_where_it_stands_apart(pipeline):
    page = Sheet(SIZE).text(40, 60, "Проверка насоса выполняется перед каждой сменой")
    page.text(40, 80, "Контроль размеров").text(190, 80, "и").text(240, 80, "проверка массы")
    assert "и" in [word.text for word in pipeline.page(page.scanned(), until="ocr").words]
