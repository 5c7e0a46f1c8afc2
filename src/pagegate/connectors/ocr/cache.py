"""What is slow to derive from a model, kept on disk so that only the first process pays."""

import hashlib
import mmap
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from pagegate.connectors.conda import cache_folder

DIGEST = hashlib.sha256().digest_size


def cached(key: str, make: Callable[[], bytes]) -> memoryview:
    """The bytes that `make` gives, mapped so that processes share them. The key names all that they depend on."""
    path = cache_folder() / "compiled" / hashlib.sha256(key.encode()).hexdigest()[:24]
    with suppress(OSError, ValueError), path.open("rb") as kept:
        content = memoryview(mmap.mmap(kept.fileno(), 0, access=mmap.ACCESS_COPY))
        if hashlib.sha256(content[:-DIGEST]).digest() == content[-DIGEST:]:
            return content[:-DIGEST]
    data = make()
    with suppress(OSError):  # in a read-only container, each process derives its own
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(data + hashlib.sha256(data).digest())
        Path(file.name).replace(path)
    return memoryview(bytearray(data))
