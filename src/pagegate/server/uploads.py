"""Streams an upload to disk and builds its arrival."""

import asyncio
import hashlib
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, cast, get_origin

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from python_multipart.exceptions import FormParserError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from pagegate.api.inputs import readings
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata
from pagegate.server.models import UploadOptions
from pagegate.server.tokens import Token

FORM_BYTES = 128 << 10
"""What a form may hold besides its file."""
IDLE_SECONDS = 60
IN_MEMORY = 1 << 20
SUFFIXES = {"text/csv": ".csv", "text/markdown": ".md", "text/plain": ".txt", "text/html": ".html"}


@dataclass
class Upload:
    file: BinaryIO
    options: UploadOptions
    password: str | None = None
    """Only a form may hold it, since proxies log a query."""


@asynccontextmanager
async def receive(request: Request, megabytes: float, scratch: Path | None) -> AsyncIterator[Upload]:
    """Reads the request's body, which is either the file itself or a form with the file and any options."""
    limit = int(megabytes * (1 << 20))
    too_large = HTTPException(413, f"The file is over the limit of {megabytes:g} MB.")
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_form = media_type == "multipart/form-data"
    body = _limited(request, limit + FORM_BYTES * is_form, too_large)
    fields = request.query_params.multi_items()
    if not is_form:
        with tempfile.SpooledTemporaryFile(IN_MEMORY, dir=str(scratch) if scratch else None) as file:
            async for block in body:
                await run_in_threadpool(file.write, block)
            options = _options(fields)
            # Only a name tells CSV, Markdown and plain text apart.
            options.name = options.name or f"document{SUFFIXES.get(media_type, '')}"
            yield Upload(cast(BinaryIO, file), options)
        return
    try:
        form = await MultiPartParser(request.headers, body, max_files=1, max_fields=100, max_part_size=4096).parse()
    except (MultiPartException, FormParserError) as error:
        raise HTTPException(400, f"The form cannot be read: {getattr(error, 'message', error)}") from error
    try:
        if not isinstance(sent := form.get("file"), UploadFile):
            raise HTTPException(400, "The form has no file in a field named `file`.")
        if (sent.size or 0) > limit:
            raise too_large
        texts = [(key, value) for key, value in form.multi_items() if isinstance(value, str)]
        fields = [field for field in fields if field[0] not in form or field[0] == "password"]
        options = _options([*fields, *(field for field in texts if field[0] != "password")])
        options.name = options.name or "".join(filter(str.isprintable, sent.filename or ""))[-256:]
        yield Upload(sent.file, options, dict(texts).get("password"))
    finally:
        await form.close()


async def _limited(request: Request, limit: int, too_large: HTTPException) -> Any:
    declared, size, blocks = request.headers.get("content-length", ""), 0, request.stream()
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    while True:
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                block = await anext(blocks, None)
        except TimeoutError:
            raise HTTPException(408, f"Nothing of the upload came for {IDLE_SECONDS} seconds.") from None
        if block is None:
            return
        if (size := size + len(block)) > limit:
            raise too_large
        yield block


def _options(fields: list[tuple[str, str]]) -> UploadOptions:
    given: dict[str, Any] = {}
    for key, value in fields:
        field = UploadOptions.model_fields.get(key)
        given[key] = [*given.get(key, ()), value] if field and get_origin(field.annotation) is list else value
    try:
        return UploadOptions.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


def metadata_of(options: UploadOptions, token: Token) -> Metadata:
    """Raises 403 for a source or rights that are not the token's."""
    if token.source and options.source not in (None, token.source):
        raise HTTPException(403, f"This token sends only for the source {token.source}.")
    if token.access and (others := set(options.access) - set(token.access)):
        raise HTTPException(403, f"This token gives access only to {', '.join(token.access)}, not to {min(others)}.")
    return Metadata(
        producer=token.source or options.source or Metadata().producer,
        access=options.access or token.access or [],
        labels=dict(label.split("=", 1) for label in options.label),
        **options.model_dump(include={"owner", "valid_from", "valid_until", "document_class"}),
    )


def arrival_of(upload: Upload, metadata: Metadata) -> DocumentArrived:
    """Builds the upload's arrival. It hashes the file and then rewinds it."""
    file, options = upload.file, upload.options
    file.seek(0)
    sha256, size = hashlib.file_digest(cast(Any, file), "sha256").hexdigest(), file.tell()
    file.seek(0)
    name = PureWindowsPath(options.name or "").name or "document"
    # A request that is sent again, because its answer was lost, then makes no second document.
    derived = hashlib.sha256(repr((sha256, name, metadata.producer, sorted(metadata.access))).encode()).hexdigest()
    return DocumentArrived(
        arrival_id=uuid.uuid4().hex,
        document_id=options.document_id or derived[:32],
        name=name,
        blob=BlobRef(key="", sha256=sha256, size=size),
        arrived_at=datetime.now(UTC),
        metadata=metadata,
        readings=readings(options.ocr, options.lang, options.pages),
    )
