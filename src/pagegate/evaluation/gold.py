"""The gold format: a document's expected content, in one YAML file beside it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pagegate.evaluation.grid import Cell, Grid, make_cells, read_csv
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.policy import Section, Texts
from pagegate.schemas.yamlfile import read_yaml

SUFFIXES = (".gold.yaml", ".gold.yml")
NO_STRATUM = "unsorted"


def _on_page(box: list[float]) -> list[float]:
    if len(box) != 4 or min(box[:2]) < 0 or min(box[2:]) <= 0 or max(box[0] + box[2], box[1] + box[3]) > 1.01:
        raise ValueError("a box is [x, y, width, height], in fractions of the page from its top left, and lies on it")
    return box


def _filled(items: object) -> object:
    return [item for item in items if item is not None] if isinstance(items, list) else items


Fractions = Annotated[list[float], AfterValidator(_on_page)]
PageNumber = Annotated[int, Field(ge=1)]
FilledTexts = Annotated[Texts, BeforeValidator(_filled)]


class Place(Section):
    page: PageNumber
    box: Fractions


class CellPlace(Place):
    """Where a cell's text is. Rows and columns count from 0."""

    row: int
    col: int


class GoldTable(Section):
    csv: str
    page: PageNumber | None = None
    header_rows: int = Field(default=1, ge=0)
    label_columns: int = Field(default=1, ge=0)
    delimiter: str | None = Field(default=None, min_length=1, max_length=1)
    cells: list[CellPlace] = Field(default_factory=list)


class GoldElement(Place):
    type: ElementType
    text: str = ""
    continues: list[Place] = Field(default_factory=list)
    """Its further parts, in other columns or on later pages."""
    table: GoldTable | None = None

    @property
    def places(self) -> list[Place]:
        return [self, *self.continues]

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if (self.type == ElementType.TABLE) != (self.table is not None):
            raise ValueError("an element has a `table` if, and only if, its type is table")
        return self


class Question(Section):
    ask: str
    answer: str = Field(min_length=1)
    """As printed."""
    context: FilledTexts = Field(default_factory=list)
    """What the chunk must hold besides, for the answer to be right: a heading, a label, a warning."""
    page: PageNumber
    box: Fractions | None = None


class GoldFile(Section):
    file: str
    source: str = "default"
    strata: FilledTexts = Field(default_factory=list)
    must_be_rejected: bool | None = None
    reason: str | None = None
    pages: PageNumber | None = None
    headings: FilledTexts = Field(default_factory=list)
    phrases: FilledTexts = Field(default_factory=list)
    warnings: FilledTexts = Field(default_factory=list)
    critical_tokens: FilledTexts = Field(default_factory=list)
    tables: list[GoldTable] = Field(default_factory=list)
    questions: list[Question] = Field(default_factory=list)
    elements: list[GoldElement] = Field(default_factory=list)
    """In reading order. A page on which one starts must have all of its elements here."""

    @model_validator(mode="after")
    def _pages_exist(self) -> Self:
        named = [place.page for element in self.elements for place in element.places]
        named += [each.page for each in self.questions] + [each.page or 1 for each in self.tables]
        if self.pages and max(named, default=1) > self.pages:
            raise ValueError(f"page {max(named)} is named, but `pages` is {self.pages}")
        return self


@dataclass
class Gold:
    path: Path
    content: GoldFile

    @property
    def document(self) -> Path:
        return self.path.parent / self.content.file.replace("\\", "/")

    @property
    def strata(self) -> list[str]:
        return sorted(set(self.content.strata)) or [NO_STRATUM]

    @property
    def blank(self) -> bool:
        """A template that nobody has filled in yet."""
        return not self.content.model_dump(exclude_defaults=True, exclude={"file", "source", "strata"})

    @cached_property
    def full_pages(self) -> set[int]:
        """The pages for which the gold lists every element."""
        return {place.page for element in self.content.elements for place in element.places}

    @property
    def complete(self) -> bool:
        return len(self.full_pages) == self.content.pages

    @cached_property
    def body(self) -> list[GoldElement]:
        return [element for element in self.content.elements if element.type not in FURNITURE]

    @cached_property
    def grids(self) -> dict[str, Grid]:
        """By the name of their CSV file."""
        tables = [(table, table.page) for table in self.content.tables]
        tables += [(element.table, element.page) for element in self.content.elements if element.table]
        return {table.csv: Grid(self._cells(table), page) for table, page in tables}

    def _cells(self, table: GoldTable) -> list[Cell]:
        path = self.path.parent / table.csv.replace("\\", "/")
        rows = read_csv(path, table.delimiter)
        try:
            if table.header_rows >= len(rows):
                raise ValueError(f"no row is left under its {table.header_rows} header rows")
            return make_cells(rows, table.header_rows, table.label_columns)
        except ValueError as error:
            raise PagegateError(f"{path}, {error}.") from error

    def text(self, element: GoldElement) -> str:
        return self.grids[element.table.csv].text if element.table else element.text

    def texts_of(self, light: list[str], *types: ElementType) -> list[tuple[str, int | None]]:
        """Returns the texts of these types with their pages, and those of the light form that are not among them."""
        full: list[tuple[str, int | None]] = [(e.text, e.page) for e in self.body if e.type in types and e.text]
        known = {text for text, _ in full}
        return full + [(text, None) for text in light if text not in known]

    @property
    def checksum(self) -> str:
        """A hash of the gold's content. It does not depend on how the files were saved."""
        keyed = self.content.model_dump_json(exclude_defaults=True)
        return hashlib.sha256(f"{keyed}{list(self.grids.values())}".encode()).hexdigest()[:16]


def load_gold(path: Path) -> dict[str, Gold]:
    """Returns one gold file, or all of those under a folder, by name. Blank templates are among them."""
    if path.is_dir():
        files = sorted(f for f in path.rglob("*") if f.name.lower().endswith(SUFFIXES) and f.name[:2] != "._")
    elif path.exists():
        files = [path]
    else:
        raise PagegateError(f"{path} does not exist.")
    if not files:
        raise PagegateError(f"{path} holds no *{SUFFIXES[0]} file. `pagegate gold template` writes blank ones.")
    found: dict[str, Gold] = {}
    for file in files:
        name = (file.relative_to(path) if path.is_dir() else Path(file.name)).with_suffix("").as_posix()
        name = name.removesuffix(".gold")
        if name in found:
            raise PagegateError(f"{file} and {found[name].path} have the same name. Keep one.")
        gold = found[name] = Gold(file, read_yaml(file, GoldFile))
        _ = gold.grids  # A mistake in a table is named now, not after the documents have been parsed.
    return found
