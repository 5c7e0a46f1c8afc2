import base64
import struct

import cv2
import pytest
from office import codes, docx, paragraph, read, texts
from pdfs import Sheet
from scans import photograph, pixels, saved

from pagegate.connectors.ledger import rows
from pagegate.processors.gate.withholding import settle
from pagegate.schemas.document import WITHHELD, Correction
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.streams.steps import failed_page

PROSE = "The operator records the inlet pressure and listens for bearing noise at the start of every shift."
DRAWING = '<w:r><w:drawing><a:inline><a:docPr descr="A sign"/><a:blip r:embed="p"/></a:inline></w:drawing></w:r>'


def with_picture(png, times=1, prose=1):
    body = [paragraph("Before."), *[paragraph(DRAWING)] * times, *[paragraph("After.")] * prose]
    return docx(*body, links=[("p", "image", "media/p.png")], files={"word/media/p.png": png})


def scan():
    return Sheet((420, 120)).paragraph(20, 40, PROSE, width=380).png(150)


def test_the_ledger_counts_the_cpu_time_of_pictures_and_no_pages(default_pipeline):
    document = read(default_pipeline, "a.docx", with_picture(scan()))
    counts = rows._counts(rows.DocumentStats.decode(document.model_dump_json()), "arrival")
    assert (counts["pages"], counts["cpu_seconds"]) == (0, sum(document.pictures[0].trace.timings.values()))


def test_a_scan_of_text_is_read_in_its_place_and_only_once(default_pipeline):
    document = read(default_pipeline, "a.docx", with_picture(scan(), times=2))
    assert texts(document) == ["Before.", PROSE, "After."]
    figure, found = document.elements[1:3]
    assert default_pipeline.context.store.get(figure.figure.crop) == scan() and figure.figure.alt_text == "A sign"
    assert (str(found.locator), found.bbox.normalized, found.text_spans[0].source) == (
        "paragraph 2, picture 1",
        [],
        "ocr",
    )
    assert "ocr" in document.pictures[0].trace.route and document.revisions.models


def test_a_few_words_in_a_web_pages_picture_are_its_labels(default_pipeline):
    png = base64.b64encode(Sheet((200, 60)).text(20, 35, "Inlet valve", size=14).png(150)).decode()
    [figure] = read(default_pipeline, "a.html", f'<img src="data:image/png;base64,{png}">').elements
    assert (figure.type, figure.figure.labels, figure.searchable) == ("figure", ["Inlet valve"], True)


@pytest.mark.parametrize(
    ("png", "ocr"), [(lambda: saved(photograph()), "auto"), (scan, "never"), (lambda: b"\x89PNG", "auto")]
)
def test_a_picture_without_text_is_only_a_figure(default_pipeline, png, ocr):
    document = read(default_pipeline, "a.docx", with_picture(png()), ocr=ocr)
    assert texts(document) == ["Before.", "After."] and not document.withheld and document.elements[1].type == "figure"


def test_stray_letters_from_a_blurred_picture_are_no_labels(default_pipeline):
    png = saved(cv2.GaussianBlur(pixels(Sheet((420, 200)).paragraph(20, 40, PROSE * 4, width=380), 150), (0, 0), 4))
    assert set(texts(read(default_pipeline, "a.docx", with_picture(png)))) - {WITHHELD} == {"Before.", "After."}


def test_a_picture_that_fails_leaves_a_marker_and_alone_is_quarantined(default_pipeline, monkeypatch):
    reason = Reason(code=ReasonCode.PAGE_CRASHED, message="Reading it crashed the parser.")
    monkeypatch.setattr(default_pipeline, "_read", lambda job, number: failed_page(number, reason))
    assert texts(read(default_pipeline, "a.docx", with_picture(scan()))) == ["Before.", WITHHELD, "After."]
    page = f'<img src="data:image/png;base64,{base64.b64encode(scan()).decode()}">'
    assert codes(read(default_pipeline, "a.html", page)) == ["page_crashed"]


def test_the_text_of_a_metafile_is_its_figures_labels(default_pipeline):
    def drawn(x, y, text):
        size = len(text)
        fixed = struct.pack("<II28xiiIII16xI", 84, 76 + 6 * size, x, y, size, 76, 0, 76 + 2 * size)
        return fixed + text.encode("utf-16-le") + struct.pack(f"<{size}i", *[10] * size)

    metafile = struct.pack("<II32x4s", 1, 44, b" EMF") + drawn(0, 5, "In") + drawn(20, 5, "let") + drawn(90, 5, "valve")
    document = read(default_pipeline, "a.docx", with_picture(metafile + drawn(0, 25, "Насос")))
    assert texts(document) == ["Before.", "Inlet valve\nНасос", "After."]


@pytest.fixture
def doubting(default_pipeline, monkeypatch):
    """OCR is unsure of every word."""
    reader = default_pipeline._read

    def unsure(job, number):
        page = reader(job, number)
        for run in page.trace.ink:
            run.confidence = 0.2
        for word in (word for block in page.blocks for line in block.lines for word in line):
            word.confidence = 0.2
        return page

    monkeypatch.setattr(default_pipeline, "_read", unsure)
    return default_pipeline


def test_an_illegible_scan_is_withheld_until_a_person_settles_it(doubting):
    document = read(doubting, "a.docx", with_picture(scan(), prose=300))
    assert texts(document)[:3] == ["Before.", WITHHELD, "After."]
    [part] = document.withheld
    assert "paragraph 2, picture 1" in part.message
    assert "bearing" not in "".join(element.model_dump_json() for element in document.elements)
    assert settle(document, [Correction(target=part.withheld_id, text=part.reading)]) is None
    assert texts(document)[1] == PROSE


def test_a_file_that_is_mostly_an_illegible_scan_is_quarantined(doubting):
    document = read(doubting, "a.docx", with_picture(scan()))
    assert len(codes(document)) == 1 and not document.withheld
