"""The ledger of a `parse` output: a projection of its records and its journal."""

import zlib
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

from sqlalchemy import URL, Connection, exists, or_, select

from pagegate.connectors.adoption import Adoption, result_files
from pagegate.connectors.folder_catalog import FolderCatalog
from pagegate.connectors.journal import Journal
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH, Projection
from pagegate.connectors.ledger.rows import document_id_of, has_row, key
from pagegate.connectors.ledger.tables import State, actions, answers, parts, positions, verdicts
from pagegate.connectors.result_folder import RESULT_FOLDERS
from pagegate.connectors.store.folder import FolderStore
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.catalog import Record
from pagegate.schemas.policy import Policy

JOURNAL, JOURNAL_INODE = "journal", "journal inode"
"""In `positions`, beside a stamp for each file: how far the journal has been read, and which file that was."""


class _ArtifactStore(FolderStore):
    """A store that ignores a reference's bucket, so that a result cannot point it at a file elsewhere."""

    def _path(self, ref: BlobRef) -> Path:
        return super()._path(BlobRef(key=ref.key))


class FolderLedger(Ledger):
    def __init__(self, root: Path, policy: Policy | None = None) -> None:
        if not any((root / name).is_dir() for name in RESULT_FOLDERS):
            raise PagegateError(f"{root} holds no results. Give the folder that `pagegate parse --out` wrote.")
        (root / "review").mkdir(exist_ok=True)
        super().__init__(URL.create("sqlite", database=str(root / "review" / "ledger.sqlite")))
        self.root, self.catalog, self._journal = root, FolderCatalog(root), Journal(root)
        self.store = _ArtifactStore(self.catalog.store.root)
        self._projection = Projection(self.store, self.catalog.read_all, (policy or Policy()).review_sample)
        self.refresh()

    def refresh(self, *, anew: bool = False) -> None:
        """Takes in all that has changed in the folder, and forgets results that a person has deleted."""
        with self.reading() as connection:
            seen = {} if anew else _positions(connection)
        results = self._stamps(result_files(self.root))
        Adoption(self.catalog).adopt(self.root / name for name in results if seen.get(name) != results[name])
        stamps = results | (records := self._stamps(self.catalog.paths()))
        files = (stamps.keys() | seen.keys()) - {JOURNAL, JOURNAL_INODE}
        moved = {name for name in files if stamps.get(name) != seen.get(name)}
        changed = [Record.decode((self.root / name).read_bytes()) for name in moved & records.keys()]
        if stems := {Path(name).stem for name in moved if name.startswith(RESULT_FOLDERS)} - set(map(_stem, changed)):
            changed += [record for record, _ in self.catalog.scan() if _stem(record) in stems]
        with self.writing() as connection:
            for table in () if seen else (verdicts, parts, actions, answers, positions):
                connection.execute(table.delete())
            self._project(connection, [record.document_id for record in changed])
            _set_positions(connection, {name: stamps.get(name) for name in moved})

    def read_journal(self) -> None:
        """Takes in the new actions and their documents, without looking at the others."""
        with self.writing() as connection:
            self._project(connection, [])

    def _project(self, connection: Connection, document_ids: Collection[str]) -> None:
        read, path = _positions(connection, JOURNAL, JOURNAL_INODE), self._journal.path
        inode, size = (path.stat().st_ino >> 1, path.stat().st_size) if path.exists() else (0, 0)
        start = read.get(JOURNAL, 0) if read.get(JOURNAL_INODE) == inode and read.get(JOURNAL, 0) <= size else 0
        lines, touched = self._journal.read(start), set(document_ids)
        while batch := list(islice(lines, BATCH)):
            events, start = [event for event, _ in batch if has_row(event)], batch[-1][1]
            self._projection.write(connection, self._projection.rows(events))
            touched |= set(map(document_id_of, events))
        _set_positions(connection, {JOURNAL: start, JOURNAL_INODE: inode})
        remaining = iter(touched)
        while ids := list(islice(remaining, BATCH)):
            self._projection.write(connection, [], ids)
            self._drop_replaced(connection, ids)

    def _drop_replaced(self, connection: Connection, document_ids: list[str]) -> None:
        """Deletes the rows of results that were parsed again or deleted, unless an action refers to them."""
        row, action = verdicts.c, actions.c
        about = or_(action.arrival_id == row.arrival_id, action.action_id == row.arrival_id)
        acted_on = exists().where(action.document_key == row.document_key, about)
        ours = row.document_key.in_([key(each) for each in document_ids])
        connection.execute(verdicts.delete().where(ours, row.state == State.REPLACED, ~acted_on))
        records = self.catalog.read_all(document_ids)
        deleted = [key(each.document_id) for each in records if not each.versions or self.catalog.is_deleted(each)]
        for table in (verdicts, parts):
            connection.execute(table.delete().where(table.c.document_key.in_(deleted)))

    def _stamps(self, paths: Iterable[Path]) -> dict[str, int]:
        """Maps each file's relative path to a number that changes when the file does."""
        stamps = {}
        for path in paths:
            try:
                status = path.stat()
            except FileNotFoundError:
                continue
            stamp = zlib.crc32(f"{status.st_mtime_ns} {status.st_size} {status.st_ino}".encode())
            stamps[path.relative_to(self.root).as_posix()] = stamp
        return stamps


def _stem(record: Record) -> str | None:
    return record.file.stem if record.file else None


def _positions(connection: Connection, *names: str) -> dict[str, int]:
    query = select(positions.c.topic, positions.c.next_offset)
    return dict(connection.execute(query.where(positions.c.topic.in_(names)) if names else query).all())


def _set_positions(connection: Connection, values: dict[str, int | None]) -> None:
    names = iter(values)
    while batch := list(islice(names, BATCH)):
        connection.execute(positions.delete().where(positions.c.topic.in_(batch)))
    if rows := [{"topic": name, "partition": 0, "next_offset": n} for name, n in values.items() if n is not None]:
        connection.execute(positions.insert(), rows)
