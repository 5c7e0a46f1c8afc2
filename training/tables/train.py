"""Trains the model that tells tables from look-alikes, and writes it into the package.

    pip install scikit-learn playwright
    python -m training.tables.train WORK [PDF_OR_FOLDER...]

Chromium prints random pages, whose tables are known. The PDFs that are named bring real typography. A gold file beside
a PDF names its tables; without one, PyMuPDF's layout model does. Each boxed table is also seen with fewer rules.
WORK keeps the prints and that model's labels. Train again after a change to tables/detect.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pagegate.connectors.store.folder import FolderStore
from pagegate.processors.contract import Context
from pagegate.processors.layout.code import mark_fixed_pitch
from pagegate.processors.tables.detect.judge import MODEL
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.steps import make_context, run_page_stage
from training.layout.labels import Teacher
from training.layout.train import extracted
from training.tables.examples import Labelled, Source, examples_of, fitted, gold_text, letters
from training.tables.typeset import document
from training.trees import save

DOCUMENTS = 20

Page = tuple[PageContent, str, Source]
"""A page, the text of the true tables, and where that text comes from."""


def typeset_pages(work: Path, count: int, context: Context) -> Iterator[Page]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for seed in range(count):
            (html, rows), pdf = document(seed), work / f"tables-{seed}.pdf"
            if not pdf.exists():
                tab.set_content(html)
                tab.pdf(path=pdf, prefer_css_page_size=True, print_background=True)
            truth = "".join(map("".join, rows))
            yield from ((page, truth, "typeset") for page in extracted(pdf, None, context)[0])


def real_pages(pdf: Path, work: Path, context: Context) -> Iterator[Page]:
    if (truth := gold_text(pdf)) is not None:
        pages, job = extracted(pdf, None, context)
        for page in pages:
            if page.ocr_requests:
                run_page_stage("ocr", page, job, context)
            yield page, truth, "gold"
        return
    teacher = Teacher(pdf, work / f"{pdf.stem}.labels.json")
    for page in extracted(pdf, list(teacher.pages), context)[0]:
        tables = [Box(*edges).padded(3) for *edges, kind in teacher.pages[page.number] if kind == "table"]
        words = (word for word in page.words if any(box.holds_centre(page.shown(word.box)) for box in tables))
        yield page, "".join(word.text for word in words), "teacher"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--documents", type=int, default=DOCUMENTS, help="how many to typeset, of about 24 pages each")
    parser.add_argument("--out", type=Path, default=MODEL.path, help="the model's file")
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    arguments.work.mkdir(parents=True, exist_ok=True)
    context = make_context(Settings(), Policy(), FolderStore(arguments.work / "store"))
    pdfs = [pdf for path in arguments.paths for pdf in (sorted(path.glob("*.pdf")) if path.is_dir() else [path])]
    sources = [real_pages(pdf, arguments.work, context) for pdf in pdfs]
    examples: list[Labelled] = []
    for pages in (typeset_pages(arguments.work, arguments.documents, context), *sources):
        for page, truth, source in pages:
            mark_fixed_pitch(page.words)
            examples += examples_of(page, letters(truth), source)
    save(fitted(examples), arguments.out)
    print(f"Trained on {len(examples):,} candidates.")


if __name__ == "__main__":
    main()
