"""Text metrics: whether the gold's text is present and correct."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz

from pagegate.evaluation.gold import Gold
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.sentences import Sentence
from pagegate.evaluation.output import Output, Passage, plain
from pagegate.exports.context import parts_of
from pagegate.schemas.document import HEADINGS, Document, ElementType
from pagegate.schemas.tokens import CRITICAL_TOKENS, END, START

SAME_TEXT = 85
"""Out of 100. A heading or warning with a misread letter is still that one; CER counts the letter."""
SAME_TOKEN = 60
"""Out of 100. A withheld reading that is this like a missing token stands for it."""
BUCKETS = (0.5, 0.8, 0.9, 0.95, 0.99)


def words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))


def occurrences(phrase: str, text: str) -> int:
    """Counts a phrase as whole tokens: `5 bar` is not in `12.5 bar`, nor `E20` in `E204`."""
    before = rf"{START}(?<!\d[.,])" if phrase[:1].isascii() and phrase[:1].isalnum() else ""
    after = rf"{END}(?![.,]\d)" if phrase[-1:].isdigit() else END if phrase[-1:].isalpha() else ""
    return len(re.findall(before + re.escape(phrase) + after, text)) if phrase in text else 0


def critical_tokens(texts: Iterable[str]) -> Counter[str]:
    """Counts critical tokens by the built-in patterns, so that the policy under test cannot choose its own test."""
    pattern = re.compile("|".join(f"(?:{each})" for each in CRITICAL_TOKENS.values()))
    return Counter(found[0] for text in texts for found in pattern.finditer(plain(text)))


def bucket(confidence: float) -> str:
    lower = [edge for edge in BUCKETS if edge <= confidence]
    return f"{lower[-1]:.2f}+" if lower else "0.00+"


def score_named(scores: Scores, gold: Gold, output: Output) -> None:
    """Scores headings, warnings and control phrases."""
    headings = [passage.text for passage in output.passages if passage.type in HEADINGS]
    for text, page in gold.texts_of(gold.content.headings, *HEADINGS):
        best = max(headings, key=lambda heading: fuzz.ratio(plain(text), heading), default="")
        if found := fuzz.ratio(plain(text), best) >= SAME_TEXT:
            headings.remove(best)
        scores.check("heading_recall", found, text, page)
    for phrase in gold.content.phrases:
        scores.check("phrase_recall", plain(phrase) in output.text, phrase)
    if output.document:
        score_warnings(scores, "warning_recall", gold.texts_of(gold.content.warnings, ElementType.WARNING), output)


def score_warnings(scores: Scores, metric: str, wanted: list[tuple[str, int | None]], output: Output) -> None:
    """Scores warnings. They resemble each other, so the closest pairs match first and no text matches twice."""
    warnings = [passage for passage in output.passages if passage.type == ElementType.WARNING]
    on_page = defaultdict(list)
    for index, warning in enumerate(warnings):
        for page in {None, *(part.page for part in (parts_of(warning.element) if warning.element else ()))}:
            on_page[page].append(index)
    pairs = []
    for number, (text, page) in enumerate(wanted):
        for index in on_page[page]:
            # Padded, because a partial ratio would also be content with a warning that is only a part of this one.
            other = warnings[index].text.ljust(len(plain(text)) + 1, "\0")
            if near := fuzz.partial_ratio_alignment(plain(text), other, score_cutoff=SAME_TEXT):
                pairs.append((-near.score, number, index, near.dest_start, near.dest_end))
    found: set[int] = set()
    taken: dict[int, list[range]] = defaultdict(list)
    for _, number, index, start, end in sorted(pairs):
        if number not in found and not any((start + end) // 2 in stretch for stretch in taken[index]):
            found.add(number)
            taken[index].append(range(start, end))
    for number, (text, page) in enumerate(wanted):
        scores.check(metric, number in found, text, page)


def score_words(scores: Scores, gold: Gold, passages: list[Passage], sentences: list[Sentence], exact: bool) -> None:
    """Scores tokens and CER. Precision is scored only if `exact`: the passages cover just the gold's pages."""
    wanted, found = words(map(gold.text, gold.body)), words(passage.text for passage in passages)
    common = (wanted & found).total()
    scores.add("token_recall", common, wanted.total())
    if lost := wanted - found:
        scores.miss("token_recall", " ".join(lost))
    if exact:
        scores.add("token_precision", common, found.total())
        if extra := found - wanted:
            scores.miss("token_precision", " ".join(extra))
    for sentence in sentences:
        if not sentence.element.table:
            scores.add("cer", sentence.errors, len(sentence.text))
            if sentence.errors:
                scores.miss("cer", _difference(sentence), sentence.element.page)


def _difference(sentence: Sentence) -> str:
    if sentence.start is None:
        return f"not found: {sentence.text}"
    pairs = zip(sentence.text, sentence.read, strict=False)
    first = next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(sentence.text), len(sentence.read)))
    around = slice(max(first - 15, 0), first + 25)
    return f"{sentence.text[around]!r} was read as {sentence.read[around]!r}"


def score_critical(scores: Scores, gold: Gold, output: Output) -> None:
    texts: list[tuple[str, int | None]] = [(element.text, element.page) for element in gold.body]
    texts += [(cell.text, grid.page) for grid in gold.grids.values() for cell in grid.cells]
    wanted: Counter[str] = Counter()
    pages: dict[str, int | None] = {}
    for text, page in texts:
        wanted += (here := critical_tokens([text]))
        pages |= dict.fromkeys(here, page)
    wanted |= Counter(set(critical_tokens([*gold.content.phrases, *gold.content.warnings, *gold.content.headings])))
    wanted |= Counter(map(plain, gold.content.critical_tokens))
    accepted = output.document and output.document.status == "accepted"
    withheld = [plain(part.reading) for part in output.document.withheld] if output.document else []
    for token, count in wanted.items():
        exact = min(count, occurrences(token, output.text))
        scores.add("critical_tokens", exact, count)
        published = min(count, occurrences(token, output.published))
        held = min(count - published, sum(fuzz.partial_ratio(token, each) >= SAME_TOKEN for each in withheld))
        if accepted:
            scores.add("critical_tokens_accepted", published, count - held)
        if accepted and published < count - held:
            scores.miss("critical_tokens_accepted", token, pages.get(token))
        elif exact < count:
            scores.miss("critical_tokens", token, pages.get(token))


def score_ocr_confidence(scores: Scores, gold: Gold, document: Document) -> None:
    """Scores OCR lines by confidence bucket. Spaces are ignored, since a line may span table cells."""
    keyed = dict.fromkeys(gold.full_pages, "")
    for element in gold.content.elements:
        for page in {place.page for place in element.places}:
            keyed[page] += _letters(gold.text(element))
    for span in (span for element in document.elements for span in element.text_spans):
        if span.source == "ocr" and span.confidence is not None and span.page in keyed:
            name = f"text_accuracy.{span.engine or 'ocr'}.{bucket(span.confidence)}"
            scores.add(name, _letters(span.text.strip("-•·")) in keyed[span.page])


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())
