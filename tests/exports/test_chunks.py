import io
import re
from datetime import date

import pytest
from canonical import document, element, table
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import PROSE, Sheet
from PIL import Image
from tokenizers import Tokenizer, Truncation, models, pre_tokenizers

from pagegate.exports.chunks import to_chunks
from pagegate.processors.gate.masking import mask
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import BBox, Withheld
from pagegate.schemas.locator import Locator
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


def test_a_procedure_set_as_a_table_is_whole_with_its_heading_warning_and_caption():
    (chunk,) = to_chunks(procedure())
    steps = "Step | Action | State\n1 | Shut the valve | CLOSE\n2 | Drain the bowl | OPEN"
    assert chunk.text == f"Coolant alarm\n\nCheck the sensor first.\n\n{HAZARD}\n\nTable 1. Steps\n\n{steps}"


def test_a_row_that_stands_alone_carries_its_header_warning_and_caption():
    *_, first, second = to_chunks(procedure(), max_characters=50)
    assert first.warnings == [HAZARD]
    assert second.text.endswith(f"{HAZARD}\n\nTable 1. Steps\n\nStep | Action | State\n2 | Drain the bowl | OPEN")
    boxes = {box.role: box.bbox.normalized for box in second.boxes}
    assert boxes["body"] == pytest.approx([0.1, 0.7, 0.6, 0.1])
    assert boxes["warning"] == [0.1, 0.4, 0.8, 0.05]


def test_a_chunk_has_all_that_an_index_filters_on():
    metadata = Metadata(owner="plant", access=["staff"], valid_from=date(2030, 1, 1), valid_until=date(2031, 1, 1))
    before, row, after = to_chunks(procedure(metadata=metadata, language="en"), max_characters=50)
    assert row.model_dump(mode="json", exclude={"chunk_id", "text", "body", "boxes"}) == {
        "kind": "table_row",
        "title": "Coolant alarm",
        "warnings": [HAZARD],
        "withheld": [],
        "figures": [],
        "section_path": ["Coolant alarm"],
        "document_id": "manual",
        "document_version_id": "version-1",
        "source_name": "manual.pdf",
        "checksum": "ab" * 32,
        "pages": [1],
        "page_labels": ["1"],
        "locators": [],
        "element_ids": ["t", "w", "c"],
        "element_types": ["table", "warning", "caption"],
        "cell_ids": ["t-1-0", "t-1-1", "t-1-2"],
        "parser_mode": "native",
        "generated_by": [],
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
    assert [chunk.warnings for chunk in chunks] == [[HAZARD], []]


def test_a_footnote_travels_with_the_text_that_refers_to_it():
    paragraph, note = element("p", "paragraph", "The limit is 5 bar.¹"), "¹ Only below 40 °C."
    parts = paragraph, table("t", STEPS), element("n", "footnote", note, footnote_of="p")
    first, *others = to_chunks(document(*parts), max_characters=50)
    assert first.text.endswith(f"The limit is 5 bar.¹\n\n{note}")
    assert not any(note in chunk.text for chunk in others)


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


@pytest.mark.parametrize(
    "limits", [{}, {"max_characters": 120}, {"max_tokens": 32, "tokenizer": lambda text: len(text.split()) + 2}]
)
@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(KINDS), st.integers(1, 40), st.integers(0, 11)), max_size=12))
def test_no_word_is_lost_no_limit_passed_and_only_a_scrap_leaves_its_section(limits, plan):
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
    parsed = document(*elements)
    chunks = to_chunks(parsed, **limits)
    found = {word.strip(":;,") for chunk in chunks for word in chunk.text.split()} - {"|", ">", "…", "manual"}
    assert found == {word for each in elements if each.searchable for word in each.text.split()}
    paths = {each.element_id: each.heading_path for each in elements if each.type != "heading"}
    for chunk in chunks:
        assert len(chunk.body) <= limits.get("max_characters", len(chunk.body))
        assert len(chunk.text.split()) + 2 <= limits.get("max_tokens", 512)
        others = [
            b for b in chunk.boxes if b.role == "body" and paths.get(b.element_id) not in (None, chunk.section_path)
        ]
        assert all(len(parsed.elements[int(box.element_id[1:])].text) < 50 for box in others)


def test_a_parsed_procedure_gives_a_chunk_that_cites_its_rows_and_its_warning(pipeline):
    sheet = Sheet().text(56, 80, "Coolant Flow Alarm", 20, "hebo")
    sheet.paragraph(56, 130, "The line pressure must stay above 120 Pa while the chiller runs. " * 3, width=210)
    sheet.box(300, 112, 540, 160, fill=(1, 0.9, 0.75), stroke=(0.9, 0.5, 0))
    sheet.text(310, 127, "WARNING", 10, "hebo").text(310, 142, "Shut the supply valve before any work.", 10)
    chunks = to_chunks(pipeline.parse(sheet.table(300, 180, STEPS, (40, 140, 60))))
    (row,) = (chunk for chunk in chunks if "Drain the bowl" in chunk.body)
    assert row.section_path == ["Coolant Flow Alarm"]
    assert row.body.endswith("Step | Action | State\n1 | Shut the valve | CLOSE\n2 | Drain the bowl | OPEN")
    assert "Shut the supply valve before any work." in row.text
    middles = {box.role: (box.bbox.normalized[1] + box.bbox.normalized[3] / 2) * 842 for box in row.boxes}
    assert middles == {"body": pytest.approx(220, abs=4), "warning": pytest.approx(134, abs=6)}


