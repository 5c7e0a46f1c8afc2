"""Trains the heading model and writes it into the package.

    pip install scikit-learn playwright
    python -m training.headings.train WORK [PDF_FOLDER...]

It learns from two kinds of label. Chromium prints documents in random styles, whose headings are known. The PDFs in
the folders, if any are named, bring real typography: PyMuPDF's layout model labels their blocks. WORK keeps the
printed documents and those labels for the next run. Train again after a change to layout/heading_features.py.
"""

import argparse
import json
import os
import shutil
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

import pymupdf

from pagegate.connectors.store.folder import FolderStore
from pagegate.processors.classify import classify
from pagegate.processors.contract import Context
from pagegate.processors.layout.heading_features import Features, PageFeatures
from pagegate.processors.layout.heading_model import MODEL
from pagegate.processors.layout.headings import heading_candidates
from pagegate.processors.layout.model import Region, Style
from pagegate.processors.reconcile.numbering import letters
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.steps import make_context, run_page_stage
from training.headings.typeset import Document
from training.trees import Example, fit, save

DOCUMENTS = 240
PAGES_OF_EACH = 16
REAL_WEIGHT = 3.0
"""A block of a real page counts for this many typeset ones."""
HEADING_WEIGHT = 2.0
"""PyMuPDF's model leaves out more headings than it invents, which this makes up for."""
RISING = "size bolder italic other_font other_color capitals usual numbered division band rule_under of_largest"
RISING += " above_gap nearer_below"
FALLING = "lower quoted stop run_in bulleted mono digits commas inner_stop style_long below_lower below_alike"
"""Features that may only raise, or only lower, the odds. This keeps the trees from learning a generator's quirks."""

Reader = Callable[[PageContent, Job, Context], None]


def candidates(pdf: Path, numbers: list[int], context: Context, read: Reader) -> list[tuple[int, Box, str, Features]]:
    """Page, displayed box, text and features of each block that layout would ask the model about."""
    found = []

    def collect(regions: list[Region], page: PageContent, body: Style) -> None:
        features = PageFeatures(regions, page, body)
        for region in heading_candidates(regions, body):
            found.append((page.number, page.to_display.box(region.box), region.text, features.of(region)))

    blob = context.store.put(f"sources/{pdf.name}", pdf.read_bytes())
    arrival = DocumentArrived(arrival_id="1", document_id="1", name=pdf.name, blob=blob, arrived_at=datetime.now(UTC))
    job = classify(arrival, context)
    with patch("pagegate.processors.layout.mark_headings", collect), patch("pagegate.processors.layout.store_crops"):
        for page in map(PageContent, numbers or range(1, job.page_count + 1)):
            run_page_stage("extract", page, job, context)
            read(page, job, context)
            run_page_stage("layout", page, job, context)
    return found


def with_ocr(page: PageContent, job: Job, context: Context) -> None:
    if page.ocr_requests:
        run_page_stage("ocr", page, job, context)


def as_printed(page: PageContent, job: Job, context: Context) -> None:
    """A typeset page needs no OCR."""


def as_if_scanned(page: PageContent, job: Job, context: Context) -> None:
    """Takes from the words what OCR would not see: fonts, colours, italics, exact sizes and some of the bold."""
    dice = Random(page.number)
    lines = {word.line: (dice.gauss(1, 0.035), dice.random() < 0.75) for word in page.words}
    for word in page.words:
        scale, keeps_weight = lines[word.line]
        word.size, word.bold = round(word.size * scale, 1), word.bold and keeps_weight
        word.source, word.font, word.color, word.italic = "ocr", "", 0, False


def typeset_examples(work: Path, context: Context) -> Iterator[Example]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for seed in range(DOCUMENTS):
            document, pdf = Document(seed), work / f"typeset-{seed}.pdf"
            html = document.html()
            if not pdf.exists():
                tab.set_content(html)
                tab.pdf(path=pdf, prefer_css_page_size=True, print_background=True)
            headings = set(map(letters, document.headings))
            for _, _, text, features in candidates(pdf, [], context, as_printed if seed % 6 else as_if_scanned):
                yield features, letters(text) in headings


def teacher_labels(pdf: Path, cached: Path) -> dict[int, list[list[Any]]]:
    """By page, the box and the class of each region that PyMuPDF's layout model finds."""
    if not cached.exists():
        document, regions = pymupdf.open(pdf), {}
        for index in range(0, len(document), max(1, len(document) // (PAGES_OF_EACH - 2)))[:PAGES_OF_EACH]:
            (page := document[index]).get_layout()
            regions[index + 1] = [[*map(float, each[:4]), each[4]] for each in page.layout_information]
        cached.write_text(json.dumps(regions))
    return {int(number): regions for number, regions in json.loads(cached.read_text()).items()}


def real_examples(pdf: Path, work: Path, context: Context) -> Iterator[Example]:
    labels = teacher_labels(pdf, work / f"{pdf.stem}.labels.json")
    for number, box, _, features in candidates(pdf, sorted(labels), context, with_ocr):
        kinds = [kind for *edges, kind in labels[number] if box.share_in(Box(*edges).padded(2)) > 0.5]
        if kinds:  # The model sees no text in a scan, and so says nothing of it.
            yield features, kinds[0] in ("section-header", "title")


def fit_headings(typeset: list[Example], real: list[Example]) -> dict[str, Any]:
    weights = [1.0] * len(typeset) + [REAL_WEIGHT * (HEADING_WEIGHT if heads else 1.0) for _, heads in real]
    return fit(typeset + real, weights, rising=RISING.split(), falling=FALLING.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    arguments.work.mkdir(parents=True, exist_ok=True)
    context = make_context(Settings(), Policy(), FolderStore(arguments.work / "store"))
    typeset = list(typeset_examples(arguments.work, context))
    pdfs = [pdf for folder in arguments.folders for pdf in sorted(folder.glob("*.pdf"))]
    real = [example for pdf in pdfs for example in real_examples(pdf, arguments.work, context)]
    save(fit_headings(typeset, real), MODEL.path)
    print(f"Trained on {len(typeset):,} typeset and {len(real):,} real blocks.")


if __name__ == "__main__":
    main()
