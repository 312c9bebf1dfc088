import pytest

from crossdock.credentials import certificates
from tests.as2.parties import key, sections
from tests.command import crossdock
from tests.harness import base_config, json_lines, partner, write_config


def by_subject(done):
    return {finding["subject"]: finding for finding in json_lines(done)}


@pytest.mark.both_stores
async def test_a_sound_site_passes_and_nothing_is_sent(site):
    site.reconfigure(**sections(site.root), alerts={"webhook": {"url": f"{site.audit.url}/alerts"}})
    await site.deliver(b"not EDI")

    done = await site.command("doctor", "--json")

    found = by_subject(done)
    assert {finding["state"] for finding in found.values()} == {"ok"}, found
    assert {"secrets", "records", "raw store", "clock", "workers", "AS2 keys", "destinations.audit"} <= found.keys()
    assert (done.returncode, [call for call in site.audit.calls if call.path != "/alerts"]) == (0, [])


async def test_each_fault_is_named_with_what_to_do(tmp_path, temporal):
    config = base_config() | sections(tmp_path, routes=[{"document": "210", "spec": "x12/none"}])
    certificates.save(tmp_path / "keys/abcd.crt", [key("ABCD", age=400).certificate])
    certificates.save(tmp_path / "keys/as2.pem", [key("SHIPPER", days=5)])
    closed = config["listen"]["http"]
    config["listen"]["console"] = "0.0.0.0:4081"
    config["temporal"] = {"address": temporal.service_client.config.target_host, "namespace": temporal.namespace}
    config["stores"] = {
        "records": {"address": closed},
        "raw": {"url": f"http://{closed}", "access_key": "a", "secret_key": "hush-hush"},
    }
    config["partners"]["wxyz"] = partner("02/WXYZ", inbound={"webhook": {"secrets": [{"env": "NOT_SET"}]}}, routes=[])
    config["destinations"] = {
        "hook": {"type": "webhook", "url": f"http://{closed}/hush-hush"},
        "drop": {"type": "sftp", "host": "127.0.0.1", "port": closed.split(":")[1], "username": "u", "password": "p"},
        "tool": {"type": "script", "command": "./missing"},
        "disk": {"type": "folder", "path": "crossdock.yaml/out"},
    }
    write_config(tmp_path, config)

    done = crossdock("doctor", "--json", "--site", tmp_path)

    faults = {subject: one["state"] for subject, one in by_subject(done).items() if one["advice"]}
    failed = ["records", "raw store", "workers", "AS2 certificates of abcd", "partners.wxyz.inbound.webhook.secrets.0"]
    assert faults == {
        "listen.console": "warning",
        **dict.fromkeys([*failed, *(f"destinations.{name}" for name in config["destinations"])], "failed"),
        **dict.fromkeys(["AS2 keys", "alerts", "partners.abcd.routes"], "warning"),
    }
    assert (done.returncode, b"hush-hush" in done.stdout) == (1, False)


def test_a_configuration_that_does_not_load_is_the_only_finding(tmp_path):
    write_config(tmp_path, base_config() | {"limts": {}})

    done = crossdock("doctor", "--site", tmp_path)

    assert (done.returncode, len(done.stdout.splitlines())) == (1, 2)
    assert b"did you mean `limits`" in done.stdout
