"""Copies the characters of MuPDF's structured text (stext) into arrays.

PyMuPDF offers them only as a dict or an object each, which takes ten times as long as finding them on the page. They
are a linked list of `fz_stext_char`, a public struct (mupdf/fitz/structured-text.h), so they are read from memory.
"""

import ctypes
import math
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagegate.processors.extract.arrays import Floats, Indexes, changes, group_sizes, group_starts
from pagegate.processors.extract.glyphs import Glyphs, Style

FIELDS = {
    "c": "u4", "bidi": "u2", "flags": "u2", "argb": "u4", "origin": "2f4", "quad": "8f4", "size": "f4",
    "font": "uintp", "next": "uintp",
}  # fmt: skip
CHAR = np.dtype(list(FIELDS.items()), align=True)
POINTER = ctypes.sizeof(ctypes.c_void_p)
MEMORY = memoryview((ctypes.c_char * (sys.maxsize // POINTER * POINTER)).from_address(POINTER)).cast("B").cast("P")
"""The address space, without the null pointer. Item i lies at the address `(i + 1) * POINTER`."""

LEVEL_WITHIN = 3
"""Degrees. Text laid over a scan follows its skew, and is still level text."""
FAINT = 200
"""Text with less alpha than this, out of 255, is partly transparent."""
SUBSET_TAG = re.compile(r"^[^+]{6}\+")
BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]bd|-medi\b|cmbx|cmb\d|sfbx|\.B$", re.IGNORECASE)
ITALIC_NAME = re.compile(r"ital|oblique|-\w*It$|cmti|\.I$", re.IGNORECASE)
MONO_NAME = re.compile(
    r"mono(?!type)|courier|cursor|consol|menlo|monaco|typewriter|nimbusmon|code|^(?:cm|sf|ec|la|tx|t1x)(?:sl|b|i)?tt",
    re.IGNORECASE,
)
FILLED_AND_STROKED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED

Line = Any
"""MuPDF's `fz_stext_line`. It is valid only while its page lives."""
Chars = NDArray[np.void]
Font = tuple[str, bool, bool]
"""Its name, and whether it says that it is bold, and italic."""


def glyphs_of(page: pymupdf.TextPage) -> Glyphs:
    """The characters that lie on the page."""
    lines = list(_lines(page))
    chars, starts = _copy_chars(lines)
    line = np.repeat(np.arange(len(lines)), np.diff(starts))
    directions = [_direction(each.wmode, (along := each.dir).x, along.y) for each in lines]
    angles, vertical, level = np.array(directions, np.intp).reshape(-1, 3).T.take(line, 1)
    origins, sizes = chars["origin"].astype(np.float64), chars["size"].astype(np.float64)
    superscript = (level > 0) & (origins[:, 1] < origins[starts[line], 1] - 0.1 * sizes)
    boxes = _boxes(chars, vertical > 0)

    flags = chars["flags"] & ~np.uint16(mupdf.FZ_STEXT_SYNTHETIC)
    fonts, font = _fonts(chars, lines, starts)
    begins = changes(line, font, sizes, flags, chars["argb"], chars["bidi"], superscript)
    span, firsts = begins.cumsum() - 1, np.flatnonzero(begins)
    looks: dict[tuple[int, int, int], int] = {}
    keys = zip(font[firsts].tolist(), flags[firsts].tolist(), chars["argb"][firsts].tolist(), strict=True)
    style = np.array([looks.setdefault(key, len(looks)) for key in keys], np.intp)
    # MuPDF may begin a span with the space of a blank line above it, so the baseline is that of the first ink.
    inked = np.minimum.reduceat(np.where(boxes[:, 3] > boxes[:, 1], np.arange(len(chars)), len(chars)), firsts)
    glyphs = Glyphs(
        codes=chars["c"].copy(),
        boxes=boxes,
        origins=origins,
        sizes=sizes,
        line=line,
        span=span,
        baselines=origins[np.where(inked < len(chars), inked, firsts), 1][span],
        angles=angles,
        vertical=vertical > 0,
        superscript=superscript,
        inferred=flags != chars["flags"],
        painted=chars["argb"] >> 24 > 0,
        struck=np.zeros(len(chars), bool),
        as_paths=np.zeros(len(chars), bool),
        style=style[span],
        styles=[_style(fonts[index], *rest) for index, *rest in looks],
    )
    area, (x0, y0, x1, y1) = page.this.m_internal.mediabox, boxes.T
    on_page = (x0 < area.x1) & (y0 < area.y1) & (x1 > area.x0) & (y1 > area.y0)
    return glyphs if on_page.all() else glyphs.only(on_page)


def _lines(page: pymupdf.TextPage) -> Iterator[Line]:
    block = page.this.m_internal.first_block
    while block:
        if block.type == mupdf.FZ_STEXT_BLOCK_TEXT:
            line = mupdf.FzStextBlock(block).begin().m_internal
            while line:
                if line.first_char:
                    yield line
                line = line.next
        block = block.next


def _copy_chars(lines: list[Line]) -> tuple[Chars, Indexes]:
    """All characters, and the row at which each line starts, followed by their number."""
    addresses, starts, memory, width = list[int](), [0], MEMORY, CHAR.itemsize // POINTER
    if lines:
        _check_layout(lines[0].first_char)
    to_next = width - 2
    for line in lines:
        address = int(line.first_char.this)
        while address:
            addresses.append(address)
            address = memory[address // POINTER + to_next]
        starts.append(len(addresses))
    items = np.array(addresses, np.intp)[:, None] // POINTER + np.arange(-1, width - 1)
    return np.frombuffer(memory, np.uintp)[items].view(CHAR).ravel(), np.array(starts)


def _check_layout(char: Any) -> None:
    """Raises before any pointer is followed, if a release of MuPDF has moved the struct's fields."""
    copy = np.frombuffer(ctypes.string_at(int(char.this), CHAR.itemsize), CHAR)[0]
    expected = char.c, char.flags, char.argb, int(char.font.this), int(char.next.this) if char.next else 0
    if copy[["c", "flags", "argb", "font", "next"]].item() != expected:
        raise RuntimeError(f"MuPDF {pymupdf.mupdf_version} has another fz_stext_char than pagegate was made for")


def _boxes(chars: Chars, vertical: NDArray[np.bool_]) -> Floats:
    corners = np.ascontiguousarray(chars["quad"].T).reshape(4, 2, -1)
    (x0, y0), (x1, y1) = corners.min(axis=0), corners.max(axis=0)
    y0 = np.where(vertical, np.minimum(y0, y1 - chars["size"]), y0)  # A column's glyph takes a whole font size.
    return np.array((x0, y0, x1, y1), np.float64).T


@lru_cache(maxsize=64)
def _direction(wmode: int, across: float, down: float) -> tuple[int, bool, bool]:
    """A line's angle, which is a quarter turn if that is near; whether it is vertical; whether it is exactly level."""
    degrees = 90 if wmode else math.degrees(math.atan2(down, across))
    quarter = round(degrees / 90) * 90
    return (quarter if abs(degrees - quarter) <= LEVEL_WITHIN else round(degrees)) % 360, bool(wmode), degrees == 0


def _fonts(chars: Chars, lines: list[Line], starts: Indexes) -> tuple[list[Font], Indexes]:
    """The fonts, and the index of each character's. Subsets of one font count as one."""
    rows = group_starts(chars["font"])
    addresses, fonts, numbers = chars["font"][rows].tolist(), dict[Font, int](), dict[int, int]()
    for address, row in dict(zip(reversed(addresses), reversed(rows.tolist()), strict=True)).items():
        line = starts.searchsorted(row, "right") - 1
        char = lines[line].first_char
        for _ in range(row - starts[line]):
            char = char.next
        name = SUBSET_TAG.sub("", mupdf.ll_fz_font_name(char.font).encode(errors="surrogateescape").decode("latin-1"))
        font = name, bool(mupdf.ll_fz_font_is_bold(char.font)), bool(mupdf.ll_fz_font_is_italic(char.font))
        numbers[address] = fonts.setdefault(font, len(fonts))
    return list(fonts), np.array([numbers[each] for each in addresses], np.intp).repeat(group_sizes(rows, len(chars)))


@lru_cache(maxsize=1024)
def _style(font: Font, flags: int, argb: int) -> Style:
    name, bold, italic = font
    stroked = flags & FILLED_AND_STROKED == FILLED_AND_STROKED
    return Style(
        name,
        bold=bool(bold or flags & mupdf.FZ_STEXT_BOLD or stroked or BOLD_NAME.search(name)),
        italic=bool(italic or ITALIC_NAME.search(name)),
        # Many producers set the fixed-pitch flag on every font, so only the name is believed.
        mono=bool(MONO_NAME.search(name) and "unicode" not in name.lower()),
        color=argb & 0xFFFFFF,
        faint=argb >> 24 < FAINT,
    )
