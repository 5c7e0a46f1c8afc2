"""Tries a downloaded model on a known line, and exits with 0 if it passes.

python -m pagegate.connectors.ocr.trial RUNTIME NAME FOLDER
"""

import sys
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from pagegate.connectors.models import RECOGNIZERS, PaddleModel
from pagegate.connectors.ocr import runtime_named
from pagegate.connectors.ocr.detector import PpocrDetector
from pagegate.connectors.ocr.known_line import DPI, known_page, reads_known_line
from pagegate.connectors.ocr.network import Runtime
from pagegate.connectors.ocr.recognizer import PpocrRecognizer
from pagegate.processors.ocr.engine import LATIN, Effort


def passes(model: PaddleModel, runtime: Runtime) -> bool:
    if language := {name: language for language, name in RECOGNIZERS.items()}.get(model.name):
        read = PpocrRecognizer(model, runtime).read
        return all(reads_known_line(partial(read, effort=effort), language) for effort in get_args(Effort))
    page = known_page(LATIN)
    covered = np.zeros(page.shape, bool)
    for box in PpocrDetector(model, runtime).detect(page, DPI):
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in box)
        covered[y0:y1, x0:x1] = True
    return bool(covered[page < 128].mean() > 0.9 and covered.mean() < 0.5)


def _main(runtime_name: str, name: str, folder: str) -> None:
    sys.exit(0 if passes(PaddleModel(name, Path(folder)), runtime_named(runtime_name)) else "It misread a known line.")


if __name__ == "__main__":
    _main(*sys.argv[1:])
