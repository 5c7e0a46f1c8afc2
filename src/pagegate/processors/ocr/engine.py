"""What the ocr stage needs of an engine. The engines themselves are in `connectors.ocr`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pagegate.schemas.geometry import Box

Gray = NDArray[np.uint8]
"""An image in rows of pixels, 0 for black."""

Effort = Literal["quick", "wide", "thorough", "any_script"]
"""Ways to read a line, by rising cost. The first three differ enough that an error of one is seldom another's.

Only in the last must an engine try all the characters that it knows.
"""

LATIN = "en"
"""Stands for every language in Latin letters."""
BUILTIN_LANGUAGES = (LATIN, "ko", "ru")
UNKNOWN = "\ufffd"
"""What an engine gives for a character that it sees and does not know."""


class Glyph(NamedTuple):
    """One character that an engine read, or a space."""

    text: str
    x: float
    """Roughly its centre, in pixels of the line."""
    confidence: float


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def revisions(self) -> dict[str, str]:
        """The SHA-256 of each model that it runs, by name."""


class Recognizer(Engine, Protocol):
    @property
    def locates_glyphs(self) -> bool:
        """False for an engine that locates only words, and spreads each word's glyphs evenly over it."""

    @property
    def needs_headroom(self) -> bool:
        """True for an engine that tells small letters from capitals by their height in the line."""

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        """Reads level lines of dark text on white, each cut tight to its ink.

        Ink in a script that the engine lacks may give no glyphs at all, and no sign of doubt.
        """


class FirstRecognizer(Recognizer, Protocol):
    def is_english(self, word: str) -> bool:
        """Whether all its runs of letters are in the English word list, and no letter stands for a figure."""


class Detector(Engine, Protocol):
    def detect(self, image: Gray, dpi: float) -> list[Box]:
        """A loose box in pixels around each line of text, on any ground."""


class Engines(Protocol):
    """The engines at hand. `preferred` is the engine that the policy or the arrival asks for, if any."""

    @property
    def builtin(self) -> FirstRecognizer:
        """The small model for Latin, Cyrillic and Hangul, which reads every line first."""

    def recognizer(self, language: str, preferred: str | None) -> Recognizer | None:
        """The largest model at hand for the language."""

    def is_named(self, preferred: str | None) -> bool:
        """Whether an engine was asked for, by `preferred` or by the settings."""

    def detector(self, preferred: str | None) -> Detector | None: ...
