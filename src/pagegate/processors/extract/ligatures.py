"""Ligatures that a font names but does not map. MuPDF would read the glyph `T_h` as "T" and lose the rest."""

import re

import pymupdf

LIGATURE = re.compile(r"/([A-Za-z](?:_[A-Za-z])+)(?:\..*)?")
TOKEN = re.compile(r"\d+|/[^\s/\[\]]+")


def map_ligatures(document: pymupdf.Document, xref: int) -> None:
    """Gives such a Type 1 font a /ToUnicode for those glyphs, in memory."""
    if document.xref_get_key(xref, "ToUnicode")[0] != "null":
        return
    code, pairs = 0, []
    for token in TOKEN.findall(document.xref_get_key(xref, "Encoding/Differences")[1]):
        if token.isdigit():
            code = int(token)
            continue
        if named := LIGATURE.fullmatch(token):
            pairs.append(f"<{code:02x}> <{named[1].replace('_', '').encode('utf-16-be').hex()}>")
        code += 1
    if pairs:
        stream = document.get_new_xref()
        cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)}"
        document.update_object(stream, "<<>>")
        document.update_stream(stream, f"begincmap {cmap} endbfchar endcmap".encode())
        document.xref_set_key(xref, "ToUnicode", f"{stream} 0 R")
