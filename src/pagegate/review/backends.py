"""Choosing the backend that a command works on."""

from pathlib import Path

from pagegate.review.backend import ReviewBackend
from pagegate.schemas.policy import load_policy
from pagegate.settings import Settings


def open_backend(folder: Path | None, policy: Path | None) -> ReviewBackend:
    """On the output of `parse`, or else on the stream that the environment names."""
    if folder:
        from pagegate.review.folder_backend import FolderBackend

        return FolderBackend(Settings(), load_policy(policy), folder)
    from pagegate.review.stream_backend import StreamBackend

    return StreamBackend(Settings(), load_policy(policy))
