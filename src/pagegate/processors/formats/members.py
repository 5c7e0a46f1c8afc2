"""Checks the limits on files nested in a file, and unpacks them as child documents."""

import hashlib
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from pagegate.processors.contract import Context
from pagegate.processors.formats import backend_for, media
from pagegate.processors.formats.backend import Backend, Member
from pagegate.processors.refusal import RefusedError, refusing_damage
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.family import Child
from pagegate.schemas.keys import snapshot_key
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

CONTAINERS = frozenset({media.ZIP, media.MAIL, media.PDF, media.DOCX, media.PPTX, media.XLSX, media.HWPX})
LONGEST_NAME = 400
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass
class UnpackBudget:
    """Adds up members and unpacked bytes at all depths. It uses declared sizes, so a ZIP bomb is never inflated."""

    limits: Limits
    members: int = 0
    size: int = 0

    def count(self, backend: Backend) -> int:
        """Returns the number of direct members. Raises `RefusedError` if the file exceeds a limit."""
        members = list(backend.members())
        self._add(members, backend.unpacked_size(), 0)
        return len(members)

    def _add(self, members: list[Member], own_size: int, depth: int) -> None:
        self.members += len(members)
        self.size += own_size + sum(member.size for member in members)
        self._check(depth + bool(members))
        for member in members:
            if inner := self._open(member):
                self._add(*inner, depth + 1)

    def _check(self, depth: int) -> None:
        limits = self.limits
        if self.size > limits.max_unpacked_megabytes * 2**20:
            raise _too_large(f"unpacks to more than {limits.max_unpacked_megabytes:,g} MB", "max_unpacked_megabytes")
        if self.members > limits.max_members:
            raise _too_large(f"holds more than {limits.max_members:,} files", "max_members")
        if depth > limits.max_nesting:
            raise _too_large(f"holds files within files more than {limits.max_nesting} deep", "max_nesting")

    def _open(self, member: Member) -> tuple[list[Member], int] | None:
        """Returns a nested container's members and unpacked size. A damaged one is skipped, and quarantined later."""
        if media.is_supported(member.name) and member.size <= self.limits.max_megabytes * 2**20:
            with suppress(RefusedError), refusing_damage():
                if (media_type := media.sniff(data := member.read(), member.name)) in CONTAINERS:
                    inner = backend_for(media_type)(data, media_type, self.limits)
                    return list(inner.members()), inner.unpacked_size()
        return None


def _too_large(what: str, limit: str) -> RefusedError:
    return RefusedError(ReasonCode.TOO_LARGE, f"The file {what}. Split it, or raise {limit} in the policy.")


def unpack_members(document: Document, job: Job, context: Context) -> None:
    """Stores each member as its own snapshot and lists it as a child, even one that cannot be unpacked."""
    seen: Counter[str] = Counter()
    for member in context.backend(job).members():
        name = CONTROLS.sub("\ufffd", member.name)[-LONGEST_NAME:]
        seen[name] += 1
        if seen[name] > 1:
            path = PurePosixPath(name)
            name = f"{name.removesuffix(path.suffix)} ({seen[name]}){path.suffix}"
            seen[name] += 1
        if not media.is_supported(name):
            document.skipped_members.append(name)
            continue
        try:
            with refusing_damage():
                data, refusal = member.read(), None
        except RefusedError as error:
            data, refusal = b"", error.reason
        identifier = hashlib.sha256(f"{document.document_id}\0{name}".encode()).hexdigest()[:32]
        blob = context.store.put(snapshot_key(identifier, hashlib.sha256(data).hexdigest()), data)
        document.children.append(Child(document_id=identifier, name=name, blob=blob, refusal=refusal))
