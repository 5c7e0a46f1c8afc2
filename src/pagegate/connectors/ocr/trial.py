"""A line whose text is known, which a model must read before it is trusted with documents.

`python -m pagegate.connectors.ocr.trial RUNTIME NAME FOLDER` tries a downloaded model, and exits with 0 if it passes.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pymupdf

from pagegate.connectors.models import RECOGNIZERS, PaddleModel
from pagegate.connectors.ocr.network import Runtime
from pagegate.processors.ocr.engine import LATIN, Effort, Glyph, Gray

LINES = {
    LATIN: ("Close valve 7 before you check the pump at 450 rpm", "helv"),
    "ko": ("펌프를 점검하기 전에 밸브를 닫으십시오", "cjk"),
    "ru": ("Закройте клапан перед проверкой насоса", "helv"),
}
"""Each with one of MuPDF's built-in fonts."""
DPI = 200


def reads_known_line(read: Callable[[Sequence[Gray]], list[list[Glyph]]], language: str = LATIN) -> bool:
    """Spaces do not count, and one character may be wrong."""
    from rapidfuzz.distance import Levenshtein

    page = _page(language)
    rows, columns = np.nonzero(page < 128)
    [glyphs] = read([page[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]])
    found = "".join(glyph.text for glyph in glyphs)
    return Levenshtein.distance(found.replace(" ", ""), LINES[language][0].replace(" ", "")) <= 1


def passes(model: PaddleModel, runtime: Runtime) -> bool:
    from pagegate.connectors.ocr.detector import PpocrDetector
    from pagegate.connectors.ocr.recognizer import PpocrRecognizer

    if language := {name: language for language, name in RECOGNIZERS.items()}.get(model.name):
        read = PpocrRecognizer(model, runtime).read
        return all(reads_known_line(partial(read, effort=effort), language) for effort in get_args(Effort))
    page = _page(LATIN)
    covered = np.zeros(page.shape, bool)
    for box in PpocrDetector(model, runtime).detect(page, DPI):
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in box)
        covered[y0:y1, x0:x1] = True
    return bool(covered[page < 128].mean() > 0.9 and covered.mean() < 0.5)


def _page(language: str) -> Gray:
    text, font = LINES[language]
    page = pymupdf.open().new_page(width=400, height=120)
    writer = pymupdf.TextWriter(page.rect)
    writer.append((30, 60), text, pymupdf.Font(font), fontsize=13)
    writer.write_text(page)
    picture = page.get_pixmap(dpi=DPI, colorspace="gray")
    return np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width)


def _main(runtime_name: str, name: str, folder: str) -> None:
    from pagegate.connectors.ocr import runtime_named

    sys.exit(0 if passes(PaddleModel(name, Path(folder)), runtime_named(runtime_name)) else "It misread a known line.")


if __name__ == "__main__":
    _main(*sys.argv[1:])