def test_the_header_of_a_column_left_blank_can_still_be_found():
    chunks = to_chunks(document(table("t", [["Step", "Signed by"], ["Drain", ""]])))
    assert [chunk.body for chunk in chunks] == ["Step | Signed by\nDrain"]


def paragraphs(*texts, **options):
    return [element(f"p{n}-{text[:9]}", "paragraph", text, **options) for n, text in enumerate(texts)]


def test_a_long_table_is_in_groups_of_rows_each_under_its_header_and_band():
    rows = [["Pump", "Flow", "<"], ["^", "Min", "Max"], ["North hall", "<", "<"]]
    rows += [[f"P-{n}{'*' * (n == 150)}", str(n), str(2 * n)] for n in range(200)]
    note = element("n", "footnote", "* Out of service.", footnote_of="t")
    chunks = to_chunks(document(table("t", rows, header_rows=2), note))
    assert 5 < len(chunks) < 20
    assert all(chunk.body.startswith("Flow\nPump | Min | Max\nNorth hall\nP-") for chunk in chunks)
    assert sum(len(chunk.cell_ids) for chunk in chunks) == 600
    assert [note.text in chunk.text for chunk in chunks] == ["P-150*" in chunk.text for chunk in chunks]


def test_a_row_past_the_limit_is_cut_between_cells_and_each_part_names_its_row():
    rows = [["District", *(f"Candidate{n}" for n in range(60))], ["Alcona", *(str(100 + n) for n in range(60))]]
    chunks = to_chunks(document(table("t", rows)), max_tokens=64)
    assert len(chunks) > 3 and all("Alcona" in chunk.body for chunk in chunks)
    assert all(any(f"Candidate{n}: {100 + n}" in chunk.body for chunk in chunks) for n in range(60))


def steps(count, text="Turn the handle a little further to the left, and wait."):
    made = [element(f"s{n}", "list_item", f"{n}. {text}") for n in range(1, count + 1)]
    return [step.model_copy(update={"role": "step"}) for step in made]


def test_a_procedure_stays_whole_and_warned_across_a_remark_between_its_steps():
    listed, filler = steps(22), paragraphs("The pump is made of steel. " * 20)
    listed.insert(3, element("r", "paragraph", "The lamp goes out."))
    lead, warning = element("l", "paragraph", "To drain it:"), element("w", "warning", HAZARD, applies_to="s1")
    parsed = document(*filler, warning, lead, *listed)
    assert [chunk.body.count("Turn the handle") for chunk in to_chunks(parsed)] == [0, 22]
    parts = [chunk for chunk in to_chunks(parsed, max_tokens=128) if "Turn" in chunk.body]
    assert len(parts) > 2 and all("To drain it:" in part.body and part.warnings == [HAZARD] for part in parts)


def test_a_warning_too_long_to_repeat_is_abridged_in_the_steps_and_whole_in_its_own_chunks():
    hazard = "WARNING " + " ".join(f"Hazard{n} is hot." for n in range(60))
    chunks = to_chunks(document(element("w", "warning", hazard, applies_to="s1"), *steps(9)), max_tokens=100)
    assert "Hazard59" in " ".join(chunk.body for chunk in chunks)
    for chunk in (chunk for chunk in chunks if "Turn" in chunk.body):
        assert "WARNING Hazard0" in chunk.text and "…" in chunk.text and chunk.warnings == [hazard]


def test_scraps_join_a_neighbour_under_their_own_heading_and_a_sentence_keeps_its_section():
    parts = []
    for name, text in [("Weight", "1.2 kg"), ("Colour", "Black"), ("Storage", "Keep it dry."), ("Use", "Wear gloves.")]:
        parts += [element(name, "heading", name), *paragraphs(text, under=[name])]
    assert [(chunk.section_path, chunk.body) for chunk in to_chunks(document(*parts))] == [
        (["Weight"], "1.2 kg\n\nColour\n\nBlack"),
        (["Storage"], "Keep it dry."),
        (["Use"], "Wear gloves."),
    ]


