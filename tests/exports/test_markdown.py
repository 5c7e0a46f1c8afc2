import html
import re

import pytest
from markdown_it import MarkdownIt
from pdfs import PROSE, Sheet

from pagegate.exports.markdown import element_markdown, to_markdown
from pagegate.schemas.document import BBox, Cell, Element, Table

BOX = BBox(normalized=[0, 0, 1, 1], pdf_points=[0, 0, 1, 1])
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def element(text, type="paragraph", **fields):
    return Element(element_id="e", type=type, order=0, text=text, searchable=True, page=1, bbox=BOX, **fields)


def table(rows, **first):
    cells = [
        Cell(cell_id="c", row=r, col=c, text=text, page=1, bbox=BOX, **(first if r == c == 0 else {}))
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    return element("", "table", table=Table(rows=len(rows), columns=len(rows[-1]), cells=cells))


MARKUP = [
    "# of pumps", "> 80 mTorr", "- 5 °C", "+ 3", "1. Quarter", "2) Half", "---", "===", "```", "~~~", "a *b* c",
    "2*3*4",
    "**loud**", "_a_ and __b__", "~~gone~~", "`x`", "<script>alert(1)</script>", "<!-- x -->", "<https://example.org>",
    "![x](https://example.org/x.png)", "[x](y)", "[x]: y", "&amp; &#60;", r"C:\*.txt", "ends in \\", "Issue #", "a | b",
]  # fmt: skip


@pytest.mark.parametrize("text", MARKUP)
@pytest.mark.parametrize(
    "make, tags",
    [
        (element, {"p"}),
        (lambda text: element(text, "heading", level=2), {"h2"}),
        (lambda text: element(text, "warning"), {"blockquote", "p"}),
        (lambda text: element(f"• {text}", "list_item", role="bullet", level=1), {"ul", "li"}),
        (lambda text: element(text, "code"), {"pre", "code"}),
        (lambda text: table([[text]]), {"table", "thead", "tr", "th"}),
    ],
)
def test_text_stays_text(text, make, tags):
    page = render(element_markdown(make(text)))
    assert set(re.findall(r"<(\w+)", page)) == tags
    assert html.unescape(re.sub(r"<[^>]*>", "", page)).strip() == text


@pytest.mark.parametrize(
    "text", ["p < 0.05 & n > 3", "file_name_2", "5 * 3", "price*", "[12] R&D", r"C:\temp", "-5 °C", "#3", "1.5 m"]
)
def test_what_cannot_be_misread_is_not_escaped(text):
    assert element_markdown(element(text)) == text


def test_the_lines_of_a_figure_make_no_heading_or_table():
    page = render(element_markdown(element("Flow\n===\na | b\n-|-", "figure")))
    assert set(re.findall(r"<(\w+)", page)) == {"p"}


def test_tables_are_pipes_unless_cells_span():
    assert (
        element_markdown(table([["Part", "Limit"], ["Seal", "80"]])) == "| Part | Limit |\n| --- | --- |\n| Seal | 80 |"
    )
    assert 'colspan="2"' in element_markdown(table([["Limits"], ["Seal", "80"]], col_span=2))


def test_a_document_with_and_without_its_furniture(pipeline):
    sheet = Sheet().text(72, 120, "Manual", 24, "hebo").text(72, 170, "1 Care", 14, "hebo").paragraph(72, 195, PROSE)
    sheet.text(72, 250, "1. Stop the pump.").text(92, 265, "- Tag it.").text(72, 280, "2. Drain it.")
    document = pipeline.parse(sheet.text(72, 805, "Revision 2", 8))
    expected = f"# Manual\n\n## 1 Care\n\n{PROSE}\n\n1. Stop the pump.\n    - Tag it.\n2. Drain it.\n"
    assert to_markdown(document) == expected
    assert to_markdown(document, furniture=True) == f"{expected}\nRevision 2\n"


def test_a_nested_item_after_a_page_break_is_not_taken_for_code(pipeline):
    sheet = Sheet().text(72, 700, "1. Stop the pump.").text(290, 810, "1", 9).next_page().text(92, 100, "- Tag it.")
    document = pipeline.parse(sheet)
    assert document.elements[-1].level == 2
    assert "<code>" not in render(to_markdown(document, furniture=True))
