"""Each metric falls under the damage that it exists to see, and holds under all the rest."""

import re
from dataclasses import replace

import pytest
from canonical import bbox, element, flawless

from pagegate.evaluation.generated import generate
from pagegate.evaluation.gold import load_gold
from pagegate.evaluation.metrics import score
from pagegate.evaluation.metrics.catalog import COST, KEPT, METRICS, describe
from pagegate.evaluation.output import from_document, missing_output
from pagegate.schemas.reasons import Reason


@pytest.fixture(scope="module")
def golds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gold")
    list(generate(folder, 1, strata=["warnings-and-footnotes", "merged-headers"]))
    found = list(load_gold(folder).values())
    for gold in found:
        gold.content.phrases = [" ".join(e.text.split()[:5]) for e in gold.body if e.type == "paragraph"]
    return found


def measure(golds, damage):
    """The values over both documents, by metric."""
    counts = {}
    for gold in golds:
        document = flawless(gold)
        damage(document)
        for name, (counted, total) in score(gold, from_document(document)).counts.items():
            before = counts.get(name, (0, 0))
            counts[name] = before[0] + counted, before[1] + total
    return {name: counted / total for name, (counted, total) in counts.items()}


def of(document, kind):
    return [each for each in document.elements if each.type == kind]


def cells(document, role):
    return [cell for each in of(document, "table") for cell in each.table.cells if cell.role == role]


def rewrite(document, pattern, replacement):
    for each in of(document, "paragraph"):
        each.text = each.text_spans[0].text = re.sub(pattern, replacement, each.text)


def letters_misread(document):
    rewrite(document, r"\bthe\b", "tbe")


def digits_misread(document):
    rewrite(document, r"(?<=[A-Z]-)\d", "0")


def paragraphs_swapped_across_sections(document):
    first, *_, last = (document.elements.index(each) for each in of(document, "paragraph"))
    document.elements[first], document.elements[last] = document.elements[last], document.elements[first]


def neighbours_swapped(document):
    for first in [document.elements.index(each) for each in of(document, "list_item")][:1]:
        document.elements.insert(first + 1, document.elements.pop(first))


def furniture_searchable(document):
    for each in document.elements:
        each.searchable = True


def headings_as_paragraphs(document):
    for each in of(document, "heading"):
        each.type = "paragraph"


def warnings_as_paragraphs(document):
    for each in of(document, "warning"):
        each.type = "paragraph"


def boxes_on_the_margin(document):
    for each in of(document, "list_item"):
        each.parts[0].bbox = bbox(0, 0.5, 0.02, 0.02)


def boxes_around_the_page(document):
    for each in of(document, "caption"):
        each.parts[0].bbox = bbox(0, 0, 1, 1)


def header_unmarked(document):
    for cell in cells(document, "column_header"):
        cell.role = "data"


def spans_undone(document):
    for cell in cells(document, "column_header"):
        cell.col_span = 1


def values_swapped(document):
    for each in (each for each in of(document, "table") if each.table.rows > 4):
        first, *_, last = (cell for cell in each.table.cells if cell.role == "data" and cell.bbox == each.bbox)
        first.text, last.text = last.text, first.text


def empty_row_added(document):
    for each in of(document, "table"):
        last = each.table.cells[-1]
        each.table.cells.append(replace(last, row=last.row + 1, text="", cell_id="added"))


def tables_as_text(document):
    for each in of(document, "table"):
        each.table = None


def table_invented(document):
    made = of(document, "table")[0].model_copy(deep=True, update={"element_id": "invented"})
    for cell in made.table.cells:
        cell.cell_id, cell.text = f"x{cell.cell_id}", "-"
    document.elements.append(made)


def last_page_dropped(document):
    last = document.pages.pop().page
    document.elements = [each for each in document.elements if each.page != last]


def quarantined(document):
    document.status, document.reasons = "quarantined", [Reason(code="unreadable_text", message="No.")]


