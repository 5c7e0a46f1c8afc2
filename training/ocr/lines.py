"""Typesets a line of text, degrades it as a scanner would, and cuts it out as the ocr stage does."""

import random
import re
import string
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
from alphabet import FIGURES, SUBSCRIPTS, SUPERSCRIPTS, UNKNOWN
from fontTools.ttLib import TTFont
from PIL import ImageFont
from texts import EUROPEAN, SLAVIC, Texts

HEIGHT, INK_HEIGHT = 32, 28
"""The height of the model's input, and that of the line's ink within it."""
EM, BASELINE, CANVAS = 40, 46, 66
"""Lines are typeset at this size in pixels, on a canvas of this height."""
LIGATURES = {"ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ffi": "ﬃ", "ffl": "ﬄ"}
LANGUAGES = {("en",): 35, tuple(EUROPEAN): 12, ("ko",): 32, ("ru",): 16, tuple(SLAVIC): 3, (None,): 2}
"""The share of lines in each group of languages. None stands for scripts that the model does not know."""

UNUSABLE = re.compile(
    r"Smallcaps|Math|Hairline|Thin|UltraLight|ExtraLight|Symbols|D050|Z003|_I\.|_K\.|Pen\.|Brush|Eco|Yet|hline|Pilgi"
    r"|Tamil|wght|OCRB\w|Script|StyleStd|Garamond12-Bold|^(courier|fixedsys|marlett|ms_|small_|symbol|system|w..g?ding)"
)
FAMILY_WEIGHTS = {"LiberationSerif": 36, "LiberationSans": 22, "NimbusRoman|FreeSerif": 8, "Carlito|LiberationMono": 7}
FAMILY_WEIGHTS |= {"C059|OldSt|cmun(rm|ti)|Century": 9, "Fanw|Linden|Goudy|Garam|Basker|Cardo|Calad|tahoma|Typewr": 4}
FAMILY_WEIGHTS |= {"Cond|Narrow|Inter|Lato|Yanone": 0.5, "Nimbus|DejaVu|PT[FZ]|P052|Open|URW": 2.5, "cmun": 0.8}
FAMILY_WEIGHTS |= {"CJK": 4, "[bB]atang|[gG]ulim|[dD]otum|Myeongjo": 3, "Square|pen|Dinaru": 0.3}
"""How often fonts are used. Most office print resembles Times, Arial, Calibri, Batang, Gulim or Malgun Gothic."""


class Font:
    def __init__(self, path: Path) -> None:
        self._face = ImageFont.truetype(path, EM, layout_engine=ImageFont.Layout.BASIC)
        self.codes = set(TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ())
        self._glyphs = {}
        style = self._face.getname()[1]
        self.weight = next((weight for name, weight in FAMILY_WEIGHTS.items() if re.search(name, path.name)), 1)
        self.weight *= 0.3 if re.search("Ital|Obli|Slant", style) else 1
        self.weight *= 0.4 if re.search("Bold|Black|Heavy", style) else 1

    def glyph(self, character: str, scale: float = 1, rise: int = 0):
        """Its pixels, their offset from the pen, and its advance. None if the font lacks it."""
        if (key := (character, scale, rise)) not in self._glyphs:
            self._glyphs[key] = None
            if ord(character) in self.codes:
                face = self._face if scale == 1 else self._face.font_variant(size=scale * EM)
                mask, (left, top) = face.getmask2(character, "L", anchor="ls")
                pixels = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
                if character == " " or (pixels.any() and 0 <= BASELINE + top - rise <= CANVAS - len(pixels)):
                    self._glyphs[key] = pixels, (left, top - rise), face.getlength(character)
        return self._glyphs[key]

    def shaped(self, character: str, small_capitals: bool):
        """The glyph, with raised and lowered figures and small capitals made by scaling, as word processors do."""
        if character in SUPERSCRIPTS:
            return self.glyph(FIGURES[SUPERSCRIPTS.index(character)], 0.64, 14)
        if character in SUBSCRIPTS:
            return self.glyph(FIGURES[SUBSCRIPTS.index(character)], 0.64, -6)
        if small_capitals and "a" <= character <= "z":
            return self.glyph(character.upper(), 0.76)
        return self.glyph(character)


