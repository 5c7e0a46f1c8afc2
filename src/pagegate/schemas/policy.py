"""The policy: document classes and their limits, critical tokens, and routing by source. See docs/policy.md."""

import hashlib
import re
import unicodedata
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from pagegate.schemas.base import Model
from pagegate.schemas.languages import LATIN_LANGUAGES, OTHER_LANGUAGES, Language
from pagegate.schemas.options import Metadata, OcrMode, Reading, merge_readings
from pagegate.schemas.page_ranges import page_span
from pagegate.schemas.tokens import CRITICAL_TOKENS

ENGINES = ("ppocr", "tesseract", "paddleocr")
"""The local engines. A policy may add vision models."""
OFF = "none"
"""In place of a vision model's name, turns off what a level above turned on."""

MISTAKEN_CODES = {"kr": "ko", "jp": "ja", "cn": "zh", "ua": "uk", "gr": "el", "cz": "cs", "dk": "da", "kz": "kk"}
"""Countries' codes, and those of their languages."""
QUOTED_PATTERN = re.compile(r"""[‘’‚“”„«»`´].*[‘’“”«»`´]|r(['"]).*\1|/.+/[gimsu]*""")
"""Quotes that YAML does not know: a word processor's, Python's or JavaScript's. They would have to be in the text."""


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _comma_listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else _listed(value)


def _language(code: str) -> str:
    """Normalizes a language code. An unknown code is refused, since the gate would let every language match it."""
    plain = re.split("[-_]", code.lower())[0]
    if plain not in LATIN_LANGUAGES and plain not in OTHER_LANGUAGES:
        from py3langid import rank  # Its model takes half a second to load.

        if len(plain) != 2 or plain not in dict(rank("")):
            meant = f". Did you mean {MISTAKEN_CODES[plain]}" if plain in MISTAKEN_CODES else ""
            raise ValueError(f"a language is a two-letter ISO 639-1 code that the gate knows, such as en or ko{meant}")
    return plain


