"""Names a glyph that has no true character, by matching its picture with the signs of the standard fonts."""

import string
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagegate.processors.extract.arrays import true_runs
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.marks import symbols
from pagegate.processors.source import Pixels
from pagegate.schemas.geometry import Box

EM = 48
"""Pixels."""
GRID = 12
SIGNS = {
    "symb": "→←↑↓↔⇒⇔≤≥≠≈≡±×÷∞√∑∫∂∅°•∗Δ∇Ωαβγδεθλμπρστφω′″♦",
    "zadb": "✳✱▲▼★➤",
    "helv": "+=<>*™©®€£",
    "tiro": "I",
    "tibo": "I",
}
"""By the name of the font, among those that PyMuPDF carries, in which each is drawn."""
LEGENDS = {"helv": "ABCDEFGHJKLMNOPQRSTUVWXYZ0123456789adehknp()+=×÷", "zadb": "◆"}
"""What a key may say. A zero among letters is taken for an O."""
LETTERS = dict.fromkeys(("tiro", "tibo", "tiit", "helv", "hebo"), string.ascii_letters + string.digits)
LETTER_LIKENESS = 0.88
"""Letters are more alike than signs are."""
OBLIQUE = 0.25
"""The slant that producers give a sign in italic text."""
CONDENSED = 0.85
PLAIN_FORMS = str.maketrans("✳✱∗", "***")
LIKENESS, LEAD = 0.8, 0.04
"""The correlation at which two pictures are one sign, and by how much that must beat any other sign."""
NAMED_BY_GEOMETRY = (symbols.EMPTY_BOX, symbols.TICKED_BOX, symbols.TICK, symbols.HAZARD)
SMALLEST_BOX, SMALLEST_TICK = 0.5, 0.35
"""Heights in font sizes. The tick of Webdings is less than half as tall as its type."""
KEY_DEPTH = 0.15
"""A key's outline hangs this far below the baseline, in font sizes. A check box does not."""


class _Picture(NamedTuple):
    cells: NDArray[np.float64]
    """The ink on a coarse grid, with a mean of 0 and a norm of 1."""
    aspect: float
    middle: float
    """Its height above the baseline, in font sizes."""


def read_glyph(
    box: Box, baseline: float, size: float, ink: PageInk, reported: str | None, *, any_sign: bool
) -> str | None:
    """Without `any_sign` the glyph may be a letter of any script, so only boxes, ticks and hazard signs are named."""
    gray = ink.close_up(box, EM / size, text=True)
    if not gray.size:
        return None
    darkness = _darkness(gray, background := _background(box, size, ink))
    symbol = symbols.symbol_in(np.pad(gray, 2, constant_values=background))
    tall_enough = box.height > (SMALLEST_TICK if symbol == symbols.TICK else SMALLEST_BOX) * size
    if symbol in NAMED_BY_GEOMETRY and tall_enough and box.y1 - baseline < KEY_DEPTH * size:
        return symbol
    picture = _picture(darkness, (baseline - box.cy) / size) if any_sign else None
    if not picture:
        return None
    unbroken = len(true_runs((darkness > symbols.INK).any(axis=0))) == 1
    if unbroken and picture.aspect > 3 and 0.15 < picture.middle < 0.5:
        return reported if reported and reported in "-–—" else "−"
    own = [_drawn(reported, face) for face in ("helv", "tiro", "tiit", "cour")] if reported else []
    if any(_likeness(picture, each) > LIKENESS for each in own):
        return reported
    if symbol == symbols.DOT:
        return "•"
    if symbol in (symbols.RING, symbols.EMPTY_BOX) and picture.middle > 0.45:  # Too small to tell the two apart.
        return "°"
    if arrow := _arrow(darkness > 2 * symbols.INK):
        return arrow
    scores = (
        (_likeness(picture, _drawn(sign, face, slant)), sign.translate(PLAIN_FORMS))
        for face, signs in SIGNS.items()
        for sign in signs
        for slant in (0.0, OBLIQUE)
    )
    return _clear_winner(scores, LIKENESS, LEAD)


def read_letter(box: Box, baseline: float, size: float, ink: PageInk) -> str | None:
    """A Latin letter or a digit in a common face. Its height tells a small letter from its capital."""
    gray = ink.close_up(box, EM / size, text=True)
    if not gray.size or not (
        picture := _picture(_darkness(gray, _background(box, size, ink)), (baseline - box.cy) / size)
    ):
        return None
    scores = (
        (_likeness(picture, drawn), letter)
        for face, letters in LETTERS.items()
        for letter in letters
        if (drawn := _drawn(letter, face)) and abs(drawn.middle - picture.middle) < 0.06
    )
    return _clear_winner(scores, LETTER_LIKENESS, LEAD)


def _clear_winner(scores: Iterable[tuple[float, str]], least: float, lead: float) -> str | None:
    """The character with the best score, if that is above `least` and leads any other character's by `lead`."""
    ranked = sorted(scores, reverse=True)
    best, winner = ranked[0] if ranked else (0.0, None)
    second = next((score for score, character in ranked if character != winner), 0.0)
    return winner if best > max(least, second + lead) else None


