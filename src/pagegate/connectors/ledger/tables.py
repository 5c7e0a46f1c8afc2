"""The ledger's tables. A change here needs a migration, which a test checks."""

from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from pagegate.schemas.document import PageType


class State(StrEnum):
    """What has become of a verdict."""

    QUARANTINED = "quarantined"
    PENDING = "pending"
    """An action was sent for it, and has no answer yet."""
    REQUESTED = "requested"
    """A better original has been asked for. Its `status` says whether it is published meanwhile."""
    SAMPLE = "sample"
    """Accepted, and drawn for a person to look at."""
    ACCEPTED = "accepted"
    EXCLUDED = "excluded"
    WITHDRAWN = "withdrawn"
    REPLACED = "replaced"


HELD = (State.QUARANTINED, State.PENDING, State.REQUESTED)
PUBLISHED = (State.SAMPLE, State.ACCEPTED)


class Instant(TypeDecorator[datetime]):
    """A timestamp that is read back as UTC from both databases. SQLite stores no time zone."""

    impl, cache_ok = DateTime, True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class AnyText(TypeDecorator[str]):
    """Text that may hold a zero byte, as a file's name can. PostgreSQL would refuse it as it is."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


COUNTS = ("pages", "ocr_pages", "tables", *(f"{kind}_pages" for kind in PageType))
MODEL_USAGE = ("model_calls", "model_input_tokens", "model_output_tokens")

metadata = MetaData()

# `document_key` is a digest of the document's ID, which may be longer than PostgreSQL can index.
verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_key", Text, nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("latest", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("producer", AnyText, nullable=False),
    Column("name", AnyText, nullable=False),
    Column("codes", Text, nullable=False),
    Column("decided_at", Instant, nullable=False),
    Column("day", Date, nullable=False),
    Column("arrived_at", Instant),
    Column("verdict_seconds", Float),
    Column("cpu_seconds", Float, nullable=False),
    Column("review_seconds", Float, nullable=False),
    *(Column(name, Integer, nullable=False) for name in COUNTS),
    *(Column(name, BigInteger, nullable=False, server_default="0") for name in MODEL_USAGE),
    Column("sampled", Boolean, nullable=False),
    Column("language", AnyText),
    Column("parser", Text),
    Column("policy", Text),
    Column("stage", Text, nullable=False),
    Column("page", Integer),
    Column("message", AnyText),
    Column("approved_by", AnyText),
    Column("document_id", AnyText, nullable=False),
    Column("document_version_id", AnyText),
    Column("arrival_id", AnyText),
    Column("source_key", AnyText),
    Column("canonical", JSON(none_as_null=True)),
    Column("path", AnyText),
    # The name and the path, as `search.fold` leaves them.
    Column("search", AnyText),
    # Each group with a line feed before and after it. Empty for no rights, and null where they are not known.
    Column("access", AnyText),
    # The last action that took effect on the document, in the rows that stand.
    Column("last_action", Text),
    Column("last_action_id", AnyText),
    Column("acted_by", AnyText),
    Column("acted_at", Instant),
    Index("ix_verdicts_queue", "state", "decided_at"),
    Index("ix_verdicts_facets", "state", "producer", "codes"),
    Index("ix_verdicts_source", "producer", "decided_at"),
)

# The withheld parts of published documents that wait for a person. `part_id` is the part's `withheld_id`.
parts = Table(
    "parts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_key", Text, nullable=False, index=True),
    Column("verdict_id", Text, nullable=False, index=True),
    Column("part_id", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("code", Text, nullable=False),
    Column("page", Integer),
    Column("message", AnyText, nullable=False),
    # When the part was first withheld. Settling another part does not change it, so a list keeps its order.
    Column("since", Instant, nullable=False),
    Index("ix_parts_queue", "since", "document_key", "position"),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_key", Text, nullable=False, index=True),
    Column("action_id", AnyText, nullable=False),
    Column("document_id", AnyText, nullable=False),
    Column("arrival_id", AnyText),
    Column("action", Text, nullable=False),
    Column("actor", AnyText, nullable=False),
    Column("at", Instant, nullable=False),
    Column("note", AnyText),
    Column("review_seconds", Float),
    Column("readings", JSON, nullable=False),
    # A hash index, since a sender's ID may be longer than PostgreSQL's B-tree takes.
    Index("ix_actions_action_id", "action_id", postgresql_using="hash"),
)

# What answered an arrival or an action, where that was no verdict: a withdrawal, or a skip.
answers = Table(
    "answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_key", Text, nullable=False, index=True),
    Column("request_id", AnyText, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("status", Text),
    Column("message", AnyText),
    Column("decided_at", Instant, nullable=False),
)

# How far each partition has been read. It commits with the rows, so an empty ledger starts from the beginning.
positions = Table(
    "positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True, autoincrement=False),
    Column("next_offset", BigInteger, nullable=False),
)
