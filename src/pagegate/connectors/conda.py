"""Programs from conda-forge, installed into the user's cache without root."""

import hashlib
import os
from pathlib import Path

from pagegate.schemas.base import PagegateError

_COMPLETE = ".complete"


def cache_folder() -> Path:
    """Returns the folder for what pagegate downloads or compiles. XDG_CACHE_HOME moves it."""
    import platformdirs

    return platformdirs.user_cache_path("pagegate")


def installed(*specs: str) -> Path | None:
    """Returns the prefix that holds these packages, if `install` has finished making it."""
    prefix = _prefix(specs)
    return prefix if (prefix / _COMPLETE).exists() else None


def install(*specs: str) -> Path:
    """Installs packages such as "openjdk=17" on first use, and returns their prefix. Programs are in its bin/."""
    if prefix := installed(*specs):
        return prefix
    import asyncio

    from pagegate.connectors.store.folder import locked

    prefix = _prefix(specs)
    with locked(prefix.with_suffix(".lock")):
        if not installed(*specs):
            try:
                asyncio.run(_install(specs, prefix))
            except Exception as error:  # rattler's errors share no base class
                raise PagegateError(f"Could not install {', '.join(specs)} from conda-forge: {error}") from error
            (prefix / _COMPLETE).touch()
    return prefix


def _prefix(specs: tuple[str, ...]) -> Path:
    return cache_folder() / "conda" / hashlib.sha256(" ".join(sorted(specs)).encode()).hexdigest()[:12]


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=os.isatty(2))
