"""The calls and tokens that a verdict cost at a vision model."""

from alembic import op
from sqlalchemy import BigInteger, Column

revision, down_revision = "0003", "0002"


def upgrade() -> None:
    for name in ("model_calls", "model_input_tokens", "model_output_tokens"):
        op.add_column("verdicts", Column(name, BigInteger, nullable=False, server_default="0"))
