"""The same marks, as pixels."""

import numpy as np
import pytest
from pdfs import PROSE, Sheet

BLACK = (0, 0, 0)


def pen(sheet, points):
    sheet.page.draw_polyline(points, width=1, lineCap=1, lineJoin=1)


def form():
    sheet = Sheet((595, 420)).paragraph(72, 50, PROSE)
    sheet.text(72, 110, "Tighten the bolts to 45 Nm 60 Nm in a cross pattern.")
    old = sheet.page.search_for("45 Nm")[0]
    sheet.rule(old.x0, 107, old.x1, 107, 0.7)
    sheet.text(72, 136, "The guard may be left open at low speed.")
    pen(sheet, [(x, 133.5 - (x - 70) / 150 + 0.5 * np.sin(x / 14)) for x in range(70, 278, 4)])
    sheet.text(72, 162, "Keep the cover closed at all times.").rule(72, 163.5, 238, 163.5)
    sheet.text(72, 188, "The price is 481,000 and is paid in two parts.")
    sheet.box(*sheet.page.search_for("481,000")[0], fill=BLACK)
    for row, label in enumerate(["Power is isolated", "Line is drained", "Permit is signed"]):
        y = 210 + 22 * row
        sheet.text(94, y + 10, label).box(72, y, 84, y + 12, stroke=BLACK, width=0.7)
    pen(sheet, [(73, 215), (77, 220), (87, 206)])
    pen(sheet, [(73, 256), (83, 258), (74, 261), (83, 263), (75, 265)])
    sheet.page.draw_polyline([(92, 300), (112, 335), (72, 335), (92, 300)], width=2.5, fill=(1, 0.8, 0), lineJoin=1)
    sheet.rule(92, 311, 92, 324, 4).rule(92, 327, 92, 331, 4)
    return sheet.text(130, 322, "The housing stays hot for an hour.")


@pytest.mark.parametrize("dpi, turn", [(200, 0.8), (300, 90)])
def test_marks_on_a_scan(pipeline, dpi, turn):
    document = pipeline.parse(form().scanned(dpi, turn))
    assert document.status == "accepted", document.reasons
    assert [element.text for element in document.elements if element.searchable] == [
        PROSE,
        "Tighten the bolts to 60 Nm in a cross pattern.",
        "Keep the cover closed at all times.",
        "The price is [redacted] and is paid in two parts.",
        "☑ Power is isolated",
        "☐ Line is drained",
        "☑ Permit is signed",
        "The housing stays hot for an hour.",
    ]
    assert document.elements[-1].type == "warning"
    assert [len(element.text) > 25 for element in document.elements if element.role == "struck"] == [False, True]


def test_a_word_that_is_struck_in_part_is_in_doubt(pipeline):
    sheet = Sheet((595, 200)).paragraph(72, 50, PROSE).text(72, 110, "Wait for 100150 turns of the shaft.")
    old = sheet.page.search_for("100")[0]
    document = pipeline.parse(sheet.rule(old.x0, 107, old.x1, 107, 0.7).scanned())
    assert [reason.code for reason in document.reasons] == ["doubtful_token"]


def test_a_scan_that_is_marked_for_redaction_is_not_read_there(pipeline):
    sheet = (
        Sheet((595, 200)).paragraph(72, 50, PROSE).text(72, 110, "The price is 481,000 euros and is paid in two parts.")
    )
    scan = sheet.scanned()
    scan.page.add_redact_annot(sheet.page.search_for("481,000")[0])
    document = pipeline.parse(scan)
    assert document.elements[-1].text == "The price is [redacted] euros and is paid in two parts."
