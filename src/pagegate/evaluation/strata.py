"""Strata as queries on the ledger, and a sample drawn from them."""

import hashlib
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field
from sqlalchemy import Boolean, ColumnElement, Connection, Integer, case, literal_column, select, text
from sqlalchemy.exc import DBAPIError

from pagegate.connectors.ledger.tables import HELD, PUBLISHED, verdicts
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import Section

REST = "other"
LEAST = 3
"""Documents from each stratum before the rest are shared out by size: a rare kind is still worth a figure."""


class Strata(Section):
    """Each is an SQL condition on the ledger's verdicts. A document belongs to the first that it meets."""

    strata: dict[str, Annotated[str, Field(min_length=1)]] = Field(
        min_length=1,
        default={
            "refused": "pages = 0",
            "broken-text": "corrupted_text_pages > 0",
            "scanned": "scanned_pages > 0",
            "hybrid": "hybrid_pages > 0",
            "tables": "tables > 0 or form_table_pages > 0",
            "plain": "born_digital_pages > 0",
        },
    )


@dataclass
class Member:
    document_id: str
    name: str
    source: str
    key: str | None
    """Of its snapshot in the store."""


@dataclass
class Part:
    members: list[Member] = field(default_factory=list)
    drawn: list[Member] = field(default_factory=list)


def divide(connection: Connection, strata: Strata) -> dict[str, Part]:
    """Assigns every current document to exactly one stratum."""
    sqlite, row, names = connection.dialect.name == "sqlite", verdicts.c, [*strata.strata, REST]
    conditions = [(literal_column(f"({each}\n)", Boolean), index) for index, each in enumerate(strata.strata.values())]
    query = select(case(*conditions, else_=len(conditions)).cast(Integer), row.document_id, row.name, row.producer)
    query = query.add_columns(row.source_key).where(row.latest, row.state.in_((*HELD, *PUBLISHED)))
    parts = {name: Part() for name in names}
    connection.execute(text("PRAGMA query_only = ON" if sqlite else "SET TRANSACTION READ ONLY"))
    try:
        for (condition, _), name in zip(conditions, names, strict=False):
            _try(connection, name, condition)
        for index, *member in connection.execute(query):
            parts[names[index]].members.append(Member(*member))
    finally:
        if sqlite:
            connection.execute(text("PRAGMA query_only = OFF"))
    if not any(part.members for part in parts.values()):
        raise PagegateError("The ledger has no documents yet.")
    return parts


def _try(connection: Connection, name: str, condition: ColumnElement[bool]) -> None:
    try:
        connection.execute(select(verdicts.c.id).where(condition).limit(0))
    except DBAPIError as error:
        fault = str(error.orig).splitlines()[0]
        raise PagegateError(f"The condition of the stratum {name} cannot be run: {fault}") from error


def allot(sizes: dict[str, int], total: int) -> dict[str, int]:
    """Shares the sample among the strata: a minimum for each first, then in proportion to their sizes."""
    parts = dict.fromkeys(sizes, 0)
    for _ in range(min(total, sum(sizes.values()))):
        open_ = [name for name in sizes if parts[name] < sizes[name]]
        parts[max(open_, key=lambda name: (max(LEAST - parts[name], 0), sizes[name] / (parts[name] + 0.5)))] += 1
    return parts


def draw(parts: dict[str, Part], total: int, seed: int) -> None:
    """Draws the sample by a hash of the seed and each document's ID, so a larger sample contains a smaller one."""
    counts = allot({name: len(part.members) for name, part in parts.items()}, total)
    for name, part in parts.items():
        lots = sorted(part.members, key=lambda each: hashlib.sha256(f"{seed}\0{each.document_id}".encode()).digest())
        part.drawn = lots[: counts[name]]
