"""Glyphs that a font names but does not map to text, and whose names MuPDF does not know.

It would read the ligature `T_h` as "T" and lose the rest, and TeX's `summationdisplay` as no character at all.
"""

import re

import pymupdf

from pagegate.processors.extract.big_signs import BIG_SIGN_FONT, sign_named

LIGATURE = re.compile(r"([A-Za-z](?:_[A-Za-z])+)(?:\..*)?")
TOKEN = re.compile(r"\d+|/[^\s/\[\]]+")
BUILT_IN = re.compile(rb"dup (\d{1,3}) ?/(\w+) put")
"""An entry of the encoding in a Type 1 font's own header."""


def map_named_glyphs(document: pymupdf.Document, xref: int, font_name: str) -> None:
    """Gives a Type 1 font a /ToUnicode for those glyphs, in memory."""
    if document.xref_get_key(xref, "ToUnicode")[0] != "null":
        return
    names = _differences(document, xref)
    if BIG_SIGN_FONT.search(font_name):
        names = {int(code): name.decode() for code, name in BUILT_IN.findall(document.extract_font(xref)[3])} | names
    texts = {code: _text_of(name) for code, name in names.items()}
    if pairs := [f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for code, text in texts.items() if text]:
        stream = document.get_new_xref()
        cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)}"
        document.update_object(stream, "<<>>")
        document.update_stream(stream, f"begincmap {cmap} endbfchar endcmap".encode())
        document.xref_set_key(xref, "ToUnicode", f"{stream} 0 R")


def _differences(document: pymupdf.Document, xref: int) -> dict[int, str]:
    code, names = 0, {}
    for token in TOKEN.findall(document.xref_get_key(xref, "Encoding/Differences")[1]):
        if token.isdigit():
            code = int(token)
        else:
            names[code], code = token[1:], code + 1
    return names


def _text_of(name: str) -> str | None:
    return ligature[1].replace("_", "") if (ligature := LIGATURE.fullmatch(name)) else sign_named(name)
