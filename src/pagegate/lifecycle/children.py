"""Announces a document's attachments and archive members when it is published, and keeps them in step with it.

A parent never writes a child's record. It sends arrivals and actions that carry an order from its own logical clock, so
the child reaches the same state in whatever order they are delivered.
"""

import hashlib
from collections.abc import Iterator

from pagegate.lifecycle.documents import Documents
from pagegate.lifecycle.step import ActionReceived, Step
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Directive, Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, Job, OperatorAction, RerunRequested, Run
from pagegate.schemas.family import Parent


def arrivals(parent: DocumentArrived, document: Document) -> list[DocumentArrived]:
    """Returns an arrival for each child, with the parent's metadata and its readings that name no page or region."""
    link = Parent(document_id=parent.document_id, document_version_id=document.document_version_id, name=parent.name)
    of_pages = {"rotate": None, "crop": None, "page_range": None}
    readings = [each.model_copy(update=of_pages) for each in parent.readings if each.pages is None]
    return [
        DocumentArrived(
            arrival_id=_digest(parent.arrival_id, child.document_id),
            document_id=child.document_id,
            name=child.name,
            blob=child.blob,
            arrived_at=parent.arrived_at,
            metadata=parent.metadata.model_copy(deep=True),
            readings=readings,
            path=f"{parent.path or parent.name}/{child.name}",
            parent=link.model_copy(update={"refusal": child.refusal}),
        )
        for child in document.children
    ]


def follow_parent(step: Step) -> None:
    """Records the directives that the children need after a change to the parent's record."""
    family, published = step.record.family, step.record.published
    if family is None:
        return
    family.clock = [max(family.clock[0], step.event.order[0]), family.clock[1] + 1]
    directive = Directive(key=step.event.key, order=family.clock)
    current = published.children if published else []
    source = _digest(published.run.input_id, *current) if published else None
    if source != family.source:
        family.source, family.announced = source, directive if current else None
    if published and family.access != published.access:
        family.access_changed = None if family.access is None else directive
        family.access = published.access
    family.children = list(dict.fromkeys([*family.children, *current]))
    gone = set(family.children) - set(current)
    earlier = {} if isinstance(step.event, ActionReceived) and step.event.action.purge else family.withdrawn
    family.withdrawn = {child: earlier.get(child, directive) for child in family.children if child in gone}


def directives(step: Step) -> Iterator[Model]:
    """Yields the events for the children that this request caused."""
    family, event = step.record.family, step.event
    if family is None:
        return
    action = event.action if isinstance(event, ActionReceived) else None
    shared = {"actor": action.actor if action else "pagegate", "at": action.at if action else event.now}

    def told(child: str, directive: Directive, **fields: object) -> OperatorAction:
        ids = {"action_id": _digest(directive.key, child, fields), "document_id": child, "order": directive.order}
        return OperatorAction.model_validate(shared | ids | fields)

    for child, directive in family.withdrawn.items():
        if directive.key == event.key:
            yield told(child, directive, action="withdraw", purge=bool(action and action.purge))
    if (changed := family.access_changed) and changed.key == event.key:
        yield from (told(child, changed, action="change_access", access=family.access) for child in family.children)
    if family.announced and family.announced.key == event.key:
        yield from requests(step.record, step.documents)


def requests(record: Record, documents: Documents) -> Iterator[RerunRequested]:
    """Yields a request to read each published child. Intake fills in the rest of the run and the job."""
    published, announced = record.published, record.family and record.family.announced
    if published and announced:
        for arrival in arrivals(published.job.arrival, documents.view(published.canonical)):
            run = Run(run_id=_digest(announced.key, arrival.document_id), order=announced.order, input_id="")
            yield RerunRequested(run=run, job=Job(arrival=arrival, document_version_id="", sha256=""))


def _digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:32]
