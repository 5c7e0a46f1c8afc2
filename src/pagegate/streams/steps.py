"""The steps that both runtimes take, so that both give the same result."""

import time
from importlib import import_module

from pagegate.connectors.clamd import Clamd
from pagegate.connectors.libreoffice import LibreOffice
from pagegate.connectors.ocr import InstalledEngines
from pagegate.processors.contract import Context, PageStage, Store
from pagegate.processors.gate.evidence import record_ink
from pagegate.processors.reconcile.empty import empty_document
from pagegate.processors.source import forget_pictures
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason
from pagegate.settings import Settings


def make_context(settings: Settings, policy: Policy, store: Store, *, ask_for_models: bool = False) -> Context:
    """Builds the processors' context. It is called once in each sandbox, as that starts."""
    scan = Clamd(settings.clamd).scan if settings.clamd else None
    office = LibreOffice.find(settings.page_seconds / 2, settings.page_memory_mb)
    return Context(
        store, policy, InstalledEngines(settings, ask=ask_for_models), scan, convert=office.convert if office else None
    )


def run_page_stage(name: str, page: PageContent, job: Job, context: Context) -> None:
    stage: PageStage = getattr(import_module(f"pagegate.processors.{name}"), name)
    start = time.process_time()
    if page.pictures or page.ocr_requests or page.trace.ocr_regions:
        forget_pictures()  # The earlier stages ran in this process or in another, and that must make no difference.
    if name == "layout":
        record_ink(page)
    stage(page, job, context)
    if context.policy.vision:
        from pagegate.connectors.vision import connect
        from pagegate.processors.vision import consult

        consult(name, page, job, context, connect)
    page.trace.route.append(name)
    page.trace.timings[name] = round(time.process_time() - start, 4)


def failed_page(number: int, reason: Reason) -> PageContent:
    """What reaches the join in place of a page that could not be read."""
    return PageContent(number, problems=[reason.model_copy(update={"page": number})], failed=True)


def failed_document(job: Job, policy: Policy, reason: Reason) -> Document:
    """The verdict on a document that reconcile or the gate could not finish."""
    document = empty_document(job, policy)
    document.reasons.append(reason)
    return document
