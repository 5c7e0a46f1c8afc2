"""How intake and the backends turn a file down."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from pagegate.schemas.reasons import Reason, ReasonCode

CUT_OFF = "The file stops before its end, as after an interrupted transfer. Send it again."
NEEDS_PASSWORD = "The file needs a password. Send a copy without one."


class RefusedError(Exception):
    def __init__(self, code: ReasonCode, message: str) -> None:
        super().__init__(message)
        self.reason = Reason(code=code, message=message)


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turns what the libraries raise on a damaged file into its refusal. lxml's errors are `SyntaxError`s."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, SyntaxError) as error:
        message = f"The file cannot be opened ({str(error)[:200]}). Export it again."
        raise RefusedError(ReasonCode.DAMAGED_FILE, message) from error
