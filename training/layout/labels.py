"""What is known of a document's blocks: their texts, from gold or from typesetting, or their boxes, from a teacher.

Each answers the three questions that layout's models are asked, or gives None where it cannot tell.
"""

import json
import re
from pathlib import Path
from typing import Any

import pymupdf

from pagegate.processors.reconcile.numbering import letters, names
from pagegate.schemas.geometry import Box

SEAM = 24
"""Letters on each side of a line's end by which it is found in the known text."""
MARKER = re.compile(r"^\W*(?:\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]\s)?")
PAGES_OF_EACH = 16

Place = tuple[int, Box, str]
"""The page, the displayed box and the text of a line or a block."""


class KnownText:
    def __init__(self, blocks: list[dict[str, Any]], running: list[str] | None = None, one_page: bool = False) -> None:
        """A block has a `type` and a `text`. One with `region` may be several paragraphs."""
        blocks = [block for block in blocks if block["type"] != "table"]
        self.whole = "|".join(["", *(letters(MARKER.sub("", each["text"])) for each in blocks), ""])
        self.regions = "|".join(letters(each["text"]) for each in blocks if each.get("region"))
        self.names = {name for each in blocks if each["type"] == "heading" for name in names(each["text"])}
        self.one_page = one_page
        self.running = None if running is None else set(map(_wording, running))

    def breaks(self, upper: Place, lower: Place) -> bool | None:
        tail, head = letters(MARKER.sub("", upper[2]))[-SEAM:], letters(lower[2])[:SEAM]
        if not (tail and head) or len(tail + head) < SEAM / 2:
            return None
        if tail + head in self.whole:
            return None if tail + head in self.regions else False
        opens = any(f"|{name[:SEAM]}" in self.whole for name in names(MARKER.sub("", lower[2])))
        return True if opens and f"{tail}|" in self.whole else None

    def margins(self, block: Place) -> bool | None:
        if self.running is None:  # A running head may repeat a heading, but not on a document's only page.
            return False if self.one_page and self.headings(block) else None
        return _wording(block[2]) in self.running or letters(MARKER.sub("", block[2])) not in self.whole

    def headings(self, block: Place) -> bool | None:
        return not self.names.isdisjoint(names(block[2]))


def _wording(text: str) -> str:
    return re.sub(r"\d", "", letters(text))


def gold_of(pdf: Path) -> KnownText | None:
    """From NAME.gold.json, a list of blocks, or from NAME.md."""
    one_page = len(pymupdf.open(pdf)) == 1
    if (listed := pdf.with_suffix(".gold.json")).exists():
        return KnownText(json.loads(listed.read_bytes()), one_page=one_page)
    if not (markdown := pdf.with_suffix(".md")).exists():
        return None
    texts = [text for text in markdown.read_text("utf-8").split("\n\n") if text and not text.startswith("<")]
    blocks = [
        {"type": "heading" if text[0] == "#" else "text", "text": text, "region": text[0] == "-"} for text in texts
    ]
    return KnownText(blocks, one_page=one_page)


class Teacher:
    """PyMuPDF's layout model. It sees no text in a scan, and so says nothing of it."""

    def __init__(self, pdf: Path, cached: Path) -> None:
        if not cached.exists():
            document, regions = pymupdf.open(pdf), {}
            for index in range(0, len(document), max(1, len(document) // (PAGES_OF_EACH - 2)))[:PAGES_OF_EACH]:
                (page := document[index]).get_layout()
                regions[index + 1] = [[*map(float, each[:4]), each[4]] for each in page.layout_information]
            cached.write_text(json.dumps(regions))
        self.pages = {int(number): regions for number, regions in json.loads(cached.read_text()).items()}

    def _region(self, place: Place) -> list[Any] | None:
        number, box, _ = place
        return next((each for each in self.pages.get(number, ()) if box.share_in(Box(*each[:4]).padded(2)) > 0.5), None)

    def breaks(self, upper: Place, lower: Place) -> bool | None:
        above, below = self._region(upper), self._region(lower)
        if not (above and below) or {above[4], below[4]} & {"table", "picture", "formula"}:
            return None
        return above is not below

    def margins(self, block: Place) -> bool | None:
        return region[4] in ("page-header", "page-footer") if (region := self._region(block)) else None

    def headings(self, block: Place) -> bool | None:
        return region[4] in ("section-header", "title") if (region := self._region(block)) else None
