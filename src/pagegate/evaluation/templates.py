"""Writes blank gold files beside pictures of the pages.

No parser is run, since people tend to accept a shown reading.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import yaml
from pymupdf import mupdf

from pagegate.connectors import files
from pagegate.connectors.store.folder import write_whole
from pagegate.evaluation.gold import SUFFIXES
from pagegate.exports.cite import encode, page_pixels
from pagegate.processors.formats.media import PAGINATED, sniff
from pagegate.processors.refusal import RefusedError, refusing_damage
from pagegate.processors.source import Pixels, SourceFile

DPI = 130
PICTURES = ".pages"
LONGEST_STEM = 200
"""Bytes, which leaves room for a checksum and the longest suffix."""
GRID = (25, 113, 194)
BLANK = """\
# Type in what the pages show, exactly as printed. Leave out what you like: it is then not measured.
# Put quotes around text that holds ": " or " #", or starts with a sign. docs/evaluation.md has the rest.

# yes for a file that must never reach the index. Nothing else is needed then.
must_be_rejected:
# How many pages it has.
pages:

headings:
#  - 2.1 Changing the filter
# Control phrases: a few words from the start, the end, and the places that look hard.
phrases:
#  - stays above 120 Pa
warnings:
#  - Shut the supply valve before any work.

# Type a table into a spreadsheet, and save it as CSV UTF-8 beside this file.
# Format the cells as text first, or it will turn 1.50 into 1.5 and 3-4 into a date.
# In a merged cell, put < in the places that belong to the cell on the left, and ^ in those of the cell above.
tables:
#  - csv: limits.csv
#    page: 3
#    header_rows: 1
#    label_columns: 1

# A box is [x, y, width, height] from the top left, in the fractions that are marked on the page's picture.
questions:
#  - ask: What is the lowest line pressure?
#    answer: 120 Pa
#    context: [2.1 Changing the filter]
#    page: 3
#    box: [0.1, 0.42, 0.8, 0.05]

# The full form: every element of some pages, in reading order.
elements:
#  - {type: heading, page: 3, box: [0.1, 0.1, 0.5, 0.03], text: 2.1 Changing the filter}
#  - {type: table, page: 3, box: [0.1, 0.5, 0.8, 0.2], table: {csv: limits.csv}}
"""


def write_template(
    folder: Path, name: str, data: bytes, source: str, strata: Iterable[str], most_pages: int
) -> Path | None:
    """Copies a document into the folder, with its pages' pictures and blank gold. None if it has gold already."""
    document = folder / _file_name(name)
    gold = folder / f"{document.stem}{SUFFIXES[0]}"
    if document.read_bytes() != data if document.exists() else gold.exists():
        document = document.with_stem(f"{document.stem}-{hashlib.sha256(data).hexdigest()[:8]}")
        gold = folder / f"{document.stem}{SUFFIXES[0]}"
    if gold.exists():
        return None
    if not document.exists():
        write_whole(document, data)
    for number, pixels in enumerate(_pages(data, most_pages), start=1):
        write_whole(folder / f"{document.stem}{PICTURES}" / f"{number}.png", encode(_ruled(pixels), "png"))
    known = {"file": document.name, "source": source, "strata": list(strata)}
    head = yaml.safe_dump(known, allow_unicode=True, sort_keys=False, default_flow_style=None)
    write_whole(gold, f"{head}\n{BLANK}".encode())
    return gold


def is_page_picture(path: Path) -> bool:
    return path.parent.suffix == PICTURES and path.parent.with_suffix(SUFFIXES[0]).exists()


def _file_name(name: str) -> str:
    """Makes a producer's name safe as a file name, so that it can choose neither the folder nor an unknown suffix."""
    path = Path(re.sub(r"[/\\\x00-\x1f]", "_", name).lstrip(".") or "document")
    suffix = path.suffix if path.suffix.lower() in files.SUFFIXES else ".pdf"
    return path.stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore") + suffix


def _pages(data: bytes, most: int) -> Iterator[Pixels]:
    """Renders the pages.

    A file that cannot be opened has none, and still gets gold, to say that it must be rejected.
    """
    with suppress(RefusedError, RuntimeError, ValueError, mupdf.FzErrorBase), refusing_damage():
        source = SourceFile(data, sniff(data))
        for number in range(1, min(source.page_count, most) + 1 if source.media_type in PAGINATED else 0):
            yield page_pixels(source, number, DPI)


def _ruled(pixels: Pixels) -> Pixels:
    """Draws faint numbered lines at each tenth of the page, from which boxes can be read."""
    rows, columns, _ = pixels.shape
    lined = pixels.copy()
    for tenth in range(1, 10):
        x, y = columns * tenth // 10, rows * tenth // 10
        lined[y], lined[:, x] = GRID, GRID
        for at in ((x + 3, 16), (3, y - 4)):
            for layer in (pixels, lined):
                cv2.putText(layer, f"0.{tenth}", at, cv2.FONT_HERSHEY_SIMPLEX, 0.5, GRID, 1, cv2.LINE_AA)
    return (pixels * 0.75 + lined * 0.25).astype(pixels.dtype)
