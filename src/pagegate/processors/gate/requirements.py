"""What the policy demands of a document of this class."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from pagegate.processors.gate.view import letters, quote, tokens_of
from pagegate.schemas.document import Document, ElementType, Fingerprint
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Limits, Policy
from pagegate.schemas.reasons import Reason, ReasonCode

SMALLEST_CHANGE = Fingerprint(pages=3, headings=6, tables=3, paragraphs=15, characters=200)
"""A count that moves by less is not far from the last, however small it was."""
LANGUAGE_SAMPLE, FEWEST_LETTERS = 2000, 40
"""The characters of a page that settle its language, and the letters below which nothing does."""
SURE_LANGUAGE = 15
"""How much likelier, in natural logarithms, another language must be than the best of those allowed."""


def of_metadata(document: Document, job: Job, policy: Policy) -> Iterator[Reason]:
    metadata = document.metadata
    name, limits = policy.document_class(metadata), policy.limits(metadata)
    if name and policy.classes and name not in policy.classes:
        message = f"The policy has no class {quote(name)}. It has {', '.join(policy.classes)}."
        yield Reason(code=ReasonCode.UNKNOWN_CLASS, message=message)
    if limits.require_owner and not (metadata.owner or "").strip():
        yield Reason(code=ReasonCode.MISSING_OWNER, message="The policy requires an owner, and none was given.")
    if limits.require_access and not any(right.strip() for right in metadata.access):
        yield Reason(code=ReasonCode.MISSING_ACCESS, message="The policy requires access rights, and none were given.")
    today = job.arrival.arrived_at.date()
    if metadata.valid_until and today > metadata.valid_until:
        yield Reason(code=ReasonCode.OUTSIDE_VALIDITY, message=f"It was valid until {metadata.valid_until}.")
    elif metadata.valid_from and today < metadata.valid_from:
        yield Reason(code=ReasonCode.OUTSIDE_VALIDITY, message=f"It is not valid before {metadata.valid_from}.")


def of_content(document: Document, limits: Limits) -> Iterator[Reason]:
    elements = document.elements
    if limits.required_headings:
        headings = [_plain(each.text) for each in elements if each.type in (ElementType.HEADING, ElementType.TITLE)]
        for wanted in limits.required_headings:
            if not any(_plain(wanted) in heading for heading in headings):
                yield Reason(code=ReasonCode.MISSING_HEADING, message=f"No heading says {quote(wanted)}.")
    if limits.required_phrases:
        text = _plain(" ".join(each.text for each in elements))
        for wanted in limits.required_phrases:
            if _plain(wanted) not in text:
                yield Reason(code=ReasonCode.MISSING_PHRASE, message=f"The text nowhere says {quote(wanted)}.")
    found = Counter(each.type for each in elements)
    for code, kind, least in (
        (ReasonCode.MISSING_TABLE, ElementType.TABLE, limits.min_tables),
        (ReasonCode.MISSING_WARNING, ElementType.WARNING, limits.min_warnings),
    ):
        if found[kind] < least:
            yield Reason(code=code, message=f"Of the {kind}s that the policy requires ({least}), it has {found[kind]}.")


def _plain(text: str) -> str:
    """Normalises text for matching phrases, with a leading space so that a phrase must start where a word does.

    It may end inside a word, since Korean and Russian add endings.
    """
    return " " + " ".join(tokens_of(unicodedata.normalize("NFKC", text).casefold()))


def of_language(passages: Iterable[tuple[int | None, str]], limits: Limits) -> Iterator[Reason]:
    """Reports a document that is mostly in a language that the policy does not allow. A quotation does not count."""
    if not limits.languages:
        return
    from py3langid import rank

    foreign: list[tuple[int | None, str, int]] = []
    total = 0
    for page, text in passages:
        words = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
        if (size := len(letters(words))) >= FEWEST_LETTERS:
            total += size
            scores = dict(rank(words[:LANGUAGE_SAMPLE].lower()))
            best = max(scores, key=scores.__getitem__)
            # A language that the model does not know cannot be ruled out.
            if all(scores.get(allowed, scores[best]) < scores[best] - SURE_LANGUAGE for allowed in limits.languages):
                foreign.append((page, best, size))
    if sum(size for _, _, size in foreign) > total / 2:
        page, found, _ = max(foreign, key=lambda each: each[2])
        message = f"The text reads as {found}, and the policy allows {', '.join(limits.languages)}."
        yield Reason(code=ReasonCode.WRONG_LANGUAGE, page=page, message=message)


def like_last_run(now: Fingerprint, previous: Fingerprint | None, limits: Limits) -> Iterator[Reason]:
    changes = [
        f"{name} from {before:,} to {after:,}"
        for (name, before), (_, after), (_, least) in zip(previous or now, now, SMALLEST_CHANGE, strict=True)
        if abs(after - before) >= least and abs(after - before) > limits.max_fingerprint_change * max(before, after)
    ]
    if changes:
        yield Reason(code=ReasonCode.FINGERPRINT_DRIFT, message=f"Since its last accepted run: {', '.join(changes)}.")
