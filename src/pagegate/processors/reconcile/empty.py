"""The canonical document with its source and metadata, before any page is added."""

from pagegate import __version__
from pagegate.schemas.document import Document, Revisions, Source
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Policy


def empty_document(job: Job, policy: Policy) -> Document:
    """A document with no pages. Its status is quarantined until the gate accepts it."""
    arrival = job.arrival
    return Document(
        document_id=arrival.document_id,
        document_version_id=job.document_version_id,
        status="quarantined",
        reasons=list(job.problems),
        source=Source(
            name=arrival.name,
            producer=arrival.metadata.producer,
            sha256=job.sha256,
            media_type=job.media_type,
            page_count=job.page_count,
            page_range=job.page_range,
            blob=job.snapshot,
        ),
        parent=arrival.parent,
        metadata=arrival.metadata,
        revisions=Revisions(parser=__version__, policy=policy.revision),
    )
