"""The form in which names are stored for search, and in which a search is matched against them."""

import unicodedata


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
