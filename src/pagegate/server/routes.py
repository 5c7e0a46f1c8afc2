"""The HTTP routes. A document that a token may not see is answered as if it did not exist."""

import io
import math
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from mimetypes import guess_type
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.concurrency import run_in_threadpool

from pagegate.connectors.store import describe
from pagegate.exports.chunks import to_chunks
from pagegate.exports.chunks.budget import MIN_TOKENS
from pagegate.exports.cite import DPI, find_passage, locate
from pagegate.exports.markdown import to_markdown
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.chunk import Chunk
from pagegate.schemas.document import WITHHELD, Document
from pagegate.schemas.events import DocumentArrived, OperatorAction
from pagegate.schemas.options import Metadata
from pagegate.server import uploads
from pagegate.server.backend import Backend, Pending
from pagegate.server.file_worker import FileWorker
from pagegate.server.models import DocumentStatus, Problem, State, UploadOptions, Version, form_schema, url_of
from pagegate.server.tokens import Permission, Token, Tokens
from pagegate.settings import Settings

WITHDRAWAL_SECONDS = 10
NOT_FOUND = "There is no document with this ID that this token reaches."
PROBLEMS = {
    400: "The request cannot be read.",
    401: "The token is missing or unknown.",
    403: "The token may not do this.",
    404: "There is no such thing, it was withdrawn, or the token does not reach it.",
    408: "The upload stalled.",
    409: "The document's state does not allow this.",
    413: "The file is too large.",
    422: "A parameter is wrong.",
    429: "Too many requests. See Retry-After.",
    503: "A service is down or the disk is full. Send the request again; see Retry-After.",
}


@dataclass
class Service:
    backend: Backend
    tokens: Tokens
    files: FileWorker
    settings: Settings
    tokenizer: str | None


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": PROBLEMS[status]} for status in statuses}


def _content(media_type: str) -> dict[int | str, dict[str, Any]]:
    schema = {"type": "string"} | ({} if media_type.startswith("text/") else {"format": "binary"})
    return {200: {"content": {media_type: {"schema": schema}}}, **_problems(404, 409)}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDependency = Annotated[Service, Depends(_service)]
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _allowed(*permissions: Permission) -> Callable[..., Awaitable[Token]]:
    async def caller(service: ServiceDependency, credentials: Credentials) -> Token:
        if not credentials or not (token := service.tokens.find(credentials.credentials)):
            message = "Send a known token as the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        if seconds := service.tokens.take(token):
            message = f"This token is limited to {service.tokens.rate_of(token):,} requests a minute."
            raise HTTPException(429, message, {"Retry-After": str(math.ceil(seconds))})
        if token.can.isdisjoint(permissions):
            raise HTTPException(403, f"This token may not {permissions[0]}.")
        return token

    return caller


async def _document_id(document_id: Annotated[str, Path(description="Percent-encoded, slashes too.")]) -> str:
    return unquote(document_id)


DocumentId = Annotated[str, Depends(_document_id)]


def _owners(record: Record, pending: Pending | None) -> list[Metadata]:
    """Returns the metadata of every current version and pending upload under the ID."""
    return [*(entry.job.arrival.metadata for entry in record.entries), *([pending.metadata] if pending else [])]


def _status(token: Token, record: Record, pending: Pending | None) -> DocumentStatus | None:
    published, held = (
        Version.of(entry) if entry and token.reaches(entry.job.arrival.metadata) else None
        for entry in (record.published, record.held)
    )
    state: State
    if pending and token.reaches(pending.metadata):
        state = "processing"
    elif version := held or published:
        state = version.status
    elif not record.entries and record.removed and token.reaches(record.removed[-1].entry.job.arrival.metadata):
        state = "excluded" if record.removed[-1].action.action == "exclude" else "withdrawn"
    elif not record.entries and record.withdrawn and not token.source and not token.access:
        state = "withdrawn"  # It was purged, or never published, so nothing says whose it was.
    else:
        return None
    url = url_of(record.document_id)
    return DocumentStatus(document_id=record.document_id, status=state, published=published, held=held, url=url)


def _current_status(token: Token, record: Record, pending: Pending | None) -> DocumentStatus:
    if not (status := _status(token, record, pending)):
        raise HTTPException(404, NOT_FOUND)
    if status.status in ("withdrawn", "excluded"):
        raise HTTPException(404, f"The document was {status.status}.")
    return status


