"""pagegate turns PDFs, scans, Office files, web pages and mail into documents that retrieval can trust and cite."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagegate.api.parsing import parse as parse
    from pagegate.api.parsing import parse_all as parse_all
    from pagegate.api.stream import Answer as Answer
    from pagegate.api.stream import download as download
    from pagegate.api.stream import submit as submit
    from pagegate.api.stream import subscribe as subscribe
    from pagegate.api.stream import wait as wait
    from pagegate.exports.chunks import to_chunks as to_chunks
    from pagegate.exports.markdown import to_markdown as to_markdown
    from pagegate.schemas.base import PagegateError as PagegateError
    from pagegate.schemas.document import Document as Document
    from pagegate.schemas.events import DocumentWithdrawn as DocumentWithdrawn
    from pagegate.schemas.options import Metadata as Metadata
    from pagegate.settings import Settings as Settings

__version__ = "0.3.0"

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""The runtimes use a process for each core, so a library's own threads would only compete with them."""

# ONNX Runtime reads this as it loads, so it is set before any of our modules can import it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_HOMES = {
    "parse": "api.parsing",
    "parse_all": "api.parsing",
    "submit": "api.stream",
    "wait": "api.stream",
    "subscribe": "api.stream",
    "download": "api.stream",
    "Answer": "api.stream",
    "to_chunks": "exports.chunks",
    "DocumentWithdrawn": "schemas.events",
    "Settings": "settings",
    "to_markdown": "exports.markdown",
    "PagegateError": "schemas.base",
    "Document": "schemas.document",
    "Metadata": "schemas.options",
}


def __getattr__(name: str) -> object:
    """The public names load on first use, so that importing the package costs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
