"""The folder that all workspaces share, and its notes of which files Faultgraph wrote.

A header can't tell those from a user's own: a retest list looks like a wire list, and becomes a
log once it is filled in. So a file is ours for as long as its checksum is unchanged.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """What all workspaces share: Neo4j's jars, any installed Java, and outputs' checksums."""
    return Path(os.environ.get("FAULTGRAPH_CACHE") or platformdirs.user_cache_dir("faultgraph"))


def note_as_ours(file: Path) -> None:
    """So that a later output may replace it."""
    # Unnoted, it is only refused the next time, which loses nothing.
    with suppress(OSError):
        note = _note(file)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def is_ours(file: Path) -> bool:
    """Whether it is an output as Faultgraph left it."""
    return _note(file).exists()


def _note(file: Path) -> Path:
    with file.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    return cache_folder() / "outputs" / checksum[:2] / checksum
