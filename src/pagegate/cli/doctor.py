"""`pagegate doctor`."""

import difflib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.settings import Settings

Check = Callable[["Settings"], str]
INDEPENDENT_CHECKS = ("release", "stalls")
"""A failure of one of these does not stop the checks after it."""
NOT_SETTINGS = {"PAGEGATE_API_URL", "PAGEGATE_REVIEW_URL", "PAGEGATE_SCHEMA_LOOKUP_URL", "PAGEGATE_PASSWORD"}
"""Valid variables that `Settings` does not hold: the addresses that `pagegate up` writes, and that of `--password`."""


def doctor() -> None:
    """Check the settings, the models and the services, and say how to mend what is wrong. Exits 1 if anything is."""
    from pagegate.settings import Settings
    from pagegate.streams.kafka import diagnostics
    from pagegate.streams.kafka.setup import check_topics

    settings = Settings()
    chains: list[dict[str, Check]] = [
        {"settings": _names},
        {"policy": _policy},
        {"models": _models, "reading": _reading},
        {"office": _office},
    ]
    if streaming := bool(settings.kafka_bootstrap or settings.s3_endpoint):
        kafka: dict[str, Check] = {"kafka": diagnostics.broker, "topics": check_topics, "release": diagnostics.release}
        chains.append(kafka | {"stalls": diagnostics.stalls, "workers": diagnostics.workers})
        chains.append({"store": diagnostics.store, "buckets": diagnostics.allowed_buckets})
    for name, given, check in (
        ("registry", settings.schema_registry_url, diagnostics.registry),
        ("ledger", settings.ledger_url, diagnostics.ledger),
        ("clamd", settings.clamd, diagnostics.clamd),
    ):
        chains += [{name: check}] if given else []
    passed = [_run_chain(chain, settings) for chain in chains]
    if not streaming:
        typer.echo("No Kafka or store is set, and `parse` needs neither. `pagegate up --dir DIR` starts both.")
    raise typer.Exit(0 if all(passed) else 1)


def _run_chain(chain: dict[str, Check], settings: "Settings") -> bool:
    """Runs checks that build on each other. A failure ends the chain, unless no later check needs that one."""
    sound = True
    for name, check in chain.items():
        if not _run(name, check, settings):
            sound = False
            if name not in INDEPENDENT_CHECKS:
                break
    return sound


def _run(name: str, check: Check, settings: "Settings") -> bool:
    from confluent_kafka import KafkaException

    from pagegate.connectors.logs import masked
    from pagegate.schemas.base import PagegateError

    try:
        passed, said = True, check(settings)
    except (PagegateError, OSError, KafkaException) as error:
        passed, said = False, str(error)
    mark = typer.style("ok  ", fg="green") if passed else typer.style("FAIL", fg="red")
    typer.echo(f"{mark}  {name:<9} {common.printable(' '.join(masked(said, settings.secrets()).split()))}")
    return passed


def _names(settings: "Settings") -> str:
    """Reports PAGEGATE_* variables that are not settings, since a misspelt one would be ignored in silence."""
    from pagegate.schemas.base import PagegateError

    known = {f"PAGEGATE_{name.upper()}" for name in type(settings).model_fields} | NOT_SETTINGS
    given = sorted(name for name in os.environ if name.upper().startswith("PAGEGATE_"))
    problems = [
        f"{name} is not a setting."
        + "".join(f" Is it {near}?" for near in difflib.get_close_matches(name, known, 1, 0.8))
        for name in given
        if name.upper() not in known
    ]
    if problems:
        raise PagegateError(" ".join(problems))
    return f"{common.count(len(given), 'variable')} set"


def _policy(settings: "Settings") -> str:
    from pagegate.schemas.policy import load_policy

    return f"{settings.policy or 'the default'}, revision {load_policy(settings.policy).revision}"


def _models(settings: "Settings") -> str:
    from pagegate.connectors import models
    from pagegate.connectors.ocr import InstalledEngines
    from pagegate.schemas.base import PagegateError

    engines = InstalledEngines(settings)
    found = {language: engines.recognizer(language, None) for language in models.RECOGNIZERS}
    if lacking := [language for language, engine in found.items() if not engine]:
        raise PagegateError(f"No OCR engine reads {', '.join(lacking)}. Run `pagegate models pull`.")
    return ", ".join(f"{language} by {engine.name}" for language, engine in found.items() if engine)


def _reading(settings: "Settings") -> str:
    """Reads a test page in a sandbox, as a worker does, since a library that does not suit the CPU crashes."""
    import pymupdf

    from pagegate.api.parsing import parse
    from pagegate.schemas.base import PagegateError

    sentence = "Check the pump before the line starts."
    page = pymupdf.open().new_page(width=300, height=100)
    page.insert_text((20, 50), sentence, fontsize=14)
    document = parse(page.get_pixmap(dpi=200).tobytes("png"), languages="en", workers=1)
    if not any(sentence in element.text for element in document.elements):
        why = document.reasons[0].message if document.reasons else "Its text came out wrong."
        raise PagegateError(f"A scanned test page was not read. {why} Try PAGEGATE_OCR_RUNTIME=onnxruntime.")
    return "a scanned test page was read right"


def _office(settings: "Settings") -> str:
    """LibreOffice is optional, so its absence is no failure."""
    from pagegate.connectors.libreoffice import LibreOffice

    needs = "older Office files (.doc, .xls, .ppt), .xlsb, RTF, OpenDocument and workbooks saved without their values"
    if office := LibreOffice.find(settings.page_seconds, settings.page_memory_mb):
        return f"LibreOffice is at {office.program}, for {needs}"
    return (
        f"LibreOffice is not installed, so {needs} are quarantined as converter_missing. "
        "On Debian, install libreoffice-writer, libreoffice-calc and libreoffice-impress."
    )
