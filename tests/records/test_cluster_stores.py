"""What is particular to PostgreSQL and to a bucket."""

import asyncio
import json
import socket
import time
from contextlib import closing
from unittest.mock import patch

import pytest
from aiohttp import web
from minio import MinioAdmin
from minio.credentials import StaticProvider
from sqlalchemy import text
from sqlalchemy.exc import DataError, DBAPIError, OperationalError

from activities.answers import Answers
from crossdock.config.cluster import Bucket
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.raw.bucket import PART_BYTES, RawBucket
from crossdock.records import deliveries
from crossdock.records.bulk import insert_all
from crossdock.records.deliveries import Job
from crossdock.records.found import found_page
from crossdock.records.schema import identifiers
from crossdock.records.search import Search
from crossdock.sending import issuing
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.loopback import on_loopback
from crossdock.simulation.ports import free_listen
from edge.gateway import Gateway
from tests.harness import Unattended, partner


@pytest.fixture
def on_postgres(tmp_path, cluster):
    site = Unattended(tmp_path / "site", stores={"records": cluster[0].new_database()})
    yield site
    site.site.close()


async def test_postgresql_reports_a_fault_in_the_data_as_one(on_postgres):
    with pytest.raises(DBAPIError) as raised:
        await on_postgres.site.records.write(lambda connection: connection.execute(text("SELECT 'x'::integer")))

    assert isinstance(raised.value, DataError)


def test_a_long_statement_is_not_held_back_for_the_servers_acknowledgement(on_postgres):
    def no_delay(connection):
        return connection.connection.driver_connection._usock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

    assert on_postgres.site.records.write_now(no_delay)


async def test_an_error_of_postgresql_holds_nothing_of_a_document(on_postgres):
    twice = [{"value": "invoice-4711", "document": "d"}] * 2

    with pytest.raises(DBAPIError) as raised:
        await on_postgres.site.records.write(insert_all, identifiers, twice)

    assert "invoice-4711" not in str(raised.value)


async def test_a_database_password_that_cannot_be_read_for_a_moment_is_an_outage(tmp_path, cluster):
    records, password = cluster[0].new_database(), tmp_path / "password"
    password.write_text(records["password"])
    with closing(
        Unattended(tmp_path / "site", stores={"records": records | {"password": {"file": password}}}).site
    ) as site:
        password.write_text("")

        with pytest.raises((OSError, DBAPIError)):  # a second connection is made, since the first is in use
            site.records.read_now(lambda _: site.records.read_now(deliveries.find, ""))


async def test_an_edge_whose_bucket_is_down_is_not_ready(tmp_path, temporal):
    nobody = {"url": f"http://{free_listen()['http']}", "access_key": "a", "secret_key": "b"}
    with closing(Unattended(tmp_path / "site", stores={"raw": nobody}).site) as site:
        assert not await Gateway(site, temporal).is_ready()


async def test_postgresql_reports_an_outage_as_one(on_postgres):
    cut_off = text("SELECT pg_terminate_backend(pg_backend_pid())")

    with pytest.raises(DBAPIError) as raised:
        await on_postgres.site.records.write(lambda connection: connection.execute(cut_off))

    assert isinstance(raised.value, OperationalError)


async def test_two_files_of_a_van_are_acknowledged_side_by_side(on_postgres):
    on_postgres.reconfigure(partners={"abcd": partner(carries="wxyz"), "wxyz": partner("02/WXYZ")})
    with patch.object(Answers, "acknowledge"):
        for number, senders in enumerate([("02/ABCD", "02/WXYZ"), ("02/WXYZ", "02/ABCD")]):
            await on_postgres.deliver(b"".join(interchange([freight_invoice(f"I{number}")], sender=s) for s in senders))
    issue = issuing.issue

    def slowly(*arguments):
        time.sleep(0.3)
        return issue(*arguments)

    with patch.object(issuing, "issue", slowly):
        await asyncio.gather(*(Answers(on_postgres.site).acknowledge(Job(name, name)) for name in ("d1", "d2")))

    assert [len(await on_postgres.mailbox(key)) for key in ("abcd", "wxyz")] == [2, 2]


async def test_a_servers_own_defaults_weaken_no_write(tmp_path, cluster):
    records = cluster[0].new_database()
    lax = {"synchronous_commit": "off", "default_transaction_isolation": "serializable", "client_encoding": "LATIN1"}
    for name, value in lax.items():
        cluster[0].sql(f"ALTER DATABASE {records['database']} SET {name} = '{value}'")
    asked = text("SELECT current_setting('synchronous_commit'), current_setting('transaction_isolation'), 'Łódź'")

    with closing(Unattended(tmp_path / "site", stores={"records": records}).site) as site:
        found = await site.records.write(lambda connection: connection.execute(asked).one())

    assert found == ("on", "read committed", "Łódź")


async def test_a_database_that_cannot_hold_every_character_is_refused(tmp_path, cluster):
    cluster[0].sql("CREATE DATABASE narrow ENCODING LATIN1 TEMPLATE template0")

    with pytest.raises(CrossdockError, match="ENCODING UTF8"):
        Unattended(tmp_path / "site", stores={"records": cluster[0].new_database() | {"database": "narrow"}})


