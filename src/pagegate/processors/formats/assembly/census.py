"""Counts the letters in the source file, so that the gate can check that the elements lost none."""

from pagegate.processors.formats.blocks import Content
from pagegate.processors.gate.census import count_letters, declared_letters
from pagegate.schemas.document import Census, Element

MAX_EXAMPLES, MAX_TEXTS_SEARCHED = 3, 50_000


def take_census(content: Content, elements: list[Element]) -> Census:
    letters = count_letters(content.source_texts) - count_letters(content.omitted)
    census = Census(letters=dict(sorted(letters.items())), left_out=dict(content.causes))
    if letters - declared_letters(elements):
        known = set("\n".join([*(element.text for element in elements), *content.omitted]).casefold().split())
        words = (
            (text, text.casefold().split())
            for text in content.source_texts[:MAX_TEXTS_SEARCHED]
            for text in text.split("\n")
        )
        lost = [text.strip() for text, each in words if sum(word not in known for word in each) > len(each) / 2]
        census.missing = [text[:200] for text in sorted(lost, key=len, reverse=True)[:MAX_EXAMPLES]]
    return census
