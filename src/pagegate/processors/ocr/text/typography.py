"""Measures each word's size, baseline, weight and slant, which a scan does not state."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

import cv2
import numpy as np

from pagegate.processors.ocr.image.pixels import above
from pagegate.processors.ocr.text.pieces import OcrLine, Piece
from pagegate.schemas.geometry import Box

CAPITAL, SYLLABLE = 0.7, 0.92
"""The height of capitals, figures and ascenders, and that of a Korean or Chinese syllable, in ems."""
SMALL_LETTER = 0.68
"""The height of "x" against that of "X", on a page that does not show both."""
ASCENT, DESCENT = 0.8, 0.2
SAME_SIZE = 0.075
"""Sizes within this share of a more common one are that one, measured with a pixel's error."""
BOLDER, ALWAYS_BOLD, NEVER_BOLD = 1.19, 0.135, 0.065
"""Bold strokes against the page's usual ones, and strokes in ems that settle it without the page."""

ITALIC = 0.1
"""The lean of stems, as a tangent. Italics have about twice this."""
GRAIN = 24
"""So much grey is the paper's, and no outline."""

_TALL = re.compile(r"[A-Z0-9bdfhklА-ЯбфΑ-Ω]")
_SHORT = re.compile(r"[acegmnopqrsuvwxyzав-ик-ух-я.,:;-]*[acemnorsuvwxzав-ик-ух-я][acegmnopqrsuvwxyzав-ик-ух-я.,:;-]*")
_PROTRUDING = re.compile(r"[()\[\]{}|/À-ÞĀ-žЙЁ⁰-⁹¹²³]")
_DESCENDING = re.compile(r"[gjpqyQJ,;()\[\]{}|/_@$дзруфцщДЦЩçβγμρ₀-₉]")
_SYLLABLES = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")


@dataclass
class LineStyle:
    """How a line is set, in pixels of its strip."""

    line: OcrLine
    size: float
    baseline: float
    strokes: list[float]
    """The width of each piece's strokes."""
    italic: list[bool]
    bold: list[bool] = field(default_factory=list)

    def box(self, x0: float, x1: float) -> Box:
        top, bottom = self.baseline - ASCENT * self.size, self.baseline + DESCENT * self.size
        return self.line.strip.place(Box(x0 - 0.03 * self.size, top, x1 + 0.03 * self.size, bottom))


def measure(lines: list[OcrLine]) -> list[LineStyle]:
    """The style of each line of one raster."""
    extents = [[_extent(line, piece) for piece in line.pieces] for line in lines]
    baselines = [_baseline(line, own) for line, own in zip(lines, extents, strict=True)]
    rises = [_rises(*each) for each in zip(lines, extents, baselines, strict=True)]
    ratios = [short / tall for tall, short in rises if tall and short]
    small = min(max(median(ratios), 0.55), 0.82) if ratios else SMALL_LETTER
    styles = [
        LineStyle(
            line, (tall or short / small) / CAPITAL or max(line.strip.unit, line.strip.em), baseline, *_strokes(line)
        )
        for line, baseline, (tall, short) in zip(lines, baselines, rises, strict=True)
    ]
    _even_out_sizes(styles)
    _mark_bold(styles)
    return styles


def _extent(line: OcrLine, piece: Piece) -> tuple[int, int]:
    box = line.strip.extent(piece.x0, piece.x1)
    return (int(box.y0), int(box.y1)) if box.area else (0, line.strip.height)


def _baseline(line: OcrLine, extents: list[tuple[int, int]]) -> float:
    words = [(piece.text, *extent) for piece, extent in zip(line.pieces, extents, strict=True)]
    if syllables := [bottom - 0.12 * (bottom - top) for text, top, bottom in words if _SYLLABLES.search(text)]:
        return median(syllables)
    if not any(text.isalnum() or re.search(r"\w", text) for text, _, _ in words):
        return line.strip.height / 2 + 0.3 * max(line.strip.em, line.strip.height)  # a bullet or a dash, at mid height
    standing = [bottom for text, _, bottom in words if re.search(r"\w", text) and not _DESCENDING.search(text)]
    if len(standing) > 1:
        return median(standing)
    density = line.strip.ink.sum(axis=1)
    return standing[0] if standing else float(np.flatnonzero(density > 0.4 * np.percentile(density, 75))[-1] + 1)


