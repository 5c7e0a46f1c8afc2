"""OCR on scans whose text is known: English, Korean and Russian pages, typeset here and then degraded.

    python benchmarks/ocr.py [--pages 20] [--engine tesseract] [--languages ko,ru] [--seed 1] [--errors]

Prints the character error rate by language and by kind of scan, what became of the critical tokens, and the accuracy
of words by confidence for each engine. No language is given to the parser. Needs Debian's fonts-liberation and
fonts-nanum.
"""

import argparse
import io
import os
import random
import re
import string
import subprocess
import tempfile
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pymupdf
import yaml
from PIL import Image, ImageFilter
from rapidfuzz.distance import Levenshtein

from pagegate import ONE_THREAD
from pagegate.connectors.files import announce
from pagegate.connectors.store.folder import FolderStore, local_file
from pagegate.processors.classify import classify
from pagegate.processors.contract import Context
from pagegate.schemas.geometry import Box
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.steps import make_context, run_page_stage

SENTENCES = yaml.safe_load(Path(__file__).with_name("ocr_sentences.yaml").read_bytes())
WESTERN_FONTS = ["Liberation Serif", "Liberation Sans", "Liberation Mono"]
FONTS = {"en": WESTERN_FONTS, "ru": WESTERN_FONTS, "ko": ["NanumGothic", "NanumMyeongjo", "NanumBarunGothic"]}
LATIN_UNITS = ["mTorr", "kPa", "bar", "psi", "rpm", "mm", "kg", "mA", "V", "kW", "°C"]
UNITS = {"en": LATIN_UNITS, "ko": LATIN_UNITS, "ru": ["кПа", "бар", "об/мин", "мм", "кг", "кВт", "mTorr", "°C"]}
SCANS = ["office", "noisy", "150 dpi", "fax", "turned"]
BUCKETS = [0.5, 0.8, 0.9, 0.97]
WIDTH, MARGIN, LINES = 595, 60, 18


@dataclass
class Printed:
    """One line of a page, and the critical tokens in it."""

    text: str
    box: Box
    tokens: list[str]


def token(kind: str, language: str, chance: random.Random) -> str:
    def letters(most: int) -> str:
        return "".join(chance.choices(string.ascii_uppercase, k=chance.randint(1, most)))

    if kind == "code":
        return f"{letters(2)}{chance.randint(100, 9999)}"
    if kind == "part":
        return f"{letters(3)}-{chance.randint(10, 99999)}"
    fraction = f"{',' if language == 'ru' else '.'}{chance.randint(0, 99)}" if chance.random() < 0.4 else ""
    return f"{chance.randint(0, 999)}{fraction} {chance.choice(UNITS[language])}"


