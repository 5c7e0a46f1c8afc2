"""Every Prometheus metric, and the server that offers them beside the probes."""

import contextlib
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

import psutil
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
)

from pagegate import __version__
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
SHORT = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
"""Seconds: from a digital page in one stage up to a page's time limit."""
LONG = (0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800, 7200, 86_400)
"""Seconds: from one page on an idle stream up to the join's deadline."""


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"pagegate_{name}", meaning, labels, registry=REGISTRY)


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(f"pagegate_{name}", meaning, labels, registry=REGISTRY)


def _histogram(name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
    return Histogram(f"pagegate_{name}", meaning, labels, registry=REGISTRY, buckets=buckets)


VERDICTS = _counter("verdicts_total", "Committed verdicts: accepted, quarantined, withdrawn or skipped.", "status")
REASONS = _counter("quarantine_reasons_total", "Quarantined documents that have this reason.", "code")
VERDICT_SECONDS = _histogram("verdict_seconds", "From an arrival's `arrived_at` to the commit of its verdict.", LONG)
EVENT_SECONDS = _histogram("event_seconds", "Wall time of the work on one event, pauses included.", SHORT, "stage")
COMMIT_SECONDS = _histogram("commit_seconds", "Wall time of one Kafka transaction.", SHORT, "stage")
FAILURES = _counter("failures_total", "Tries that crashed or passed a limit of time or memory.", "stage", "code")
REJOINS = _counter("rejoins_total", "Times that a worker joined its group anew after an error.", "stage")
LAG = _gauge("lag", "Offsets that the whole stage has yet to commit. Each of its workers gives the same.", "stage")
READY = _gauge("ready", "1 while the worker is a member of its group.", "stage")
PAUSED = _gauge("paused", "1 while the worker waits out an outage, fails its self-test or cannot commit.", "stage")
SET_ASIDE = _gauge("set_aside", "Events that a service refuses while it serves others. They are tried again.", "stage")
MEMORY = _gauge("memory_bytes", "Resident memory of the worker and its children.")
BUILD = _gauge("build_info", "Always 1.", "version")


def _resident_bytes() -> float:
    total, own = 0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


MEMORY.set_function(_resident_bytes)
BUILD.labels(__version__).set(1)


def serve(settings: Settings, live: Callable[[], bool], ready: Callable[[], bool]) -> None:
    """Answers /metrics, /live and /ready from a thread, for as long as the process lives, if a port is set."""
    if not settings.metrics_port:
        return

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            probe = {"/live": live, "/ready": ready}.get(path)
            status = 200 if path == "/metrics" else 404 if probe is None else 200 if probe() else 503
            body = generate_latest(REGISTRY) if path == "/metrics" else b""
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = _Server((settings.metrics_host, settings.metrics_port), Handler)
    except OSError as error:
        raise PagegateError(f"PAGEGATE_METRICS_PORT: cannot listen on {settings.metrics_port}: {error}") from error
    threading.Thread(target=server.serve_forever, daemon=True, name="metrics").start()


class _Server(ThreadingHTTPServer):
    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for the host's name.

    def handle_error(self, *_: object) -> None:
        """Ignores errors, such as a scraper that disconnects early."""
