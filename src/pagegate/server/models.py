"""The bodies and parameters of the HTTP API."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pagegate.processors.formats.media import has_pages
from pagegate.schemas.catalog import Entry
from pagegate.schemas.document import Status
from pagegate.schemas.languages import LATIN_LANGUAGES, OTHER_LANGUAGES
from pagegate.schemas.options import OcrMode
from pagegate.schemas.policy import Day
from pagegate.schemas.reasons import Reason

PRINTABLE = r"^[^\x00-\x1f\x7f]+$"
Text = Annotated[str, Field(min_length=1, max_length=256, pattern=PRINTABLE)]
Names = Annotated[str, Field(max_length=256, pattern=r"^[^,\x00-\x20\x7f][^\x00-\x1f\x7f]*$")]
CODE = "|".join(sorted({*LATIN_LANGUAGES, *OTHER_LANGUAGES}))
Codes = Annotated[str, Field(max_length=64, pattern=f"^({CODE})(,({CODE}))*$")]


def _split(given: list[str]) -> list[str]:
    """Splits at commas, so that `a,b` means the same as the parameter given twice."""
    return [part.strip(" ") for each in given for part in each.split(",") if part.strip(" ")]


def _ascending(pages: str) -> str:
    return re.sub(r"(\d+)-(\d+)", lambda span: "-".join(sorted(span.groups(), key=int)), pages)


SPAN = "[1-9][0-9]{0,4}(-([1-9][0-9]{0,4})?)?"
Pages = Annotated[str, Field(max_length=256, pattern=f"^{SPAN}(,{SPAN})*$"), AfterValidator(_ascending)]


class UploadOptions(BaseModel):
    # A misspelt `access` must not publish a document without rights.
    model_config = ConfigDict(extra="forbid")

    document_id: Text | None = Field(
        None,
        description="Sending an ID again makes a new version. By default it follows from the file, source and rights.",
    )
    name: Text | None = Field(None, description="The file's name. By default that of the form's file.")
    source: Text | None = Field(None, description="The source that the policy routes by. By default the token's.")
    owner: Text | None = None
    access: Annotated[list[Names], Field(max_length=32), AfterValidator(_split)] = Field(
        [], description="Who may read it. By default the token's groups."
    )
    valid_from: Day | None = None
    valid_until: Day | None = None
    document_class: Text | None = Field(None, description="A class of the policy.")
    label: list[Annotated[str, Field(max_length=256, pattern=r"^[^=]+=")]] = Field(
        [], max_length=24, description="KEY=VALUE, passed on to subscribers. The key `title` names it in its chunks."
    )
    ocr: OcrMode | None = None
    lang: Annotated[list[Codes], Field(max_length=16), AfterValidator(_split)] = Field([], description="For OCR.")
    pages: Pages | None = Field(None, description="Read only these pages, such as 1-20,35 or 12-.")
    wait: bool = Field(False, description="Answer only once there is a verdict, or after `timeout`.")
    timeout: float = Field(60, gt=0, le=600, description="Seconds.")


def form_schema() -> dict[str, Any]:
    """Returns the OpenAPI schema of an upload's form.

    A form has no null, so an optional field has only its own type.
    """
    options = UploadOptions.model_json_schema()["properties"]
    fields = {name: field.get("anyOf", [field])[0] for name, field in options.items()}
    fields["file"] = {"type": "string", "format": "binary"}
    fields["password"] = {"type": "string", "maxLength": 256, "description": "Of a PDF. It is stored nowhere."}
    return {"type": "object", "properties": fields, "required": ["file"], "additionalProperties": False}


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, and what to do about it.")


class Version(BaseModel):
    document_version_id: str
    name: str
    sha256: str
    source: str
    access: list[str]
    status: Status
    pages: int
    reasons: list[Reason] = Field(description="Why it is in quarantine.")
    withheld: int = Field(description="How many parts of it are held back.")
    children: list[str] = Field(description="The IDs of its attachments or members, which are documents too.")
    decided_at: datetime | None

    @classmethod
    def of(cls, entry: Entry) -> "Version":
        return cls(
            document_version_id=entry.version,
            name=entry.job.arrival.name,
            sha256=entry.job.sha256,
            source=entry.job.arrival.metadata.producer,
            access=entry.access,
            status=entry.status,
            pages=entry.job.page_count if has_pages(entry.job.media_type) else 0,
            reasons=entry.reasons if entry.status == "quarantined" else [],
            withheld=len(entry.parts),
            children=entry.children,
            decided_at=entry.decided_at,
        )


State = Literal["processing", "accepted", "quarantined", "withdrawn", "excluded"]


class DocumentStatus(BaseModel):
    document_id: str
    status: State = Field(description="That of the last upload.")
    outcome: str | None = Field(None, description="What came of this request, such as `unchanged`, if it waited.")
    published: Version | None = Field(None, description="The version whose results are served.")
    held: Version | None = Field(None, description="A version in quarantine. It is never older than `published`.")
    url: str = Field(description="The document's path. Add /json, /markdown or /chunks for its results.")


def url_of(document_id: str) -> str:
    # Clients would take an ID of dots for a step in the path.
    return f"/v1/documents/{quote(document_id, safe='') if document_id.strip('.') else '%2E' * len(document_id)}"
