"""The process of `pagegate run`: a worker for each of its stages."""

import threading
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from pagegate.connectors.kafka.clients import client_config
from pagegate.connectors.store.s3 import s3_client
from pagegate.schemas.policy import load_policy
from pagegate.settings import Settings
from pagegate.streams.kafka.worker import Worker


def serve(stages: Iterable[str], children: int, settings: Settings, stop: threading.Event) -> None:
    """Until `stop` is set, or a worker fails."""
    client_config(settings), s3_client(settings)  # Missing settings are an error at once, not a pause.
    policy = load_policy(settings.policy)
    workers = [Worker(stage, settings, policy, children, stop) for stage in stages]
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
