"""The first tables."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Date, DateTime, Float, Integer, Text

revision, down_revision = "0001", None


def upgrade() -> None:
    page_types = ("born_digital", "scanned", "hybrid", "corrupted_text", "form_table", "blank")
    counts = ("pages", "ocr_pages", "tables", *(f"{kind}_pages" for kind in page_types))
    op.create_table(
        "verdicts",
        Column("id", Text, primary_key=True),
        Column("document_key", Text, nullable=False, index=True),
        Column("state", Text, nullable=False),
        Column("latest", Boolean, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("status", "cause", "producer", "name", "codes")),
        Column("decided_at", DateTime, nullable=False),
        Column("day", Date, nullable=False),
        Column("arrived_at", DateTime),
        Column("verdict_seconds", Float),
        *(Column(name, Float, nullable=False) for name in ("cpu_seconds", "review_seconds")),
        *(Column(name, Integer, nullable=False) for name in counts),
        Column("sampled", Boolean, nullable=False),
        *(Column(name, Text) for name in ("language", "parser", "policy")),
        Column("stage", Text, nullable=False),
        Column("page", Integer),
        *(Column(name, Text) for name in ("message", "approved_by")),
        Column("document_id", Text, nullable=False),
        *(Column(name, Text) for name in ("document_version_id", "arrival_id", "source_key")),
        Column("canonical", JSON),
    )
    op.create_index("ix_verdicts_queue", "verdicts", ["state", "decided_at"])
    op.create_index("ix_verdicts_facets", "verdicts", ["state", "producer", "codes"])
    op.create_index("ix_verdicts_source", "verdicts", ["producer", "decided_at"])
    op.create_table(
        "actions",
        Column("id", Text, primary_key=True),
        Column("document_key", Text, nullable=False, index=True),
        *(Column(name, Text, nullable=False) for name in ("action_id", "document_id", "action", "actor")),
        *(Column(name, Text) for name in ("arrival_id", "note")),
        Column("at", DateTime, nullable=False),
        Column("review_seconds", Float),
        Column("readings", JSON, nullable=False),
    )
    op.create_table(
        "answers",
        Column("id", Text, primary_key=True),
        Column("document_key", Text, nullable=False, index=True),
        *(Column(name, Text, nullable=False) for name in ("request_id", "outcome")),
        *(Column(name, Text) for name in ("status", "message")),
        Column("decided_at", DateTime, nullable=False),
    )
    op.create_table(
        "positions",
        Column("topic", Text, primary_key=True),
        Column("partition", Integer, primary_key=True, autoincrement=False),
        Column("next_offset", BigInteger, nullable=False),
    )
