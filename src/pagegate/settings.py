"""What a process is told through `PAGEGATE_*` environment variables."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PAGEGATE_", env_ignore_empty=True, extra="ignore")

    policy: Path | None = Field(None, description="The policy file. Without one, the built-in default applies.")
    models: Path | None = Field(None, description="A folder of models, used instead of the download cache.")
    page_seconds: float = Field(120, gt=0, description="Time that one page may take before its process is killed.")
    page_memory_mb: int = Field(3072, gt=0, description="Resident memory at which a page's process is killed.")
