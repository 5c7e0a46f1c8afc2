"""What pagegate knows of each language, read from the TOML files in this folder (see docs/languages.md).

A file is named by its language's ISO 639-1 code. The words of all files apply to every document, because manuals mix
languages on one page.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

FIRST_CJK = "\u2e80"
"""From here up, Unicode holds the scripts that need no space to part two words."""


def _read(path: Path) -> dict[str, list[str]]:
    """The file's lists of phrases, by keys such as `step` and `captions.table`."""
    lists = {}
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
        texts = {f"{name}.{key}": text for key, text in entry.items()} if isinstance(entry, dict) else {name: entry}
        for key, text in texts.items():
            lists[key] = [phrase.strip() for phrase in text.split(",") if phrase.strip()]
    return lists


LANGUAGES = {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.toml"))}

LATIN_LANGUAGES = frozenset({
    "af", "ca", "cs", "da", "et", "fi", "hr", "hu", "id", "la", "lt", "lv", "ms", "nl", "no", "ro", "sk", "sl", "sv",
    "sw", "tl", *(code for code, data in LANGUAGES.items() if data["script"] == ["latin"]),
})  # fmt: skip
"""The languages that the one Latin recognizer reads, whether or not they have a file."""

OTHER_LANGUAGES = {code: data["tesseract"][0] for code, data in LANGUAGES.items() if "tesseract" in data} | {
    "be": "bel", "bg": "bul", "el": "ell", "hy": "hye", "ka": "kat", "kk": "kaz", "sr": "srp",
}  # fmt: skip
"""The other languages that OCR reads, each with the name of its Tesseract data."""


def phrases(key: str) -> list[str]:
    """What all languages list under the key."""
    return list(dict.fromkeys(phrase for data in LANGUAGES.values() for phrase in data.get(key, ())))


def any_of(key: str | Iterable[str], number: str = r"\d+") -> str:
    """A regular expression for any phrase under the key, or any of the given ones. `number` matches a phrase's #."""
    heads: dict[str, list[str]] = defaultdict(list)  # by what follows the first #, so that `number` is written once
    for phrase in sorted(phrases(key) if isinstance(key, str) else key, key=len, reverse=True):
        head, mark, tail = phrase.partition("#")
        heads[mark + tail].append(head)
    branches = [
        f"(?:{'|'.join(map(_literal, each))})" + f"(?:{number})".join(map(_literal, tail.split("#")))
        for tail, each in heads.items()
    ]
    return f"(?:{'|'.join(branches) or '(?!)'})"


def with_plain_spellings(words: list[str]) -> list[str]:
    """The words, and the Latin ones again without their accents, which capitals and OCR often lose."""
    plain = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)) for word in words)
    return list(dict.fromkeys([*words, *filter(str.isascii, plain)]))


def _literal(text: str) -> str:
    if text.endswith(":"):
        return _literal(text[:-1]) + r"(?=\s?[:：])"
    if max(text, default="") >= FIRST_CJK:
        return r"\s?".join(map(re.escape, text.split(" ")))
    words = r"\s+".join(map(re.escape, text.rstrip().split(" ")))
    return words + r"(?:\s+|(?=\d))" * text.endswith(" ")


def known_language(code: str) -> str:
    """The code in its plain form: "KO" and "ko-KR" are "ko"."""
    plain = code.lower().replace("_", "-").partition("-")[0]
    if plain not in LATIN_LANGUAGES and plain not in OTHER_LANGUAGES:
        known = ", ".join(["en", *OTHER_LANGUAGES])
        raise ValueError(f"{code!r} is not a language that OCR reads. Use two-letter codes, such as {known}")
    return plain


Language = Annotated[str, AfterValidator(known_language)]
