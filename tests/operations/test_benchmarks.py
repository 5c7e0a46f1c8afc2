"""Runs the scripts in benchmarks/ and training/ at a tiny size, so that none falls behind the code that it calls.

Only the form of their output is checked, never a time. tests/kafka/test_long_runs.py runs faults.py and damaged.py.
"""

import ast
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from commands import pagegate
from office import docx, paragraph
from pdfs import PROSE, Sheet

ROOT = Path(__file__).parents[2]
SCRIPTS = sorted(path for folder in ("benchmarks", "training") for path in (ROOT / folder).rglob("*.py"))
ROWS = [["Part", "Count"], ["Seal", "12"], ["Valve", "3"], ["Filter", "7"]]


def run(*arguments, exits=(0,), **env):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode in exits and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    """One page with a heading, prose and a table, alone in its folder."""
    sheet = Sheet().text(72, 90, "Spare parts", 18, "hebo").paragraph(72, 130, PROSE).table(72, 260, ROWS, [150, 100])
    (path := tmp_path_factory.mktemp("corpus") / "parts.pdf").write_bytes(sheet.pdf())
    return path


@pytest.fixture(scope="module")
def results(pdf, tmp_path_factory):
    pagegate("parse", pdf, "--out", out := tmp_path_factory.mktemp("results"), "--workers", 1)
    return out


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_name_that_a_script_imports_from_pagegate_exists(script):
    """This also covers the scripts that need torch, a peer or a download, and so cannot run here."""
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("pagegate"):
            for each in node.names:
                assert hasattr(import_module(node.module), each.name) or import_module(f"{node.module}.{each.name}")


def test_binding(results, tmp_path):
    cells = (
        f'<cell start-row="{row}" start-col="{col}"><content>{text}</content></cell>'
        for row, texts in enumerate(ROWS)
        for col, text in enumerate(texts)
    )
    (tmp_path / "parts-str.xml").write_text(f"<document><table><region>{''.join(cells)}</region></table></document>")
    assert "binding 1.000" in run("benchmarks/binding.py", tmp_path, "--results", results)


def test_chunks(results, tmp_path):
    assert '"over_512_tokens": 0' in run("benchmarks/chunks.py", results, tmp_path / "chunks.jsonl")


def test_corpus(pdf):
    assert "0 of 1" in run("benchmarks/corpus.py", pdf.parent)


def test_damage(results):
    assert "| paragraph dropped | 1 | 100.0% |" in run("benchmarks/damage.py", results, exits=(0, 1))


def test_formats_compare(tmp_path):
    (tmp_path / "letter.docx").write_bytes(docx(paragraph(PROSE)))
    assert "Of 1 elements of Word files, 1 are" in run("benchmarks/formats/compare.py", tmp_path, tmp_path / "work")


def test_formats_scale(tmp_path):
    assert run("benchmarks/formats/scale.py", tmp_path, 10, 50).count("| accepted |") == 6


def test_interfaces_without_services(pdf, tmp_path):
    code = "import interfaces as i, sys; print(dict(i.without_services(*map(i.Path, sys.argv[1:]))))"
    assert "review, again" in run("-c", code, pdf.parent, tmp_path, PYTHONPATH="benchmarks")


def test_ledger(tmp_path):
    assert "| `/sources` |" in run("benchmarks/ledger.py", f"sqlite:///{tmp_path / 'ledger.sqlite'}", 50)


def test_ocr():
    assert re.search(r"\d+ critical tokens", run("benchmarks/ocr.py", "--pages", 1, "--languages", "en"))


def test_review(tmp_path):
    sheet = Sheet().paragraph(72, 130, PROSE * 3)
    (path := tmp_path / "manual.pdf").write_bytes(sheet.pdf())
    assert re.search(r"8 pages, [1-7] parts", run("benchmarks/review.py", path))


def test_serve():
    assert '"lost": 0' in run("benchmarks/serve.py", "--requests", 2, "--clients", 2)


def test_the_stream_benchmarks_on_one_set_of_services():
    output = run("benchmarks/stream/smoke.py")
    assert "between parse and submit: 0" in output and "The second worker" in output


def test_tables(tmp_path):
    """Only Chromium typesets here, since CI has no LaTeX."""
    code = (
        "import runpy, sys; script = runpy.run_path('benchmarks/tables/__main__.py'); script['SHARES'].clear();"
        "script['SHARES']['chromium'] = 1; script['make'](script['Path'](sys.argv[1]), 2)"
    )
    run("-c", code, tmp_path / "set", PYTHONPATH="benchmarks/tables")
    pagegate("parse", tmp_path / "set", "--out", tmp_path / "out", "--workers", 1)
    assert "all tables" in run("benchmarks/tables", "score", tmp_path / "set", tmp_path / "out")
    assert "boxed" in run("benchmarks/tables", "speed")


def test_training_of_the_layout_models(tmp_path):
    run("-m", "training.layout.train", tmp_path, "--documents", 6, "--out", tmp_path)
    assert {"breaks.json", "margins.json", "headings.json"} <= {path.name for path in tmp_path.iterdir()}


def test_training_of_the_table_model(tmp_path):
    assert "Trained on" in run("-m", "training.tables.train", tmp_path, "--documents", 1, "--out", tmp_path / "m.json")
