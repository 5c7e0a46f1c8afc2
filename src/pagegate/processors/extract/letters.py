"""Characters as a reader would copy them."""

import re
import unicodedata
from functools import lru_cache

from pagegate.schemas.geometry import Box

SUPERSCRIPTS = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyz",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
)
SUBSCRIPTS = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ème|[A-Za-z]{3,})[.,]?")
"""Raised letters that are read as part of their word."""

ACCENTS = {
    "´": "\u0301", "`": "\u0300", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306", "˙": "\u0307",
    "¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328",
}  # fmt: skip
"""TeX sets an accent as a glyph of its own, over its letter."""

# Word writes the glyphs of a symbol font at U+F000 plus their code in that font.
SYMBOL_FONT = {
    **dict(zip(range(0xF020, 0xF040), " !∀#∃%&∋()∗+,−./0123456789:;<=>?", strict=True)),
    **dict(zip(range(0xF041, 0xF05B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(range(0xF061, 0xF07B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(range(0xF0AB, 0xF0BD), "↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True)),
    0xF05B: "[", 0xF05D: "]", 0xF07E: "∼", 0xF0A2: "′", 0xF0A3: "≤", 0xF0A5: "∞", 0xF0D2: "®", 0xF0D3: "©",
    0xF0D4: "™", 0xF0D6: "√", 0xF0D7: "⋅", 0xF0DE: "⇒", 0xF0E5: "∑",
    **dict(enumerate("⎛⎜⎝⎡⎢⎣⎧⎨⎩", 0xF0E6)), **dict(enumerate("⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF0F1)),
    **dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇", 0xF0C4)), 0xF0D5: "∏", 0xF0E1: "⟨",
    **dict.fromkeys((0xF0BD, 0xF0EF, 0xF8E6, 0xF8F4), "|"),  # Pieces of tall signs, which typists use as a bar.
}  # fmt: skip
_DIGITS_IN_CIRCLES = "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"
DINGBAT_FONTS = {
    re.compile("wingdings?[ -]?2", re.IGNORECASE): {
        **dict(enumerate("✗✓☒☑☒☒", 0x4F)), **dict(enumerate(_DIGITS_IN_CIRCLES, 0x69)),
        0x2A: "☐", 0x30: "☐", 0x35: "☐", 0x96: "•", 0x97: "•", 0x98: "●", 0x99: "○", 0xA1: "▪", 0xA2: "■", 0xA3: "☐",
    },
    re.compile("wingdings?[ -]?3", re.IGNORECASE): {
        **dict(enumerate("←→↑↓", 0x21)), **dict(enumerate("▲▼△▽◀▶◁▷", 0x70)), 0x7D: "▸", 0x84: "▶",
    },
    re.compile("wingding", re.IGNORECASE): {
        **dict(enumerate("●❍■☐☐☐☐⬧⧫◆❖⬥☒", 0x6C)), **dict(enumerate(_DIGITS_IN_CIRCLES, 0x80)),
        **dict(enumerate("·•▪○○○◉◎○▪☐", 0x9E)), **dict(enumerate("←→↑↓↖↗↙↘←→↑↓", 0xDF)),
        **dict(enumerate("⇦⇨⇧⇩", 0xEF)), **dict(enumerate("✗✓☒☑", 0xFB)),
        0x22: "✂", 0x28: "☎", 0x2A: "✉", 0x46: "☞", 0x4A: "☺", 0x4C: "☹", 0x4E: "☠", 0xAB: "★", 0xD8: "➢",
    },
    re.compile("webdings", re.IGNORECASE): {
        **dict(enumerate("◀▶▲▼", 0x33)), 0x3C: "■", 0x3D: "●", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗",
    },
    re.compile("dingbats", re.IGNORECASE): str.maketrans(
        dict(zip("345678Hlnoqu", "✓✓✗✗✗✗★●■☐☐◆", strict=True))
    ),
}  # fmt: skip
"""The signs by their codes, which producers report as letters or at U+F000 and up. The first name that fits counts."""
KEY_WIDTH = 1.15
"""In font sizes. A wider glyph with no character is a key or a label with lettering in it, which OCR can read."""

PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf\U0001d400-\U0001d7ff]+")
ZERO_WIDTH = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u200e\u200f"))
IDLE_NON_JOINER = re.compile("(?<![\u0600-\u0dff])\u200c")
"""It is part of the spelling only in Arabic and Indic scripts."""
RESPELT = re.compile(f"[\xad\u200b-\u200f\u2060\ufeff\ue000-\uf8ff]|{PRESENTATION_FORMS.pattern.removesuffix('+')}")
"""The characters that `plain` may change, in composed text and in a font that has no dingbats."""
UNKNOWN = "\ufffd"
"""Stands for a glyph that has no character. It may be a letter, a bullet or an icon."""
DOUBTED = "\ufff0"
"""Stands for a glyph of text whose character is wrong, until its word is sent to OCR."""
UNREAD = "\ufffc"
"""Stands for a glyph, a mark or an icon whose shape has no name."""
UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")

TEX_ITALIC = re.compile("CMMI|Maths?Italic")
"""The fonts of the letters in TeX's formulas."""

# Some journals' typesetting systems name the signs of their formula fonts after Latin-1 letters.
MISNAMED_BRACKETS = {"ð": "(", "Þ": ")", "½": "["}
SUSPECT = re.compile(f"[¼þðÞ½]|{UNMAPPED.pattern}")


def by_shape(reported: str, ink: Box, baseline: float, size: float) -> str:
    """The character of a `SUSPECT` glyph, where its ink leaves no doubt."""
    flat = ink.width > 0.5 * size and 0.15 * size < baseline - ink.cy < 0.4 * size
    if reported in MISNAMED_BRACKETS:
        return MISNAMED_BRACKETS[reported] if ink.y1 - baseline > 0.1 * size and ink.width < 0.42 * size else reported
    if reported == "¼":
        return "=" if flat and ink.height < 0.35 * size else reported
    if reported == "þ":
        return "+" if flat and ink.width > ink.height else reported
    if ink.height == 0:
        return " "
    return "−" if flat and ink.height < 0.1 * size else reported


def raised(text: str) -> str:
    return text if ORDINAL.fullmatch(text.strip()) else text.translate(SUPERSCRIPTS)


def lowered(text: str) -> str:
    return text.translate(SUBSCRIPTS)


@lru_cache(maxsize=1024)
def dingbats(font: str) -> dict[int, str]:
    return next((signs for name, signs in DINGBAT_FONTS.items() if name.search(font)), {})


def plain(text: str, font: str) -> str:
    """One word, with ligatures spelt out, accents composed and symbol fonts mapped."""
    if text.isascii() and len(text) > 1:
        return text
    if signs := dingbats(font):
        bare = {code: sign for code, sign in signs.items() if len(text) == 1}
        return text.translate(bare | {code | 0xF000: sign for code, sign in signs.items()})
    text = text.translate(SYMBOL_FONT if "Symbol" in font else {})
    text = PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(ZERO_WIDTH))
    text = IDLE_NON_JOINER.sub("", text)
    # What is left of soft hyphens is not drawn, unless the line breaks at one.
    text = text[:-1].replace("\xad", "") + text[-1:].replace("\xad", "-")
    return unicodedata.normalize("NFC", text).strip()