MISREAD = "token_recall token_precision cer text_accuracy questions missed_at_parse"
ORDER = "order_adjacent order_pairs order_edit kendall_tau"
CLASSES = "precision recall iou layout_accuracy"
DAMAGE = {
    letters_misread: f"{MISREAD} phrase_recall",
    digits_misread: f"{MISREAD} critical_tokens critical_tokens_accepted",
    paragraphs_swapped_across_sections: f"{ORDER} section_violations",
    neighbours_swapped: ORDER,
    furniture_searchable: "token_precision",
    headings_as_paragraphs: f"heading_recall {CLASSES}",
    warnings_as_paragraphs: f"warning_recall {CLASSES} questions missed_at_chunk",
    boxes_on_the_margin: f"{CLASSES} citation_round_trip questions missed_at_cite",
    boxes_around_the_page: f"{CLASSES} citation_round_trip",
    header_unmarked: "table_headers binding",
    spans_undone: "table_spans table_headers teds binding",
    values_swapped: "teds binding",
    empty_row_added: "table_shape teds",
    tables_as_text: "table_recall table_shape table_headers table_spans cell_text teds binding citation_round_trip",
    table_invented: "table_precision precision layout_accuracy",
    quarantined: "accepted whole_pages questions missed_at_parse",
}
BY_LOSS = {"page_count", "unparsed_pages", "sentences_matched"}


def fallen(values):
    return {name.partition(".")[0] for name, value in values.items() if describe(name).shortfall(value) > 1e-9}


def test_a_flawless_result_is_perfect_on_every_metric(golds):
    values = measure(golds, lambda document: None)
    assert fallen(values) == set()
    needs_gold = {name for name, metric in METRICS.items() if metric.group not in (KEPT, COST)} - {"rejected"}
    assert {name.partition(".")[0] for name in values} == needs_gold
    assert {name for names in DAMAGE.values() for name in names.split()} | BY_LOSS == needs_gold


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_lowers_its_own_metrics_and_no_others(golds, damage):
    assert fallen(measure(golds, damage)) == set(DAMAGE[damage].split())


def test_what_is_missing_counts_against_the_result_and_leaves_precision_alone(golds):
    lowered = fallen(measure(golds, last_page_dropped))
    assert lowered >= BY_LOSS | {"token_recall", "cer", "order_pairs", "recall", "iou", "citation_round_trip"}
    assert not lowered & {"token_precision", "precision", "kendall_tau", "text_accuracy"}


def test_no_result_at_all_is_the_worst_on_all_that_can_be_measured(golds):
    scores = score(golds[0], missing_output())
    measured = set(scores.counts) - {"missed_at_chunk", "missed_at_cite"}
    assert {describe(name).shortfall(scores.value(name)) for name in measured} == {1}
    assert scores.value("critical_tokens") == 0
    assert scores.value("critical_tokens_accepted") is scores.value("kendall_tau") is None


def test_a_file_that_must_be_rejected_needs_a_reason_and_the_right_one(golds, tmp_path):
    (tmp_path / "a.gold.yaml").write_text("file: a.pdf\nmust_be_rejected: yes\nreason: encrypted\n")
    gold, document = load_gold(tmp_path)["a"], flawless(golds[0])
    assert score(gold, from_document(document)).counts == score(gold, missing_output()).counts == {"rejected": (0, 1)}
    quarantined(document)
    assert score(gold, from_document(document)).counts == {"rejected": (0, 1)}
    document.reasons.append(Reason(code="encrypted", message="Locked."))
    assert score(gold, from_document(document)).counts == {"rejected": (1, 1)}


def test_only_pages_with_full_gold_are_scored_on_their_elements(golds):
    document = flawless(golds[0])
    document.elements.append(element("more", "paragraph", "A page that nobody keyed.", page=9))
    scores = score(golds[0], from_document(document))
    assert scores.value("token_precision") == scores.value("precision.paragraph") == 1
