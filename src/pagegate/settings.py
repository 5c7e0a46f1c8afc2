"""What a process is told through `PAGEGATE_*` environment variables."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PAGEGATE_", env_ignore_empty=True, extra="ignore")

    policy: Path | None = Field(None, description="The policy file. Without one, the built-in default applies.")
    models: Path | None = Field(None, description="A folder of models, used instead of the download cache.")
    ocr_engine: Literal["ppocr", "tesseract", "paddleocr"] | None = Field(
        None, description="The OCR engine for pages whose policy names none. The default is PP-OCR, then Tesseract."
    )
    ocr_runtime: Literal["openvino", "onnxruntime", "cuda"] = Field(
        "openvino", description="What runs PP-OCR's models. `cuda` is ONNX Runtime on an NVIDIA GPU."
    )
    page_seconds: float = Field(120, gt=0, description="Time that one page may take before its process is killed.")
    page_memory_mb: int = Field(3072, gt=0, description="Resident memory at which a page's process is killed.")

    kafka_bootstrap: str | None = Field(None, description="The brokers, as host:port with commas between.")
    kafka_options: dict[str, str | int | bool] = Field(
        default_factory=dict, repr=False, description="Any librdkafka settings, as a JSON object, for every client."
    )
    topic_prefix: str = Field("pagegate", pattern=r"^[\w.-]+$", description="Starts every topic's and group's name.")
    partitions: int = Field(6, gt=0, description="Of each topic that is created, and so the most workers per stage.")
    replicas: int = Field(-1, description="Of each topic that is created. -1 leaves it to the broker.")
    session_seconds: float = Field(10, ge=2, description="Silence after which a worker's partitions go to another.")
    join_seconds: float = Field(86_400, gt=0, description="How long a document waits for its next page.")
    ready_file: Path | None = Field(None, description="A worker creates it once it has joined its groups.")

    s3_endpoint: str | None = Field(None, description="The object store's URL.")
    s3_access_key: str | None = None
    s3_secret_key: SecretStr | None = None
    s3_region: str = "us-east-1"
    s3_bucket: str = Field("pagegate", description="Where sources, artifacts and results are kept.")
    allowed_buckets: list[str] = Field(default_factory=list, description="Others that an arrival may point into.")

    clamd: str | None = Field(
        None,
        pattern=r"^(/.+|[^/]+:\d{1,5})$",
        description="ClamAV's daemon, as host:port or the path of its socket. With it, every file is scanned first.",
    )
    ledger_url: SecretStr | None = Field(
        None, description="The ledger's database: sqlite:///PATH or postgresql://USER:PASSWORD@HOST/DATABASE."
    )
    review_users: SecretStr | None = Field(
        None, description="Who may open the review page, as name:password with commas between. Needed off loopback."
    )

    def topic(self, name: str) -> str:
        return f"{self.topic_prefix}.{name}"
