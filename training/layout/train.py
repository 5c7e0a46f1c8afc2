"""Trains layout's three models (breaks between paragraphs, furniture and headings) and writes them into the package.

    pip install scikit-learn playwright
    python -m training.layout.train WORK [PDF_OR_FOLDER...]

Chromium prints documents in random styles, whose structure is known. The PDFs that are named bring real typography.
Their labels come from NAME.gold.json or NAME.md where that lies beside them, and else from PyMuPDF's layout model.
WORK keeps the printed documents and that model's labels for the next run.
"""

import argparse
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

from sklearn.linear_model import LogisticRegression

from pagegate.connectors.store.folder import FolderStore
from pagegate.processors.classify import classify
from pagegate.processors.contract import Context
from pagegate.processors.layout import breaks, headings, margins
from pagegate.processors.layout.heading_features import PageFeatures
from pagegate.processors.trees import Trees
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.steps import make_context, run_page_stage
from training.layout.labels import KnownText, Teacher, gold_of
from training.layout.typeset import Document
from training.trees import Example, fit, save

DOCUMENTS, TYPESET_PAGES = 160, 5
MOST_EXAMPLES = 100
"""Beyond this many, a document's examples weigh less and less, so that a long manual does not drown the rest."""
SIGNS = (
    "bolder other_face other_color capitals numbered division usual lower quoted stop colon words_too_many run_in band"
    " rule_under numbered_clauses below_introduced below_fellow below_title below_runs_on above_gap_none"
    " title_apart beside_introduced"
)
STEPS = [("size", 0.82), ("size", 0.99), ("size", 1.0), ("size", 1.13), ("size", 1.4), ("ocr", 1), ("below_gap", 15)]
"""With the signs, the terms of the linear half of the heading model."""


@dataclass
class Question:
    model: Trees
    asker: tuple[Any, str]
    """The function that computes its features."""
    subjects: Callable[..., tuple[Any, ...]]
    """From that function's arguments, the lines or the block in question."""
    weights: dict[str, float]
    """Of an example, by the source of its label."""
    trees: int
    rising: str
    falling: str
    """Features that may only raise, or only lower, the odds."""
    weight_of_yes: float = 1.0


QUESTIONS = {
    "breaks": Question(
        breaks.MODEL,
        (breaks, "features"),
        lambda paragraph, stack, index, *_: (stack[index - 1], stack[index]),
        {"typeset": 1.0, "teacher": 0.4, "gold": 4.0},
        80,
        "pitch extra_pitch over_pitch_above over_pitch_below room white white_share other_size heavier_above heavier"
        " other_at_seam run_in other_case ended reference upper marked counts_on labelled",
        "hangs centred hyphen open lower in_item",
        weight_of_yes=1.5,  # Labels that are found by their text miss more breaks than they invent.
    ),
    "margins": Question(
        margins.MODEL,
        (margins, "features"),
        lambda region, *_: (region,),
        {"typeset": 1.0, "teacher": 2.0, "gold": 4.0},
        60,
        "clear folio folio_within folio_beside folio_opposite next_lower imprint",
        "depth row_lines size bold field heading note",
    ),
    "headings": Question(
        headings.MODEL,
        (PageFeatures, "of"),
        lambda _, region: (region,),
        {"typeset": 1.0, "teacher": 1.5, "gold": 6.0},
        100,
        "size bolder italic other_font other_color capitals usual numbered numbered_clauses division"
        " band rule_under of_largest above_gap nearer_below title_apart beside_introduced style_leads",
        "lower quoted stop run_in bulleted mono digits commas inner_stop style_long below_lower below_alike",
        weight_of_yes=2.0,  # The teacher leaves out more headings than it invents.
    ),
}

Labels = dict[str, KnownText | Teacher]
Examples = dict[tuple[str, str], list[Example]]
"""Of one document, by question and by the source of their labels."""


def examples_of(pages: list[PageContent], job: Job, labels: Labels, context: Context, obeys: bool) -> Examples:
    """Lays the pages out, and records what each model is asked. If it `obeys`, the labels answer for the models."""
    found: Examples = {}

    def listen(name: str, question: Question, patches: ExitStack) -> None:
        compute, answers = getattr(*question.asker), {}

        def record(*arguments: Any) -> Any:
            features = compute(*arguments)
            places = [(page.number, page.shown(each.box), each.text) for each in question.subjects(*arguments)]
            for source, known in labels.items():
                if (label := getattr(known, name)(*places)) is not None:
                    found.setdefault((name, source), []).append((features, label))
                    break
            answers[id(features)] = name == "breaks" if label is None else label
            return features

        patches.enter_context(patch.object(*question.asker, record))
        if obeys:
            patches.enter_context(patch.object(question.model, "log_odds", lambda each: 9 if answers[id(each)] else -9))
            patches.enter_context(patch.object(question.model, "reason", str))

    with ExitStack() as patches:
        patches.enter_context(patch("pagegate.processors.layout.store_crops"))
        for name, question in QUESTIONS.items():
            listen(name, question, patches)
        for page in pages:
            page.tagged = False
            run_page_stage("layout", page, job, context)
    return found


