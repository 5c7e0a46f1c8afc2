"""HTTP connections to the services that the operator named."""

import os
from pathlib import Path

import certifi
import urllib3

TIMEOUT = urllib3.Timeout(connect=5, read=30)
RETRIES = urllib3.Retry(total=2, backoff_factor=0.1, status_forcelist=(500, 502, 503, 504), redirect=False)
"""Enough for a dropped connection. Callers wait out anything longer. A redirect could lead to another host."""


def http_pool(authority: Path | None = None) -> urllib3.PoolManager:
    trusted = authority or os.environ.get("SSL_CERT_FILE") or certifi.where()
    return urllib3.PoolManager(timeout=TIMEOUT, retries=RETRIES, maxsize=8, ca_certs=str(trusted))
