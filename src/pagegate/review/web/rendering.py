"""The templates, and the functions that they call."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from pagegate.connectors.ledger.queue import Filter
from pagegate.lifecycle.conflicts import DONE
from pagegate.lifecycle.results import KEPT_TEXT
from pagegate.processors.gate.corrections import can_be_searchable
from pagegate.review import formatting
from pagegate.review.web.page_view import BADGE_RADIUS, WIDTH, badge_centre
from pagegate.schemas.document import WITHHELD, ElementType
from pagegate.schemas.reasons import ReasonCode

STATIC_FOLDER = Path(__file__).with_name("static")
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(STATIC_FOLDER.iterdir()))).hexdigest()
STATIC = f"/static/{_DIGEST[:12]}"
"""The address changes with the files, so browsers may keep them for good."""

LISTS = {
    "quarantined": "Quarantine",
    "pending": "In progress",
    "requested": "Awaiting original",
    "sample": "Sample",
    "accepted": "Accepted",
    "excluded": "Excluded",
}


def query(wanted: Filter, **changes: Any) -> str:
    """The query of a link, which keeps the list that the reviewer is working through."""
    kept = {"state": wanted.state, "reason": wanted.reason, "source": wanted.source, "search": wanted.search}
    return "?" + urlencode({name: value for name, value in (kept | changes).items() if value})


templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
templates.filters |= {
    "age": formatting.age,
    "share": formatting.share,
    "figures": formatting.figures,
    "reading": formatting.reading,
    "difference": formatting.difference,
    "contrast": formatting.contrast,
    "number": "{:,}".format,
    "spaced": lambda name: name.replace("_", " "),
    "without_backticks": lambda message: message.replace("`", ""),  # Messages mark commands as Markdown does.
    "moment": "{:%Y-%m-%d %H:%M:%S} UTC".format,
}
templates.globals |= {
    "query": query,
    "daily_shares": formatting.daily_shares,
    "REASONS": {code.value: code for code in ReasonCode},
    "BADGE_RADIUS": BADGE_RADIUS,
    "badge_centre": badge_centre,
    "DONE": DONE,
    "KEPT_TEXT": KEPT_TEXT,
    "LISTS": LISTS,
    "PAGE_WIDTH": WIDTH,
    "STATIC": STATIC,
    "TYPES": list(ElementType),
    "can_be_searchable": can_be_searchable,
    "WITHHELD": WITHHELD,
}


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(templates.get_template(template).render(values), status, {"Cache-Control": "no-store"})
