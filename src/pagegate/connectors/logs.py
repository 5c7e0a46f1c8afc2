"""Logs as JSON lines that hold no document text and no secret.

Code logs IDs, counts and reason codes. What could still carry text or a secret is dealt with here: an exception is
logged without its message, which often quotes the input, and every configured secret is masked wherever it appears.
"""

import json
import logging
import re
import sys
import traceback
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, datetime

from pagegate.settings import Settings

FIELDS = ("trace_id", "stage", "page", "status", "codes", "seconds", "traceback")
"""What a call may add with `extra`. Anything else is left out."""
TRACE_ID: ContextVar[str | None] = ContextVar("trace_id", default=None)
"""That of the event which this thread is working on. Every line that it logs meanwhile has it."""
MASK = "***"
SHORTEST_SECRET = 4
"""Masking anything shorter would garble ordinary words and give the secret away by doing so."""
URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@]*):[^\s/]*@")


def traceback_of(error: BaseException) -> str:
    """Formats an exception's traceback and type, without its message."""
    return "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__), type(error).__qualname__])


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return URL_PASSWORD.sub(rf"\1:{MASK}@", text)


class JsonFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__()
        self._secrets = list(secrets)

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": masked(record.getMessage(), self._secrets),
            **({"trace_id": trace_id} if (trace_id := TRACE_ID.get()) else {}),
            **{name: value for name in FIELDS if (value := getattr(record, name, None)) is not None},
        }
        if record.exc_info and record.exc_info[1]:
            line["traceback"] = traceback_of(record.exc_info[1])
        return json.dumps(line, default=str)


def log_as_json(settings: Settings) -> None:
    """Sends this process's logs to standard error. Libraries stay at warnings, since their debug lines quote data."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(settings.secrets()))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("pagegate").setLevel(settings.log_level.upper())
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # Its notice of a retry has the URL, and so a key or a token.
    logging.captureWarnings(True)
    sys.excepthook = lambda *failure: logging.critical("The process failed", exc_info=failure)
