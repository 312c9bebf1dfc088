"""Raw bytes in MinIO or S3."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast

import urllib3
from minio import Minio
from minio.credentials.providers import IamAwsProvider, Provider, StaticProvider
from minio.error import MinioException, S3Error

from crossdock.config.cluster import Bucket
from crossdock.payload import IN_MEMORY_BYTES, Payload
from crossdock.raw import RawStore

PART_BYTES = 16 * 1024 * 1024


class RawBucket(RawStore):
    def __init__(self, settings: Bucket) -> None:
        self._bucket = settings.bucket
        credentials: Provider = (
            StaticProvider(settings.access_key.reveal(), settings.secret_key.reveal())
            if settings.access_key and settings.secret_key
            else IamAwsProvider(http_client=urllib3.PoolManager(timeout=3, retries=1))
        )
        # The client's own defaults wait five minutes, five times over. A sender should hear 503 long before.
        http = urllib3.PoolManager(
            maxsize=16,
            timeout=urllib3.Timeout(connect=3, read=30),
            retries=urllib3.Retry(total=2, backoff_factor=0.1, status_forcelist=(500, 502, 503, 504)),
            ca_certs=str(settings.ca) if settings.ca else None,
        )
        self._client = Minio(
            endpoint=settings.url.unicode_string().split("/")[2],
            secure=settings.url.scheme == "https",
            region=settings.region,
            credentials=credentials,
            http_client=http,
        )

    def put(self, payload: Payload) -> bool:
        with self._as_os_errors():
            try:
                self._client.stat_object(bucket_name=self._bucket, object_name=payload.sha256)
                return False
            except S3Error as error:
                if error.code not in ("NoSuchKey", "NoSuchBucket"):
                    raise
            try:
                self._upload(payload)
            except S3Error as error:
                if error.code != "NoSuchBucket":
                    raise
                with suppress(S3Error):  # another process may be making it too
                    self._client.make_bucket(bucket_name=self._bucket)
                self._upload(payload)
            return True

    def open(self, sha256: str) -> IO[bytes]:
        """A local copy, so that a slow reader holds no connection open."""
        copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (the caller closes it)
        with self._as_os_errors(), self._client.get_object(bucket_name=self._bucket, object_name=sha256) as response:
            shutil.copyfileobj(response, copy)
        copy.seek(0)
        return copy

    def delete(self, sha256: str) -> None:
        with self._as_os_errors():
            self._client.remove_object(bucket_name=self._bucket, object_name=sha256)

    def _upload(self, payload: Payload) -> None:
        data = cast(BinaryIO, payload.rewound())
        self._client.put_object(
            bucket_name=self._bucket, object_name=payload.sha256, data=data, length=payload.size, part_size=PART_BYTES
        )

    @contextmanager
    def _as_os_errors(self) -> Iterator[None]:
        try:
            yield
        except S3Error as error:
            kind = FileNotFoundError if error.code in ("NoSuchKey", "NoSuchBucket") else OSError
            raise kind(f"bucket {self._bucket}: {error.code}: {error.message}") from None
        except (MinioException, urllib3.exceptions.HTTPError, ValueError) as error:
            raise OSError(f"bucket {self._bucket} cannot be reached: {type(error).__name__}") from None
