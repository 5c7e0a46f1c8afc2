"""An operator's afternoon: gold, two runs, and the comparison."""

import json
import shutil

import pytest
from commands import pagegate
from pdfs import CODES, PROSE, Sheet

from pagegate.evaluation.gates import Gate
from pagegate.schemas.policy import load_policy

ROWS = [["Pump", "Limit"], ["P-1", "5 bar"], ["P-2", "7 bar"]]
MARKUP = "<script>alert(1)</script>"
DIGITAL = f"""
file: digital.pdf
source: office
strata: [digital]
pages: 1
headings: [Pump limits]
phrases: [signs the log, "{MARKUP}"]
tables: [{{csv: limits.csv}}]
questions:
  - {{ask: What is the limit of P-2, answer: 7 bar, context: [Pump limits, P-2], page: 1, box: [0.29, 0.28, 0.1, 0.03]}}
"""
SCAN = "file: scan.pdf\nsource: archive\nstrata: [scanned]\npages: 1\nphrases: [E417 sounds above 80 mTorr]\n"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """`good` is the default policy's report. `worse` is that of a policy that turns OCR off."""
    folder = tmp_path_factory.mktemp("eval")
    (gold := folder / "gold").mkdir()
    sheet = Sheet().text(72, 80, "Pump limits", 18, "hebo").paragraph(72, 120, PROSE).table(72, 200, ROWS, (100, 100))
    (gold / "digital.pdf").write_bytes(sheet.pdf())
    (gold / "scan.pdf").write_bytes(Sheet().paragraph(72, 100, f"{PROSE} {CODES}", size=12).scanned().pdf())
    (gold / "limits.csv").write_text("\n".join(map(",".join, ROWS)))
    (gold / "digital.gold.yaml").write_text(DIGITAL)
    (gold / "scan.gold.yaml").write_text(SCAN)
    (gold / "later.gold.yaml").write_text("file: later.pdf\n")
    (folder / "peer").mkdir()
    (folder / "peer/digital.md").write_text("Pump limits\n\n|Pump|Limit|\n|-|-|\n|P-1|7 bar|\n|P-2|5 bar|\n")
    (folder / "policy.yaml").write_text("default: {ocr: never}\n")
    done = pagegate("eval", gold, "--out", folder / "good", "--markdown", folder / "peer", "--workers", 1)
    assert (done.code, "Left out 1 blank gold file" in done.errors, "peer lacks 1" in done.errors) == (0, True, True)
    assert pagegate("eval", gold, "--out", folder / "worse", "--policy", folder / "policy.yaml").code == 0
    return folder


def values(report, stratum, *names, run=0):
    metrics = json.loads((report / "report.json").read_bytes())["runs"][run]["strata"][stratum]["metrics"]
    return [metrics[name] and metrics[name]["value"] for name in names]


def test_light_gold_measures_what_it_can_and_the_rest_is_null(work):
    names = "heading_recall", "phrase_recall", "cell_text", "binding", "questions", "cer", "warning_recall"
    assert values(work / "good", "digital", *names) == [1, 0.5, 1, 1, 1, None, None]
    assert values(work / "good", "digital", *names, run=1) == [0, 0, 1, 0, None, None, None]
    assert values(work / "good", "scanned", "phrase_recall", run=1) == [0]
    assert all(values(work / "good", "scanned", "seconds_per_page_p95", "peak_memory_mb", "cost_per_1000_pages"))


def test_the_html_report_stands_alone_and_shows_text_as_text(work):
    page = (work / "good/report.html").read_text("utf-8")
    assert "<svg" in page and 'src="data:image/jpeg' in page and "&lt;script&gt;alert(1)" in page
    assert "<script" not in page and "http://" not in page and "https://" not in page


