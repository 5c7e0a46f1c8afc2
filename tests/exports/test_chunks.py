from datetime import date

import pytest
from canonical import document, element, table
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import Sheet

from pagegate.exports.chunks import to_chunks
from pagegate.schemas.options import Metadata

STEPS = [["Step", "Action", "State"], ["1", "Shut the valve", "CLOSE"], ["2", "Drain the bowl", "OPEN"]]
UNDER = {"under": ["Coolant alarm"]}
HAZARD = "WARNING Hot coolant."


def procedure(**fields):
    return document(
        element("h", "heading", "Coolant alarm"),
        element("p", "paragraph", "Check the sensor first.", **UNDER),
        element("w", "warning", HAZARD, (0.1, 0.4, 0.8, 0.05), applies_to="t", **UNDER),
        element("c", "caption", "Table 1. Steps", caption_of="t", **UNDER),
        table("t", STEPS, box=(0.1, 0.5, 0.6, 0.3), **UNDER),
        element("f", "footer", "Revision 4"),
        **fields,
    )


def test_a_row_carries_its_heading_warning_caption_and_labels():
    prose, first, second = to_chunks(procedure())
    assert prose.text == "Coolant alarm\n\nCheck the sensor first."
    assert first.warnings == [HAZARD]
    assert second.text == f"Coolant alarm\n\n{HAZARD}\n\nTable 1. Steps\n\nStep: 2; Action: Drain the bowl; State: OPEN"
    boxes = {box.role: box.bbox.normalized for box in second.boxes}
    assert boxes["body"] == pytest.approx([0.1, 0.7, 0.6, 0.1])
    assert boxes["warning"] == [0.1, 0.4, 0.8, 0.05]


def test_a_chunk_has_all_that_an_index_filters_on():
    metadata = Metadata(owner="plant", access=["staff"], valid_from=date(2030, 1, 1), valid_until=date(2031, 1, 1))
    before, row, after = to_chunks(procedure(metadata=metadata, language="en"))
    assert row.model_dump(mode="json", exclude={"chunk_id", "text", "body", "boxes"}) == {
        "kind": "table_row",
        "warnings": [HAZARD],
        "section_path": ["Coolant alarm"],
        "document_id": "manual",
        "document_version_id": "version-1",
        "source_name": "manual.pdf",
        "checksum": "ab" * 32,
        "pages": [1],
        "element_ids": ["t", "w", "c"],
        "element_types": ["table", "warning", "caption"],
        "cell_ids": ["t-1-0", "t-1-1", "t-1-2"],
        "parser_mode": "native",
        "parser_revision": "1.2.3",
        "policy_revision": "policy-1",
        "language": "en",
        "status": "accepted",
        "confidence_tier": "high",
        "owner": "plant",
        "access": ["staff"],
        "valid_from": "2030-01-01",
        "valid_until": "2031-01-01",
        "previous_chunk_id": before.chunk_id,
        "next_chunk_id": after.chunk_id,
    }


def test_a_warning_stays_with_every_step_of_its_list_and_with_nothing_after():
    steps = [element(f"s{n}", "list_item", f"{n}. Turn the handle a little further to the left.") for n in (1, 2, 3)]
    parts = element("w", "warning", HAZARD, applies_to="s1"), *steps, element("p", "paragraph", "Sign the log. " * 3)
    assert [chunk.warnings for chunk in to_chunks(document(*parts), max_characters=50)] == [[HAZARD]] * 3 + [[]]


def test_a_warning_with_no_target_holds_to_the_end_of_its_section():
    chunks = to_chunks(
        document(
            element("w", "warning", HAZARD),
            table("t", STEPS),
            element("h", "heading", "Storage"),
            element("p", "paragraph", "Keep it dry.", under=["Storage"]),
        )
    )
    assert [chunk.warnings for chunk in chunks] == [[HAZARD], [HAZARD], []]


