"""Degrades a typeset document: simulates a scan, or corrupts its font maps."""

import re
import string
from dataclasses import dataclass
from random import Random
from typing import Literal

import cv2
import numpy as np
import pymupdf

from pagegate.evaluation.gold import GoldFile, Place, Question
from pagegate.processors.source import Pixels
from pagegate.schemas.geometry import Box, Transform

MapFault = Literal["shifted", "private_use", "swapped_letters", "missing"]
HEX = r"<([0-9a-fA-F]+)>"


@dataclass
class Scanner:
    dpi: int = 300
    turn: int = 0
    skew: float = 0.0
    """Degrees."""
    blur: float = 0.0
    """Points."""
    noise: float = 0.0
    """Grey levels. A noisy scanner also gives grey paper, specks and a JPEG."""

    def scan(self, document: pymupdf.Document, gold: GoldFile, random: Random) -> pymupdf.Document:
        """Returns a copy whose pages are pictures, and moves the gold's boxes to match."""
        _, _, width, height = document[0].rect
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), self.skew, 1)
        moved = Transform(*matrix.T.flatten().tolist()).then(Transform.turn(self.turn, width, height))
        size = (height, width) if self.turn % 180 else (width, height)
        scanned = pymupdf.open()
        for page in document:
            pixmap = page.get_pixmap(dpi=self.dpi, colorspace=pymupdf.csGRAY)
            pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
            sheet = scanned.new_page(width=size[0], height=size[1])
            sheet.insert_image(sheet.rect, stream=self._picture(pixels, random), keep_proportion=False)
        places: list[Place | Question] = [*gold.questions]
        for element in gold.elements:
            places += [*element.places, *(element.table.cells if element.table else [])]
        for place in places:
            assert place.box is not None
            x, y, across, down = place.box
            box = moved.box(Box(x * width, y * height, (x + across) * width, (y + down) * height))
            fractions = box.x0 / size[0], box.y0 / size[1], box.width / size[0], box.height / size[1]
            place.box = [round(value, 4) for value in fractions]
        return scanned

    def _picture(self, pixels: Pixels, random: Random) -> bytes:
        rows, columns = pixels.shape
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), self.skew, 1)
        picture = cv2.warpAffine(pixels, matrix, (columns, rows), borderValue=(255,))
        if self.blur:
            picture = cv2.GaussianBlur(picture, (0, 0), self.blur * self.dpi / 72)
        if self.noise:
            generator = np.random.default_rng(random.getrandbits(32))
            paper = np.linspace(random.uniform(0.8, 0.86), random.uniform(0.86, 0.92), columns, dtype=np.float32)
            grey = picture * paper + 20 + self.noise * generator.standard_normal(picture.shape, np.float32)
            grey[generator.random(picture.shape, np.float32) < 0.0002] = 40
            picture = grey.clip(0, 255).astype(np.uint8)
        picture = np.rot90(picture, -self.turn // 90)
        kind, options = (".jpg", [cv2.IMWRITE_JPEG_QUALITY, 55]) if self.noise else (".png", [])
        return cv2.imencode(kind, picture, options)[1].tobytes()


def break_font_maps(document: pymupdf.Document, fault: MapFault, random: Random) -> None:
    """Corrupts the ToUnicode maps, so that the pages look the same and their text extracts wrongly."""
    letters = string.ascii_lowercase
    swapped = dict(zip(map(ord, letters), map(ord, random.sample(letters, len(letters))), strict=True))
    for font in sorted({font[0] for page in document for font in page.get_fonts()}):
        kind, reference = document.xref_get_key(font, "ToUnicode")
        if kind != "xref":
            continue
        if fault == "missing":
            document.xref_set_key(font, "ToUnicode", "null")
            continue
        xref = int(reference.split()[0])
        cmap = document.xref_stream(xref).decode("latin-1")
        entries = []
        for glyph, code in _mappings(cmap).items():
            wrong = {"shifted": code + 3, "private_use": 0xE000 + code, "swapped_letters": swapped.get(code, code)}
            entries += [f"<{glyph:04x}> <{wrong[fault]:04x}>"] if code < 256 else []
        blocks = (entries[start : start + 100] for start in range(0, len(entries), 100))
        body = "".join("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar\n"]) for block in blocks)
        head, tail = cmap[: cmap.index("endcodespacerange")], cmap[cmap.index("endcmap") :]
        document.update_stream(xref, f"{head}endcodespacerange\n{body}{tail}".encode("latin-1"))


def _mappings(cmap: str) -> dict[int, int]:
    """Returns the character of each glyph."""
    found: dict[int, int] = {}
    for line in cmap.partition("endcodespacerange")[2].splitlines():
        if codes := [int(code, 16) for code in re.findall(HEX, line)]:
            found |= {glyph: codes[-1] + glyph - codes[0] for glyph in range(codes[0], codes[-2] + 1)}
    return found
