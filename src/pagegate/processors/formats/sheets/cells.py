"""Reads a workbook's cell addresses and styles, and formats each cell as Excel displays it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pagegate.processors.formats.inline import Paragraph, RunFormat, clean
from pagegate.processors.formats.package import NOTHING, TRUE, Xml, child, integer, local_name
from pagegate.processors.formats.sheets.number_formats import BUILT_IN, NumberFormat, formatter
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.document import REDACTED
from pagegate.schemas.reasons import ReasonCode

ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
ESCAPED = re.compile(r"_x([0-9A-Ca-cE-Fe-f][0-9A-Fa-f]{3})_")
BLACK = ({"rgb": "FF000000"}, {"rgb": "00000000"}, {"theme": "1"}, {"indexed": "8"})
WHITE = ({"rgb": "FFFFFFFF"}, {"rgb": "00FFFFFF"}, {"theme": "0"}, {"indexed": "9"})


class CellStyle(NamedTuple):
    number_format: NumberFormat
    bold: bool = False
    struck: bool = False
    white: bool = False
    """Its text is white, on no fill."""
    blacked_out: bool = False
    """Its text is black, on a black fill."""


@cache
def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:3]))) - 1


def position(address: str) -> tuple[int, int]:
    """Returns the zero-based row and column of an address such as B4."""
    found = ADDRESS.match(address.upper())
    return (int(found[2]) - 1, column_index(found[1])) if found else (0, 0)


def read_styles(root: Xml, from_1904: bool) -> dict[str | None, CellStyle]:
    codes = BUILT_IN | {integer(e.get("numFmtId")): e.get("formatCode", "") for e in child(root, "{*}numFmts")}
    fonts = dict(enumerate(map(_font, child(root, "{*}fonts").iter("{*}font"))))
    colours = dict(enumerate(dict(child(font, "{*}color").items()) for font in child(root, "{*}fonts").iter("{*}font")))
    black_fills = {
        index
        for index, fill in enumerate(child(each, "{*}patternFill") for each in child(root, "{*}fills"))
        if fill.get("patternType") == "solid" and dict(child(fill, "{*}fgColor").items()) in BLACK
    }
    is_fixed = not len(child(root, "{*}dxfs"))  # Or else a conditional format may recolour any cell.
    styles: dict[str | None, CellStyle] = {}
    for index, each in enumerate(child(root, "{*}cellXfs").iter("{*}xf")):
        font = fonts.get(integer(each.get("fontId")), RunFormat())
        number_format = formatter(codes.get(integer(each.get("numFmtId")), "General"), from_1904)
        colour, fill = colours.get(integer(each.get("fontId"))), integer(each.get("fillId"))
        white, blacked_out = is_fixed and colour in WHITE and not fill, fill in black_fills and colour in ({}, *BLACK)
        styles[str(index)] = CellStyle(number_format, font.bold, font.struck, white, blacked_out)
    return styles | {None: styles.get("0", CellStyle(formatter("General")))}


def shown_cells(
    row: Xml, strings: list[str], styles: dict[str | None, CellStyle]
) -> Iterator[tuple[int, str, CellStyle]]:
    col, usual = -1, styles[None]
    for cell in row:
        address = cell.get("r")
        col = column_index(address.rstrip("0123456789")) if address else col + 1
        if not len(cell):
            continue
        kind, style, value = cell.get("t"), styles.get(cell.get("s"), usual), cell[-1]
        if not value.tag.endswith("}v"):
            value = child(cell, "{*}v")
        stored = value.text
        if kind == "inlineStr":
            text = style.number_format.text(rich_text(child(cell, "{*}is")))
        elif not stored:
            continue
        elif kind is None or kind == "n":
            text = style.number_format.number(stored)
        elif kind == "s":
            if not stored.strip().isdecimal() or int(stored) >= len(strings):
                raise RefusedError(ReasonCode.DAMAGED_FILE, f"The text of cell {address} is missing. Export it again.")
            text = style.number_format.text(strings[int(stored)])
        elif kind == "b":
            text = "TRUE" if stored in TRUE else "FALSE"
        else:
            text = (
                stored.removesuffix("T00:00:00") if kind == "d" else style.number_format.text(clean(unescaped(stored)))
            )
        if text := text.strip():
            yield col, REDACTED if style.blacked_out else text, style


def _font(font: Xml) -> RunFormat:
    given = {local_name(each): each.get("val", "1") for each in font}
    shift = {"superscript": 1, "subscript": -1}.get(given.get("vertAlign", ""), 0)
    return RunFormat(bold=given.get("b") in TRUE, struck=given.get("strike") in TRUE, shift=shift)


def rich_text(item: Xml) -> str:
    """Returns a string item's text, without phonetic guides and struck runs."""
    if len(item) == 1 and not len(item[0]):
        return clean(unescaped(item[0].text or ""))
    paragraph = Paragraph()
    for each in item.iterchildren("{*}t", "{*}r"):
        text = each if local_name(each) == "t" else child(each, "{*}t")
        if text is not NOTHING:
            paragraph.add(unescaped(text.text or ""), _font(child(each, "{*}rPr")))
    return clean("".join(paragraph.pieces))


def unescaped(text: str) -> str:
    return ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
