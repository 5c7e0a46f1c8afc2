"""The arithmetic, against values worked out by hand and against other implementations."""

from pathlib import Path
from random import Random

import pytest
from apted import APTED, Config
from canonical import document, element, table
from rapidfuzz.distance import Levenshtein
from scipy import stats

from pagegate.evaluation import figures
from pagegate.evaluation.gold import Gold, GoldFile
from pagegate.evaluation.grid import Cell
from pagegate.evaluation.markdown import from_markdown
from pagegate.evaluation.metrics import score, score_kept
from pagegate.evaluation.metrics.catalog import METRICS
from pagegate.evaluation.metrics.teds import distance
from pagegate.evaluation.metrics.text import occurrences
from pagegate.evaluation.output import from_document
from pagegate.evaluation.report import show
from pagegate.processors.gate.withholding import withhold
from pagegate.schemas.document import Withheld


def scored(keyed, markdown):
    elements = [{"type": "paragraph", "page": 1, "box": [0, 0, 1, 1], "text": text} for text in keyed]
    return score(Gold(Path(), GoldFile(file="a.pdf", pages=1, elements=elements)), from_markdown(markdown))


class Trees(Config):
    """A node is its kind, its text and its children."""

    def children(self, node):
        return node[2]

    def rename(self, a, b):
        return Levenshtein.normalized_distance(a[1], b[1]) if a[0] == b[0] else 1


@pytest.mark.parametrize("seed", range(60))
def test_tree_edit_distance_agrees_with_a_general_implementation(seed):
    random = Random(seed)

    def rows():
        texts = ("12", "125", "bar", "", "Pump", "Pumps")
        sizes = [random.randint(1, 4), *(random.randint(0, 4) for _ in range(random.randint(0, 4)))]
        return [[Cell(0, 0, random.choice(texts), col_span=random.choice((1, 1, 2))) for _ in range(n)] for n in sizes]

    pair = rows(), rows()
    trees = (["table", "", [["row", "", [[c.col_span, c.text, []] for c in row]] for row in each]] for each in pair)
    assert distance(*pair) == pytest.approx(APTED(*trees, Trees()).compute_edit_distance())


SENTENCES = [f"{first} stands here and {second} there." for first, second in zip("ABCDE", "VWXYZ", strict=True)]


def test_order_figures_for_one_sentence_moved_to_the_end():
    order = [0, 2, 3, 4, 1]
    scores = scored(SENTENCES, " ".join(SENTENCES[index] for index in order))
    assert scores.value("kendall_tau") == pytest.approx(stats.kendalltau(range(5), order).statistic)
    assert [scores.value(name) for name in ("order_adjacent", "order_pairs", "order_edit")] == [2 / 4, 7 / 10, 2 / 5]


def test_a_missing_sentence_is_not_matched_by_one_that_resembles_it():
    scores = scored(SENTENCES, " ".join(SENTENCES[:4]))
    assert [scores.value(name) for name in ("sentences_matched", "kendall_tau", "cer")] == [4 / 5, 1, 1 / 5]


@pytest.mark.parametrize(
    ("read", "errors"),
    [
        ("The pump runs dry after ten minutes.", 0),
        ("Tho pmp runs dry after ten rninutes.", 4),
        ("e pump runs dry after ten minu", 6),
    ],
)
def test_cer_counts_the_edits_of_a_sentence_among_other_text(read, errors):
    assert scored(["The pump runs dry after ten minutes."], f"XXXXXXXXXX {read} YYYYYYYYYY").counts["cer"] == (
        errors,
        36,
    )


@pytest.mark.parametrize(
    ("token", "text", "count"),
    [("5 bar", "12.5 bar, 15 bar", 0), ("E20", "E204", 0), ("E204", "E204가 E204.", 2), ("12", "12.5 and 12.", 1)],
)
def test_a_token_is_exact_only_as_a_whole(token, text, count):
    assert occurrences(token, text) == count


def test_the_interval_is_wilsons_for_independent_trials():
    wanted = stats.binomtest(30, 30).proportion_ci(method="wilson")
    figure = figures.share([(1, 1)] * 30)
    assert (figure.value, figure.n, figure.low, figure.high) == pytest.approx((1, 30, wanted.low, 1), abs=1e-4)


def test_errors_that_cluster_in_one_document_widen_the_interval():
    spread, clustered = figures.share([(90, 100)] * 10), figures.share([(100, 100)] * 9 + [(0, 100)])
    assert spread.value == clustered.value == 0.9
    assert clustered.low < 0.65 < 0.87 < spread.low


