"""Raw bytes in MinIO or S3."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast
from xml.etree.ElementTree import ParseError

import urllib3
from minio import Minio
from minio.credentials.credentials import Credentials
from minio.credentials.providers import IamAwsProvider, Provider
from minio.error import MinioException, S3Error

from crossdock.config.cluster import Bucket
from crossdock.config.values import Secret, SecretError
from crossdock.errors import CrossdockError
from crossdock.files.payload import IN_MEMORY_BYTES, Payload
from crossdock.raw import RawStore

PART_BYTES = 16 * 1024 * 1024
DEFAULT_REGION = "us-east-1"
ABSENT = ("NoSuchKey", "NoSuchBucket")


class _Keys(Provider):
    """Read for each request, so that they can be rotated."""

    def __init__(self, access_key: Secret, secret_key: Secret) -> None:
        self._access_key, self._secret_key = access_key, secret_key
        self.retrieve()  # one that is missing should stop the start

    def retrieve(self) -> Credentials:
        return Credentials(self._access_key.reveal(), self._secret_key.reveal())


class _Client(Minio):
    """With no region given, minio asks for the bucket's location, which takes a permission of its own."""

    def _get_region(self, bucket_name: str | None = None) -> str:
        try:
            return super()._get_region(bucket_name)
        except S3Error as error:
            if error.code != "AccessDenied" or not bucket_name:
                raise
        # S3 names the region to anyone who asks after the bucket, even as it refuses them.
        url = self._base_url.build(method="HEAD", region=DEFAULT_REGION, bucket_name=bucket_name)
        answer = self._http.request("HEAD", url.geturl(), redirect=False)
        return self._region_map.setdefault(bucket_name, answer.headers.get("x-amz-bucket-region") or DEFAULT_REGION)


class RawBucket(RawStore):
    def __init__(self, settings: Bucket) -> None:
        url, self._bucket = settings.url, settings.bucket
        if url.path != "/" or url.username:
            raise CrossdockError(
                "stores.raw.url names only the server: the bucket and the keys have their own settings"
            )
        credentials = (
            _Keys(settings.access_key, settings.secret_key)
            if settings.access_key and settings.secret_key
            else IamAwsProvider(http_client=urllib3.PoolManager(timeout=3, retries=1))
        )
        # The client's own defaults wait five minutes, five times over. A sender should hear 503 long before.
        http = urllib3.PoolManager(
            maxsize=32,  # as many as asyncio has threads
            timeout=urllib3.Timeout(connect=3, read=30),
            retries=urllib3.Retry(total=2, backoff_factor=0.1, status_forcelist=(500, 502, 503, 504)),
            ca_certs=str(settings.ca) if settings.ca else None,
        )
        self._client = _Client(
            endpoint=f"{url.host}:{url.port}",
            secure=url.scheme == "https",
            region=settings.region,
            credentials=credentials,
            http_client=http,
        )

    def put(self, payload: Payload) -> bool:
        if self._has(payload.sha256):
            return False
        try:
            self._upload(payload)
        except FileNotFoundError:
            with self._as_os_errors(), suppress(S3Error):  # another process may be making it too
                self._client.make_bucket(bucket_name=self._bucket)
            self._upload(payload)
        # S3 can report in the body of a 200 that it failed to join the parts, and the client takes that for success.
        if payload.size > PART_BYTES and not self._has(payload.sha256):
            raise OSError(f"bucket {self._bucket} took the parts of {payload.sha256}, and did not join them")
        return True

    def open(self, sha256: str) -> IO[bytes]:
        """A local copy, so that a slow reader holds no connection open."""
        copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (the caller closes it)
        with self._as_os_errors(), self._client.get_object(bucket_name=self._bucket, object_name=sha256) as response:
            shutil.copyfileobj(response, copy)
        copy.seek(0)
        return copy

    def delete(self, *hashes: str) -> None:
        with self._as_os_errors():
            for sha256 in hashes:
                self._client.remove_object(bucket_name=self._bucket, object_name=sha256)

    def _has(self, sha256: str) -> bool:
        with suppress(FileNotFoundError), self._as_os_errors():
            self._client.stat_object(bucket_name=self._bucket, object_name=sha256)
            return True
        return False

    def _upload(self, payload: Payload) -> None:
        name, data = payload.sha256, cast(BinaryIO, payload.rewound())
        with self._as_os_errors():
            self._client.put_object(
                bucket_name=self._bucket, object_name=name, data=data, length=payload.size, part_size=PART_BYTES
            )

    @contextmanager
    def _as_os_errors(self) -> Iterator[None]:
        try:
            yield
        except S3Error as error:
            kind = FileNotFoundError if error.code in ABSENT else OSError
            raise kind(f"bucket {self._bucket}: {error.code}: {error.message}") from None
        except SecretError as error:  # its file may be in the middle of being replaced
            raise OSError(str(error)) from None
        except urllib3.exceptions.MaxRetryError as error:
            raise OSError(f"bucket {self._bucket} cannot be reached: {error.reason}") from None
        except (MinioException, urllib3.exceptions.HTTPError, ParseError, ValueError) as error:
            # Their text may quote a request's credentials.
            raise OSError(f"bucket {self._bucket} cannot be used: {type(error).__name__}") from None
