"""The pages, joined into one document."""

from pagegate.processors.contract import Context
from pagegate.processors.reconcile.shell import empty_document
from pagegate.schemas.document import Document, Element, Page, Part, TextSpan
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent


def reconcile(pages: list[PageContent], job: Job, context: Context) -> Document:
    document = empty_document(job, context.policy)
    for page in pages:
        document.reasons += page.problems
        document.revisions.models |= page.models
        if page.failed:
            continue
        document.pages.append(
            Page(
                page=page.number,
                page_type=page.page_type,
                width=page.width,
                height=page.height,
                rotation=page.rotation,
                render=page.render,
                trace=page.trace,
            )
        )
        for block in page.blocks:
            order, bbox = len(document.elements), page.locate(block.box)
            words = [word for line in block.lines for word in line]
            text = " ".join(word.text for word in words)
            spans = [TextSpan(source=word.source, text=text, page=page.number, bbox=bbox) for word in words[:1]]
            document.elements.append(
                Element(
                    element_id=f"{job.sha256[:12]}-{order}",
                    type=block.type,
                    order=order,
                    text=text,
                    searchable=True,
                    page=page.number,
                    bbox=bbox,
                    parts=[Part(page=page.number, bbox=bbox)],
                    text_spans=spans,
                )
            )
    return document
