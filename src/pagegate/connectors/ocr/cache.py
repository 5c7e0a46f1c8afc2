"""What is slow to derive from a model, kept on disk so that only the first process pays."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from pagegate.connectors.conda import cache_folder


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    """The bytes that `make` gives. The key names all that they depend on."""
    path = cache_folder() / "compiled" / hashlib.sha256(key.encode()).hexdigest()[:24]
    with suppress(OSError):
        digest, data = (content := path.read_bytes())[:32], content[32:]
        if hashlib.sha256(data).digest() == digest:
            return data
    data = make()
    with suppress(OSError):  # in a read-only container, each process derives its own
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(data).digest() + data)
        Path(file.name).replace(path)
    return data
