"""The base classes of all models and errors."""

import gc
import operator
from typing import Self

from pydantic import BaseModel, ConfigDict

SCHEMA_VERSION = 1

is_absent = operator.not_
"""For `Field(exclude_if=...)`, on a field that most documents lack: their JSON then does not mention it."""


class PagegateError(Exception):
    """A fault that the user can mend. Its message says how, and commands print it without a traceback."""


class Model(BaseModel):
    # Validators are built on first use, so a command pays only for the models that it touches.
    model_config = ConfigDict(defer_build=True)

    def encode(self) -> bytes:
        """As JSON."""
        return self.__pydantic_serializer__.to_json(self)

    @classmethod
    def decode(cls, data: bytes | str) -> Self:
        """From JSON. Looking for cycles among a long document's million new objects would take most of the time."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return cls._from_json(data.encode() if isinstance(data, str) else data)
        finally:
            if collecting:
                gc.enable()

    @classmethod
    def _from_json(cls, data: bytes) -> Self:
        return cls.model_validate_json(data)


class BlobRef(Model):
    """An object in the store."""

    key: str
    sha256: str | None = None
    size: int | None = None
    bucket: str | None = None
    """Null means pagegate's own bucket, or the `artifacts` folder of a `parse` output."""
