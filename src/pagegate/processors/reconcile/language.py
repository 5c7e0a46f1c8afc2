"""The document's main language, as an ISO 639-1 code.

py3langid decides. Its model takes half a second and 100 MB to load, so it is spared where the script or the
commonest words leave no doubt.
"""

import re
from collections import Counter

from pagegate.schemas.languages import LANGUAGES, LATIN_LANGUAGES

SAMPLE = 20_000
"""Characters, taken evenly from the whole text."""
SCRIPTS = {
    "hangul": ("[가-힣]+", 2.5),
    "kana": ("[\u3040-\u30ff]+", 6.0),
    "han": ("[\u4e00-\u9fff]+", 2.5),
    "cyrillic": ("[\u0400-\u04ff]+", 1.5),
    "latin": ("[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+", 1.0),
    "other": ("[\u0370-\u03ff\u0530-\u10ff\u1200-\u137f\u1780-\u17ff]+", 1.5),
}
"""Each script's words, and what a letter counts for: a syllable says more, and Latin codes turn up in any language."""
SHARED_SCRIPTS = ("latin", "cyrillic", "other")
FEWEST_LETTERS = 8
TELLTALE_SHARE = 0.02
"""A language is certain if its telltale words are this share of the text, and four times as many as any other's."""
FEWEST_WORDS = 20
"""Fewer words than this, in ASCII and with no telltale of another language, are reported as English."""
LEAD = 10.0
"""The log-likelihood by which a language must beat those that have a data file, which are far more often met."""
_RUSSIAN = re.compile("[а-ъь-яё]*ы[а-яё]*")
"""The other languages that have ы also have letters that Russian lacks."""


def language_of(texts: list[str]) -> str | None:
    step = 1 + sum(map(len, texts)) // SAMPLE
    sample = " ".join(text[: SAMPLE // 4] for text in texts[::step]).lower()
    found = {script: re.findall(word, sample) for script, (word, _) in SCRIPTS.items()}
    weights = {script: sum(map(len, found[script])) * weight for script, (_, weight) in SCRIPTS.items()}
    script = max(weights, key=weights.__getitem__)
    if weights[script] < FEWEST_LETTERS:
        return None
    known = [code for code, data in LANGUAGES.items() if data["script"] == [script]]
    if script not in SHARED_SCRIPTS:
        return known[0]
    if script == "cyrillic" and _RUSSIAN.fullmatch("".join(found[script])):
        return "ru"
    return _by_telltales(found[script], known) or _by_model(found[script], known, script)


def _by_telltales(words: list[str], known: list[str]) -> str | None:
    counts = Counter(words)
    hits = Counter({code: sum(counts[word] for word in LANGUAGES[code].get("telltales", ())) for code in known})
    (best, most), (_, second), *_ = [*hits.most_common(2), (None, 0), (None, 0)]
    enough = most > 2 or (best == "en" and most > counts["of"])  # "of" alone may be Dutch
    if enough and most >= TELLTALE_SHARE * len(words) and most > 4 * second:
        return best
    return "en" if hits.total() == hits["en"] and len(words) < FEWEST_WORDS and "".join(words).isascii() else None


def _by_model(words: list[str], known: list[str], script: str) -> str:
    from py3langid import rank

    def odds(code: str, score: float) -> float:
        return score + LEAD * ((code in known) + (script == "latin" and code in LATIN_LANGUAGES) + (code == "en"))

    scores = {code: odds(code, score) for code, score in rank(" ".join(words)) if len(code) == 2}
    return str(max(scores, key=scores.__getitem__))
