"""Normalizes names and search terms, so that a search ignores case and Unicode form."""

import unicodedata


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
