import uuid

import pytest
import servers
from sqlalchemy import create_engine, text

from pagegate.connectors.ledger.database import Ledger


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger(request, tmp_path):
    url = f"sqlite:///{tmp_path}/ledger.sqlite"
    if request.param == "postgresql":
        server, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
        with create_engine(f"{server}/postgres", isolation_level="AUTOCOMMIT").connect() as connection:
            connection.execute(text(f"CREATE DATABASE {name}"))
        url = f"{server}/{name}"
    yield (ledger := Ledger(url))
    ledger.engine.dispose()