def _entry(
    service: ServiceDependency,
    token: Annotated[Token, Depends(_allowed("read"))],
    document_id: DocumentId,
    quarantined: Annotated[bool, Query(description="The version in quarantine, which must not be indexed.")] = False,
) -> Entry:
    record, pending = service.backend.look_up(document_id)
    status = _current_status(token, record, pending)
    if quarantined and status.held and record.held:
        return record.held
    if status.published and record.published:
        return record.published
    if status.status == "processing":
        raise HTTPException(409, "The document is still being read.", {"Retry-After": "1"})
    raise HTTPException(409, "The document is in quarantine. Add quarantined=true to see what was read.")


def _document(service: ServiceDependency, entry: Annotated[Entry, Depends(_entry)]) -> Document:
    return Document.decode(service.backend.store.get(entry.canonical))


async def _limits(
    service: ServiceDependency,
    max_tokens: Annotated[int | None, Query(ge=MIN_TOKENS, le=100_000, description="Of a chunk's text.")] = None,
    max_characters: Annotated[int | None, Query(ge=50, le=1_000_000, description="Of a chunk's body.")] = None,
) -> dict[str, Any]:
    return {"max_tokens": max_tokens, "max_characters": max_characters, "tokenizer": service.tokenizer}


Parsed = Annotated[Document, Depends(_document)]
Limits = Annotated[dict[str, Any], Depends(_limits)]
BODY = {
    "multipart/form-data": {"schema": form_schema()},
    "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
}

router = APIRouter(prefix="/v1/documents", responses=_problems(401, 403, 422, 429, 503))


@router.post(
    "",
    responses={202: {"model": DocumentStatus, "description": "It is being read."}, **_problems(400, 408, 409, 413)},
    openapi_extra={"requestBody": {"content": BODY}},
)
async def upload(
    service: ServiceDependency,
    token: Annotated[Token, Depends(_allowed("upload"))],
    request: Request,
    response: Response,
    _: Annotated[UploadOptions, Query()],
) -> DocumentStatus:
    """Takes a file: as the body, or as the field `file` of a form. A form may hold the parameters too."""
    backend = service.backend
    async with uploads.receive(request, service.settings.api_max_megabytes, backend.scratch) as sent:
        arrival = await run_in_threadpool(_submit, service, token, sent)
    document_id, url = arrival.document_id, url_of(arrival.document_id)
    answer = await backend.answer(document_id, arrival.arrival_id, sent.options.timeout) if sent.options.wait else None
    if answer is None:
        response.status_code, response.headers["Location"] = 202, url
        return DocumentStatus(document_id=document_id, status="processing", url=url)
    if answer.outcome == "refused":
        raise HTTPException(409, answer.message)
    record, _pending = await run_in_threadpool(backend.look_up, document_id)
    status = _status(token, record, None) or DocumentStatus(document_id=document_id, status="withdrawn", url=url)
    return status.model_copy(update={"outcome": answer.outcome})


def _submit(service: Service, token: Token, sent: uploads.Upload) -> DocumentArrived:
    backend = service.backend
    arrival = uploads.arrival_of(sent, uploads.metadata_of(sent.options, token))
    for owner in _owners(*backend.look_up(arrival.document_id)):
        if not token.reaches(owner) or owner.producer != arrival.metadata.producer:
            raise HTTPException(409, "This ID belongs to another source or to other readers. Choose another.")
    if sent.password:
        sent.file = io.BytesIO(data := service.files.unlock(sent.file.read(), sent.password))
        arrival.blob = describe("", data)
    backend.submit(arrival, sent.file)
    return arrival


@router.get("/{document_id}", responses=_problems(404))
def status(
    service: ServiceDependency, token: Annotated[Token, Depends(_allowed("read", "upload"))], document_id: DocumentId
) -> DocumentStatus:
    """Returns the document's status, with the reasons if it is in quarantine."""
    return _current_status(token, *service.backend.look_up(document_id))


