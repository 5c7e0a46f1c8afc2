"""A client of the chat completions API that OpenAI defined, and vLLM, Ollama and llama.cpp also serve."""

import base64
import json
import logging
import os
import time
from contextlib import suppress
from typing import Any

import urllib3
from pydantic import BaseModel, Field, ValidationError

from pagegate.connectors.http import http_pool
from pagegate.schemas.policy import VisionModel
from pagegate.schemas.trace import ModelUsage

log = logging.getLogger(__name__)

TRANSIENT = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})
FIRST_WAIT, LONGEST_WAIT = 0.25, 15
LONGEST_REPLY = 1 << 20
"""Bytes."""
DOUBLINGS = 2
"""How often a reply that ran into `max_tokens` is asked for again with twice as many."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0, lt=1 << 31)
    completion_tokens: int = Field(0, ge=0, lt=1 << 31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _NoReplyError(Exception):
    def __init__(self, cause: str, *, transient: bool, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.transient, self.retry_after = transient, retry_after


class ChatClient:
    def __init__(self, name: str, config: VisionModel) -> None:
        self._name, self._config = name, config
        self._pool = http_pool(config.ca_file)
        self._limit_field = "max_tokens"
        self._down = False
        """An outage has outlasted one page's time, so each page now tries once and does not wait."""

    def ask(self, prompt: str, image: bytes, deadline: float, usage: ModelUsage) -> str | None:
        """Returns the reply, or None with the cause in `usage.failure`. Retries until `deadline` at the latest."""
        limit, wait = self._config.max_tokens, FIRST_WAIT
        while (seconds := deadline - time.monotonic()) > 0:
            try:
                completion = self._post(prompt, image, limit, seconds)
            except _NoReplyError as error:
                pause = max(wait, error.retry_after)
                if not error.transient or self._down or time.monotonic() + pause >= deadline:
                    self._give_up(usage, str(error), down=error.transient)
                    return None
                if wait == FIRST_WAIT:
                    log.warning("The model %s %s. Trying again for up to %d seconds.", self._name, error, seconds)
                time.sleep(pause)
                wait = min(2 * wait, LONGEST_WAIT)
                continue
            self._down, choice, counted = False, completion.choices[0], completion.usage or _Usage()
            usage.calls += 1
            usage.input_tokens += counted.prompt_tokens
            usage.output_tokens += counted.completion_tokens
            if choice.finish_reason in ("stop", None) and choice.message.content is not None:
                return choice.message.content
            if choice.finish_reason != "length" or limit >= self._config.max_tokens << DOUBLINGS:
                self._give_up(usage, f"did not finish its reply ({str(choice.finish_reason)[:40]})")
                return None
            limit *= 2
        usage.failure = usage.failure or "had no time left for this page"
        return None

    def _give_up(self, usage: ModelUsage, cause: str, *, down: bool = False) -> None:
        if not self._down and not usage.failure:
            log.warning("The model %s %s. The local reading stands.", self._name, cause)
        self._down, usage.failure = down, cause

    def _post(self, prompt: str, image: bytes, limit: int, seconds: float) -> _Completion:
        config = self._config
        headers = {"Content-Type": "application/json"}
        if config.api_key_env:
            if not (key := os.environ.get(config.api_key_env, "").strip()):
                raise _NoReplyError(f"needs its key in {config.api_key_env}, which is not set", transient=False)
            headers["Authorization"] = f"Bearer {key}"
        address = f"data:image/{'png' if image[1:4] == b'PNG' else 'jpeg'};base64,{base64.b64encode(image).decode()}"
        content = [{"type": "image_url", "image_url": {"url": address}}, {"type": "text", "text": prompt}]
        body: dict[str, Any] = {"model": config.model, "messages": [{"role": "user", "content": content}]}
        body |= {self._limit_field: limit} | ({"temperature": 0} if self._limit_field == "max_tokens" else {})
        try:
            with self._pool.request(
                "POST",
                f"{config.url.rstrip('/')}/chat/completions",
                body=json.dumps(body),
                headers=headers,
                timeout=urllib3.Timeout(connect=min(5, seconds), total=seconds),
                retries=False,
                preload_content=False,
            ) as response:
                data = response.read(LONGEST_REPLY)
        except urllib3.exceptions.HTTPError as error:
            transient = not isinstance(error, urllib3.exceptions.SSLError)
            raise _NoReplyError(f"does not answer ({type(error).__name__})", transient=transient) from error
        if response.status == 400 and b"max_completion_tokens" in data and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"  # OpenAI's reasoning models take only this, and no temperature.
            return self._post(prompt, image, limit, seconds)
        if response.status != 200:
            retry_after = 0.0
            with suppress(urllib3.exceptions.InvalidHeader):
                retry_after = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
            # The body is left out: a server may echo the key in it.
            cause = f"answers with status {response.status}"
            raise _NoReplyError(cause, transient=response.status in TRANSIENT, retry_after=retry_after)
        try:
            return _Completion.model_validate_json(data)
        except ValidationError as error:
            raise _NoReplyError("sent no whole chat completion", transient=True) from error


_clients: dict[tuple[str, str], ChatClient] = {}


def connect(name: str, config: VisionModel) -> ChatClient:
    """Returns this process's client for the model, so that connections and outage state are shared between pages."""
    key = name, config.model_dump_json()
    if key not in _clients:
        _clients[key] = ChatClient(name, config)
    return _clients[key]
