"""Whether each gold question can be answered, and which step loses it if not. This is a ceiling for any retriever."""

from pagegate.evaluation.gold import Gold, Question
from pagegate.evaluation.metrics.regions import overlaps, page_boxes
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.text import occurrences
from pagegate.evaluation.output import Output, plain
from pagegate.exports.chunks import to_chunks
from pagegate.schemas.chunk import Chunk
from pagegate.schemas.geometry import Box

STEPS = ("parse", "chunk", "cite")


def score_questions(scores: Scores, gold: Gold, output: Output) -> None:
    """Scores each question. Markdown has no chunks or boxes, so only its parse step is measured."""
    document = output.document
    chunks = (
        [(chunk, plain(chunk.text)) for chunk in to_chunks(document)] if document and gold.content.questions else []
    )
    for question in gold.content.questions:
        step, why = _blame(question, output, chunks)
        for each in STEPS if document else STEPS[:1]:
            scores.add(f"missed_at_{each}", step == each)
        if document:
            scores.add("questions", step is None)
        if step:
            scores.miss(f"missed_at_{step}", f"{why} ({question.ask})", question.page)


def _blame(question: Question, output: Output, chunks: list[tuple[Chunk, str]]) -> tuple[str | None, str]:
    needed = [plain(text) for text in (question.answer, *question.context)]
    if output.document and output.document.status != "accepted":
        return "parse", "the document was not accepted"
    if lost := [text for text in needed if not occurrences(text, output.published)]:
        return "parse", f"{lost[0]!r} is not in the text"
    if not output.document:
        return None, ""
    holding = [chunk for chunk, text in chunks if all(occurrences(each, text) for each in needed)]
    if not holding:
        return "chunk", f"no chunk has {needed[0]!r} with its context"
    region = [(question.page, Box.of_region(question.box or (0, 0, 1, 1)))]
    if not any(overlaps([page_box], region) for chunk in holding for page_box in page_boxes(chunk.boxes)):
        return "cite", f"the chunk with {needed[0]!r} cites another place"
    return None, ""
