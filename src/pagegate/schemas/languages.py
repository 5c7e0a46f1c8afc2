"""The languages that OCR can be asked for, by ISO 639-1 code."""

from typing import Annotated

from pydantic import AfterValidator

LATIN_LANGUAGES = frozenset({
    "af", "ca", "cs", "da", "de", "en", "es", "et", "fi", "fr", "hr", "hu", "id", "it", "la", "lt", "lv", "ms",
    "nl", "no", "pl", "pt", "ro", "sk", "sl", "sv", "sw", "tl", "tr",
})  # fmt: skip
"""One recognizer reads them all."""

OTHER_LANGUAGES = {
    "ko": "kor", "ru": "rus", "be": "bel", "bg": "bul", "el": "ell", "hy": "hye", "ja": "jpn", "ka": "kat",
    "kk": "kaz", "sr": "srp", "uk": "ukr", "zh": "chi_sim",
}  # fmt: skip
"""Each with the name of its Tesseract data."""


def known_language(code: str) -> str:
    """The code in its plain form: "KO" and "ko-KR" are "ko"."""
    plain = code.lower().replace("_", "-").partition("-")[0]
    if plain not in LATIN_LANGUAGES and plain not in OTHER_LANGUAGES:
        known = ", ".join(["en", *OTHER_LANGUAGES])
        raise ValueError(f"{code!r} is not a language that OCR reads. Use two-letter codes, such as {known}")
    return plain


Language = Annotated[str, AfterValidator(known_language)]
