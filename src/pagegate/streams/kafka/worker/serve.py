"""The process of `pagegate run`: a worker for each of its stages."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from confluent_kafka import KafkaException

from pagegate.connectors import metrics
from pagegate.connectors.kafka.clients import client_config
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.kafka.topics import TopicsMissingError
from pagegate.connectors.store.s3 import S3Store, s3_client
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import load_policy
from pagegate.settings import Settings
from pagegate.streams.kafka.lag import watch_lag
from pagegate.streams.kafka.setup import set_up_topics
from pagegate.streams.kafka.stalls import report_stalls
from pagegate.streams.kafka.worker import Worker

log = logging.getLogger(__name__)

RETRY_SECONDS = 3


def serve(stages: Iterable[str], children: int, settings: Settings, stop: threading.Event) -> None:
    """Runs a worker for each stage until `stop` is set, or one of them fails."""
    client_config(settings), s3_client(settings)  # Missing settings are an error at once, not a pause.
    policy = load_policy(settings.policy)
    workers = [Worker(stage, settings, policy, children, stop) for stage in stages]
    meters = [worker.meter for worker in workers]
    if settings.metrics_port:
        watch_lag(settings, [worker.stage for worker in workers], stop)
        metrics.serve(settings, lambda: all(m.live for m in meters), lambda: all(w.ready for w in workers))
    threading.Thread(target=_create_bucket_if_allowed, args=(settings,), daemon=True).start()
    with ThreadPoolExecutor(len(workers) + 1) as threads:
        threads.submit(report_stalls, settings, {worker.stage: worker.stall for worker in workers}, stop)
        try:
            if not _prepare(settings, workers, stop):
                return
            running = [threads.submit(worker.run) for worker in workers]
            ready_file = settings.ready_file
            while not wait(running, 0.1 if ready_file else 1, FIRST_COMPLETED).done:
                if ready_file and all(worker.ready for worker in workers):
                    ready_file.touch()
                    ready_file = None
        finally:
            stop.set()
    for outcome in running:
        outcome.result()


def _create_bucket_if_allowed(settings: Settings) -> None:
    """Tries to create the bucket. A worker often lacks the permission, and `pagegate setup` then does it."""
    try:
        S3Store(settings).create_bucket()
    except PagegateError as error:
        log.info("The bucket is left as it is: %s", error)


def _prepare(settings: Settings, workers: list[Worker], stop: threading.Event) -> bool:
    """Waits for the broker, the topics and the registry. False if told to stop meanwhile.

    Raises `PagegateError` if a topic would give wrong results, and this worker may not correct it.
    """
    while not stop.is_set():
        try:
            log.info("Topics: %s", set_up_topics(settings))
            codec_for(settings).register()
            why = None
        except (StoreUnavailableError, TopicsMissingError) as error:
            why = str(error)
        except KafkaException as error:
            why = f"Kafka: {error.args[0].str()}"
        for worker in workers:
            worker.unprepared = why
            worker.meter.beat()
        if why is None:
            return True
        log.error("The worker cannot start: %s", why)
        stop.wait(RETRY_SECONDS)
    return False
