"""django-pyas2 under gunicorn, a worker a core, on SQLite in WAL mode: `FOLDER ADDRESS`."""

import os
import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import include, path
from gunicorn.app.base import BaseApplication

folder, address = Path(sys.argv[1]), sys.argv[2]
options = {"timeout": 30, "init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE"}
settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "pyas2"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "pyas2.db",
            "OPTIONS": options,
            "CONN_MAX_AGE": None,
        }
    },
    MEDIA_ROOT=folder / "media",
)
django.setup()
urlpatterns = [path("pyas2/", include("pyas2.urls"))]


def introduce() -> None:
    from pyas2.models import Organization, Partner, PrivateKey, PublicCertificate

    key = PrivateKey.objects.create(name="ours", key=(folder / "ours.pem").read_bytes(), key_pass="")
    certificate = PublicCertificate.objects.create(
        name="theirs", certificate=(folder / "theirs.crt").read_bytes(), verify_cert=False
    )
    Organization.objects.create(name="Us", as2_name="SHIPPER", encryption_key=key, signature_key=key)
    Partner.objects.create(
        name="Them", as2_name="ABCD", target_url="http://127.0.0.1:9/", signature="sha256", signature_cert=certificate
    )


class Server(BaseApplication):
    def load_config(self) -> None:
        for name, value in {"bind": address, "workers": os.cpu_count(), "loglevel": "warning"}.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return get_wsgi_application()


call_command("migrate", verbosity=0)
introduce()
connections.close_all()
Server().run()
