"""Uploaded files, on disk for as long as the readers need them."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from faultgraph import FaultgraphError
from faultgraph.words import ServerError
from faultgraph_app import text


@contextmanager
def saved(files: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """The files' paths. A mistake in them is shown in place, under their own names."""
    with tempfile.TemporaryDirectory() as folder:
        # A folder each, so that two files of one name don't overwrite each other.
        paths = [Path(folder, str(n), Path(file.name).name) for n, file in enumerate(files)]
        for path, file in zip(paths, files, strict=True):
            path.parent.mkdir()
            path.write_bytes(file.getvalue())
        try:
            yield paths
        except ServerError:
            raise
        except FaultgraphError as error:
            text.problem(as_uploaded(str(error), paths))


def as_uploaded(message: str, paths: Sequence[Path]) -> str:
    for path in paths:
        message = message.replace(f"{path.parent}{os.sep}", "")
    return message
