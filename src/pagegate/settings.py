"""The settings that come from `PAGEGATE_*` environment variables."""

import getpass
import json
import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

SECRET_OPTION = re.compile(r"password|secret|passphrase|\.pem$|oauthbearer\.config")
"""The librdkafka settings whose values must stay out of logs."""


def _from_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


def _from_commas(value: object) -> object:
    return re.findall(r"[^\s,\[\]\"']+", value) if isinstance(value, str) else value


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user with no name
        return "operator"


def cores() -> int:
    """The cores that this process may use, which in a container is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PAGEGATE_", env_ignore_empty=True, extra="ignore", hide_input_in_errors=True
    )

    policy: Path | None = Field(None, description="The policy file. Without one, the built-in default applies.")
    models: Path | None = Field(None, description="A folder of models, used instead of the download cache.")
    ocr_engine: Literal["ppocr", "tesseract", "paddleocr"] | None = Field(
        None, description="An OCR engine that reads in place of the built-in model, where the policy names none."
    )
    ocr_runtime: Literal["openvino", "onnxruntime", "cuda"] = Field(
        "openvino", description="What runs the OCR models. `cuda` is ONNX Runtime on an NVIDIA GPU."
    )
    page_seconds: float = Field(120, gt=0, description="Time that one page may take before its process is killed.")
    page_memory_mb: int = Field(3072, gt=0, description="Resident memory at which a page's process is killed.")

    kafka_bootstrap: str | None = Field(None, description="The brokers, as host:port with commas between.")
    kafka_tls: bool | None = Field(None, description="Whether to use TLS. By default, if a user or a CA is given.")
    kafka_ca_file: FilePath | None = Field(
        None, description="A CA certificate to trust in place of the system's, as PEM."
    )
    kafka_username: str | None = Field(None, description="The SASL user.")
    kafka_password: SecretStr | None = Field(None, description="That user's password.")
    kafka_sasl_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN", "AWS_MSK_IAM"] = Field(
        "SCRAM-SHA-512", description="How that user logs in. `AWS_MSK_IAM` takes AWS credentials in place of a user."
    )
    kafka_options: Annotated[dict[str, str | int | bool], NoDecode, BeforeValidator(_from_json)] = Field(
        default_factory=dict, repr=False, description="Any librdkafka settings, as a JSON object, for every client."
    )
    topic_prefix: str = Field(
        "pagegate", pattern=r"^[\w.-]+$", description="The prefix of every topic's and consumer group's name."
    )
    partitions: int = Field(6, gt=0, description="The partitions of a new topic, and so the most workers per stage.")
    replicas: int = Field(-1, description="The replicas of a new topic. -1 leaves it to the broker.")
    session_seconds: float = Field(10, ge=2, description="How long a worker may be silent before it is replaced.")
    join_seconds: float = Field(86_400, gt=0, description="How long to wait for a lost page or refused event.")
    ready_file: Path | None = Field(None, description="A file that a worker creates once it has joined its groups.")

    s3_endpoint: str | None = Field(None, description="The object store's URL.")
    s3_access_key: str | None = Field(None, description="The access key. Without it, AWS's credential chain is used.")
    s3_secret_key: SecretStr | None = Field(None, description="That key's secret.")
    s3_region: str | None = Field(None, description="By default the region in the endpoint's name, or else us-east-1.")
    s3_ca_file: FilePath | None = Field(
        None, description="A CA certificate to trust in place of the public ones, as PEM."
    )
    s3_bucket: str = Field("pagegate", description="Where sources, artifacts and results are kept.")
    allowed_buckets: Annotated[list[str], NoDecode, BeforeValidator(_from_commas)] = Field(
        default_factory=list, description="Other buckets that an arrival may point into, with commas between."
    )

    schema_registry_url: str | None = Field(
        None, pattern=r"^https?://[^@]+$", description="A Confluent-compatible registry, whose IDs are then used."
    )
    schema_registry_username: str | None = Field(None, description="The user or API key, for basic authentication.")
    schema_registry_password: SecretStr | None = Field(None, description="That user's password.")
    schema_registry_ca_file: FilePath | None = Field(None, description="The registry's CA certificate, as PEM.")

    metrics_port: int | None = Field(None, gt=0, lt=65536, description="The port for metrics and probes.")
    metrics_host: str = Field("127.0.0.1", description="The address for metrics and probes.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = Field(
        "info", description="At `debug`, a worker logs each page as well as each document."
    )

    clamd: str | None = Field(
        None,
        pattern=r"^(/.+|[^/]+:\d{1,5})$",
        description="ClamAV's daemon, as host:port or the path of its socket. With it, every file is scanned first.",
    )
    ledger_url: SecretStr | None = Field(
        None, description="The ledger's database: sqlite:///PATH or postgresql://USER:PASSWORD@HOST/DATABASE."
    )
    review_users: SecretStr | None = Field(
        None, description="Reviewers, as name[group,group]:password with commas between. Needed off loopback."
    )
    review_token: SecretStr | None = Field(
        None, description="The token in the review page's address, if no users are set. By default it is random."
    )

    api_token: SecretStr | None = Field(
        None, min_length=16, description="A token for `pagegate serve` that may do everything."
    )
    api_tokens: SecretStr | None = Field(
        None, description="Tokens that are limited to a source or to rights, as a JSON list."
    )
    api_max_megabytes: float = Field(512, gt=0, description="The largest file that `pagegate serve` takes.")
    api_requests_per_minute: int = Field(6000, gt=0, description="The rate limit for each token.")

    def topic(self, name: str) -> str:
        return f"{self.topic_prefix}.{name}"

    def secrets(self) -> list[str]:
        """The values that no log or message may show."""
        options = [str(value) for name, value in self.kafka_options.items() if SECRET_OPTION.search(name)]
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)] + options
