"""Removing authors' histories from a model, and keeping a project model's key apart from it."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.base.home import lock
from locate.methods.model import NO_AUTHOR
from locate.store import identity
from locate.store.arrays import Arrays
from locate.store.folder import (
    BeingTrained,
    is_model,
    new_version,
    private_folder,
    publish,
    read_manifest,
)
from locate.store.model import StoredModel, open_model, pending_authors

CLUSTERS_AT_ONCE = 250_000


def forget(folder: Path, author: str) -> int:
    """Erase an author's history and bar it from later training. Returns the clusters erased."""
    read_manifest(folder)
    with new_version(folder) as target:
        model = open_model(folder)
        hashes = identity.hash_authors([author], model.key)
        _publish_without(hashes, model, target)
    return _clusters_of(hashes, model)


def forget_in_project_model(folder: Path, authors: Collection[str]) -> int:
    """As `forget`, but also for a model that is untrained or being trained.

    The authors are marked as pending, which hides them from every reader at once. They leave the
    arrays as soon as no training holds the model.
    """
    private = prepare_key(folder)
    model = open_model(folder) if is_model(folder) else None
    hashes = identity.hash_authors(
        list(authors), model.key if model else identity.read_key(private)
    )
    for author in hashes.tolist():
        (private / f"{author}.pending").touch()
    erase_pending(folder)
    return _clusters_of(hashes, model) if model else 0


def erase_pending(folder: Path) -> None:
    private = private_folder(folder)
    if not (private and pending_authors(folder) and is_model(folder)):
        return
    with suppress(BeingTrained), new_version(folder) as target:
        model = open_model(folder)
        hashes = np.array(list(model.pending), np.uint64)
        if identity.among(hashes, model.arrays.array("clusters.keys")).any():
            _publish_without(hashes, model, target)
        for author in model.pending:
            (private / f"{author}.pending").unlink()


def prepare_key(folder: Path) -> Path:
    """The private folder of a project's model, with its key. 0.1.0 kept that among the arrays."""
    private = private_folder(folder)
    assert private
    with lock("locate-keys"):
        if not is_model(folder):
            identity.make_key(private)
        elif inside := identity.key_file(folder / read_manifest(folder).arrays):
            shutil.move(inside, private / identity.KEY_FILE)
    return private


def _clusters_of(hashes: NDArray, model: StoredModel) -> int:
    return int(np.diff(model.knowledge.clusters.spans(np.unique(hashes))).sum())


def _publish_without(hashes: NDArray, model: StoredModel, target: Path) -> None:
    gone, stored = np.union1d(hashes, np.array(list(model.pending), np.uint64)), Arrays(target)
    with stored.appending() as into:
        for block in model.arrays.blocks("clusters", CLUSTERS_AT_ONCE, CLUSTERS_AT_ONCE):
            into.add(clusters=block.where(~identity.among(block.keys, gone)))
    stored.save(forgotten=np.union1d(model.arrays.array("forgotten"), hashes[hashes != NO_AUTHOR]))
    for path in model.arrays.folder.iterdir():
        if not (target / path.name).exists():
            stored.adopt(path)
    changes = {"arrays": target.name, "authors": len(stored.array("clusters.keys"))}
    publish(target.parent, msgspec.structs.replace(model.manifest, **changes))