def test_percentiles_are_by_rank_and_have_no_interval_that_the_sample_cannot_give():
    values = [[float(value) for value in range(1, 101)]]
    median, high = figures.percentile(values, 0.5), figures.percentile(values, 0.95)
    assert (median.low, median.value, median.high) == (40, 50, 61)
    assert (high.value, high.high) == (95, None)


def test_a_gap_is_clear_only_if_the_documents_agree_on_it():
    before = [(80, 100)] * 6
    assert figures.differs(before, [(82, 100), (83, 100)] * 3)
    assert not figures.differs(before, [(100, 100), (65, 100)] * 3)


def test_only_a_perfect_share_is_shown_as_one():
    assert [show("teds", value) for value in (1, 0.99996, 0.00001, 0, None)] == [
        "1.000",
        "0.999",
        "0.001",
        "0.000",
        "n/a",
    ]


def test_markdown_gives_headings_lists_and_both_kinds_of_table():
    output = from_markdown(
        "# The *pump*\n\n3. Stop\n\n4. Wait\n\n![picture](a.png)\n\n| a | b \\| c |\n|---|---|\n| 1 | 2<br>3 |\n\n"
        '<table><tr><td rowspan="2">x</td><td>y</td></tr><tr><td>z</td></tr></table>'
    )
    assert [(passage.type, passage.text) for passage in output.passages] == [
        ("heading", "The pump"),
        ("paragraph", "3. Stop"),
        ("paragraph", "4. Wait"),
        ("table", "a b | c 1 2 3"),
        ("table", "x y z"),
    ]
    assert output.grids[1].cells == [
        Cell(0, 0, "x", "column_header", 2),
        Cell(0, 1, "y", "column_header"),
        Cell(1, 1, "z"),
    ]


@pytest.mark.parametrize(
    ("kind", "text", "limit", "lowered"),
    [
        ("warning", "WARNING Stay below 5 bar.", "Limit", set()),
        ("paragraph", "WARNING Stay below 5 bar.", "Limit", {"warnings_kept"}),
        ("warning", "WARNING Stay below 6 bar.", "Limit", {"critical_tokens_kept", "words_kept"}),
        ("warning", "WARNING Stay below 5 bar.", "", {"bindings_kept", "words_kept"}),
    ],
)
def test_without_gold_what_the_baseline_had_is_the_measure(kind, text, limit, lowered):
    def output(kind, text, limit):
        return from_document(document(element("w", kind, text), table("t", [["Pump", limit], ["P", "7"]])))

    scores = score_kept(output("warning", "WARNING Stay below 5 bar.", "Limit"), output(kind, text, limit))
    assert {name for name in scores.counts if name.endswith("_kept") and scores.value(name) < 1} == lowered


def test_every_metric_is_documented_as_it_is_defined():
    page = (Path(__file__).parents[2] / "docs/metrics.md").read_text("utf-8")
    rows = [line for line in page.splitlines() if line.startswith("| `")]
    assert rows == [f"| `{name}`{'' if each.higher else ' ↓'} | {each.meaning} |" for name, each in METRICS.items()]


@pytest.mark.parametrize(("read", "found"), [([0], 1), ([0, 1], 2), ([], 0)])
def test_a_warning_that_is_lost_is_not_made_up_for_by_one_like_it(read, found):
    warnings = ["DANGER Never open the main bearing above 26 mm.", "DANGER Never open the main bearing above 29 V."]
    result = document(element("w", "warning", " ".join(warnings[index] for index in read)))
    scores = score(Gold(Path(), GoldFile(file="a.pdf", warnings=warnings)), from_document(result))
    assert scores.counts["warning_recall"] == (found, 2)


def test_a_withheld_token_is_no_silent_error_and_no_whole_page():
    keyed = [{"type": "paragraph", "page": 1, "box": [0, 0, 1, 1], "text": "Alarm E417 sounds above 80 kPa."}]
    gold = Gold(Path(), GoldFile(file="a.pdf", pages=1, elements=keyed))
    read = document(element("a", "paragraph", "Alarm E411 sounds above 80 kPa."))
    place = {"withheld_id": "w", "scope": "token", "element_id": "a", "page": 1, "start": 6}
    metrics = ("critical_tokens", "critical_tokens_accepted", "whole_pages")
    assert [score(gold, from_document(read)).counts[name] for name in metrics] == [(1, 2), (1, 2), (1, 1)]
    withhold(read, [Withheld(code="doubtful_token", message="", reading="E411", **place)])
    assert [score(gold, from_document(read)).counts[name] for name in metrics] == [(1, 2), (1, 1), (0, 1)]
