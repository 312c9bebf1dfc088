"""The raw store that a site's settings ask for."""

from pathlib import Path

from crossdock.config.cluster import Stores
from crossdock.files.site_folder import DATA, RAW
from crossdock.raw import RawStore
from crossdock.raw.folder import RawFolder
from crossdock.raw.pack import RawPack
lazy from crossdock.raw.bucket import RawBucket


def raw_store(root: Path, stores: Stores) -> RawStore:
    if stores.raw:
        return RawBucket(stores.raw)
    # With PostgreSQL the folder may be shared by several machines, which SQLite cannot be.
    return (RawFolder if stores.records else RawPack)(root / DATA / RAW)
