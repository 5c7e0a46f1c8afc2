"""Amazon MSK's IAM access control: SASL OAUTHBEARER, with a presigned AWS request as the token."""

import os
import re
from functools import partial
from importlib.util import find_spec
from typing import Any

from pagegate.schemas.base import PagegateError

BROKER_REGION = re.compile(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com")


def iam_login(bootstrap: str) -> dict[str, Any]:
    """Returns the client's settings. It asks for a new token before the last one ends."""
    if find_spec("aws_msk_iam_sasl_signer") is None:
        raise PagegateError('PAGEGATE_KAFKA_SASL_MECHANISM=AWS_MSK_IAM needs: pip install "pagegate[msk]"')
    named = BROKER_REGION.search(bootstrap)
    if not (region := named[1] if named else os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")):
        raise PagegateError("The brokers' names do not tell the cluster's region. Set AWS_REGION.")
    _token(region)  # A client without a token would only time out, and not say why.
    return {"sasl.mechanism": "OAUTHBEARER", "oauth_cb": partial(_token, region)}


def _token(region: str, _config: str | None = None) -> tuple[str, float]:
    """Returns the token, and its end in seconds since 1970."""
    from aws_msk_iam_sasl_signer import MSKAuthTokenProvider

    try:
        token, milliseconds = MSKAuthTokenProvider.generate_auth_token(region)
    except Exception as error:  # botocore's errors, or an AttributeError where it has found no credentials
        why = "none were found" if isinstance(error, AttributeError) else error
        raise PagegateError(f"MSK's IAM needs AWS credentials, such as the role of the pod: {why}.") from error
    return token, milliseconds / 1000