def test_a_footnote_travels_with_the_text_that_refers_to_it():
    paragraph, note = element("p", "paragraph", "The limit is 5 bar.¹"), "¹ Only below 40 °C."
    chunks = to_chunks(document(paragraph, table("t", STEPS), element("n", "footnote", note, footnote_of="p")))
    assert chunks[0].text == f"The limit is 5 bar.¹\n\n{note}"


@pytest.mark.parametrize(
    ("source", "sure", "status", "tier"),
    [
        ("ocr", 0.99, "accepted", "high"),
        ("ocr", 0.7, "accepted", "medium"),
        ("ocr", None, "accepted", "medium"),
        ("ocr", 0.3, "accepted", "low"),
        ("native", None, "quarantined", "low"),
    ],
)
def test_the_tier_is_that_of_the_least_sure_element(source, sure, status, tier):
    both = element("a", "paragraph", "One."), element("b", "paragraph", "Two.", source=source, sure=sure)
    (chunk,) = to_chunks(document(*both, status=status))
    assert (chunk.confidence_tier, chunk.parser_mode) == (tier, "mixed" if source == "ocr" else "native")


KINDS = ("heading", "paragraph", "list_item", "warning", "callout", "caption", "footnote", "table", "header")
RELATIONS = {"warning": "applies_to", "callout": "applies_to", "caption": "caption_of", "footnote": "footnote_of"}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(KINDS), st.integers(1, 40), st.integers(0, 11)), max_size=12))
def test_no_word_is_lost_and_no_section_is_crossed_whatever_the_relations(plan):
    elements, under = [], []
    for number, (kind, length, target) in enumerate(plan):
        words = [f"w{number}x{n}." for n in range(length)]
        relation = RELATIONS.get(kind)
        if kind == "table":
            elements.append(table(f"e{number}", [words[:1] * 2, words[-1:] * 2], target % 3, under=under))
        else:
            links = {relation: f"e{target % len(plan)}"} if relation else {}
            elements.append(element(f"e{number}", kind, " ".join(words), under=under * (kind != "heading"), **links))
        under = [elements[-1].text] if kind == "heading" else under
    chunks = to_chunks(document(*elements), max_characters=120)
    found = {word.strip(":;") for chunk in chunks for word in chunk.text.split()}
    assert found == {word for each in elements if each.searchable for word in each.text.split()}
    paths = {each.element_id: each.heading_path for each in elements if each.type != "heading"}
    for chunk in chunks:
        assert len(chunk.body) <= 120
        assert all(
            paths.get(b.element_id, chunk.section_path) == chunk.section_path for b in chunk.boxes if b.role == "body"
        )


def test_a_parsed_procedure_gives_a_row_that_cites_itself_and_its_warning(pipeline):
    sheet = Sheet().text(56, 80, "Coolant Flow Alarm", 20, "hebo")
    sheet.paragraph(56, 130, "The line pressure must stay above 120 Pa while the chiller runs. " * 3, width=210)
    sheet.box(300, 112, 540, 160, fill=(1, 0.9, 0.75), stroke=(0.9, 0.5, 0))
    sheet.text(310, 127, "WARNING", 10, "hebo").text(310, 142, "Shut the supply valve before any work.", 10)
    chunks = to_chunks(pipeline.parse(sheet.table(300, 180, STEPS, (40, 140, 60))))
    (row,) = (chunk for chunk in chunks if "Drain the bowl" in chunk.body)
    assert (row.section_path, row.body) == (["Coolant Flow Alarm"], "Step: 2; Action: Drain the bowl; State: OPEN")
    assert "Shut the supply valve before any work." in row.text
    middles = {box.role: (box.bbox.normalized[1] + box.bbox.normalized[3] / 2) * 842 for box in row.boxes}
    assert middles == {"body": pytest.approx(230, abs=4), "warning": pytest.approx(134, abs=6)}


def test_the_header_of_a_column_left_blank_can_still_be_found():
    chunks = to_chunks(document(table("t", [["Step", "Signed by"], ["Drain", ""]])))
    assert [chunk.body for chunk in chunks] == ["Step: Drain", "Signed by"]
