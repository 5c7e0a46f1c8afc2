"""The document's main language, as an ISO 639-1 code: by script, then by its commonest words."""

import re
from collections import Counter

SAMPLE = 40_000
"""Characters, taken evenly from the whole text."""
SCRIPTS = {
    "ko": ("[가-힣]", 2.5),
    "ja": ("[\u3040-\u30ff]", 6.0),
    "zh": ("[\u4e00-\u9fff]", 2.5),
    "ru": ("[\u0400-\u04ff]", 1.5),
    "el": ("[\u0370-\u03ff]", 1.0),
    "he": ("[\u05d0-\u05ea]", 1.5),
    "ar": ("[\u0620-\u064a]", 1.5),
    "hi": ("[\u0900-\u097f]", 1.5),
    "th": ("[\u0e00-\u0e7f]", 1.5),
    "en": ("[A-Za-z]", 1.0),
}
"""Each script's letters, and what one counts for: a syllable says more, and Latin codes turn up in every language."""
COMMON_WORDS = {
    "en": "the and of to is for with that are this",
    "de": "der die und das ist nicht mit den für von",
    "fr": "le les des et est une pour dans du sur",
    "es": "el los las y es una por con del para",
    "it": "il di che è della per sono gli nel con",
    "pt": "os não uma do da em são para com ao",
    "nl": "het een van en niet voor zijn op met dat",
}
FEWEST_LETTERS = 8


def language_of(texts: list[str]) -> str | None:
    step = 1 + sum(map(len, texts)) // SAMPLE
    sample = " ".join(text[: SAMPLE // 4] for text in texts[::step])
    weights = {code: len(re.findall(letters, sample)) * weight for code, (letters, weight) in SCRIPTS.items()}
    code = max(weights, key=weights.__getitem__)
    if weights[code] < FEWEST_LETTERS:
        return None
    if code == "ru" and len(re.findall("[іїє]", sample)) > len(re.findall("[ыэъ]", sample)):
        return "uk"
    if code != "en":
        return code
    words = Counter(sample.lower().split())
    hits = {language: sum(words[word] for word in common.split()) for language, common in COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= 3 else "en"