def read_key(box: Box, size: float, ink: PageInk) -> str | None:
    """The legend of a key, in an outline or in brackets, if each of its characters is plain."""
    gray = ink.close_up(box.padded(0, 0.02 * size), 2 * EM / size, text=True)
    darkness = _darkness(gray, int(np.median(gray))) if gray.size else np.zeros((1, 1), np.int16)
    marked = darkness > 2 * symbols.INK
    rows, columns = true_runs(marked.any(axis=1)), true_runs(marked.any(axis=0))
    if len(rows) != 1 or rows[0].stop - rows[0].start < 1.5 * EM:
        return None
    darkness = darkness[rows[0], columns[0].start : columns[-1].stop]
    rim = round(0.12 * len(darkness))
    in_brackets = len(columns) > 2
    if not all(side.max(axis=1).min() > 2 * symbols.INK for side in (darkness[:, :rim], darkness[:, -rim:])):
        return None
    inner = darkness[rim:-rim, rim:-rim]
    parts = [inner[:, each] for each in true_runs((inner > 2 * symbols.INK).any(axis=0))]
    legend = [_legend_character(part, len(parts) == 1) for part in parts]
    if not legend or None in legend:
        return None
    text = "".join(filter(None, legend))
    if sum(map(str.isalpha, text)) > sum(map(str.isdigit, text.replace("0", ""))):
        text = text.replace("0", "O")
    if text not in (text.upper(), text.lower()):  # A small l or c was taken for its capital.
        return None
    return f"[{text}]" if in_brackets else text


def _legend_character(darkness: NDArray[np.int16], alone: bool) -> str | None:
    if not (picture := _picture(darkness, 0.0)):
        return None
    if not 0.22 < picture.aspect < 2.2:  # A bare stroke has no shape to match.
        solid = (darkness > 2 * symbols.INK).sum(axis=1).max() == darkness.shape[1]
        return None if not solid else "I" if picture.aspect < 1 else "-"
    widened = picture._replace(aspect=picture.aspect / CONDENSED)
    scores = (
        (_likeness(widened._replace(middle=drawn.middle), drawn), each.replace("O", "0"))
        for face, signs in LEGENDS.items()
        for each in signs
        if (alone or each not in "×+()") and (drawn := _drawn(each, face))
    )
    return _clear_winner(scores, LIKENESS, LEAD / 2)


def _background(box: Box, size: float, ink: PageInk) -> int:
    return int(np.median(ink.close_up(box, 4 / size)))


def _darkness(gray: Pixels, background: int) -> NDArray[np.int16]:
    return np.abs(gray.astype(np.int16) - background)


def _arrow(ink: NDArray[np.bool_]) -> str | None:
    """Arrows come in all lengths and weights, so they are known by a thin shaft that ends in a tapering head."""
    ink = ink[ink.any(axis=1)][:, ink.any(axis=0)]
    height, width = ink.shape
    if min(height, width) < 8 or ink[height // 2].mean() < 0.9 or np.mean(ink != ink[::-1]) > 0.12:
        return None
    spread = 1 - (ink.argmax(axis=0) + ink[::-1].argmax(axis=0)) / height
    for sign, profile in (("→", spread), ("←", spread[::-1])):
        barbs = int(profile.argmax())
        head = profile[barbs:]
        tapers = len(head) > 3 and np.abs(head - np.linspace(1, 0, len(head))).mean() < 0.2
        if tapers and barbs > 0.15 * width and np.median(profile[:barbs]) < 0.4 > profile[0]:
            return sign
    return None


def _likeness(a: _Picture, b: _Picture | None) -> float:
    if not b or not 0.62 < a.aspect / b.aspect < 1.6 or abs(a.middle - b.middle) > 0.22:
        return 0.0
    return float((a.cells * b.cells).sum())


def _picture(darkness: NDArray[np.int16], middle: float) -> _Picture | None:
    ys, xs = np.nonzero(darkness > max(symbols.INK, darkness.max() / 2))
    if len(ys) < GRID:
        return None
    own = darkness[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    # Each cell takes a Gaussian average, which makes light and heavy strokes alike.
    down, across = (
        np.exp(-0.5 * (np.arange(GRID)[:, None] + 0.5 - (np.arange(side) + 0.5) * GRID / side) ** 2)
        for side in own.shape
    )
    cells = down @ own @ across.T
    cells -= cells.mean()
    return _Picture(cells / (np.linalg.norm(cells) or 1), own.shape[1] / own.shape[0], middle)


_face = cache(pymupdf.Font)


@cache
def _drawn(sign: str, face: str, slant: float = 0.0) -> _Picture | None:
    text, space = mupdf.FzText(), mupdf.fz_device_gray()
    text.fz_show_string(_face(face).this, mupdf.FzMatrix(EM, 0, slant * EM, -EM, EM / 4, 1.4 * EM), sign, 0, 0, 0, 0)
    pixmap = mupdf.fz_new_pixmap(space, 2 * EM, 2 * EM, mupdf.FzSeparations(), 0)
    pixmap.fz_clear_pixmap_with_value(255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    mupdf.fz_fill_text(device, text, mupdf.FzMatrix(), space, [0.0], 1.0, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    gray: Pixels = np.frombuffer(pixmap.fz_pixmap_samples_memoryview(), np.uint8).reshape(2 * EM, -1)
    rows = np.flatnonzero(gray.min(axis=1) < 128)
    return _picture(255 - gray.astype(np.int16), 1.4 - (rows[0] + rows[-1]) / 2 / EM) if rows.size else None
