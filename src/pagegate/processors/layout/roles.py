"""Captions, footnotes, code, equations and list items: the types that a block shows by itself."""

import re

from pagegate.processors.layout import labels
from pagegate.processors.layout.model import Nearby, Region, Style
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.page import PageContent

FLOAT_GAP = 3.0
"""How far a caption stands from its figure or table."""
MATH_FONT = re.compile(r"math|cmmi|cmsy|cmex|msam|msbm|symbol|mtextra|stix|pxmi|txmi|pxsy|txsy", re.IGNORECASE)
OPERATOR = re.compile(r"[=≈≠≤≥≡∝∑∏∫√∂∇±×÷→⇌]")
PLAIN_WORD = re.compile(
    r"(?<![\w])(?!(?:sin|cos|tan|log|exp|lim|max|min|det)\b)(?:[a-zA-Zа-яА-Я][a-zа-я]{2,}|[가-힣]{2,})"
)


def mark_captions(regions: list[Region], body: Style) -> None:
    floats = Nearby(region for region in regions if region.type in (ElementType.FIGURE, ElementType.TABLE))
    for region in regions:
        if region.type is not ElementType.PARAGRAPH:
            continue
        label, source = labels.CAPTION.match(region.text), labels.SOURCE_NOTE.match(region.text)
        if not label and not source:
            continue
        near = any(floats.within(*region.box.padded(FLOAT_GAP * body.size)))
        if label and not labels.LEADER.search(region.text):
            rest = region.text[label.end() :]
            in_sentence = rest.lstrip()[:1].islower() or rest[:1] in (",", ")") or "가" <= rest[:1] <= "힣"
            set_off = region.lines[0].words[0].bold or body.larger(region.style)
            if not in_sentence or (near and set_off):
                region.mark(ElementType.CAPTION, 0.95 if near else 0.7, "table" if label["table"] else "figure")
        elif source and near:
            region.mark(ElementType.CAPTION, 0.85, "source")


def mark_footnotes(regions: list[Region], page: PageContent, body: Style) -> None:
    """Notes stand at the foot of their column, begin with a mark, and are set small or under a short rule."""
    content = [region for region in regions if region.type not in FURNITURE and (region.lines or region.block)]
    lower = [region for region in content if region.box.y1 > 0.5 * page.frame.height]
    largest = max((region.style for region in content if region.word_count > 20), default=body)
    blocked: list[Region] = []
    notes: list[Region] = []
    for region in sorted(lower, key=lambda region: -region.box.y0):
        small = body.larger(region.style) or largest.larger(region.style)
        ruled = _under_short_rule(region, page)
        fits = region.type is ElementType.PARAGRAPH and (
            small or ruled or ("²" <= region.text[:1] <= "⁹" and not region.text[0].isalpha())
        )
        if fits and not any(other.box.x_overlap(region.box) > 0 for other in blocked):
            notes.append(region)
        elif len(blocked) < 20:
            blocked.append(region)
    marked: list[Region] = []
    for region in reversed(notes):
        above = any(other.box.x_overlap(region.box) > 0 for other in marked[-5:])
        numbered = labels.FOOTNOTE_MARK.match(region.text) and region.word_count > 1 and not region.style.bold
        if numbered or above or (_under_short_rule(region, page) and body.larger(region.style)):
            region.mark(ElementType.FOOTNOTE, 0.9 if numbered else 0.7)
            marked.append(region)


def _under_short_rule(region: Region, page: PageContent) -> bool:
    box, size = region.box, region.style.size
    return any(
        0 <= box.y0 - rule.y0 < 1.5 * size
        and abs(rule.x0 - box.x0) < 2 * size
        and 3 * size < rule.width < 0.3 * page.frame.width
        for rule in page.rules[:200]
    )


def mark_code(regions: list[Region], body: Style, prose: bool) -> None:
    for region in regions:
        if region.type is ElementType.PARAGRAPH and region.style.mono and (prose or not body.mono):
            region.mark(ElementType.CODE, 0.85)


def gather_equations(regions: list[Region], body: Style) -> list[Region]:
    """A displayed formula falls apart into numerators, limits and brackets. This makes it one region again."""
    loose = [region for region in regions if region.type is ElementType.PARAGRAPH and _is_symbolic(region)]
    nearby, taken, equations = Nearby(loose), set[Region](), []
    for seed in loose:
        if seed in taken or not OPERATOR.search(seed.text):
            continue
        parts = [seed]
        taken.add(seed)
        for part in parts:
            _, y0, x1, y1 = part.box
            close = nearby.within(*part.box.padded(2 * body.size, 0.35 * body.size))
            level = nearby.within(x1, y0, x1 + 25 * body.size, y1)
            for other in [*close, *(each for each in level if labels.EQUATION_NUMBER.fullmatch(each.text))]:
                if other not in taken:
                    taken.add(other)
                    parts.append(other)
        lines = sorted((line for part in parts for line in part.lines), key=lambda line: line.box.y0)
        rows = [lines[:1]]
        for line in lines[1:]:
            if line.box.y0 > max(other.box.y1 for other in rows[-1]):
                rows.append([])
            rows[-1].append(line)
        ordered = [line for row in rows for line in sorted(row, key=lambda line: line.box.x0)]
        equation = Region.of(ordered, ElementType.EQUATION)
        equation.confidence = 0.8
        equations.append(equation)
    return [region for region in regions if region not in taken] + equations


def _is_symbolic(region: Region) -> bool:
    text = region.text
    if len(text) > 400 or (labels.BULLET.match(text) and text[0] in labels.BULLETS) or "://" in text:
        return False
    plain = PLAIN_WORD.findall(text)
    letters = sum(map(len, plain))
    if not plain:
        return True
    mathematical = any(MATH_FONT.search(word.font) for line in region.lines for word in line.words)
    return len(plain) <= 3 and letters < (0.45 if mathematical else 0.25) * len(text.replace(" ", ""))


def mark_list_items(regions: list[Region]) -> None:
    for region in regions:
        if region.type is not ElementType.PARAGRAPH:
            continue
        mark = labels.marker(region.text)
        if labels.STEP.match(region.text):
            region.mark(ElementType.LIST_ITEM, 0.85, "step")
        elif mark and mark != region.text:
            region.mark(ElementType.LIST_ITEM, 0.9, "bullet" if labels.BULLET.match(region.text) else "step")