def _phrase(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("punctuation is ignored, so a phrase needs a letter or a digit")
    return text


def _source_key(name: str) -> str:
    """Normalizes a source's name by ignoring case and separators."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())) or name


def _day(value: Any) -> Any:
    if isinstance(value, str) and not re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        raise ValueError("write a date as year-month-day, such as 2030-06-15")
    return value


def _pattern(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError("put a pattern in single quotes, since double quotes make \\b a backspace")
    if QUOTED_PATTERN.fullmatch(pattern):
        raise ValueError("put a pattern in straight single quotes. To match its first character itself, put that in []")
    if re.search(r"\\\\[bdsw]", pattern) and "\\" not in pattern.replace("\\\\", ""):
        raise ValueError("within single quotes, write each backslash once")
    try:
        if re.fullmatch(pattern, ""):
            raise ValueError("the pattern matches empty text")
    except re.error as error:
        raise ValueError(f"this is not a regular expression: {error}") from error
    return pattern


def _base_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?#]+(?:/[^\s?#]*)?", url):
        raise ValueError("write the API's base address, such as http://localhost:11434/v1, with no user or password")
    return url.rstrip("/").removesuffix("/chat/completions")


def _variable(name: str) -> str:
    if not re.fullmatch("[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, such as VISION_KEY, and never the key itself")
    return name


def _checked_span(pages: str | int) -> str:
    page_span(pages)
    return str(pages)


Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Day = Annotated[date, BeforeValidator(_day)]
Texts = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_listed)]
Phrases = Annotated[list[Annotated[str, AfterValidator(_phrase)]], BeforeValidator(_listed)]
Languages = Annotated[list[Annotated[str, AfterValidator(_language)]], BeforeValidator(_comma_listed)]


class Section(Model):
    model_config = ConfigDict(extra="forbid", validate_by_name=True, allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Treats a section whose lines are all commented out as empty. A missing scalar is still an error."""
        if not isinstance(given, dict):
            return {} if given is None else given
        sections = {name for name, field in cls.model_fields.items() if field.default_factory}
        return {key: value for key, value in given.items() if value is not None or key not in sections}

    @field_validator("*", mode="before")
    @classmethod
    def _unambiguous(cls, given: Any, info: ValidationInfo) -> Any:
        """Refuses a count or size such as 2.000, in which the point may be a thousands separator."""
        name = info.field_name or ""
        large = cls.model_fields[name].annotation in (int, int | None) or name.endswith(("megabytes", "_hour"))
        if large and isinstance(given, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", given.strip()):
            raise ValueError(f"this may mean {given.replace('.', '')} or {float(given):g}, so write it another way")
        return given


class Limits(Section):
    """What the gate demands of a document."""

    max_megabytes: float = Field(default=512, gt=0, description="The size of the file.")
    max_pages: int = Field(default=10_000, gt=0, description="Its number of pages.")
    max_unpacked_megabytes: float = Field(
        default=2048, gt=0, description="What an archive, a mail or an Office file holds once unpacked."
    )
    max_members: int = Field(default=10_000, gt=0, description="The files in an archive or a mail, at all depths.")
    max_nesting: int = Field(default=5, gt=0, description="How deep archives and mails may lie within each other.")
    max_cells: int = Field(default=10_000_000, gt=0, description="The cells of all its sheets and tables.")
    max_withheld: Share = Field(
        default=0.1, description="The share of its text that may be withheld. 0 quarantines it for any doubt."
    )
    allow_copy_protected: bool = Field(default=False, description="Read it even if its owner forbids copying.")
    max_lost_text: Share = Field(default=0.002, description="The share of a page's letters that may be in no element.")
    max_unread_print: Share = Field(default=0.25, description="The share of a scan's print that may be in no element.")
    max_unreadable_text: Share = Field(default=0.1, description="The share of a page's text that may be unreadable.")
    min_ocr_confidence: Share = Field(default=0.6, description="OCR text below this counts as unreadable.")
    max_mismatched_text: Share = Field(
        default=0.2, description="The share of a page's native text that may be at odds with the image."
    )
    max_doubtful_tokens: Count = Field(default=0, description="Critical tokens with no sure reading, in a document.")
    max_fingerprint_change: Share = Field(
        default=0.5, description="How far a count may move from the last accepted run. 1 allows any change."
    )
    languages: Languages = Field(default=[], description="The languages that it may be in. Empty allows any.")
    required_headings: Phrases = Field(default=[], description="Each must be in some heading.")
    required_phrases: Phrases = Field(default=[], description="Each must be somewhere in the text.")
    min_tables: Count = Field(default=0, description="Tables that it must have.")
    min_warnings: Count = Field(default=0, description="Warnings that it must have.")
    require_table_headers: bool = Field(default=False, description="Every table must have a header row.")
    require_owner: bool = Field(default=False, description="The arrival must name an owner.")
    require_access: bool = Field(default=False, description="The arrival must name access rights.")


class VisionModel(Section):
    """A model that reads images, behind an OpenAI-compatible API."""

    url: Annotated[str, AfterValidator(_base_url)]
    model: str = Field(min_length=1)
    api_key_env: Annotated[str, AfterValidator(_variable)] | None = None
    """The environment variable that holds the key."""
    ca_file: FilePath | None = None
    max_tokens: int = Field(default=2048, gt=0)
    page_seconds: float = Field(default=180, gt=0, le=3600)
    """How long a page waits for it in one stage, with all calls and retries."""


class VisionRoute(Section):
    """The vision model to use for each purpose, by its name in the policy."""

    engine: str | None = None
    second_try: str | None = None
    formulas: str | None = None
    figures: str | None = None


class Route(VisionRoute):
    """How to read pages. An unset field is inherited from the level above."""

    ocr: OcrMode | None = None
    languages: Annotated[list[Language], BeforeValidator(_comma_listed)] | None = None

    def as_reading(self) -> Reading:
        return Reading(ocr=self.ocr, engine=self.engine, languages=self.languages)


class PageRoute(Route):
    pages: Annotated[list[Annotated[str, BeforeValidator(_checked_span)]], BeforeValidator(_comma_listed)]

    def covers(self, page: int) -> bool:
        return any(page in page_span(each) for each in self.pages)


class SourceRoute(Route):
    document_class: str = Field(default="", alias="class")
    review_by: Day | None = None
    overrides: list[PageRoute] = Field(default_factory=list)


class Costs(Section):
    """Prices, in any one currency, from which the ledger works out the cost of an accepted page."""

    cpu_hour: float = Field(default=0.05, ge=0)
    review_hour: float = Field(default=30, ge=0)
    model_call: float = Field(default=0, ge=0)
    million_input_tokens: float = Field(default=0, ge=0)
    million_output_tokens: float = Field(default=0, ge=0)

    def of_model(self, calls: float, input_tokens: float, output_tokens: float) -> float:
        tokens = input_tokens * self.million_input_tokens + output_tokens * self.million_output_tokens
        return calls * self.model_call + tokens / 1e6


class Policy(Section):
    review_by: Day | None = None
    """Once this day has passed, the ledger raises an alert."""
    review_sample: Share = 0.02
    """The share of accepted documents that is queued for a person to look at."""
    costs: Costs = Field(default_factory=Costs)
    default_limits: Limits = Field(default_factory=Limits, alias="limits")
    classes: dict[str, Limits] = Field(default_factory=dict)
    """Each holds only what differs from the default limits."""
    critical_tokens: dict[str, Annotated[str, AfterValidator(_pattern)]] = Field(default_factory=CRITICAL_TOKENS.copy)
    vision: dict[str, VisionModel] = Field(default_factory=dict)
    default: SourceRoute = Field(default_factory=SourceRoute)
    sources: dict[str, SourceRoute] = Field(default_factory=dict)

    @field_validator("critical_tokens", mode="before")
    @classmethod
    def _over_built_in(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {kind: pattern for kind, pattern in (CRITICAL_TOKENS | given).items() if pattern is not None}

    @model_validator(mode="after")
    def _sources_differ(self) -> Self:
        names: dict[str, str] = {}
        for name in self.sources:
            if (first := names.setdefault(_source_key(name), name)) != name:
                context = {"first": first, "at": ("sources", name)}
                raise PydanticCustomError("same_source", "this is the source {first} again", context)
        return self

    @model_validator(mode="after")
    def _classes_exist(self) -> Self:
        routes = {("default",): self.default} | {("sources", name): route for name, route in self.sources.items()}
        for place, route in routes.items():
            if route.document_class and route.document_class not in self.classes:
                context = {"name": route.document_class, "at": (*place, "class")}
                raise PydanticCustomError("unknown_class", "there is no class {name} under classes", context)
        return self

    @model_validator(mode="after")
    def _engines_exist(self) -> Self:
        for name in self.vision.keys() & {*ENGINES, OFF}:
            raise PydanticCustomError("taken_name", "this name is taken", {"at": ("vision", name)})
        routes = {("default",): self.default} | {("sources", name): route for name, route in self.sources.items()}
        for place, source in routes.items():
            overrides = (((*place, "overrides", index), each) for index, each in enumerate(source.overrides))
            for at, route in [(place, source), *overrides]:
                for key in VisionRoute.model_fields:
                    known = self.engines if key == "engine" else (*self.vision, OFF)
                    if (name := getattr(route, key)) is not None and name not in known:
                        message = "{name} is not one of {known}. Name a model of your own under vision first"
                        context = {"name": name, "known": ", ".join(known), "at": (*at, key)}
                        raise PydanticCustomError("unknown_engine", message, context)
        return self

    @property
    def engines(self) -> tuple[str, ...]:
        return *ENGINES, *self.vision

    @property
    def vision_seconds(self) -> float:
        """The time that a page may wait for vision models in two stages. It is added to the page's time limit."""
        return 2 * max((model.page_seconds for model in self.vision.values()), default=0)

    @cached_property
    def revision(self) -> str:
        """A digest of every setting that can change a result. Dates, prices and the file's formatting do not count."""
        idle: Any = {"review_by": True, "review_sample": True, "costs": True, "classes": True}
        idle |= {"default": {"review_by"}, "sources": {"__all__": {"review_by"}}}
        idle["vision"] = {"__all__": {"url", "api_key_env", "ca_file", "page_seconds"}}
        classes = sorted((name, limits.model_dump_json()) for name, limits in self._class_limits.items())
        return hashlib.sha256(f"{self.model_dump_json(exclude=idle)}{classes}".encode()).hexdigest()[:16]

    @cached_property
    def _class_limits(self) -> dict[str, Limits]:
        return {
            name: self.default_limits.model_copy(update=own.model_dump(exclude_unset=True))
            for name, own in self.classes.items()
        }

    @cached_property
    def _sources_by_key(self) -> dict[str, SourceRoute]:
        return {_source_key(name): route for name, route in self.sources.items()}

    def source(self, name: str) -> SourceRoute | None:
        """The route of the source with this name, whatever its case and separators: Plant_Manuals is plant-manuals."""
        return self._sources_by_key.get(_source_key(name)) if self.sources else None

    def _routes(self, metadata: Metadata) -> list[SourceRoute]:
        return [self.default, route] if (route := self.source(metadata.producer)) else [self.default]

    def document_class(self, metadata: Metadata) -> str:
        """The class that the arrival names, or else its source's, or else the default's."""
        return metadata.document_class or self._routes(metadata)[-1].document_class or self.default.document_class

    def limits(self, metadata: Metadata) -> Limits:
        return self._class_limits.get(self.document_class(metadata), self.default_limits)

    def reading(self, metadata: Metadata, overrides: list[Reading], page: int) -> Reading:
        """How to read one page: the default, then its source's route, then what the arrival asked for."""
        reading = self._reading(metadata, overrides, page)
        # Under a vision model, the default engine still finds the lines and is the second reader.
        return reading.model_copy(update={"engine": None}) if reading.engine in self.vision else reading

    def vision_route(self, metadata: Metadata, overrides: list[Reading], page: int) -> VisionRoute:
        chosen = {"engine": self._reading(metadata, overrides, page).engine}
        for route in self._page_routes(metadata, page):
            chosen |= route.model_dump(include=VisionRoute.model_fields.keys() - {"engine"}, exclude_none=True)
        return VisionRoute(**{key: name for key, name in chosen.items() if name in self.vision})

    def _reading(self, metadata: Metadata, overrides: list[Reading], page: int) -> Reading:
        routed = [route.as_reading() for route in self._page_routes(metadata, page)]
        return merge_readings([Reading(ocr="auto"), *routed, *overrides], page)

    def _page_routes(self, metadata: Metadata, page: int) -> list[Route]:
        return [
            each
            for route in self._routes(metadata)
            for each in (route, *(override for override in route.overrides if override.covers(page)))
        ]


def load_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    from pagegate.schemas.yamlfile import read_yaml

    return read_yaml(path, Policy)