def fitted(name: str, documents: list[Examples]) -> dict[str, Any]:
    question, examples, weights = QUESTIONS[name], [], []
    for (asked, source), group in (each for document in documents for each in document.items()):
        if asked == name:
            weight = question.weights[source] * min(1.0, (MOST_EXAMPLES / len(group)) ** 0.5)
            examples += group
            weights += [weight * (question.weight_of_yes if label else 1.0) for _, label in group]
    model = fit(examples, weights, question.rising.split(), question.falling.split(), question.trees, depth=5)
    return averaged_with_linear(model, examples, weights) if name == "headings" else model


def averaged_with_linear(model: dict[str, Any], examples: list[Example], weights: list[float]) -> dict[str, Any]:
    """The mean of the trees and of a logistic regression on a few signs, whose terms are stored as one-split trees.

    The trees are better on kinds of page that they have seen, and the regression on others.
    """

    def halved(tree: list[Any]) -> list[Any]:
        return [round(tree[0] / 2, 4), *tree[1:3], *map(halved, tree[3:])]

    signs = [(name, 0.5) for name in SIGNS.split()] + STEPS
    x = [[features[name] > threshold for name, threshold in signs] for features, _ in examples]
    linear = LogisticRegression(C=0.3).fit(x, [label for _, label in examples], weights)
    stumps = [[0.0, *sign, [0.0], [weight]] for sign, weight in zip(signs, linear.coef_[0].tolist(), strict=True)]
    bias = round((model["bias"] + linear.intercept_.item()) / 2, 3)
    return model | {"bias": bias, "trees": [halved(tree) for tree in model["trees"] + stumps]}


def as_if_scanned(page: PageContent) -> None:
    """Takes from the words what OCR would not see: fonts, colours, italics, exact sizes and some of the bold."""
    dice = Random(page.number)
    lines = {word.line: (dice.gauss(1, 0.035), dice.gauss(0, 0.5), dice.random() < 0.75) for word in page.words}
    for word in page.words:
        scale, drift, keeps_weight = lines[word.line]
        word.size, word.bold = round(word.size * scale, 1), word.bold and keeps_weight
        word.box = word.box._replace(y0=word.box.y0 + drift, y1=word.box.y1 + drift)
        word.source, word.font, word.color, word.italic, word.mono = "ocr", "", 0, False, False


def typeset_labels(document: Document, html: str) -> Labels:
    parts = re.split(r"</?(?:p|div|li|td|pre)\b[^>]*>", html.partition("</style>")[2])
    texts = filter(None, (re.sub(r"<[^>]*>", "", part) for part in parts))
    blocks = [{"type": "heading" if text in document.headings else "text", "text": text} for text in texts]
    return {"typeset": KnownText(blocks, document.running)}


def real_labels(pdf: Path, work: Path) -> Labels:
    if (gold := gold_of(pdf)) and not gold.one_page:
        return {"gold": gold}
    teacher = Teacher(pdf, work / f"{pdf.stem}.labels.json")
    return {"gold": gold, "teacher": teacher} if gold else {"teacher": teacher}


def extracted(pdf: Path, numbers: list[int] | None, context: Context) -> tuple[list[PageContent], Job]:
    blob = context.store.put(f"sources/{pdf.name}", pdf.read_bytes())
    arrival = DocumentArrived(arrival_id="1", document_id="1", name=pdf.name, blob=blob, arrived_at=datetime.now(UTC))
    job = classify(arrival, context)
    pages = [PageContent(number) for number in range(1, job.page_count + 1) if not numbers or number in numbers]
    for page in pages:
        run_page_stage("extract", page, job, context)
    return pages, job


def documents(
    work: Path, count: int, pdfs: list[Path], context: Context
) -> Iterator[tuple[list[PageContent], Job, Labels]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for seed in range(count):
            document, pdf = Document(seed), work / f"typeset-{seed}.pdf"
            html = document.html()
            if not pdf.exists():
                tab.set_content(html)
                tab.pdf(path=pdf, prefer_css_page_size=True, print_background=True)
            pages, job = extracted(pdf, list(range(1, TYPESET_PAGES + 1)), context)
            for page in () if seed % 6 else pages:
                as_if_scanned(page)
            yield pages, job, typeset_labels(document, html)
    for pdf in pdfs:
        labels = real_labels(pdf, work)
        pages, job = extracted(pdf, None if "gold" in labels else list(labels["teacher"].pages), context)
        for page in pages:
            if page.ocr_requests:
                run_page_stage("ocr", page, job, context)
        yield pages, job, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--new-features", action="store_true", help="do not ask the models that are there; run twice")
    parser.add_argument("--documents", type=int, default=DOCUMENTS, help="how many to typeset")
    parser.add_argument("--out", type=Path, default=breaks.MODEL.path.parent, help="the folder for the models")
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    arguments.work.mkdir(parents=True, exist_ok=True)
    context = make_context(Settings(), Policy(), FolderStore(arguments.work / "store"))
    pdfs = [pdf for path in arguments.paths for pdf in (sorted(path.glob("*.pdf")) if path.is_dir() else [path])]
    sources = documents(arguments.work, arguments.documents, pdfs, context)
    found = [examples_of(*source, context, arguments.new_features) for source in sources]
    for name in QUESTIONS:
        save(fitted(name, found), arguments.out / f"{name}.json")


if __name__ == "__main__":
    main()
