"""Enhanced metafiles (EMF), in which Office keeps pasted drawings and the previews of embedded objects.

Nothing here draws one. Its text records are read as they are, and a bitmap that it only wraps goes to OCR.
"""

import struct
from collections.abc import Iterator
from itertools import groupby

TEXT, BITMAP = 84, 81
"""EMR_EXTTEXTOUTW and EMR_STRETCHDIBITS in [MS-EMF]."""
GLYPH_INDEXES = 0x10
"""An option of a text record whose numbers are a font's glyphs, and no characters."""
FIXED_PART = 76


def _records(data: bytes, wanted: int) -> Iterator[memoryview]:
    start, view = 0 if data[40:44] == b" EMF" else len(data), memoryview(data)
    while start + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, start)
        if kind == wanted and FIXED_PART <= size <= len(data) - start:
            yield view[start : start + size]
        start += max(size, 8)


def metafile_labels(data: bytes) -> list[str]:
    """Returns the metafile's lines of text, or nothing if the data is no EMF."""
    pieces = []
    for record in _records(data, TEXT):
        x, y, count, start, options = struct.unpack_from("<iiIII", record, 36)
        widths = struct.unpack_from("<I", record, 72)[0]
        if not options & GLYPH_INDEXES and start + 2 * count <= len(record):
            advance = sum(struct.unpack_from(f"<{count}i", record, widths)) if widths + 4 * count <= len(record) else 0
            pieces.append((y, x, advance, bytes(record[start : start + 2 * count]).decode("utf-16-le", "ignore")))
    lines = []
    for _, run in groupby(pieces, lambda piece: piece[0]):
        texts, end = [], 0
        for _, x, advance, text in run:  # A word may be drawn in several records, each starting where the last ended.
            texts.append(text if abs(x - end) * max(len(text), 1) * 4 <= advance else f" {text}")
            end = x + advance
        lines.append(" ".join("".join(texts).split()))
    return [line for line in lines if line]


def wrapped_bitmap(data: bytes) -> bytes:
    """Returns the bitmap as a BMP file if the metafile is mostly one bitmap. Otherwise returns `data`."""
    for record in _records(data, BITMAP):
        header, header_size, bits, bits_size = struct.unpack_from("<4I", record, 48)
        if len(data) / 4 < bits_size <= len(record) and header_size < len(record):
            opening = struct.pack("<2sI4xI", b"BM", 14 + header_size + bits_size, 14 + header_size)
            return b"".join([opening, record[header : header + header_size], record[bits : bits + bits_size]])
    return data
