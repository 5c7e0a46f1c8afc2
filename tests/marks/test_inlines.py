"""Links, emphasis and page labels, in the document and in its exports."""

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pdfs import PROSE, Sheet

from pagegate.exports.html import to_html
from pagegate.exports.markdown import element_markdown, to_markdown
from pagegate.processors.gate.masking import with_text
from pagegate.schemas.document import NO_BOX, Element, Inline

SEALS = "https://example.org/seals_(new)"


def linked(uri):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 170, "Order from the parts catalogue, and")
    sheet.text(250, 170, "never", font="hebo").text(282, 170, "reuse").text(313, 170, "old seals.", font="heit")
    sheet.page.insert_link({"kind": pymupdf.LINK_URI, "from": sheet.page.search_for("parts catalogue")[0], "uri": uri})
    return sheet


def test_links_and_emphasis_reach_the_document_and_its_exports(pipeline):
    document = pipeline.parse(linked(SEALS))
    assert [(each.kind, each.text, each.target) for each in document.elements[1].inlines] == [
        ("link", "parts catalogue", SEALS),
        ("bold", "never", None),
        ("italic", "old seals", None),
    ]
    styled = "Order from the [parts catalogue](https://example.org/seals_%28new%29), and **never** reuse *old seals*."
    assert styled in to_markdown(document, inlines=True) and "*" not in to_markdown(document)
    assert f'<a href="{SEALS}" rel="noopener noreferrer">parts catalogue</a>, and <strong>never' in to_html(document)


def test_a_script_is_never_written_as_a_link(pipeline):
    document = pipeline.parse(linked(SEALS))
    document.elements[1].inlines[0].target = "javascript:alert(1)"
    assert "javascript" not in to_markdown(document, inlines=True) + to_html(document)


def test_a_link_within_the_file_names_its_page(pipeline):
    sheet = Sheet().text(72, 170, "The limits are in the appendix.").next_page().paragraph(72, 100, PROSE)
    first = sheet.document[0]
    first.insert_link({"kind": pymupdf.LINK_GOTO, "from": first.search_for("appendix")[0], "page": 1})
    assert [(each.text, each.target) for each in pipeline.parse(sheet).elements[0].inlines] == [("appendix", "#page=2")]


def test_a_cell_keeps_its_link(pipeline):
    sheet = Sheet().table(72, 100, [["Part", "Sheet"], ["Seal", "Download"], ["Belt", "None"]], [100, 100])
    sheet.page.insert_link({"kind": pymupdf.LINK_URI, "from": sheet.page.search_for("Download")[0], "uri": SEALS})
    assert f'<td><a href="{SEALS}" rel="noopener noreferrer">Download</a></td>' in to_html(pipeline.parse(sheet))


def paragraph(text, inlines):
    fields = {"element_id": "a", "type": "paragraph", "order": 0, "searchable": True, "page": 1, "bbox": NO_BOX}
    return Element(**fields, text=text, inlines=inlines)


def test_an_inline_does_not_give_a_withheld_reading_away():
    element = paragraph("Use 45 Nm", [Inline(kind="bold", start=4, text="45 Nm")])
    assert "45" not in with_text(element, "Use [withheld]").model_dump_json()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1*_[]()<>!`\\&;#~.-", min_size=1, max_size=4), min_size=1, max_size=5), st.data())
def test_markdown_with_inlines_renders_as_the_same_text(words, data):
    text, inlines = " ".join(words), []
    for kind in data.draw(st.lists(st.sampled_from(["bold", "italic", "link"]), min_size=1, unique=True)):
        start = data.draw(st.integers(0, len(text) - 1))
        stretch = text[start : data.draw(st.integers(start + 1, len(text)))]
        inlines.append(Inline(kind=kind, start=start, text=stretch, target=SEALS))
    _, inline, _ = MarkdownIt().parse(element_markdown(paragraph(text, inlines), inlines=True))
    assert "".join(token.content for token in inline.children) == text


def book(*feet):
    sheet = Sheet()
    for number, foot in enumerate(feet):
        (sheet.next_page() if number else sheet).paragraph(72, 200, f"Part {'ABC'[number]}. {PROSE}")
        sheet.text(72, 810, foot, 9)
    return sheet


@pytest.mark.parametrize(
    "feet, labels",
    [
        (["ii", "iii", "1"], ["ii", "iii", "1"]),
        (["4-1", "4-2", "4-3"], ["4-1", "4-2", "4-3"]),
        (["APP-1", "APP-2", "APP-3"], ["APP-1", "APP-2", "APP-3"]),
        (["Page 7 of 90", "Page 8 of 90", "Page 9 of 90"], ["7", "8", "9"]),
        (["Pump manual 2024 | 41", "Pump manual 2024 | 42", "Pump manual 2024 | 43"], ["41", "42", "43"]),
        (["Pump manual 2024"] * 3, [None] * 3),
    ],
)
def test_a_page_is_labelled_as_printed(pipeline, feet, labels):
    assert [page.label for page in pipeline.parse(book(*feet)).pages] == labels


def test_a_page_is_labelled_as_declared(pipeline):
    sheet = book("", "", "")
    sheet.document.set_page_labels([{"startpage": 0, "style": "r"}, {"startpage": 2, "prefix": "A-", "style": "D"}])
    assert [page.label for page in pipeline.parse(sheet).pages] == ["i", "ii", "A-1"]
