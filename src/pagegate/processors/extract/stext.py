"""Copies the characters of MuPDF's structured text (stext) into arrays.

PyMuPDF offers them only as a dict or an object each, which takes ten times as long as finding them on the page. Lines,
characters and fonts are public structs (mupdf/fitz/structured-text.h and font.h), so they are read from memory.
"""

import ctypes
import math
import re
import sys
from functools import cache, lru_cache

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagegate.processors.extract.arrays import Floats, Indexes, changes, group_sizes, group_starts
from pagegate.processors.extract.glyphs import Glyphs, Style


def _struct(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


LINE = _struct(wmode="u1", flags="u1", dir="2f4", bbox="4f4", first_char="P", last_char="P", prev="P", next="P")
CHAR = _struct(c="u4", bidi="u2", flags="u2", argb="u4", origin="2f4", quad="8f4", size="f4", font="P", next="P")
FONT = _struct(refs="i4", name="S32", family="S32", buffer="P", flags="u4")
"""The start of `fz_font`."""
IS_BOLD, IS_ITALIC = 4, 8
"""Bits of a font's flags."""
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

Structs = NDArray[np.void]
Font = tuple[str, bool, bool]
"""Its name, and whether it says that it is bold, and italic."""


def glyphs_of(page: pymupdf.TextPage) -> Glyphs:
    """The characters that lie on the page."""
    _check_layout()
    lines, _ = _linked_lists(LINE, _first_lines(page))
    chars, starts = _linked_lists(CHAR, lines["first_char"].tolist())
    line = np.repeat(np.arange(len(lines)), np.diff(starts))
    directions = list(map(_direction, lines["wmode"].tolist(), *lines["dir"].T.tolist()))
    angles, vertical, level = np.array(directions, np.intp).reshape(-1, 3).T.take(line, 1)
    origins, sizes = chars["origin"].astype(np.float64), np.maximum(chars["size"].astype(np.float64), 0.01)
    superscript = (level > 0) & (origins[:, 1] < origins[starts[line], 1] - 0.1 * sizes)
    boxes = _boxes(chars, vertical > 0)

    flags = chars["flags"] & ~np.uint16(mupdf.FZ_STEXT_SYNTHETIC)
    fonts, font = _fonts(chars["font"])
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
        camouflaged=np.zeros(len(chars), bool),
        as_paths=np.zeros(len(chars), bool),
        style=style[span],
        styles=[_style(fonts[index], *rest) for index, *rest in looks],
    )
    area, (x0, y0, x1, y1) = page.this.m_internal.mediabox, boxes.T
    on_page = (x0 < area.x1) & (y0 < area.y1) & (x1 > area.x0) & (y1 > area.y0)
    return glyphs if on_page.all() else glyphs.only(on_page)


def _first_lines(page: pymupdf.TextPage) -> list[int]:
    """The address of each block's first line."""
    addresses, block = list[int](), page.this.m_internal.first_block
    while block:
        if block.type == mupdf.FZ_STEXT_BLOCK_TEXT and (line := mupdf.FzStextBlock(block).begin().m_internal):
            addresses.append(int(line.this))
        block = block.next
    return addresses


def _linked_lists(struct: np.dtype[np.void], heads: list[int]) -> tuple[Structs, Indexes]:
    """The members of lists whose struct ends in the pointer to the next one.

    Also returns the row at which each list starts, followed by the number of rows.
    """
    addresses, starts, memory, to_next = list[int](), [0], MEMORY, struct.itemsize // POINTER - 2
    for address in heads:
        while address:
            addresses.append(address)
            address = memory[address // POINTER + to_next]
        starts.append(len(addresses))
    return _copied(struct, addresses), np.array(starts)


def _copied(struct: np.dtype[np.void], addresses: list[int]) -> Structs:
    everywhere = np.ndarray(len(MEMORY) // struct.itemsize, f"V{struct.itemsize}", MEMORY, strides=POINTER)
    return everywhere[np.fromiter(addresses, np.intp, len(addresses)) // POINTER - 1].view(struct)


@cache
def _check_layout() -> None:
    """Raises before any pointer is followed, if a release of MuPDF has moved a field that is read here."""
    text, page = mupdf.FzText(), mupdf.FzStextPage(mupdf.FzRect(0, 0, 99, 99))
    for top in (20, 32):
        text.fz_show_string(mupdf.fz_new_base14_font("Courier"), mupdf.FzMatrix(9, 0, 0, -9, 9, top), "ab", 0, 0, 0, 0)
    device = mupdf.fz_new_stext_device(page, mupdf.FzStextOptions())
    mupdf.fz_ignore_text(device, text, mupdf.FzMatrix())
    mupdf.fz_close_device(device)
    line = mupdf.FzStextBlock(page.m_internal.first_block).begin().m_internal
    char = line.first_char
    for struct, pointer, expected in (
        (LINE, line, {"dir": [1, 0], "first_char": int(char.this), "next": int(line.next.this)}),
        (CHAR, char, {"c": char.c, "size": 9, "font": int(char.font.this), "next": int(char.next.this)}),
        (FONT, char.font, {"name": char.font.name.encode(), "buffer": int(char.font.buffer.this)}),
    ):
        copy = _copied(struct, [int(pointer.this)])[0]
        if any(copy[field].tolist() != value for field, value in expected.items()):
            raise RuntimeError(f"MuPDF {pymupdf.mupdf_version} has other structs of text than pagegate was made for")


def _boxes(chars: Structs, vertical: NDArray[np.bool_]) -> Floats:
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


def _fonts(addresses: NDArray[np.uintp]) -> tuple[list[Font], Indexes]:
    """The fonts at these addresses, and the index of each address's font. Subsets of one font count as one."""
    rows = group_starts(addresses)
    used, fonts, numbers = addresses[rows].tolist(), dict[Font, int](), dict[int, int]()
    distinct = list(dict.fromkeys(used))
    for address, (_, name, _, _, flags) in zip(distinct, _copied(FONT, distinct).tolist(), strict=True):
        name = SUBSET_TAG.sub("", name.partition(b"\0")[0].decode("latin-1"))
        numbers[address] = fonts.setdefault((name, bool(flags & IS_BOLD), bool(flags & IS_ITALIC)), len(fonts))
    return list(fonts), np.array([numbers[each] for each in used], np.intp).repeat(group_sizes(rows, len(addresses)))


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
