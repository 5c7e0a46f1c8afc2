from canonical import document, element, table

from pagegate.exports.html import to_html
from pagegate.exports.html_table import table_html
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import ElementType, Figure
from pagegate.schemas.reasons import Reason

MARKUP = '"><script>alert(1)</script>'


def test_a_table_keeps_its_spans_and_roles():
    rows = [["Pump", "Flow", "<"], ["^", "Min", "Max"], ["P-1", "2", "a < b"]]
    assert table_html(table("t", rows, 2, 1).table).splitlines()[1:-1] == [
        '<tr><th rowspan="2">Pump</th><th colspan="2">Flow</th></tr>',
        "<tr><th>Min</th><th>Max</th></tr>",
        '<tr><th scope="row">P-1</th><td>2</td><td>a &lt; b</td></tr>',
    ]


def test_a_documents_text_is_never_markup():
    parts = [element(kind, kind, MARKUP) for kind in ElementType if kind != "table"]
    made = document(*parts, table("t", [[MARKUP], [MARKUP]]), status="quarantined", language=MARKUP)
    made.source.name, made.reasons = MARKUP, [Reason(code="unreadable_text", message=MARKUP)]
    page = to_html(made, furniture=True)
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == len(parts) + 5


def test_elements_can_be_cited_and_furniture_is_left_out():
    figure = element("g", "figure", "")
    figure.searchable, figure.figure = False, Figure(crop=BlobRef(key="crop.jpg"), caption="A pump")
    parts = element("h", "heading", "Seals", under=["Pumps"]), element("f", "footer", "Revision 4"), figure
    page = to_html(document(*parts), fetch=lambda crop: b"jpg")
    assert '<h2 id="h" class="heading" data-page="1" data-box="0.1 0.1 0.8 0.05" dir="auto">Seals</h2>' in page
    assert '<img alt="A pump" src="data:image/jpeg;base64,anBn">' in page
    assert "Revision 4" not in page
