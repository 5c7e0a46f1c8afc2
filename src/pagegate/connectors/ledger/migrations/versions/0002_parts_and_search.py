"""Withheld parts, and a verdict's path, rights and last action."""

from alembic import op
from sqlalchemy import Column, DateTime, Integer, Text, text

from pagegate.connectors.ledger.search import fold

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    for name in ("path", "search", "access", "last_action", "last_action_id", "acted_by"):
        op.add_column("verdicts", Column(name, Text))
    op.add_column("verdicts", Column("acted_at", DateTime))
    op.create_table(
        "parts",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False, index=True) for name in ("document_key", "verdict_id")),
        *(Column(name, Text, nullable=False) for name in ("part_id", "code", "message")),
        Column("position", Integer, nullable=False),
        Column("page", Integer),
        Column("since", DateTime, nullable=False),
    )
    op.create_index("ix_parts_queue", "parts", ["since", "document_key", "position"])
    op.create_index("ix_actions_action_id", "actions", ["action_id"], postgresql_using="hash")
    connection = op.get_bind()
    names = connection.execute(text("SELECT id, name FROM verdicts"))
    if folded := [{"id": row_id, "search": fold(name)} for row_id, name in names]:
        connection.execute(text("UPDATE verdicts SET search = :search WHERE id = :id"), folded)