@router.delete(
    "/{document_id}",
    responses={202: {"model": DocumentStatus, "description": "It will be withdrawn."}, **_problems(404, 409)},
)
async def withdraw(
    service: ServiceDependency,
    token: Annotated[Token, Depends(_allowed("withdraw"))],
    document_id: DocumentId,
    response: Response,
    purge: Annotated[bool, Query(description="Also delete the file and all that was made from it.")] = False,
) -> DocumentStatus:
    """Takes the document from subscribers, with its attachments and any upload that is still being read."""
    backend = service.backend
    record, pending = await run_in_threadpool(backend.look_up, document_id)
    if not (before := _status(token, record, pending)):
        raise HTTPException(404, NOT_FOUND)
    if not all(map(token.reaches, _owners(record, pending))):
        raise HTTPException(403, "Another version of this document has rights that this token lacks.")
    action = OperatorAction(
        action_id=uuid.uuid4().hex,
        action="withdraw",
        actor=token.name,
        at=datetime.now(UTC),
        document_id=document_id,
        purge=purge,
    )
    await run_in_threadpool(backend.withdraw, action)
    if not (answer := await backend.answer(document_id, action.action_id, WITHDRAWAL_SECONDS)):
        response.status_code = 202
        return before
    if answer.outcome != "withdrawn":
        raise HTTPException(409, answer.message or "A newer version has arrived meanwhile, and stands.")
    return DocumentStatus(document_id=document_id, status="withdrawn", outcome="withdrawn", url=before.url)


@router.get("/{document_id}/json", response_model=Document, responses=_problems(404, 409))
def canonical_json(service: ServiceDependency, entry: Annotated[Entry, Depends(_entry)]) -> Response:
    """The canonical document."""
    return Response(service.backend.store.get(entry.canonical), media_type="application/json")


@router.get("/{document_id}/markdown", response_class=Response, responses=_content("text/markdown"))
def markdown(
    document: Parsed, furniture: Annotated[bool, Query(description="Keep headers and footers.")] = False
) -> Response:
    """The document as Markdown."""
    return Response(to_markdown(document, furniture=furniture), media_type="text/markdown")


@router.get("/{document_id}/chunks", responses=_problems(404, 409))
def chunks(document: Parsed, limits: Limits) -> list[Chunk]:
    """The document's chunks, in reading order."""
    return to_chunks(document, **limits)


@router.get("/{document_id}/citations/{target}", response_class=Response, responses=_content("image/png"))
def citation(
    service: ServiceDependency,
    document: Parsed,
    limits: Limits,
    target: Annotated[
        str, Path(description="The ID of an element, a cell or a chunk. For a chunk, repeat its limits.")
    ],
    page: Annotated[int | None, Query(ge=1, description="By default the first of its pages.")] = None,
    dpi: Annotated[int, Query(ge=36, le=300)] = DPI,
) -> Response:
    """Returns a PNG of the page with the target marked. The header `X-Pages` lists the target's pages.

    For a file without pages, the target's text is typeset instead.
    """
    source, missing = document.source, HTTPException(404, "The document has no element, cell or chunk with this ID.")
    if not document.pages or not source.blob or not source.media_type:
        elements, cells = find_passage(document, unquote(target), **limits)
        if not elements:
            raise missing
        return _picture(service.files.excerpt(document, elements, cells, dpi), [])
    if not (regions := locate(document, unquote(target), **limits)):
        raise missing
    pages = sorted({region.page for region in regions})
    page = page or next(region.page for region in regions if region.role == "body")
    if page not in pages:
        raise HTTPException(404, f"It is not on that page, but on {', '.join(map(str, pages))}.")
    data = service.backend.store.get(source.blob)
    return _picture(service.files.page(data, source.media_type, page, regions, dpi), pages)


def _picture(png: bytes | None, pages: list[int]) -> Response:
    if png is None:
        raise HTTPException(409, "The page cannot be drawn.")
    return Response(png, media_type="image/png", headers={"X-Pages": ",".join(map(str, pages))})


@router.get("/{document_id}/figures/{element_id}", response_class=Response, responses=_content("image/*"))
def figure(service: ServiceDependency, document: Parsed, element_id: str) -> Response:
    """The crop of a figure or an equation."""
    for element in document.elements:
        if element.element_id == element_id and element.figure and element.figure.crop and element.text != WITHHELD:
            crop = element.figure.crop
            return Response(service.backend.store.get(crop), media_type=guess_type(crop.key)[0] or "image/jpeg")
    raise HTTPException(404, "The document has no figure with this ID.")
