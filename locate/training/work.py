"""The work folder of a training, in which a second try carries on where the first stopped."""

import secrets
import shutil
from collections.abc import Callable
from hashlib import blake2b

import msgspec

from locate.store.arrays import Arrays


def made_once(work: Arrays, kind: str, inputs: object, fill: Callable[[Arrays], None]) -> Arrays:
    """The folder that `fill` makes of these inputs, which appears whole or not at all.

    Once it is there, nothing reads the inputs' files again for it, so they may be deleted.
    """
    digest = blake2b(msgspec.json.encode(inputs), digest_size=8).hexdigest()
    made = work.folder / f"{kind}-{digest}"
    if not made.exists():
        draft = work / f"draft-{secrets.token_hex(8)}"
        try:
            fill(draft)
            draft.folder.rename(made)
        except OSError:
            # A worker that seemed dead may have finished the same step meanwhile.
            if not made.exists():
                raise
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
    return Arrays(made)
