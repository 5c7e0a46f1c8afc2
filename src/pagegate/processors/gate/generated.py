"""What a vision model wrote: it is marked with the model's name, and published only as far as the page bears it out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from pagegate.schemas.document import VISION, Document, Element, ElementType, Withheld

NUMBER = r"\d+(?:[.,]\d+)*"
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)")
DELIMITED = re.compile(r"\$\$(.*)\$\$|\$(.*)\$|\\\[(.*)\\\]|\\\((.*)\\\)", re.DOTALL)
EQUATION_NUMBER = re.compile(r"\(\s*[A-Z]?[\d.]+[a-z]?\s*\)\s*$|\\tag\{[^}]*\}")
COMMAND = re.compile(r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\})?|\\[A-Za-z]+")
UNSAFE = re.compile(r"\\(?:input|include|write|openout|read|def|csname|catcode|href|url|html[A-Z]\w*)(?![a-z])|`")
LONGEST = 1500
"""Characters of a description or a formula."""


def admit_generated(document: Document, doubted: list[Withheld], patterns: Mapping[str, str]) -> None:
    """Adds the model's text that passes the checks.

    An element that is in doubt gets none, since the model may repeat the doubtful reading.
    """
    if not any(page.trace.model_usage for page in document.pages):
        return
    written = {each.crop: each for page in document.pages for each in page.trace.generated}
    held = {part.element_id for part in doubted}
    pages = {part.page for part in doubted if part.scope == "page"}
    captions = {
        relation.target
        for element in document.elements
        if element.element_id in held
        for relation in element.relations
        if relation.type == "caption_of"
    }
    for element in document.elements:
        engines = (span.engine or "" for span in element.text_spans)
        element.generated_by = next((each.removeprefix(VISION) for each in engines if each.startswith(VISION)), None)
        figure = element.figure
        if not figure or not figure.crop or not (reply := written.get(figure.crop.key)):
            continue
        if element.element_id not in held | captions and element.page not in pages:
            if element.type is ElementType.EQUATION:
                figure.latex = _latex(reply.text, element)
            else:
                figure.description = _description(reply.text, f"{element.text}\n{figure.caption or ''}", patterns)
        admitted = figure.latex or figure.description
        figure.description_status, figure.generated_by = ("generated", reply.model) if admitted else ("rejected", None)


def _description(text: str, printed: str, patterns: Mapping[str, str]) -> str | None:
    """The description, less each sentence with a number or critical token that the figure's labels and caption lack."""
    numbers, squeezed = set(re.findall(NUMBER, printed)), "".join(printed.split())
    kept = [
        sentence
        for sentence in SENTENCE_END.split(" ".join(text.split()))
        if numbers.issuperset(re.findall(NUMBER, sentence))
        if all(
            found[0].replace(" ", "") in squeezed for each in patterns.values() for found in re.finditer(each, sentence)
        )
    ]
    while len(" ".join(kept)) > LONGEST:
        kept = kept[: len(kept) // 2]
    return " ".join(kept).strip() or None


def _latex(text: str, element: Element) -> str | None:
    """The formula, if its digits are exactly those that the page has, and its variables are on the page too."""
    latex = " ".join(
        (delimited[delimited.lastindex or 0] if (delimited := DELIMITED.fullmatch(text)) else text).split()
    )
    latex = EQUATION_NUMBER.sub("", latex).strip() if EQUATION_NUMBER.search(element.text) else latex
    printed = unicodedata.normalize("NFKC", EQUATION_NUMBER.sub("", element.text))
    bare = COMMAND.sub(" ", latex)
    digits, same = (Counter(re.findall(r"\d", each)) for each in (bare, printed))
    decimals = all(number in printed for number in re.findall(NUMBER, bare) if len(number) > 1)
    letters = set(re.findall("[A-Za-z]", bare)) <= set(printed)
    sound = latex.count("{") - latex.count("\\{") == latex.count("}") - latex.count("\\}") and not UNSAFE.search(latex)
    return (
        latex if bare.strip() and len(latex) <= LONGEST and digits == same and decimals and letters and sound else None
    )
