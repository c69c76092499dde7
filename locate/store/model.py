"""Opening a published model."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from locate.methods import counts, density, terms
from locate.methods.familiarity import Familiar
from locate.methods.model import LocationModel
from locate.methods.network import Network, prepare_process
from locate.store import identity
from locate.store.arrays import Arrays
from locate.store.folder import (
    ModelManifest,
    Settings,
    damaged,
    private_folder,
    read_manifest,
)

NETWORKS = ("gate", "terms", "text", "best", "density", "history")
FAMILIAR = "familiar.json"


@dataclass(frozen=True)
class StoredModel:
    manifest: ModelManifest
    arrays: Arrays
    knowledge: LocationModel
    # The sorted fingerprints of the messages it learned from.
    seen: NDArray[np.uint64]
    key: bytes
    # Forgotten authors whose clusters are still in the arrays, and are left out of `knowledge`.
    pending: frozenset[int]

    @property
    def version(self) -> tuple[str, frozenset[int]]:
        return self.manifest.arrays, self.pending


def floor_of(settings: Settings) -> float:
    """What `density.find_peaks` takes to add or to multiply."""
    assert settings.h_km
    if settings.combine != "product":
        return 0
    return density.FLOOR * density.peak_of_one_use(settings.h_km)


def open_model(folder: Path) -> StoredModel:
    """The version published now. Cheap enough to call for every request."""
    while True:
        # Read first, since they stop being pending only after a version without them is published.
        pending = pending_authors(folder)
        name = read_manifest(folder).arrays
        try:
            return _open(folder, name, pending)
        except (FileNotFoundError, ValueError, EOFError) as error:
            if read_manifest(folder).arrays == name:
                raise damaged(folder, error) from None


@lru_cache(4)
def _open(folder: Path, name: str, pending: frozenset[int]) -> StoredModel:
    prepare_process()
    manifest, arrays = read_manifest(folder), Arrays(folder / name)
    names = [*NETWORKS, *["mentions"] * arrays.path("net-mentions.inner").exists()]
    networks = {name: arrays.load(Network, f"net-{name}") for name in names}
    tables = {name: arrays.table(name) for name in ("modes", "accents", "maps", "clusters")}
    if pending:
        gone = np.isin(tables["clusters"].keys, np.array(list(pending), np.uint64))
        tables["clusters"] = tables["clusters"].where(~gone)
    key = identity.read_key(private_folder(folder), arrays.folder, check=manifest.key_check)
    knowledge = LocationModel(
        arrays.atlas(),
        **tables,
        networks=networks,
        gazetteer=bool(manifest.gazetteer),
        familiar=_familiar(arrays),
        floor=floor_of(manifest.settings),
    )
    return StoredModel(manifest, arrays, knowledge, arrays.array("seen"), key, pending)


def _familiar(arrays: Arrays) -> Familiar:
    if (path := arrays.folder / FAMILIAR).exists():
        return msgspec.json.decode(path.read_bytes(), type=Familiar)
    # Format 1 kept no such figures. Words that were seen once stand for those never seen (Good and
    # Turing), and later posts bring half as many again.
    some = arrays.table("voices").between(
        0, 2**64 // (1 + len(arrays.array("voices.keys")) // 10**6) - 1
    )
    uses = counts.uses(some)[some.keys & terms.KIND_BITS == terms.WORD]
    return Familiar(min(0.9, 1.5 * int((uses == 1).sum() + 1) / int(uses.sum() + 5)))


def pending_authors(folder: Path) -> frozenset[int]:
    """The hashes that `locate.store.erasure` has yet to take out of a project's model."""
    private = private_folder(folder)
    return (
        frozenset(int(path.stem) for path in private.glob("*.pending")) if private else frozenset()
    )