def _rises(line: OcrLine, extents: list[tuple[int, int]], baseline: float) -> tuple[float, float]:
    """How far the line's capitals and its small letters rise above the baseline; 0 for what it has none of."""
    words = [(piece.text, *extent) for piece, extent in zip(line.pieces, extents, strict=True)]
    if syllables := [bottom - top for text, top, bottom in words if _SYLLABLES.search(text)]:
        return float(np.percentile(syllables, 75)) * CAPITAL / SYLLABLE, 0.0
    tall = [baseline - top for text, top, _ in words if _TALL.search(text) and not _PROTRUDING.search(text)]
    short = [baseline - top for text, top, _ in words if _SHORT.fullmatch(text)]
    if not tall and not short:
        tall = [
            (baseline - top) * (0.95 if _PROTRUDING.search(text) else 1.03 if re.search("[ijё]", text) else 1.15)
            for text, top, _ in words
            if re.search(r"\w", text)
        ]
    middle = [
        float(np.mean(sorted(rise)[len(rise) // 4 : len(rise) - len(rise) // 4])) if rise else 0.0
        for rise in (tall, short)
    ]
    # Capitals as low as the small letters beside them were misread, as "Worn" for "worn".
    misread = len(short) > 2 * len(tall) and middle[0] < 1.1 * middle[1]
    return 0.0 if misread else max(middle[0], 0.0), max(middle[1], 0.0)


def _strokes(line: OcrLine) -> tuple[list[float], list[bool]]:
    """Each piece's stroke width (twice its area over its outline) and whether it leans.

    Taken from the greys, these resolve a fraction of a pixel.
    """
    image = cv2.copyMakeBorder(line.strip.image, 1, 1, 0, 1, cv2.BORDER_CONSTANT, value=(255,))
    dark = above(255 - np.asarray(image, np.uint8), GRAIN).astype(np.float32)
    across, down = dark[:, 1:] - dark[:, :-1], dark[1:] - dark[:-1]
    outline = cv2.magnitude(across[1:], down[:, :-1])
    across, down = across[1:] + across[:-1], down[:, 1:] + down[:, :-1]
    stems = across * (np.abs(across) > 1.5 * np.abs(down))
    totals = np.zeros((4, dark.shape[1]))
    totals[:2, 1:] = [np.ones(len(each), np.float32) @ each for each in (dark[:, :-1], outline)]
    totals[2:, 1:] = [np.einsum("ij,ij->j", stems, each) for each in (down, across)]
    totals = totals.cumsum(axis=1)
    ends = np.clip([(piece.x0 - 1, piece.x1) for piece in line.pieces], 0, totals.shape[1] - 1)
    area, edge, lean, upright = totals[:, ends[:, 1]] - totals[:, ends[:, 0]]
    italic = _in_runs(line.pieces, (lean / np.maximum(upright, 1) / ITALIC).tolist(), 2.0)
    return (2 * area / np.maximum(edge, 1)).tolist(), italic


def _even_out_sizes(styles: list[LineStyle]) -> None:
    sizes = np.log([style.size for style in styles])
    weights = np.array([sum(len(piece.text) for piece in style.line.pieces) + 0.1 for style in styles])
    # A few letters give a rougher measure than a full line does.
    slack = SAME_SIZE * np.where(weights < 12, 1.5, 1.0)
    left = np.arange(len(styles))
    while len(left):
        steps = np.round(sizes[left] / (SAME_SIZE / 4)).astype(np.intp)
        votes = np.bincount(steps - steps.min(), weights[left])
        smoothed = np.convolve(np.pad(votes, 2), [1, 2, 3, 2, 1], "valid") * (votes > 0)
        near = np.abs(sizes[left] - (smoothed.argmax() + steps.min()) * SAME_SIZE / 4) <= slack[left]
        common = float(np.exp(np.average(sizes[left[near]], weights=weights[left[near]])))
        for index in left[near]:
            styles[index].size = common
        left = left[~near]


def _mark_bold(styles: list[LineStyle]) -> None:
    pairs = [
        (s.size, stroke)
        for s in styles
        for p, stroke in zip(s.line.pieces, s.strokes, strict=True)
        for _ in p.text[::3]
    ]
    if not pairs:
        return
    usual_size = median(size for size, _ in pairs)
    usual = float(
        np.percentile([stroke / size for size, stroke in pairs if abs(size / usual_size - 1) < 0.25] or [0.08], 40)
    )
    for style in styles:
        # Blur thickens the strokes of all sizes alike, so it counts for less in large type and for more in small.
        expected = usual * (0.65 + 0.35 * usual_size / style.size)
        limit = min(max(BOLDER * expected, NEVER_BOLD), max(ALWAYS_BOLD, 1.1 * expected))
        style.bold = _in_runs(style.line.pieces, [stroke / style.size / limit for stroke in style.strokes], 0.6)


def _in_runs(pieces: list[Piece], measures: list[float], needed: float) -> list[bool]:
    """Which measures reach 1, smoothed along the line: a run needs enough evidence to differ from the whole."""
    lengths = [max(1, sum(letter.isalnum() for letter in piece.text)) for piece in pieces]
    whole = sum(value * length for value, length in zip(measures, lengths, strict=True)) >= sum(lengths)
    styled: list[bool] = []
    for reached, run in groupby(zip(measures, lengths, strict=True), lambda entry: entry[0] >= 1):
        entries = list(run)
        evidence = sum(abs(value - 1) * length for value, length in entries if length > 1)
        styled += [reached if evidence > needed * (1 if reached else 1.6) else whole] * len(entries)
    return styled
