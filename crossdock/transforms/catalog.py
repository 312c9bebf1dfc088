"""A site's transforms by path, as they were when it was loaded. Each is compiled when it is first used."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from crossdock.errors import CrossdockError
from crossdock.files.site_folder import TRANSFORMS
from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.lookups import Lookups
lazy from crossdock.transforms.transform import Transform


class Transforms:
    def __init__(self, sources: Mapping[str, bytes] | None = None, lookups: Lookups | None = None) -> None:
        self.sources, self._lookups = dict(sources or {}), lookups or Lookups()
        self._compiled: dict[str, Transform] = {}

    @classmethod
    def of_site(cls, root: Path, lookups: Lookups) -> Transforms:
        return cls({name: path.read_bytes() for name, path in transform_files(root).items()}, lookups)

    def __getitem__(self, file: str) -> Transform:
        if file not in self._compiled:
            if file not in self.sources:
                raise CrossdockError(f"the site has no file {file}")
            try:
                source = self.sources[file].decode("utf-8-sig")
            except UnicodeError:
                raise PlacedError(Place(file, 1), "save this file as UTF-8") from None
            self._compiled[file] = Transform(file, source, self._lookups)
        return self._compiled[file]

    def check(self, users: Iterable[object]) -> None:
        """Compiles the `transform` of each that has one."""
        for user in users:
            if file := getattr(user, "transform", None):
                _ = self[file]


def transform_files(root: Path) -> dict[str, Path]:
    found = sorted((root / TRANSFORMS).rglob("*.jsonata"))
    return {path.relative_to(root).as_posix(): path for path in found if not path.name.startswith(".")}