class Family:
    """Fonts to draw from, each by its weight."""

    def __init__(self, fonts: list[Font]) -> None:
        self._fonts, self._totals = fonts, list(accumulate(font.weight for font in fonts))

    def pick(self, chance: random.Random) -> Font:
        return chance.choices(self._fonts, cum_weights=self._totals)[0]


@dataclass
class Sample:
    image: np.ndarray
    """Ink is 255."""
    text: str
    centres: np.ndarray
    """The column of each character's middle."""
    clean: "Sample | None" = None
    """The line as it was typeset."""


class Lines:
    def __init__(self, root: Path, seed: int) -> None:
        self.chance = random.Random(seed)
        self.texts = Texts(root, self.chance)
        paths = sorted(path for path in root.glob("usr/share/fonts/**/*.[ot]t[fc]") if not path.is_symlink())
        fonts = {path.stem: Font(path) for path in paths if not UNUSABLE.search(path.name)}
        western = [font for font in fonts.values() if ord("가") not in font.codes]
        self.korean = Family([font for font in fonts.values() if ord("가") in font.codes])
        self.cyrillic = Family([font for font in western if ord("я") in font.codes])
        self.latin = Family([font for font in western if ord("a") in font.codes])
        self.missed: list[Sample] = []
        """Lines that the model misread. They are scanned anew and shown once more."""
        self.fallbacks = [fonts["DejaVuSans"], fonts["NotoSansCJK-Regular"], fonts["NotoSerifCJK-Regular"]]
        self.noise = np.random.default_rng(seed).standard_normal((256, 4096), np.float32)

    def sample(self) -> Sample:
        chance = self.chance
        while True:
            if self.missed and (sample := self._scan(self.missed.pop().clean)):
                return sample
            language = chance.choice(chance.choices(list(LANGUAGES), list(LANGUAGES.values()))[0])
            length = chance.randint(*chance.choices([(1, 8), (6, 20), (20, 60)], [28, 17, 55])[0])
            length = length * 2 // 3 if language == "ko" else length
            text = self.texts.line(language, length) if language else self.texts.unknown_line(length // 2)
            small_capitals = language == "en" and length > 6 and chance.random() < 0.025
            text = string.capwords(text) if small_capitals else text
            line = self._typeset(text[:70].strip(), self._fonts(language), small_capitals)
            if length > 20 and chance.random() < 0.01:  # upside down, which must not read as anything
                centres = line.image.shape[1] - line.centres[::-1]
                line = Sample(line.image[::-1, ::-1].copy(), re.sub(r"\S", UNKNOWN, line.text[::-1]), centres)
            if line.text and (sample := self._scan(line)):
                sample.clean = line
                return sample

    def _scan(self, line: Sample) -> Sample | None:
        scan = self._degraded(line.image)
        return self._cut(scan, line.text, line.centres * scan.shape[1] / line.image.shape[1])

    def _fonts(self, language: str | None) -> list[Font]:
        """The fonts to try for each character, in order."""
        chance = self.chance
        fallbacks = chance.sample(self.fallbacks, len(self.fallbacks))
        if language in ("ko", None):
            return [self.latin.pick(chance)] * (chance.random() < 0.4) + [self.korean.pick(chance), *fallbacks]
        if language in ("ru", *SLAVIC):
            return [self.cyrillic.pick(chance), *fallbacks]
        first = self.korean if language == "en" and chance.random() < 0.06 else self.latin
        return [first.pick(chance), self.cyrillic.pick(chance), *fallbacks]

    def _typeset(self, text: str, fonts: list[Font], small_capitals: bool) -> Sample:
        chance = self.chance
        canvas = np.zeros((CANVAS, 3 * EM * len(text) + 4 * EM), np.uint8)
        tracking = chance.choice([0, 0, 0, chance.uniform(-2.2, 0), chance.uniform(-1, 3)])
        space = EM * chance.choice([chance.uniform(0.2, 0.36)] * 3 + [chance.uniform(0.36, 0.9)])
        kerned, other = chance.random() < 0.5, self._fonts("en") + fonts
        if text.isupper() and chance.random() < 0.15:  # a letter-spaced heading
            tracking, space = chance.uniform(3, 9), EM * chance.uniform(0.45, 0.8)
        thin_space = chance.uniform(3, 11) * (chance.random() < 0.25)  # as old books have before a semicolon
        jitter = chance.uniform(2, 5) * (chance.random() < 0.12)  # as on a screen, where letters snap to its pixels
        space = max(space, 0.2 * EM + 1.2 * jitter)
        x, drawn, centres, current = 16.0, "", [], fonts
        for part in re.findall("ffi|ffl|f[fil]|." if chance.random() < 0.5 and not small_capitals else ".", text):
            ligature = len(part) > 1 and current[0].glyph(LIGATURES[part])
            for characters in [part] if ligature else part:
                glyphs = (font.shaped(characters, small_capitals) for font in current)
                if not (glyph := ligature or next(filter(None, glyphs), None)):
                    continue
                pixels, (left, top), advance = glyph
                if characters == " ":
                    advance, current = max(space, 0.8 * advance), other if chance.random() < 0.05 else fonts
                elif (characters in ";:!?”" and drawn[-1:].isalpha()) or drawn[-1:] == "“":
                    x += thin_space
                elif kerned and drawn[-1:] in tuple("ГТУРTVWYFP") and characters in "аеоуриaeoruАA.,":
                    x -= chance.uniform(0, 4)
                start = max(0, round(x + left))
                if pixels.size:
                    window = canvas[BASELINE + top : BASELINE + top + len(pixels), start : start + pixels.shape[1]]
                    np.maximum(window, pixels[:, : window.shape[1]], out=window)
                width = pixels.shape[1] or advance
                centres += [start + width * (index + 0.5) / len(characters) for index in range(len(characters))]
                x, drawn = x + advance + tracking + jitter * chance.triangular(-1, 1.2), drawn + characters
        image = canvas[:, : round(x) + 16]
        if chance.random() < 0.04 and len(drawn) > 4:
            row, start = BASELINE + chance.randint(3, 7), chance.choice([16, chance.randrange(round(x))])
            image[row : row + 2, start : min(round(x), start + chance.randint(100, 900))] = 255
        elif chance.random() < 0.04:  # an underline was erased, and took the tails of the letters along
            image[BASELINE + chance.randint(2, 5) : chance.choice([CANVAS, CANVAS, BASELINE + 7])] = 0
        if chance.random() < 0.04 and len(drawn) > 2:  # what is left of a box or a cell's border
            side, thickness = chance.choice([1, image.shape[1] - 13]), chance.randint(2, 5)
            stem = side + chance.choice([0, 12 - thickness])
            for row, step in chance.sample(
                [(chance.randint(4, 12), 1), (chance.randint(52, 60), -1)], chance.randint(1, 2)
            ):
                cv2.line(image, (side, row), (side + 12, row), 255, thickness)
                cv2.line(image, (stem, row), (stem, row + step * chance.randint(4, 20)), 255, thickness)
        return Sample(image, drawn, np.array(centres))

    def _noise(self, shape: tuple[int, int]) -> np.ndarray:
        top, left = (self.chance.randrange(full - part) for full, part in zip(self.noise.shape, shape, strict=True))
        return self.noise[top : top + shape[0], left : left + shape[1]]

    def _degraded(self, image: np.ndarray) -> np.ndarray:
        chance = self.chance
        height, width = image.shape
        lean = chance.choices([0, chance.uniform(-0.05, 0.05), chance.uniform(0.1, 0.25)], [84, 12, 4])[0]
        slope = chance.gauss(0, 1.5) / max(width, 200)
        matrix = np.array([[1, -lean, lean * height / 2], [slope, 1, chance.random() - slope * width / 2]])
        image = cv2.warpAffine(image, matrix, (width, height))
        if chance.random() < 0.45:  # bends the letters, as if they were of another font
            shifts = [cv2.resize(1.1 * self._noise((5, width // 16 + 1)), (width, height)) for _ in range(2)]
            columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
            image = cv2.remap(image, shifts[0] + columns, 0.7 * shifts[1] + rows, cv2.INTER_LINEAR)
        size = chance.uniform(10, 20) if chance.random() < 0.26 else chance.uniform(20, 40)
        worn = size > 24 and chance.random() < 0.25
        blur = chance.uniform(0.25, 0.55) * EM / size * chance.choice([1, 1, 1.5 if size > 20 else 1])
        if size < 14 or worn or chance.random() > 0.07:  # or else it is aliased, as a screenshot that was shrunk
            image = cv2.GaussianBlur(image, (7, 7), max(blur, chance.uniform(0.9, 1.5) * worn))
        ink = cv2.resize(image, None, fx=size / EM, fy=size / EM).astype(np.float32)
        ink *= 1 / max(float(ink.max()), 1)
        if worn:  # letterpress: hairlines break, and counters fill
            grain = cv2.resize(self._noise((len(ink) // 3, ink.shape[1] // 3 + 1)), ink.shape[::-1])
            ink = (ink * (1 + chance.uniform(0.1, 0.3) * grain) > chance.uniform(0.2, 0.55)).astype(np.float32)
            ink = cv2.GaussianBlur(ink, (3, 3), chance.uniform(0.3, 0.8))
        elif chance.random() < 0.2:  # uneven toner
            ink *= 1 + 0.13 * cv2.resize(self._noise((8, ink.shape[1] // 5 + 1)), ink.shape[::-1])
        if chance.random() < 0.5:
            ink += chance.uniform(0.01, 0.07) * self._noise(ink.shape)
        if (draw := chance.random()) < 0.2 and size > 19:  # black and white
            ink = (ink > chance.uniform(0.22, 0.55)).astype(np.float32)
        elif draw < 0.6:  # heavier or lighter strokes
            ink = (ink - chance.uniform(0, 0.27)) * chance.uniform(1.1, 2.2)
        image = (255 * ink.clip(0, 1)).astype(np.uint8)
        if chance.random() < 0.3:
            jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(30, 80)])[1]
            image = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)
        zoom = 28 / size if size < 22 else 1
        return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)

    def _cut(self, scan: np.ndarray, text: str, centres: np.ndarray) -> Sample | None:
        chance = self.chance
        scan = cv2.convertScaleAbs(scan, alpha=255 / max(int(scan.max()), 1))
        x, y, width, height = cv2.boundingRect((scan > 85).view(np.uint8))
        if height < 0.2 * len(scan):
            return None
        if chance.random() < (0.45 if len(text) < 20 else 0.1):  # part of a taller line, or beside a speck
            room = 0.55 if height < 0.36 * len(scan) or (len(text) < 9 and text[0].isdigit()) else 0.22
            over, under = (round(chance.choice([0, chance.uniform(0, room)]) * height) for _ in range(2))
            y, height = max(0, y - over), height + min(y, over) + under
        image = scan[y : y + height, x : x + width].copy()
        for _ in range(chance.choice([0] * 9 + [width // 60])):
            image[chance.randrange(len(image)), chance.randrange(width)] = 255
        if width > 100 and chance.random() < 0.05:  # the tip of a letter in the next line
            centre = chance.randrange(width), chance.choice([0, len(image) - 1])
            cv2.ellipse(image, centre, (chance.randint(1, 5), chance.randint(1, 3)), 0, 0, 360, 255, -1)
        scale = INK_HEIGHT / len(image) * chance.uniform(0.88, 1.24)
        method = cv2.INTER_AREA if len(image) > 40 else cv2.INTER_LINEAR
        image = cv2.resize(image, (max(2, round(width * scale)), INK_HEIGHT), interpolation=method)
        margin = (HEIGHT - INK_HEIGHT) // 2
        return Sample(np.pad(image, ((margin, margin), (0, 0))), text, (centres - x).clip(0, width) * scale)
