"""Uploaded files: kept while their page is open, and on disk while the readers need them."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from faultgraph import FaultgraphError
from faultgraph_app import text

_KEPT = "kept uploads"


@dataclass(frozen=True)
class Upload:
    """A file as it can be handed to a job's process."""

    name: str
    content: bytes


def upload_field(label: str, key: str, *, several: bool = False) -> list[Upload]:
    """A field for files. Streamlit empties one that an error left undrawn, so they are kept."""
    kept: dict[str, list[Upload]] = st.session_state.setdefault(_KEPT, {})

    def keep() -> None:
        kept[key] = taken(st.session_state[key])

    def take_off() -> None:
        kept.pop(key, None)

    shown = st.file_uploader(label, accept_multiple_files=several, key=key, on_change=keep)
    if kept.get(key) and not shown:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.line(f"Still attached: {', '.join(file.name for file in kept[key])}")
            st.button("Take off", f"take off {key}", on_click=take_off)
    return kept.get(key, [])


def forget_all() -> None:
    """As the forms are emptied, or their page is left."""
    st.session_state.pop(_KEPT, None)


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
