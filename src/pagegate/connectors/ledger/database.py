"""Opening the ledger, on SQLite or PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

MIGRATIONS = Path(__file__).with_name("migrations")
WRITER_LOCK = 0x70616765
LOCK_SECONDS = 60


class Ledger:
    """Any number of processes may read and write. Writers take turns."""

    def __init__(self, url: str | URL) -> None:
        try:
            url = make_url(url)
        except (ArgumentError, ValueError) as error:
            raise PagegateError("PAGEGATE_LEDGER_URL is not a URL.") from error
        if url.drivername == "postgres":  # as hosted databases spell it
            url = url.set(drivername="postgresql")
        if url.get_backend_name() not in ("sqlite", "postgresql"):
            raise PagegateError("PAGEGATE_LEDGER_URL must start with sqlite:/// or postgresql://.")
        self.is_sqlite = url.get_backend_name() == "sqlite"
        options = {"isolation_level": None, "timeout": LOCK_SECONDS} if self.is_sqlite else {"connect_timeout": 10}
        self.engine = create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
        self._migrate()

    @classmethod
    def configured(cls, settings: Settings) -> "Ledger":
        if settings.ledger_url is None:
            raise PagegateError(
                "PAGEGATE_LEDGER_URL is not set. After `pagegate up --dir DIR`, load its settings with: "
                "set -a; . DIR/env; set +a. For the output of `pagegate parse`, name its folder with --dir."
            )
        return cls(settings.ledger_url.get_secret_value())

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            where = self.engine.url.set(query={}).render_as_string()
            raise PagegateError(f"The ledger at {where} failed: {str(error.orig).splitlines()[0]}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.reading() as connection:
            if self.is_sqlite:  # Purged names and notes must not linger in the file's free space.
                connection.execute(text("PRAGMA secure_delete=ON"))
            connection.execute(
                text("BEGIN IMMEDIATE") if self.is_sqlite else select(func.pg_advisory_xact_lock(WRITER_LOCK))
            )
            yield connection
            connection.commit()

    def truncate_log(self) -> None:
        """Empties SQLite's write-ahead log, which would still hold the rows that a purge has deleted."""
        with self.reading() as connection:
            if self.is_sqlite:
                connection.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))

    def _migrate(self) -> None:
        """Applies pending migrations.

        Their file names start with the revision, so a current ledger need not load Alembic.
        """
        newest = max(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.reading() as connection:
            made = inspect(connection).has_table("alembic_version")
            found = connection.scalar(text("SELECT version_num FROM alembic_version")) if made else None
            if self.is_sqlite and not made:
                connection.execute(text("PRAGMA journal_mode=WAL"))
        if found and found > newest:
            raise PagegateError(f"The ledger is at revision {found}, which is newer than this pagegate. Upgrade it.")
        if found != newest:
            from alembic import command, config

            with self.writing() as connection:
                alembic = config.Config(attributes={"connection": connection})
                alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(alembic, "head")
