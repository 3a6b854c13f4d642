"""Tell the files that Faultgraph wrote from a user's own.

A header can't: a retest list looks like a wire list, and becomes a log once it is filled in. So
each output's checksum is noted, and a file is ours for as long as it is unchanged.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from faultgraph.folders import cache_folder


def note_as_ours(file: Path) -> None:
    # Unnoted, it is only refused the next time, which loses nothing.
    with suppress(OSError):
        note = _note(file)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def is_ours(file: Path) -> bool:
    return _note(file).exists()


def _note(file: Path) -> Path:
    with file.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    return cache_folder() / "outputs" / checksum[:2] / checksum
