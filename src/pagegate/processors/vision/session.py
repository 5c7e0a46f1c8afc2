"""Sends one page's requests to one vision model, and records their usage in the page's trace."""

import hashlib
import re
from collections.abc import Callable
from typing import Protocol

from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import VisionModel
from pagegate.schemas.trace import ModelUsage

THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
FENCED = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Client(Protocol):
    def ask(self, prompt: str, image: bytes, deadline: float, usage: ModelUsage) -> str | None:
        """Returns the reply, or None if there is none by `deadline`, a `time.monotonic` value. Updates `usage`."""


Connect = Callable[[str, VisionModel], Client]


class Session:
    def __init__(
        self, page: PageContent, name: str, purpose: str, config: VisionModel, client: Client, deadline: float
    ) -> None:
        self.model, self.purpose = config.model, purpose
        self._page, self._client, self._deadline = page, client, deadline
        self._usage = ModelUsage(engine=name, model=config.model, purpose=purpose)

    def ask(self, prompt: str, image: bytes) -> str | None:
        """Returns the reply without the reasoning or the code fence that models put around it."""
        if not any(usage is self._usage for usage in self._page.trace.model_usage):
            self._page.trace.model_usage.append(self._usage)
        if (reply := self._client.ask(prompt, image, self._deadline, self._usage)) is None:
            return None
        # The weights are out of reach, so the digest is of what is known: the model's name and the prompt.
        self._page.models[f"{self.model}:{self.purpose}"] = hashlib.sha256(f"{self.model}{prompt}".encode()).hexdigest()
        reply = CONTROLS.sub("", THOUGHTS.sub("", reply))
        return (fenced[1] if (fenced := FENCED.search(reply)) else reply).strip()
