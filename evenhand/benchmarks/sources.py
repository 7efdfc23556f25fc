"""Pinned data files: used where they are present, downloaded where they are not."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from evenhand.benchmarks.declaration import Dataset
from evenhand.core.errors import InputError
from evenhand.core.records import Item
from evenhand.util.files import read_bytes
from evenhand.util.workspace import data_folder

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    path: str
    """Below the data folder."""
    url: str
    sha256: str | None

    def fetch(self) -> Path:
        target = data_folder() / self.path
        if not target.exists():
            self._download(target)
        return target

    def _download(self, target: Path) -> None:
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(self.url, self.sha256, fname=target.name, path=target.parent)
        except (OSError, ValueError) as error:
            cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
            raise InputError(
                f"can't download {self.url} ({cause}). Check your connection, or save the file "
                f"as {target}, or set EVENHAND_DATA_DIR to a folder that holds {self.path}."
            ) from None


class Provenance:
    """The checksum of each file read, and a note on any that isn't the pinned release."""

    def __init__(self) -> None:
        self.checksums: dict[str, str] = {}
        self.notes: list[str] = []

    def own(self, path: Path) -> Path:
        self.checksums[path.name] = hashlib.sha256(read_bytes(path)).hexdigest()
        return path

    def pinned(self, source: Source) -> Path:
        path = self.own(source.fetch())
        if source.sha256 not in (None, self.checksums[path.name]):
            self.notes.append(
                f"{source.path} differs from the published file, so the figures may not be "
                "comparable with others'. Delete it to download it afresh."
            )
        return path

    def dataset(self, items: list[Item]) -> Dataset:
        return Dataset(items, checksums=self.checksums, notes=self.notes)
