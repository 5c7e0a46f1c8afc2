"""The policy: limits, critical tokens and routing."""

import hashlib
from functools import cached_property
from pathlib import Path

from pydantic import Field

from pagegate.schemas.base import Model
from pagegate.schemas.options import Metadata, Reading, settle


class Limits(Model):
    max_megabytes: float = 512
    max_pages: int = 10_000


class Policy(Model):
    default_limits: Limits = Field(default_factory=Limits)
    critical_tokens: dict[str, str] = Field(
        default_factory=lambda: {
            "alarm_code": r"\b[A-Z]{1,3}\d{3,5}\b",
            "part_id": r"\b[A-Z]{1,5}-\d{2,}[A-Z0-9-]*\b",
            "quantity": r"\b\d+(?:[.,]\d+)?\s?(?:mTorr|Torr|[kM]?Pa|bar|psi|°[CF]|[mk]?V|mA|kW|rpm|Nm|mm|kg|mg|ml)\b",
        }
    )

    @cached_property
    def revision(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def limits(self, metadata: Metadata) -> Limits:
        return self.default_limits

    def reading(self, metadata: Metadata, overrides: list[Reading], page: int) -> Reading:
        """How to read one page: the default, then its source's route, then what the arrival asked for."""
        return settle([Reading(ocr="auto"), *overrides], page)


def load_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    import yaml

    return Policy.model_validate(yaml.safe_load(path.read_bytes()) or {})
