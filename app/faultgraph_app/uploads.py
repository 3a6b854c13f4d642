"""Uploaded files, on disk for as long as the readers need them."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from faultgraph import FaultgraphError


@dataclass(frozen=True)
class Upload:
    """A file as it can be handed to a job's process."""

    name: str
    content: bytes


def taken(files: Sequence[UploadedFile] | UploadedFile | None) -> list[Upload]:
    listed = [files] if isinstance(files, UploadedFile) else files or []
    return [Upload(file.name, file.getvalue()) for file in listed]


@contextmanager
def saved(files: Sequence[Upload]) -> Iterator[list[Path]]:
    """The files' paths. An error in them names them as they were uploaded."""
    with tempfile.TemporaryDirectory() as folder:
        # Side by side, as one file may name another; but apart where two have one name.
        names = [Path(file.name).name for file in files]
        paths = [Path(folder, str(names[:n].count(name)), name) for n, name in enumerate(names)]
        for path, file in zip(paths, files, strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(file.content)
        try:
            yield paths
        except FaultgraphError as error:
            error.message = as_uploaded(error.message, paths)
            raise


def as_uploaded(message: str, paths: Sequence[Path]) -> str:
    for path in paths:
        message = message.replace(f"{path.parent}{os.sep}", "")
    return message
