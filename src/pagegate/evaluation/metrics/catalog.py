"""Every metric: its name, its group, what it means, and which way is better."""

from dataclasses import dataclass
from typing import Literal

Scale = Literal["share", "correlation", "amount"]
"""0 to 1; -1 to 1; or a number in the unit that the name gives."""


@dataclass(frozen=True)
class Metric:
    group: str
    meaning: str
    higher: bool = True
    """Is better."""
    scale: Scale = "share"

    def gain(self, before: float, after: float) -> float:
        return after - before if self.higher else before - after

    def shortfall(self, value: float) -> float:
        """Returns how far a value is from perfect. An amount has no perfect value, and gives 0."""
        return 0.0 if self.scale == "amount" else 1 - value if self.higher else value


VERDICT, TEXT, ORDER, TABLES, CITATION = "Verdicts", "Text", "Order", "Tables", "Citations and questions"
CLASSES, CONFIDENCE, KEPT, COST = "Classes", "Confidence", "Kept from the baseline", "Speed and cost"

METRICS = {
    "accepted": Metric(VERDICT, "Documents accepted, of those that the gold does not say must be rejected"),
    "whole_pages": Metric(VERDICT, "Pages that are published with nothing withheld, in those documents"),
    "rejected": Metric(VERDICT, "Documents quarantined, of those that must be, with the gold's reason if it has one"),
    "page_count": Metric(VERDICT, "Documents with the right number of pages"),
    "unparsed_pages": Metric(VERDICT, "Pages that are missing, or that have ink and gave no element", False),
    "heading_recall": Metric(TEXT, "Headings that came out as headings"),
    "phrase_recall": Metric(TEXT, "Control phrases that are in the searchable text, exactly"),
    "warning_recall": Metric(TEXT, "Warnings that came out whole in an element of type warning"),
    "token_recall": Metric(TEXT, "The gold's words that are in the searchable text"),
    "token_precision": Metric(TEXT, "Searchable words that are in the gold: noise, doubles and furniture lower it"),
    "cer": Metric(TEXT, "Character error rate over running text, sentence by sentence, whatever their order", False),
    "critical_tokens": Metric(TEXT, "Codes, quantities and states that came out exactly"),
    "critical_tokens_accepted": Metric(TEXT, "The same of those that are published: the errors that would be silent"),
    "sentences_matched": Metric(ORDER, "The gold's sentences that were found, on which tau rests"),
    "order_adjacent": Metric(ORDER, "Neighbouring sentences that are still neighbours, in the same order"),
    "order_pairs": Metric(ORDER, "All pairs of sentences that are in the right order"),
    "order_edit": Metric(ORDER, "Edits to the sequence of sentences, for each sentence", False),
    "section_violations": Metric(ORDER, "Sentences that do not follow their own heading", False),
    "kendall_tau": Metric(ORDER, "Kendall's tau-b over the sentences that were found", scale="correlation"),
    "table_recall": Metric(TABLES, "Tables that were found"),
    "table_precision": Metric(TABLES, "Tables found that are in the gold"),
    "table_shape": Metric(TABLES, "Tables with the right numbers of rows and columns"),
    "table_headers": Metric(TABLES, "Header cells that are marked as such, with their text, over their columns"),
    "table_spans": Metric(TABLES, "Merged cells that are right, of those in the gold and those invented"),
    "cell_text": Metric(TABLES, "Cells whose text is exactly that of a cell, wherever in the table"),
    "teds": Metric(TABLES, "Tree edit distance similarity, over structure and text"),
    "binding": Metric(TABLES, "Values with the right row label and full column label, of all in the gold"),
    "citation_round_trip": Metric(CITATION, "Sentences and cells whose ID leads back to their place on the page"),
    "questions": Metric(CITATION, "Questions whose answer is in one chunk with its context, cited to its region"),
    "missed_at_parse": Metric(CITATION, "Questions whose answer or context is in no accepted text", False),
    "missed_at_chunk": Metric(CITATION, "Questions whose answer and context are in no one chunk", False),
    "missed_at_cite": Metric(CITATION, "Questions whose chunk cites the wrong place", False),
    "precision": Metric(CLASSES, "Elements of this type that match one in the gold, at an IoU of 0.5"),
    "recall": Metric(CLASSES, "The gold's elements of this type that were matched"),
    "iou": Metric(CLASSES, "Their mean intersection over union; one that overlaps nothing counts as 0"),
    "text_accuracy": Metric(CONFIDENCE, "OCR lines without an error, by engine and confidence"),
    "layout_accuracy": Metric(CONFIDENCE, "Elements with the right type and box, by layout confidence"),
    "words_kept": Metric(KEPT, "The baseline's words that the result still has"),
    "critical_tokens_kept": Metric(KEPT, "The baseline's critical tokens that it still has"),
    "warnings_kept": Metric(KEPT, "The baseline's warnings that are still warnings"),
    "bindings_kept": Metric(KEPT, "The baseline's table values that still have their labels"),
    "seconds_per_page_p50": Metric(COST, "CPU seconds in the page stages: the median page", False, "amount"),
    "seconds_per_page_p95": Metric(COST, "The same at the 95th percentile", False, "amount"),
    "peak_memory_mb": Metric(COST, "Resident memory of the largest process", False, "amount"),
    "cost_per_1000_pages": Metric(
        COST, "CPU, and review of what was quarantined, at the given prices", False, "amount"
    ),
}
FAMILIES = ("precision", "recall", "iou", "text_accuracy", "layout_accuracy")
"""These have a metric for each class or bucket, named after a dot: `recall.table`."""
HEADLINES = (
    *("accepted", "whole_pages", "rejected", "token_recall", "cer", "critical_tokens_accepted", "heading_recall"),
    "warning_recall",
    *("order_adjacent", "teds", "binding", "citation_round_trip", "questions", "phrase_recall", "seconds_per_page_p50"),
)
"""What the first screen of a report shows."""


def describe(name: str) -> Metric:
    return METRICS[name.partition(".")[0]]


def in_order(names: set[str]) -> list[str]:
    places = {name: place for place, name in enumerate(METRICS)}
    return sorted(names, key=lambda name: (places[name.partition(".")[0]], name))
