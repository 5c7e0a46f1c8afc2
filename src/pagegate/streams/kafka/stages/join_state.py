"""The documents that wait at the join: a worker's own copy of its partitions of the compacted topic.

Every document of a backlog waits here, so the copy is a temporary SQLite file, of which little is in memory.
"""

import sqlite3
import threading
from typing import Any

from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import PageEvent

TABLE = """
CREATE TABLE entry (run TEXT, page INT, part INT, heard REAL, json TEXT, PRIMARY KEY (run, page)) WITHOUT ROWID
"""
"""Page 0 holds the event that opened the run. Any other holds the reference to that page."""


class JoinState:
    def __init__(self) -> None:
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._lock = threading.Lock()
        self._query("PRAGMA journal_mode = OFF")
        self._query(TABLE)

    def put(self, entry: PageEvent, partition: int, heard: float) -> None:
        kept = (entry.content.blob or entry).model_dump_json()
        self._query("REPLACE INTO entry VALUES (?, ?, ?, ?, ?)", entry.run.run_id, entry.page, partition, heard, kept)

    def remove(self, run_id: str, page: int) -> None:
        self._query("DELETE FROM entry WHERE run = ? AND page = ?", run_id, page)

    def has(self, run_id: str, page: int) -> bool:
        return bool(self._query("SELECT 1 FROM entry WHERE run = ? AND page = ?", run_id, page))

    def count(self, run_id: str) -> int:
        return int(self._query("SELECT count(*) FROM entry WHERE run = ? AND page > 0", run_id)[0][0])

    def pages(self, run_id: str) -> dict[int, BlobRef]:
        rows = self._query("SELECT page, json FROM entry WHERE run = ? AND page > 0", run_id)
        return {page: BlobRef.decode(blob) for page, blob in rows}

    def silent_since(self, moment: float, most: int) -> list[tuple[PageEvent, int]]:
        """The opening event and the partition of runs that have had no page since then."""
        silent = "SELECT run FROM entry GROUP BY run HAVING max(heard) < ? LIMIT ?"
        rows = self._query(f"SELECT json, part FROM entry WHERE page = 0 AND run IN ({silent})", moment, most)
        return [(PageEvent.decode(opening), partition) for opening, partition in rows]

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()
