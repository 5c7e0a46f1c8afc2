"""The process of `pagegate run`: a worker for each of its stages."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from pagegate.connectors import metrics
from pagegate.connectors.kafka.clients import client_config
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.store.s3 import s3_client
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import load_policy
from pagegate.settings import Settings
from pagegate.streams.kafka.client import set_up
from pagegate.streams.kafka.lag import watch_lag
from pagegate.streams.kafka.meter import Meter
from pagegate.streams.kafka.worker import Worker

log = logging.getLogger(__name__)

REGISTRY_WAIT_SECONDS = 5


def serve(stages: Iterable[str], children: int, settings: Settings, stop: threading.Event) -> None:
    """Until `stop` is set, or a worker fails."""
    client_config(settings), s3_client(settings)  # Missing settings are an error at once, not a pause.
    policy = load_policy(settings.policy)
    workers = [Worker(stage, settings, policy, children, stop) for stage in stages]
    meters = [worker.meter for worker in workers]
    if settings.metrics_port:
        watch_lag(settings, [worker.stage for worker in workers], stop)
        metrics.serve(settings, lambda: all(m.live for m in meters), lambda: all(w.ready for w in workers))
    if not _register_schemas(settings, meters, stop):
        return
    threading.Thread(target=_set_up_if_allowed, args=(settings,), daemon=True).start()
    with ThreadPoolExecutor(len(workers)) as threads:
        running = [threads.submit(worker.run) for worker in workers]
        try:
            unannounced = settings.ready_file
            while not wait(running, 0.1 if unannounced else 1, FIRST_COMPLETED).done:
                if unannounced and all(worker.ready for worker in workers):
                    unannounced.touch()
                    unannounced = None
        finally:
            stop.set()
    for outcome in running:
        outcome.result()


def _set_up_if_allowed(settings: Settings) -> None:
    """A worker often lacks the right to create things, and then `pagegate setup` has done so."""
    try:
        set_up(settings)
    except PagegateError as error:
        log.info("The topics and the bucket are left as they are: %s", error)


def _register_schemas(settings: Settings, meters: list[Meter], stop: threading.Event) -> bool:
    """Waits out an outage of the registry. False if told to stop meanwhile."""
    while not stop.is_set():
        try:
            codec_for(settings).register()
            return True
        except StoreUnavailableError as error:
            log.error("The worker cannot start: %s", error)
            for meter in meters:
                meter.beat()
            stop.wait(REGISTRY_WAIT_SECONDS)
    return False
