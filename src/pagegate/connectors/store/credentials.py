"""Where the keys to the object store come from: the settings, or else the chain that AWS's own tools follow."""

import configparser
import os
from urllib.parse import urlsplit

import urllib3
from minio.credentials import providers
from minio.credentials.credentials import Credentials

from pagegate.connectors.http import http_pool
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".api.aws")


class Chain(providers.ChainedProvider):
    def retrieve(self) -> Credentials:
        """Raises `StoreUnavailableError` if there are no credentials.

        The client's own ValueError would look like a bad object key, which is the document's fault.
        """
        try:
            return super().retrieve()
        except (ValueError, KeyError, OSError, configparser.Error, urllib3.exceptions.HTTPError) as error:
            raise StoreUnavailableError(
                f"no credentials for the object store were found ({type(error).__name__}). Set PAGEGATE_S3_ACCESS_KEY "
                "and PAGEGATE_S3_SECRET_KEY, or supply them in one of the ways that docs/deployment.md lists"
            ) from None


def credentials_for(settings: Settings) -> providers.Provider:
    if settings.s3_access_key and settings.s3_secret_key:
        return providers.StaticProvider(settings.s3_access_key, settings.s3_secret_key.get_secret_value())
    if settings.s3_access_key or settings.s3_secret_key:
        raise PagegateError("PAGEGATE_S3_ACCESS_KEY and PAGEGATE_S3_SECRET_KEY go together.")
    local = [providers.EnvAWSProvider(), providers.EnvMinioProvider(), providers.AWSConfigProvider()]
    return Chain([*local, *filter(None, [role_provider(settings)])])


def role_provider(settings: Settings) -> providers.Provider | None:
    """Credentials from a pod's, a container's or an instance's role.

    Unless an endpoint is set, the instance metadata service is asked only for a store on AWS.
    """
    env = os.environ
    if env.get("AWS_WEB_IDENTITY_TOKEN_FILE"):
        endpoint = env.get("AWS_ENDPOINT_URL_STS")
    elif env.get("AWS_CONTAINER_CREDENTIALS_FULL_URI") or env.get("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"):
        endpoint = None
    else:
        endpoint = env.get("AWS_EC2_METADATA_SERVICE_ENDPOINT", "").rstrip("/") or None
        on_aws = (urlsplit(settings.s3_endpoint or "").hostname or "").endswith(AWS_DOMAINS)
        if env.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true" or not (endpoint or on_aws):
            return None
    # A token service that the operator names is as a rule the store's own, as with MinIO.
    return providers.IamAwsProvider(
        custom_endpoint=endpoint, http_client=http_pool(settings.s3_ca_file if endpoint else None)
    )
