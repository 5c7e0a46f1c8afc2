"""Tesseract, run as a program on one thread. All lines of a call travel as the pages of one TIFF."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from pagegate.connectors.models import sha256
from pagegate.processors.ocr.engine import Effort, Glyph, Gray
from pagegate.schemas.geometry import Box

ONE_LINE, RAW_LINE, SPARSE_TEXT = 7, 13, 11
"""Page segmentation modes."""
_VIEWS: dict[Effort, tuple[int, int, float]] = {
    "quick": (ONE_LINE, 36, 1.0),
    "wide": (RAW_LINE, 36, 1.1),
    "thorough": (ONE_LINE, 54, 1.0),
    "any_script": (ONE_LINE, 54, 1.0),
}
"""For each effort: the mode, the line's height in pixels, and its stretch."""


class _Entry(NamedTuple):
    """One word of Tesseract's table."""

    page: int
    line: tuple[str, ...]
    box: Box
    confidence: float
    text: str


class Tesseract:
    name = "tesseract"
    locates_glyphs = needs_headroom = False

    def __init__(self, program: Path, data: Path) -> None:
        self._program, self._data = program, data

    @cached_property
    def revisions(self) -> dict[str, str]:
        return {f"tesseract-{self._data.stem}": sha256(self._data)}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        readings = self._read(lines, *_VIEWS[effort])
        # Tesseract's line finder gives up on a lone letter or digit, which the raw mode reads.
        skipped = [index for index, glyphs in enumerate(readings) if not glyphs and _VIEWS[effort][0] != RAW_LINE]
        for index, glyphs in zip(skipped, self._read([lines[i] for i in skipped], *_VIEWS["wide"]), strict=True):
            readings[index] = glyphs
        return readings

    def detect(self, image: Gray, dpi: float) -> list[Box]:
        lines: dict[tuple[int, tuple[str, ...]], list[Box]] = {}
        dark_ground = np.median(image) < 128
        for entry in self._run([255 - image if dark_ground else image], SPARSE_TEXT)[0]:
            lines.setdefault((entry.page, entry.line), []).append(entry.box)
        return [(box := Box.around(boxes)).padded(0.2 * box.height) for boxes in lines.values()]

    def _read(self, lines: Sequence[Gray], mode: int, height: int, stretch: float) -> list[list[Glyph]]:
        if not lines:
            return []
        margin = height // 4
        scales = [min(stretch * height / line.shape[0], 30_000 / line.shape[1]) for line in lines]  # its widest image
        pages = [
            np.pad(_resized(line, max(2, round(line.shape[1] * scale)), height), margin, constant_values=255)
            for line, scale in zip(lines, scales, strict=True)
        ]
        entries, text = self._run(pages, mode)
        readings: list[list[Glyph]] = [[] for _ in lines]
        for entry, spaced in zip(entries, _spacing(entries, text), strict=True):
            left, scale = entry.box.x0 - margin, scales[entry.page]
            if spaced:
                readings[entry.page].append(Glyph(" ", left / scale, 1.0))
            pitch = entry.box.width / len(entry.text)
            readings[entry.page] += [
                Glyph(letter, (left + (index + 0.5) * pitch) / scale, entry.confidence)
                for index, letter in enumerate(entry.text)
            ]
        return readings

    def _run(self, pages: Sequence[Gray], mode: int) -> tuple[list[_Entry], str]:
        """The words that Tesseract finds, and its plain text."""
        switches = [
            "tessedit_create_tsv=1",
            "tessedit_create_txt=1",
            "preserve_interword_spaces=1",
            "invert_threshold=0",
        ]
        # A whole line may hold English codes and names. The raw mode is for second readings of a word.
        english = mode != RAW_LINE and self._data.with_stem("eng").exists()
        languages = "+".join(dict.fromkeys([self._data.stem, *["eng"] * english]))
        with TemporaryDirectory() as scratch:
            source, result = Path(scratch, "lines.tif"), Path(scratch, "result")
            cv2.imwritemulti(str(source), list(pages), [cv2.IMWRITE_TIFF_COMPRESSION, 1])
            command = [self._program, source, result, "--tessdata-dir", self._data.parent, "-l", languages]
            command += ["--psm", str(mode), "--dpi", "300", *(part for switch in switches for part in ("-c", switch))]
            # It looks at TESSDATA_PREFIX even when given a folder, and stops if it cannot.
            env = {**os.environ, "OMP_THREAD_LIMIT": "1", "TESSDATA_PREFIX": str(self._data.parent)}
            done = subprocess.run([*map(str, command)], capture_output=True, env=env, errors="replace", check=False)
            if done.returncode:
                raise RuntimeError(f"Tesseract exited with {done.returncode}: {done.stderr.strip()[-160:]}")
            table, text = (result.with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".tsv", ".txt"))
        return list(_entries(table)), text


def _resized(line: Gray, width: int, height: int) -> Gray:
    method = cv2.INTER_AREA if height < line.shape[0] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(line, (width, height), interpolation=method))


def _entries(table: str) -> Iterator[_Entry]:
    for row in table.split("\n")[1:-1]:
        _, page, *line, _, left, top, width, height, confidence, text = row.split("\t")
        if text := "".join(text.split()):
            box = Box(int(left), int(top), int(left) + int(width), int(top) + int(height))
            yield _Entry(int(page) - 1, tuple(line), box, float(confidence) / 100, text)


def _spacing(entries: list[_Entry], text: str) -> Iterator[bool]:
    """Whether a space comes before each entry. The table splits Korean into syllables; only the text has its spaces."""
    position = 0
    for entry in entries:
        start = text.find(entry.text, position)
        yield start != position
        position = max(position, start + len(entry.text))
