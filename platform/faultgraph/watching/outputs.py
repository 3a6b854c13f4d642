"""The folder of verdicts: `LOG.json` and `LOG.html`, or `LOG.error.txt`."""

import datetime
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from faultgraph.exports import replacing
from faultgraph.json_text import json_text
from faultgraph_schema.wording import readable

# Most file systems take 255 bytes in a name.
_MOST_BYTES = 255 - len(".error.txt")


@dataclass(frozen=True)
class Output:
    """A verdict and its report, as they were left."""

    # Their name, less its ending.
    stem: str
    # The key of the airframe or the run that they are about, and the digest of what was known.
    subject: str
    digest: str
    good: bool


class Outputs:
    def __init__(self, folder: Path, is_good: Callable[[Mapping[str, Any]], bool]) -> None:
        self._is_good = is_good
        self.folder, self._aside = folder, folder / ".outdated"
        self._aside.mkdir(parents=True, exist_ok=True)
        # By the log's name and the subject.
        self.shown, self._put_aside = self._read(folder), self._read(self._aside)

    def take_away(self, log: str) -> None:
        """They wait out of sight, so that those which still hold needn't be made again."""
        (self.folder / f"{_stem(log)}.error.txt").unlink(missing_ok=True)
        for subject, output in self.shown.pop(readable(log), {}).items():
            _move(self.folder / output.stem, self._aside / output.stem, (".json", ".html"))
            self._put_aside[readable(log)][subject] = output

    def bring_back(self, log: str, label: str | None, subject: str, digest: str) -> bool:
        """False unless there is one that still holds."""
        output, stem = self._put_aside[readable(log)].get(subject), _stem(log, label)
        if not (output and output.digest == digest):
            return False
        if not _move(self._aside / output.stem, self.folder / stem, (".html", ".json")):
            return False
        del self._put_aside[readable(log)][subject]
        self.shown[readable(log)][subject] = replace(output, stem=stem)
        return True

    def leave(
        self, log: str, label: str | None, subject: str, verdict: Mapping[str, Any], report: str
    ) -> None:
        self.rewrite(readable(log), Output(_stem(log, label), subject, "", False), verdict, report)

    def rewrite(self, log: str, old: Output, verdict: Mapping[str, Any], report: str) -> None:
        """The JSON comes last, so its report is there when a program finds it."""
        now = datetime.datetime.now().astimezone()
        said = {**verdict, "log": log, "as_of": now, "subject": old.subject}
        _write(self.folder / f"{old.stem}.html", report)
        _write(self.folder / f"{old.stem}.json", json_text(said))
        self.shown[log][old.subject] = self._output(old.stem, said)

    def remove(self, log: str, output: Output) -> None:
        _delete(self.folder / output.stem)
        self.shown[log].pop(output.subject, None)

    def leave_error(self, log: str, text: str) -> None:
        _write(self.folder / f"{_stem(log)}.error.txt", readable(text))

    def discard_outdated(self, log: str) -> None:
        for output in self._put_aside.pop(readable(log), {}).values():
            _delete(self._aside / output.stem)

    def _read(self, folder: Path) -> dict[str, dict[str, Output]]:
        found: dict[str, dict[str, Output]] = defaultdict(dict)
        for path in folder.glob("*.json"):
            with suppress(ValueError, KeyError, TypeError, AttributeError):  # no verdict of ours
                said = json.loads(path.read_bytes())
                output = self._output(path.name.removesuffix(".json"), said)
                found[said["log"]][output.subject] = output
        return found

    def _output(self, stem: str, said: Mapping[str, Any]) -> Output:
        return Output(stem, said.get("subject", stem), said.get("digest", ""), self._is_good(said))


def _stem(log: str, label: str | None = None) -> str:
    """A name that is too long is cut, and ends in a checksum of the whole."""
    whole = os.fsencode(f"{log}.{quote(label, safe='')}" if label else log)
    if len(whole) <= _MOST_BYTES:
        return os.fsdecode(whole)
    return f"{whole[:200].decode(errors='ignore')}~{hashlib.sha256(whole).hexdigest()[:12]}"


def _move(old: Path, new: Path, endings: tuple[str, str]) -> bool:
    moved = 0
    for ending in endings:
        with suppress(FileNotFoundError):
            Path(f"{old}{ending}").replace(f"{new}{ending}")
            moved += 1
    return moved == len(endings)


def _delete(stem: Path) -> None:
    for ending in (".json", ".html"):
        Path(f"{stem}{ending}").unlink(missing_ok=True)


def _write(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(f"{text}\n".encode())
