"""The reconcile stage for a file without pages.

It builds the document from the backend's blocks and the OCR of pictures.
"""

from pagegate.processors.contract import Context
from pagegate.processors.formats.assembly.census import take_census
from pagegate.processors.formats.assembly.elements import ElementBuilder, with_notes_last
from pagegate.processors.formats.assembly.relations import relate, set_heading_paths
from pagegate.processors.formats.assembly.scans import JoinPages, PictureReader
from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.roles import infer_roles
from pagegate.processors.refusal import RefusedError, refusing_damage
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent


def assemble(document: Document, pictures: list[PageContent], job: Job, context: Context, join: JoinPages) -> None:
    """Fills an empty document. `join` is the reconcile function for pages, which is run on each picture."""
    backend = context.backend(job)
    assert isinstance(backend, Declarative)
    document.source.page_count = 0
    try:
        with refusing_damage():
            content = backend.read()
            blocks = with_notes_last(infer_roles(content.blocks))
            builder, reader = ElementBuilder(job.sha256), PictureReader(document, backend, pictures, job, context, join)
            for block in blocks:
                document.elements.append(element := builder.build(block))
                if block.picture:
                    document.elements += reader.fill(element, block.picture)
    except RefusedError as refusal:
        document.elements, document.withheld = [], []
        document.reasons.append(refusal.reason)
        return
    for order, element in enumerate(document.elements):
        element.order = order
    set_heading_paths(document.elements)
    relate(document.elements)
    document.census = take_census(content, document.elements)