@pytest.mark.parametrize(
    ("heading", "numbers", "kept"), [("Contents", "359", 0), ("Contents", "824", 3), ("Menu", "359", 3)]
)
def test_a_table_of_contents_is_left_out_but_not_a_packing_list_or_a_price_list(heading, numbers, kept):
    entries = paragraphs(*(f"{name} … {n}" for name, n in zip(("Nuts", "Oil", "Tea"), numbers, strict=True)))
    entries = [entry.model_copy(update={"role": "contents", "heading_path": [heading]}) for entry in entries]
    chunks = to_chunks(document(element("h", "heading", heading), *entries, *paragraphs("Keep it dry.", page=2)))
    assert "".join(chunk.text for chunk in chunks).count("…") == kept


def test_the_title_comes_from_the_producer_or_the_cover_or_the_name_of_the_file():
    cover = [element("c1", "heading", "Latitude 5400"), element("c2", "heading", "Setup guide")]
    body = [element(name, "heading", name, page=3) for name in ("Ports", "Battery")]
    body += paragraphs("It weighs 340 g.", page=3, under=["Battery"])
    heads = [element(f"f{page}", "footer", "Dell notebooks", page=page) for page in (1, 2, 3)]
    covered = document(*cover, *body, *heads)
    assert to_chunks(covered)[-1].text == "Latitude 5400, Setup guide, Dell notebooks > Battery\n\nIt weighs 340 g."
    assert to_chunks(document(*body))[-1].title == "manual"
    assert to_chunks(document(*cover, *body, metadata=Metadata(labels={"title": "L5400"})))[-1].title == "L5400"


def test_a_real_tokenizer_is_obeyed_even_if_its_file_truncates(tmp_path):
    korean = " ".join(f"펌프 {n}호기의 밸브를 잠그고 압력을 확인한다." for n in range(200))
    pieces = ["[UNK]", *(prefix + letter for letter in sorted(set(korean)) for prefix in ("", "##"))]
    tokenizer = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    count = tokenizer.compile()
    tokenizer.truncation = Truncation(max_length=16)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    for given_as in (tokenizer, tmp_path / "tokenizer.json"):
        chunks = to_chunks(document(*paragraphs(korean)), max_tokens=128, tokenizer=given_as)
        assert 100 < max(len(count.encode(chunk.text)) for chunk in chunks) <= 128
    with pytest.raises(PagegateError, match="truncation"):
        to_chunks(document(), tokenizer=lambda text: text.split()[:512])
    with pytest.raises(PagegateError, match="neither a tokenizer"):
        to_chunks(document(), tokenizer=tmp_path / "absent.json")


def test_a_chunk_shows_and_lists_its_gaps_and_holds_no_doubtful_reading():
    parsed = document(
        *procedure().elements, element("h2", "heading", "Use"), *paragraphs("Wear gloves.", under=["Use"])
    )
    doubt = {"code": "doubtful_token", "page": 1, "message": "Hot coolant or CLOSE may be misread."}
    parsed.withheld = [
        Withheld(withheld_id="a", scope="element", element_id="w", reading=HAZARD, **doubt),
        Withheld(withheld_id="b", scope="cell", element_id="t", cell_id="t-1-2", reading="CLOSE", **doubt),
    ]
    mask(parsed)
    chunks = to_chunks(parsed, max_characters=55)
    assert [[gap.withheld_id for gap in chunk.withheld] for chunk in chunks] == [[], ["a", "b"], ["a"], []]
    assert chunks[2].warnings == ["WARNING [withheld]"] and "WARNING [withheld]" in chunks[2].text
    assert chunks[1].body.endswith("1 | Shut the valve | [withheld]")
    assert not re.search("Hot|CLOSE", "".join(chunk.model_dump_json() for chunk in chunks))


def test_a_chunk_gives_the_printed_page_number_or_the_place_in_a_file_without_pages():
    parsed = document(*paragraphs("Wear gloves.", page=2))
    parsed.pages[1].label = "4-2"
    assert [(chunk.pages, chunk.page_labels) for chunk in to_chunks(parsed)] == [([2], ["4-2"])]
    slide = {"page": 0, "parts": [], "bbox": BBox(normalized=[], pdf_points=[]), "locator": Locator(slide=3)}
    (chunk,) = to_chunks(document(parsed.elements[0].model_copy(update=slide), pages=[]))
    assert (chunk.pages, chunk.boxes, chunk.locators) == ([], [], [Locator(slide=3)])


def test_a_figures_chunk_links_a_crop_that_shows_its_small_print(pipeline):
    sheet = Sheet().paragraph(72, 90, PROSE)
    for bar in range(4):
        sheet.box(100 + 70 * bar, 400 - 30 * bar, 150 + 70 * bar, 480, fill=(0.2, 0.3, 0.8))
    chunks = to_chunks(pipeline.parse(sheet.text(100, 500, "Figure 2. Leaks by site", 9)))
    [(picture,)] = [chunk.figures for chunk in chunks if "Leaks by site" in chunk.text]
    assert Image.open(io.BytesIO(pipeline.context.store.get(picture.crop))).width >= 2 * 260
