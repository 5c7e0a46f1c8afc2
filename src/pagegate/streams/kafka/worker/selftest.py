"""A known good page, which tells a broken stage from a bad file. It also loads what the stage needs, ahead of time."""

import math
from dataclasses import replace
from datetime import UTC, datetime
from typing import get_args

import numpy as np
import pymupdf

from pagegate.connectors.kafka.registry import registry_for
from pagegate.connectors.store import describe
from pagegate.processors.classify import classify
from pagegate.processors.ocr.engine import LATIN, Effort, Engines
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent
from pagegate.streams.kafka.stages.resources import StageResources
from pagegate.streams.steps import run_page_stage
from pagegate.streams.topology import STAGES


class MemoryStore:
    def __init__(self) -> None:
        self._objects: dict[str, bytes] = {}

    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        return self._objects[ref.key]

    def put(self, key: str, data: bytes) -> BlobRef:
        self._objects[key] = data
        return describe(key, data)


def check_services(resources: StageResources, stage: str) -> None:
    """Raises `StoreUnavailableError` unless every service that the stage uses answers."""
    resources.store.check()
    if registry := registry_for(resources.settings):
        registry.check()
    if stage == "classify" and resources.context.scan:
        resources.context.scan(b"harmless")


def self_test(resources: StageResources, stage: str) -> None:
    """Raises unless the services answer and the page gets through every stage up to this one."""
    check_services(resources, stage)
    store = MemoryStore()
    context = replace(resources.context, store=store, scan=None)
    readings = [Reading(ocr="always" if stage == "ocr" else "never")]
    blob, now = store.put("page", _page()), datetime.now(UTC)
    arrival = DocumentArrived(arrival_id="0", document_id="0", name="", blob=blob, arrived_at=now, readings=readings)
    job, page = classify(arrival, context), PageContent(1)
    names = list(STAGES)
    for name in names[1 : names.index(stage) + 1]:
        if STAGES[name].unit == "page" and STAGES[name].wants(page):
            run_page_stage(name, page, job, context)
    if stage == "ocr" and context.ocr:
        _load_networks(context.ocr)
    if stage in ("reconcile", "gate"):
        from pagegate.processors.gate import gate

        document = reconcile([page], job, context)
        if stage == "gate":
            gate(document, job, context)


def _load_networks(engines: Engines) -> None:
    """Loads the networks that only harder pages need, so that the first such page does not wait for them."""
    line = np.full((32, 320), 255, np.uint8)
    line[8:24, 8:312:8] = 0
    if detector := engines.detector(None):
        detector.detect(line, 200)
    for recognizer in filter(None, (engines.recognizer(LATIN, None), engines.builtin)):
        for effort in get_args(Effort):
            recognizer.read([line], effort)


def _page() -> bytes:
    document = pymupdf.open()
    page = document.new_page(width=300, height=200)
    page.insert_text((30, 45), "Pump service", fontsize=16, fontname="hebo")
    page.insert_text((30, 75), "Close the valve before you open the housing.", fontsize=11)
    for top, cells in ((100, ("Part", "Count")), (122, ("Seal", "2")), (144, ("Bolt", "8"))):
        for left, text in zip((30, 140), cells, strict=True):
            page.draw_rect((left, top, left + 110, top + 22), width=0.5)
            page.insert_text((left + 6, top + 15), text, fontsize=11)
    data: bytes = document.tobytes()
    return data
