from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagegate.exports.markdown import to_markdown
from pagegate.processors.gate.approval import approve
from pagegate.processors.gate.corrections import apply_corrections
from pagegate.processors.gate.masking import mask
from pagegate.schemas.document import BBox, Correction, Document, Element, Revisions, Source, Withheld
from pagegate.schemas.events import OperatorAction

BOX = BBox(normalized=[0.1, 0.1, 0.5, 0.1], pdf_points=[60, 674, 357, 758])
GRID_CHANGES = ["merge_right", "merge_down", "unmerge", "merge_columns", "merge_rows", "split_column", "split_row"]


def document_of(*texts):
    """Paragraphs e0, e1 and so on."""
    elements = [
        Element(element_id=f"e{n}", type="paragraph", order=n, text=text, searchable=True, page=1, bbox=BOX)
        for n, text in enumerate(texts)
    ]
    return Document(
        document_id="d",
        document_version_id="v",
        status="quarantined",
        source=Source(name="d.pdf", producer="test", sha256=""),
        revisions=Revisions(parser="1", policy="1"),
        elements=elements,
    )


def correct(document, target, change="text", **fields):
    return apply_corrections(document, [Correction(target=target, change=change, **fields)])


def table_of(*rows):
    document = document_of("\n".join(rows))
    assert correct(document, "e0", "type", type="table") is None
    return document


def rows_of(document):
    return document.elements[0].text.replace("\t", "|").splitlines()


def test_a_corrected_element_becomes_searchable_unless_it_is_furniture_or_struck():
    document = document_of("x∫∂", "Page 4", "10 bar")
    document.elements[2].role = "struck"
    correct(document, "e2", text="16 bar")
    document.elements[0].searchable = False
    correct(document, "e0", text="p = F / A")
    correct(document, "e1", "type", type="footer")
    correct(document, "e1", text="Page 5")
    assert to_markdown(document) == "p = F / A\n"


def test_a_fused_column_is_split_in_every_row():
    document = table_of("Item Reading|Limit", "Relief valve 985|581", "Gearbox 663|397")
    correct(document, "e0-r1c0", "header_columns", count=1)
    assert correct(document, "e0-r1c0", "split_column", count=-1) is None
    assert [cell.role for cell in document.elements[0].table.cells[2:5]] == ["column_header", "row_header", "data"]
    assert rows_of(document) == ["Item|Reading|Limit", "Relief valve|985|581", "Gearbox|663|397"]


def test_a_wrapped_row_is_merged_with_the_next():
    document = table_of("Part|Stock", "Relief|12", "valve|", "Seal|3")
    assert correct(document, "e0-r1c1", "merge_rows") is None
    assert to_markdown(document) == "| Part | Stock |\n| --- | --- |\n| Relief valve | 12 |\n| Seal | 3 |\n"


def test_a_header_of_two_rows_is_made_with_a_span():
    document = table_of("Flow|rate", "Min|Max", "1|2")
    correct(document, "e0-r0c0", "merge_right")
    correct(document, "e0-r0c0", "header_rows", count=2)
    cells = [(cell.text, cell.col_span, cell.role) for cell in document.elements[0].table.cells]
    assert cells[:4] == [
        ("Flow rate", 2, "column_header"),
        ("Min", 1, "column_header"),
        ("Max", 1, "column_header"),
        ("1", 1, "data"),
    ]
    correct(document, "e0-r0c0", "unmerge")
    assert rows_of(document)[0] == "Flow rate|"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(GRID_CHANGES), st.integers(0, 40), st.integers(-2, 2)), max_size=8))
def test_any_grid_edits_keep_a_whole_grid_and_every_word(edits):
    document = table_of("a b|c|d e f", "g|h i|j", "k l|m|n")
    for change, pick, count in edits:
        cells = document.elements[0].table.cells
        correct(document, cells[pick % len(cells)].cell_id, change, count=count)
    table = document.elements[0].table
    places = [
        (cell.row + down, cell.col + across)
        for cell in table.cells
        for down in range(cell.row_span)
        for across in range(cell.col_span)
    ]
    assert sorted(places) == [(row, col) for row in range(table.rows) for col in range(table.columns)]
    assert sorted(document.elements[0].text.split()) == list("abcdefghijklmn")
    assert len({cell.cell_id for cell in table.cells}) == len(table.cells)


def test_sections_follow_a_change_of_type():
    document = document_of("Pumps", "Seals", "Fit it.", "Valves", "Open it.")
    for target, level in (("e3", 1), ("e0", 1), ("e1", 2)):
        correct(document, target, "type", type="heading", count=level)
    assert [each.heading_path for each in document.elements] == [[], ["Pumps"], ["Pumps", "Seals"], [], ["Valves"]]
    correct(document, "e0", "type", type="paragraph")
    assert [each.heading_path for each in document.elements] == [[], [], ["Seals"], [], ["Valves"]]


def test_editing_around_a_withheld_token_does_not_publish_it():
    document = document_of("Alrm W883 trips.")
    part = {"withheld_id": "w", "scope": "token", "element_id": "e0", "reading": "W883", "start": 5}
    document.withheld = [Withheld(code="doubtful_token", page=1, message="", **part)]
    mask(document)
    correct(document, "e0", text="Alarm W883 trips.")
    assert to_markdown(document) == "Alarm [withheld] trips.\n"
    assert "Settle those first" in correct(document, "e0", "type", type="table")
    correct(document, "e0", text="Alarm W833 trips.")
    assert (to_markdown(document), document.withheld, document.unmasked) == ("Alarm W833 trips.\n", [], [])


def test_a_gap_is_typed_and_then_corrected_under_the_same_id():
    document = document_of("", "1 1 H 1")
    part = {"withheld_id": "e0", "scope": "element", "element_id": "e0"}
    document.withheld = [Withheld(code="text_lost", page=1, message="", **part)]
    mask(document)
    changes = [{"text": "Pump"}, {"change": "type", "type": "title"}, {"text": "Pumps"}]
    assert apply_corrections(document, [Correction(target="e0", **each) for each in changes]) is None
    assert to_markdown(document).startswith("# Pumps\n") and document.withheld == []


@pytest.mark.parametrize(
    "bad",
    [
        {"target": "nothing", "text": "x"},
        {"target": "e0", "text": "x"},
        {"target": "e0-r0c1", "change": "merge_right"},
        {"target": "e0-r1c1", "text": "x", "original": "what an earlier run read"},
    ],
)
def test_one_bad_correction_leaves_the_document_as_it_was(bad):
    document = table_of("Part|Stock", "Seal|12")
    before = document.model_dump_json()
    assert apply_corrections(document, [Correction(target="e0-r1c0", text="Valve"), Correction(**bad)])
    assert document.model_dump_json() == before


def test_a_blank_scan_cannot_be_approved():
    action = OperatorAction(action_id="a", action="approve", actor="ops", at=datetime.now(UTC), document_id="d")
    assert "Nothing was read" in approve(document_of(), action)
