"""Tell the files that Faultgraph wrote from a user's own.

A header can't: a retest list looks like a wire list, and becomes a log once it is filled in. So
each output's checksum is noted, and a file is ours for as long as it is unchanged.
"""

import hashlib
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from faultgraph.folders import cache_folder

# How the outputs of the first release begin. It noted no checksums.
_FIRST_RELEASE_TEXTS = re.compile(
    rb"(run,node,plug,pin,diagnosis,confidence,cause,finding,continuity,insulation,isolation,"
    rb"equipment,p_fault1,p_fault2,p_fault3,p_fault4,serial,model"
    rb"|run,rank,diagnosis,where,action,nodes,confidence,cause,real,kind,evidence,review,"
    rb"runner_up,serial,confirmed,repair,note,state"
    rb"|run,node,plug,pin,equipment,finding,reason,serial"
    rb"|node,plug,pin,state,reason,diagnosis,real,seen"
    rb"|run,diagnosis,confidence,unfamiliar,state,row,moment,time,novelty,gaps,drivers,p_.*,model"
    rb"|<!doctype html>\n(.*\n){2}<meta charset.*\n<meta http-equiv.*\n.*\n<title>Work list: .*)\n"
)
_FIRST_RELEASE_SHEETS = [b"Work list", b"Retest list", b"Not passed", b"Runs"]
_HEAD_BYTES = 65_536


def note_as_ours(file: Path) -> None:
    # Unnoted, it is only refused the next time, which loses nothing.
    with suppress(OSError):
        note = _note(file)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def is_ours(file: Path) -> bool:
    return _note(file).exists() or _is_of_first_release(file)


def _note(file: Path) -> Path:
    with file.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    return cache_folder() / "outputs" / checksum[:2] / checksum


def _is_of_first_release(file: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as workbook:
        with workbook.open("xl/workbook.xml") as index:
            sheets = re.findall(rb'<sheet name="([^"]*)"', index.read(_HEAD_BYTES))
        return sheets == _FIRST_RELEASE_SHEETS
    with file.open("rb") as stream:
        return _FIRST_RELEASE_TEXTS.match(stream.read(_HEAD_BYTES)) is not None