def test_results_made_elsewhere_are_matched_by_content_and_a_missing_one_counts(work, tmp_path):
    shutil.copy(work / "good/results/accepted/digital.json", tmp_path / "renamed.json")
    done = pagegate("eval", work / "gold", "--results", tmp_path, "--out", tmp_path / "report", "--all")
    assert "no result for 1 document" in done.errors
    assert ["peak_memory_mb", "n/a"] in [line.split() for line in done.output.splitlines()]
    assert [values(tmp_path / "report", name, "accepted") for name in ("digital", "scanned")] == [[1], [0]]


def test_compare_fails_a_worse_policy_and_passes_the_way_back(work, tmp_path):
    failed = pagegate("compare", work / "good", work / "worse")
    missed = {(row[1], row[-3]) for row in map(str.split, failed.output.splitlines()) if row[:1] == ["MISS"]}
    assert failed.code == 1
    assert missed >= {
        ("accepted", "scanned"),
        ("critical_tokens_accepted", "scanned"),
        ("phrase_recall", "source:archive"),
    }
    assert not {stratum for _, stratum in missed} & {"digital", "source:office"}
    assert pagegate("compare", work / "worse", work / "good", "--routing", tmp_path / "routing.yaml").code == 0
    routes = load_policy(tmp_path / "routing.yaml").sources
    assert {name: route.ocr for name, route in routes.items()} == {"archive": "auto", "office": "never"}


@pytest.mark.parametrize(
    ("gate", "code", "said"),
    [
        ("{metric: phrase_recall, min: 0.5}", 0, "passes"),
        ("{metric: phrase_recall, min: 0.6}", 1, "misses 2 of 4"),
        ("{metric: warning_recall, min: 0.995}", 1, "none has it"),
        ("{metric: bindings, min: 0.9}", 2, "did you mean binding"),
        ("{metric: binding, min: 95}", 2, "write 99.5% as 0.995"),
        ("{metric: binding, min: 0.9, strata: [scans]}", 2, "names the stratum scans"),
    ],
)
def test_gates_from_a_file(work, tmp_path, gate, code, said):
    (tmp_path / "gates.yaml").write_text(f"gates: [{gate}]")
    done = pagegate("compare", work / "good", work / "good", "--gates", tmp_path / "gates.yaml")
    assert (done.code, said in done.output + done.errors) == (code, True)


@pytest.mark.parametrize(
    ("metric", "worse_by", "before", "after", "holds"),
    [
        ("teds", "0.01", 0.9, 0.89, True),
        ("teds", "0.01", 0.9, 0.889, False),
        ("teds", "0", 0.9, None, False),
        ("cer", "0", 0.02, 0.01, True),
        ("cer", "0", 0.01, 0.02, False),
        ("seconds_per_page_p95", "20%", 2.0, 2.4, True),
        ("seconds_per_page_p95", "20%", 2.0, 2.5, False),
    ],
)
def test_relative_gates_know_which_way_is_worse(metric, worse_by, before, after, holds):
    assert Gate(metric=metric, worse_by=worse_by).holds(before, after) == holds


def test_runs_on_different_gold_are_not_compared(work, tmp_path):
    gold = shutil.copytree(work / "gold", tmp_path / "gold")
    (gold / "digital.gold.yaml").write_text(DIGITAL.replace(f', "{MARKUP}"', ""))
    pagegate("eval", gold, "--results", work / "good/results", "--out", tmp_path / "easier")
    done = pagegate("compare", work / "good", tmp_path / "easier")
    assert (done.code, "not scored on the same gold for digital" in done.errors) == (2, True)


@pytest.mark.parametrize(("with_gold", "metric"), [(False, "words_kept"), (True, "phrase_recall")])
def test_compare_takes_the_folder_of_a_shadow_replay(work, tmp_path, with_gold, metric):
    shutil.copytree(work / "good/results", tmp_path / "baseline")
    shutil.copytree(work / "worse/results", tmp_path / "candidate")
    done = pagegate("compare", tmp_path, *["--gold", work / "gold"] * with_gold)
    missed = {(row[1], row[-3]) for row in map(str.split, done.output.splitlines()) if row[:1] == ["MISS"]}
    assert (done.code, (metric, "source:archive") in missed, (metric, "source:office") in missed) == (1, True, False)