def words_of(language: str, chance: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Endless words, each with the token that it holds, if any."""
    while True:
        for word in chance.choice(SENTENCES[language]).split():
            slot = re.search(r"\{(\w+)\}", word)
            value = token(slot[1], language, chance) if slot else ""
            yield (word.replace(slot[0], value), [value]) if slot else (word, [])


def typeset(language: str, family: str, chance: random.Random) -> tuple[pymupdf.Page, list[Printed]]:
    font = pymupdf.Font(fontfile=subprocess.check_output(["fc-match", "-f", "%{file}", family], text=True))
    size = chance.choice([10, 11, 12])
    page = pymupdf.open().new_page(width=WIDTH, height=2 * MARGIN + LINES * 1.5 * size)
    writer, printed = pymupdf.TextWriter(page.rect), []
    text, tokens = "", []
    for word, held in words_of(language, chance):
        if font.text_length(f"{text} {word}", size) > WIDTH - 2 * MARGIN:
            y = MARGIN + len(printed) * 1.5 * size
            writer.append((MARGIN, y), text, font=font, fontsize=size)
            printed.append(Printed(text, Box(0, y - size, WIDTH, y + 0.5 * size), tokens))
            text, tokens = "", []
            if len(printed) == LINES:
                break
        text, tokens = f"{text} {word}".strip(), tokens + held
    writer.write_text(page)
    return page, printed


def degrade(page: pymupdf.Page, kind: str, chance: random.Random) -> bytes:
    """A PDF of the page as a scanner or a fax would give it."""
    pixmap = page.get_pixmap(dpi=400, colorspace=pymupdf.csGRAY)
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
    image = image.rotate(chance.uniform(-2, 2), Image.Resampling.BILINEAR, fillcolor=255)
    across, down = {"150 dpi": (150, 150), "fax": (204, 196)}.get(kind, (200, 200))
    image = image.resize((image.width * across // 400, image.height * down // 400), Image.Resampling.BOX)
    noise = np.random.default_rng(chance.getrandbits(32)).normal(size=image.size[::-1])
    if kind == "noisy":
        faded = 40 + 0.72 * np.asarray(image.filter(ImageFilter.GaussianBlur(0.8))) + 12 * noise
        image = Image.fromarray(faded.clip(0, 255).astype(np.uint8))
    elif kind == "fax":
        image = Image.fromarray((np.asarray(image) + 15 * noise > 160) & (noise < 3.3))
    elif kind == "turned":
        image = image.rotate(chance.choice([90, 180, 270]), expand=True)
    file = io.BytesIO()
    image.save(file, "PDF", dpi=(across, down), **({} if kind == "fax" else {"quality": 60}))
    return file.getvalue()


def read(path: Path, context: Context, engine: str | None) -> PageContent:
    job = classify(announce(path, local_file(path), Metadata(), [Reading(engine=engine)]), context)
    page = PageContent(1)
    for stage in ("extract", "ocr"):
        run_page_stage(stage, page, job, context)
    return page


class Tally:
    def __init__(self, show_errors: bool) -> None:
        self.show_errors = show_errors
        self.errors, self.characters, self.tokens, self.seconds = Counter(), Counter(), Counter(), Counter()
        self.words = defaultdict(Counter)

    def add(self, language: str, kind: str, page: PageContent, printed: list[Printed]) -> None:
        self.seconds[language] += page.trace.timings["ocr"]
        for line in printed:
            words = sorted((word for word in page.words if line.box.holds_centre(word.box)), key=lambda w: w.box.x0)
            text = " ".join(word.text for word in words)
            for key in (language, (language, kind)):
                self.errors[key] += Levenshtein.distance(line.text, text)
                self.characters[key] += len(line.text)
            outcomes = [self._outcome(value, line, text, page) for value in line.tokens]
            self.tokens.update((language, outcome) for outcome in outcomes)
            self._add_words(words, line.text.split())
            if self.show_errors and (text != line.text or set(outcomes) - {"exact"}):
                ours, theirs = line.text.split(), text.split()
                changes = [op for op in Levenshtein.opcodes(ours, theirs) if op.tag != "equal"]
                pairs = (
                    " ".join([*ours[op.src_start : op.src_end], ">", *theirs[op.dest_start : op.dest_end]])
                    for op in changes
                )
                marked = (
                    f"{outcome} {value}"
                    for value, outcome in zip(line.tokens, outcomes, strict=True)
                    if outcome != "exact"
                )
                print(f"{kind}:", " | ".join([*pairs, *marked]))

    @staticmethod
    def _outcome(value: str, line: Printed, text: str, page: PageContent) -> str:
        """A flag counts for a token if it is on its line and resembles it. A page in quarantine flags all."""
        area = page.locate(line.box).normalized
        for flag in page.trace.critical_tokens:
            x, y, width, height = flag.bbox.normalized
            here = area[0] <= x + width / 2 <= area[0] + area[2] and area[1] <= y + height / 2 <= area[1] + area[3]
            alike = (
                max(Levenshtein.normalized_similarity(value, other) for other in [flag.text, *flag.candidates]) >= 0.4
            )
            if flag.status != "confirmed" and here and alike:
                return "flagged"
        pattern = r"(?<![0-9A-Za-z])" + re.escape(value).replace(r"\ ", " ?") + r"(?![0-9A-Za-z])"
        return "flagged" if page.problems else "exact" if re.search(pattern, text) else "wrong"

    def _add_words(self, words: list[Word], truth: list[str]) -> None:
        for word in words:
            self.words[word.font, bisect(BUCKETS, word.confidence or 0)].update(all=1, right=word.text in truth)

    def report(self, languages: list[str], pages: int) -> None:
        print("CER".ljust(6), *(kind.rjust(8) for kind in ["all", *SCANS]), "  s/page   tokens: exact flagged wrong")
        for language in languages:
            keys = [language, *((language, kind) for kind in SCANS)]
            rates = (f"{self.errors[key] / max(1, self.characters[key]):8.4f}" for key in keys)
            counts = (f"{self.tokens[language, outcome]:6}" for outcome in ("exact", "flagged", "wrong"))
            print(language.ljust(6), *rates, f"{self.seconds[language] / pages:8.2f}", " " * 8, *counts)
        total = self.tokens.total()
        flagged, wrong = (sum(self.tokens[code, outcome] for code in languages) for outcome in ("flagged", "wrong"))
        print(f"{total} critical tokens: {1 - wrong / total:.2%} exact or flagged, {flagged / total:.2%} flagged")
        edges = [0, *BUCKETS, 1]
        for (engine, bucket), counts in sorted(self.words.items()):
            share = counts["right"] / counts["all"]
            print(
                f"{engine:10} confidence {edges[bucket]:.2f}-{edges[bucket + 1]:.2f}: {share:6.1%} of {counts['all']}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=30, help="for each language")
    parser.add_argument("--languages", default="en,ko,ru")
    parser.add_argument("--engine")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--errors", action="store_true", help="show each line that was not read exactly")
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    languages, tally = options.languages.split(","), Tally(options.errors)
    with tempfile.TemporaryDirectory() as scratch:
        context, path = make_context(Settings(), Policy(), FolderStore(Path(scratch))), Path(scratch, "scan.pdf")
        for language, number in product(languages, range(options.pages)):
            chance, kind = random.Random(f"{options.seed} {language} {number}"), SCANS[number % len(SCANS)]
            page, printed = typeset(language, FONTS[language][number % 3], chance)
            path.write_bytes(degrade(page, kind, chance))
            tally.add(language, kind, read(path, context, options.engine), printed)
    tally.report(languages, options.pages)


if __name__ == "__main__":
    main()