async def test_a_buckets_key_is_read_again_when_its_file_changes(tmp_path, cluster):
    settings, file = cluster[1].new_bucket(), tmp_path / "secret"
    file.write_text("the-old-one")
    bucket = RawBucket(Bucket.model_validate(settings | {"secret_key": {"file": file}}))
    with Payload.of(b"bytes") as payload:
        for written, complaint in (("the-old-one", "SignatureDoesNotMatch"), ("", "is empty")):
            file.write_text(written)
            with pytest.raises(OSError, match=complaint):
                bucket.put(payload)
        file.write_text(settings["secret_key"])

        assert [bucket.put(payload), bucket.put(payload)] == [True, False]


async def test_keys_that_may_only_get_put_delete_and_list_need_no_region(tmp_path, cluster):
    settings, policy = cluster[1].new_bucket(), tmp_path / "policy.json"
    name, actions = settings["bucket"], ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:ListBucket"]
    statement = {"Effect": "Allow", "Action": actions, "Resource": [f"arn:aws:s3:::{name}*"]}
    policy.write_text(json.dumps({"Version": "2012-10-17", "Statement": [statement]}))
    root = StaticProvider("crossdock", settings["secret_key"])
    admin = MinioAdmin(endpoint=cluster[1].address, credentials=root, secure=False)
    admin.user_add(name, "a-secret-key")
    admin.policy_add(name, str(policy))
    admin.policy_set(name, user=name)
    with Payload.of(b"the first") as payload:
        RawBucket(Bucket.model_validate(settings)).put(payload)  # which makes the bucket

    bucket = RawBucket(Bucket.model_validate(settings | {"access_key": name, "secret_key": "a-secret-key"}))
    with Payload.of(b"bytes") as payload:
        assert (bucket.put(payload), bucket.read(payload.sha256)) == (True, b"bytes")
        bucket.delete(payload.sha256)


async def test_a_bucket_whose_location_is_denied_is_signed_for_the_region_that_it_names():
    async def s3(request):
        if "location" in request.query:
            return web.Response(status=403, body=b"<Error><Code>AccessDenied</Code></Error>", content_type=xml)
        is_signed_for_it = "/eu-west-2/s3/" in request.headers.get("Authorization", "")
        return web.Response(status=204 if is_signed_for_it else 403, headers={"x-amz-bucket-region": "eu-west-2"})

    app, xml = web.Application(), "application/xml"
    app.router.add_route("*", "/{path:.*}", s3)
    async with on_loopback(app) as url:
        bucket = RawBucket(Bucket.model_validate({"url": url, "access_key": "a", "secret_key": "b"}))
        assert await asyncio.to_thread(bucket.delete, "name") is None


async def test_an_upload_whose_failure_comes_inside_a_200_is_no_success():
    async def s3(request):
        await request.read()
        if request.method == "POST":
            begun, failed = "<Result><UploadId>1</UploadId></Result>", "<Error><Code>InternalError</Code></Error>"
            return web.Response(text=begun if "uploads" in request.query else failed)
        return web.Response(status=404 if request.method == "HEAD" else 200, headers={"ETag": "part"})

    app = web.Application(client_max_size=0)
    app.router.add_route("*", "/{path:.*}", s3)
    async with on_loopback(app) as url:
        bucket = RawBucket(Bucket(url=url, region="us-east-1", access_key="a", secret_key="b"))
        with Payload.of(bytes(PART_BYTES + 1)) as payload, pytest.raises(OSError, match="did not join"):
            await asyncio.to_thread(bucket.put, payload)


def test_a_bucket_named_in_the_url_is_not_passed_over():
    with pytest.raises(CrossdockError, match="names only the server"):
        RawBucket(Bucket(url="http://127.0.0.1:9/edi", access_key="a", secret_key="b"))


async def test_a_role_that_may_only_make_tables_runs_a_site_and_searches_it(tmp_path, cluster):
    postgres, records = cluster[0], cluster[0].new_database()
    postgres.sql("CREATE ROLE tables_only LOGIN PASSWORD 'its-own'")
    with closing(Unattended(tmp_path / "owner", stores={"records": records}).site) as site:
        assert site.records.read_now(
            lambda connection: connection.scalar(text("SELECT to_regclass('search_trigrams')"))
        )
        emptied = "DROP SCHEMA public CASCADE", "CREATE SCHEMA public", "GRANT ALL ON SCHEMA public TO tables_only"
        await site.records.write(lambda connection: [connection.execute(text(one)) for one in emptied])

    limited = Unattended(
        tmp_path / "site", stores={"records": records | {"username": "tables_only", "password": "its-own"}}
    )
    with closing(limited.site) as site:
        await limited.deliver(interchange([freight_invoice("INV-4471")]))

        assert [one.number for one in site.records.read_now(found_page, Search(search="447"), limit=9)] == ["INV-4471"]
