"""All that `pagegate up` runs."""

import hmac
import os
import shlex
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from confluent_kafka import KafkaException

from pagegate.connectors.services.local import LOOPBACK, LocalServices, listens, write_private
from pagegate.connectors.services.supervisor import Program
from pagegate.settings import Settings
from pagegate.streams.kafka.expiry import ExpiryHold
from pagegate.streams.kafka.setup import set_up
from pagegate.streams.kafka.warmup import warm_up
from pagegate.streams.topology import STAGES

PAGEGATE = (sys.executable, "-P", "-m", "pagegate")
SHARED = (
    "PAGEGATE_TOPIC_PREFIX",
    "PAGEGATE_PARTITIONS",
    "PAGEGATE_S3_BUCKET",
    "PAGEGATE_POLICY",
    "PAGEGATE_MODELS",
    "PAGEGATE_ALLOWED_BUCKETS",
    "PAGEGATE_SCHEMA_REGISTRY_URL",
)
"""Settings that go into the env file if they are set, since a client or an added worker must agree on them."""


def run_stack(
    folder: Path, children: Mapping[str, int], stop: threading.Event, on_ready: Callable[[Mapping[str, str]], None]
) -> None:
    """Runs the services and the workers until `stop` is set.

    `children` sets a stage's number of sandbox processes. With 0 the stage gets no worker.
    """
    services = LocalServices(folder, stop=stop)
    env_file = services.folder / "env"
    env_file.unlink(missing_ok=True)
    with services, ExitStack() as on_exit:
        on_exit.callback(env_file.unlink, missing_ok=True)
        env = services.env | {"PAGEGATE_PARTITIONS": str(services.saved.partitions)}
        env |= {name: os.environ[name] for name in SHARED if os.environ.get(name)}
        port = services.port("review-page")
        env["PAGEGATE_LEDGER_URL"] = f"sqlite:///{services.folder.absolute() / 'ledger.sqlite'}"
        env["PAGEGATE_REVIEW_URL"] = f"http://{LOOPBACK}:{port}{_review_token_path(env)}"
        api_port = services.port("api-port")
        env["PAGEGATE_API_URL"] = f"http://{LOOPBACK}:{api_port}"
        if not os.environ.get("PAGEGATE_API_TOKENS"):
            env["PAGEGATE_API_TOKEN"] = os.environ.get("PAGEGATE_API_TOKEN") or _derived_token(env, "api")
        os.environ.update(env)
        expiry = ExpiryHold(settings := Settings())
        set_up(settings)
        threading.Thread(target=expiry.run, args=(stop,), daemon=True).start()
        ready = {name: start_worker(services, name, name, count) for name in STAGES if (count := children.get(name, 1))}
        ready["ledger"] = _start(services, "ledger", "ledger", "run")
        ready["review"] = _start(services, "review", "review", "--port", str(port))
        ready["api"] = _start(services, "api", "serve", "--port", str(api_port))
        if not settings.schema_registry_url:
            env["PAGEGATE_SCHEMA_LOOKUP_URL"] = _start_lookup(services)
        with suppress(KafkaException):
            warm_up(settings)
        for name, file in ready.items():
            services.supervisor.wait_until(file.exists, name)
        write_private(env_file, "".join(f"{name}={shlex.quote(value)}\n" for name, value in env.items()))
        on_ready(env)
        while not stop.wait(0.25):
            services.supervisor.restart_dead()


def _review_token_path(env: Mapping[str, str]) -> str:
    """Sets the review page's token and returns the URL path that carries it. Empty if reviewers sign in."""
    if os.environ.get("PAGEGATE_REVIEW_USERS"):
        return ""
    derived = _derived_token(env, "review")
    token = os.environ["PAGEGATE_REVIEW_TOKEN"] = os.environ.get("PAGEGATE_REVIEW_TOKEN") or derived
    return f"/token/{token}"


def _derived_token(env: Mapping[str, str], purpose: str) -> str:
    """Derives a token from the folder's secret, so that it stays the same across restarts."""
    return hmac.new(env["PAGEGATE_S3_SECRET_KEY"].encode(), purpose.encode(), "sha256").hexdigest()[:32]


def start_worker(services: LocalServices, name: str, stage: str, children: int) -> Path:
    """Starts a stage's worker. Returns the file that it creates once it has joined its group."""
    return _start(services, name, "run", stage, "--workers", str(children))


def _start(services: LocalServices, name: str, *arguments: str) -> Path:
    ready = services.folder / f".{name}.ready"
    ready.unlink(missing_ok=True)
    own = {"PAGEGATE_READY_FILE": str(ready), "PAGEGATE_METRICS_PORT": str(services.port(name))}
    services.supervisor.start(Program(name, [*PAGEGATE, *arguments], own))
    return ready


def _start_lookup(services: LocalServices) -> str:
    port = services.port("schemas")
    services.supervisor.start(Program("schemas", [*PAGEGATE, "schemas", "--port", str(port)]))
    services.supervisor.wait_until(lambda: listens(port), "The schema look-up")
    return f"http://{LOOPBACK}:{port}"
