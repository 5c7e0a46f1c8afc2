"""Characters as a reader would copy them."""

import re
import unicodedata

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
}  # fmt: skip
WINGDINGS_FONT = {
    0xF06C: "●", 0xF06E: "■", 0xF06F: "☐", 0xF071: "☐", 0xF076: "❖", 0xF0A7: "▪", 0xF0A8: "☐", 0xF0D8: "➢",
    0xF0E0: "→", 0xF0FB: "✗", 0xF0FC: "✓", 0xF0FD: "☒", 0xF0FE: "☑",
}  # fmt: skip
DINGBATS_FONT = str.maketrans("345678Hlnoqu", "✓✓✗✗✗✗★●■☐☐◆")
"""A form's tick is the code of "3" or "4" in Zapf Dingbats, and is often reported as that digit."""

PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf\U0001d400-\U0001d7ff]+")
ZERO_WIDTH = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u200e\u200f"))
UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")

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


def plain(text: str, font: str) -> str:
    """One word, with ligatures spelt out, accents composed and symbol fonts mapped."""
    if len(text) == 1 and "ingbats" in font:
        return text.translate(DINGBATS_FONT)
    if text.isascii() and len(text) > 1:
        return text
    if "wingding" in font.lower():
        bare = len(text) == 1 and text < "\u0100"  # Some producers leave out the U+F000.
        return WINGDINGS_FONT.get(ord(text) | 0xF000, text) if bare else text.translate(WINGDINGS_FONT)
    text = text.translate(SYMBOL_FONT if "Symbol" in font else {})
    text = PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(ZERO_WIDTH))
    # A soft hyphen is drawn only where the line breaks at it.
    text = text[:-1].replace("\xad", "") + text[-1:].replace("\xad", "-")
    return unicodedata.normalize("NFC", text).strip()
