"""How large a chunk may be, how text is measured, and how text that is too long is cut."""

import math
import re
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pagegate.schemas.base import PagegateError

MAX_TOKENS = 512
"""What most embedding models read."""
TARGET_TOKENS = 192
"""By default a chunk is filled this far. Only a procedure goes on to the limit."""
STRETCH = 1.5
"""How far past that size a paragraph, a list or a table is still kept whole."""
MIN_TOKENS = 32
BREAK = "\n\n"
TOKEN = re.compile(r"[A-Za-z]{1,5}|[А-яЁё]{1,3}|\d{1,2}|\S")
"""What subword tokenizers make one token of, on the cautious side: a Korean or Chinese character counts as one."""
CUTS = tuple(map(re.compile, (r"(?<=[.!?])(?=\s)|(?<=[。！？])|(?=\n)", r"(?<=[;,])(?=\s)", r"(?= )")))
"""Where text is cut, best first: between sentences, between clauses, between words."""


class Encoder(Protocol):
    def encode(self, text: str, /) -> Sized: ...


class Compilable(Protocol):
    def compile(self) -> Encoder: ...


Tokenizer = Encoder | Compilable | Callable[[str], int | Sized] | str | Path
"""A tokenizer object, a function that gives tokens or their count, a tokenizer.json, or a model's name."""


class Size(NamedTuple):
    tokens: float = 0
    """Of the whole text."""
    characters: float = 0
    """Of the body."""

    def plus(self, other: "Size") -> "Size":
        return Size(self.tokens + other.tokens, self.characters + other.characters)

    def minus(self, other: "Size") -> "Size":
        return Size(self.tokens - other.tokens, self.characters - other.characters)

    def share(self, part: float) -> "Size":
        return Size(self.tokens * part, self.characters * part)

    def within(self, limit: "Size") -> bool:
        return self.tokens <= limit.tokens and self.characters <= limit.characters


@dataclass
class Budget:
    limit: Size
    target: Size
    count: Callable[[str], int]
    """Tokens, without those that a tokenizer puts around every text."""

    @classmethod
    def of(cls, max_characters: int | None, max_tokens: int | None, tokenizer: Tokenizer | None) -> "Budget":
        if max_tokens is not None and max_tokens < MIN_TOKENS:
            raise PagegateError(f"A chunk needs at least {MIN_TOKENS} tokens, for its title and its warnings.")
        if max_characters is not None and max_characters < 1:
            raise PagegateError("max_characters must be at least 1.")
        count = _counter(tokenizer)
        special = count("")
        tokens = max_tokens or (math.inf if max_characters and tokenizer is None else MAX_TOKENS)
        # Each line is measured with the break after it, which the last one does not have.
        limit = Size(tokens - special, max_characters + len(BREAK) if max_characters else math.inf)
        target = limit if max_tokens or max_characters else Size(TARGET_TOKENS, math.inf)
        return cls(limit, target, lambda text: count(text) - special)

    def size(self, text: str, *, body: bool = True) -> Size:
        """Of a line with the break after it. No tokenizer makes more than one token of a newline."""
        return Size(self.count(text) + len(BREAK), (len(text) + len(BREAK)) * body) if text else Size()

    def cut(self, text: str, room: Size) -> list[str]:
        """The text in pieces that each fit."""
        return [piece.strip("\n ") for piece in self._cut(text, room, 0) if piece.strip()]

    def _cut(self, text: str, room: Size, depth: int) -> Iterator[str]:
        if len(text) < 2 or self.size(text).within(room):
            yield text
            return
        if depth == len(CUTS):
            yield from self._cut(text[: len(text) // 2], room, depth)
            yield from self._cut(text[len(text) // 2 :], room, depth)
            return
        piece, used = "", Size()
        for part in CUTS[depth].split(text):
            size = Size(self.count(part), len(part))
            if piece and not used.plus(size).plus(Size(len(BREAK), len(BREAK))).within(room):
                yield from self._cut(piece, room, depth + 1)
                piece, used = "", Size()
            piece, used = piece + part, used.plus(size)
        yield from self._cut(piece, room, depth + 1)

    def abridge(self, text: str, tokens: float) -> str:
        """The text, or its start and an ellipsis."""
        if self.size(text).tokens <= tokens:
            return text
        room = Size(tokens - self.count(" …"), math.inf)
        return f"{next(self._cut(text, room, len(CUTS) - 1)).strip()} …"


def _counter(tokenizer: Tokenizer | None) -> Callable[[str], int]:
    if tokenizer is None:
        return lambda text: len(TOKEN.findall(text))
    loaded: Any = _load(str(tokenizer)) if isinstance(tokenizer, str | Path) else tokenizer
    loaded = loaded.compile() if type(loaded).__module__ == "tokenizers" and hasattr(loaded, "compile") else loaded
    if type(loaded).__name__ == "CompiledTokenizer":
        # Many a tokenizer.json cuts or pads to its model's length, and would give that length for every text.
        return lambda text: len(loaded.encode(text, truncation=None, padding=None))
    # tiktoken's `encode` raises on a document that mentions one of its special tokens.
    encode = getattr(loaded, "encode_ordinary", None) or getattr(loaded, "encode", loaded)

    def count(text: str) -> int:
        return found if isinstance(found := encode(text), int) else len(found)

    if count("a word " * 300) <= count("a word " * 280):
        raise PagegateError("The tokenizer gives long texts one length. Turn off its truncation and its padding.")
    return count


@cache
def _load(name: str) -> Any:
    try:
        import tokenizers
    except ImportError as error:
        raise PagegateError('A tokenizer given by name needs: pip install "pagegate[tokenizers]"') from error
    from huggingface_hub import hf_hub_download

    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    try:
        local = path.exists() or path.suffix == ".json"
        return tokenizers.Tokenizer.from_file(path if local else hf_hub_download(name, "tokenizer.json")).compile()
    except (OSError, ValueError) as error:
        raise PagegateError(f"{name} is neither a tokenizer.json nor a model that has one: {error}") from error
