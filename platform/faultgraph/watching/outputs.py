"""The folder of verdicts: `LOG.json` and `LOG.html`, or `LOG.error.txt`."""

import datetime
import hashlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from faultgraph.exports import LONGEST_WINDOWS_PATH, is_device_name, whole_file
from faultgraph.json_text import json_text
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wording import readable

# Most file systems take 255 bytes in a name.
_MOST_BYTES, _CHECKSUM_DIGITS = 255, 12
_ERROR = ".error.txt"
# What stands in an output that is to go, while another program keeps it from going.
_OUTDATED = {".json": '{"verdict": "outdated"}', ".html": "<p>This report is outdated.</p>"}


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
    """These names in the folder are ours, whoever has touched their files.

    One that can't be written or deleted stops no other: it waits in `unfinished`.
    """

    def __init__(self, folder: Path, is_good: Callable[[Mapping[str, Any]], bool]) -> None:
        self._is_good = is_good
        self.folder, self._aside = folder, folder / ".outdated"
        self._aside.mkdir(parents=True, exist_ok=True)
        # By the log's name and the subject.
        self.shown, self._put_aside = self._read(folder), self._read(self._aside)
        # What each such file should hold, or None if it should go.
        self.unfinished: dict[Path, str | None] = {}
        self._troubles: list[Exception] = []

    def take_away(self, log: str) -> None:
        """They wait out of sight, so that those which still hold needn't be made again."""
        self._put(self.folder / f"{self._stem(log)}{_ERROR}", None)
        for subject, output in self.shown.pop(readable(log), {}).items():
            if _move(self.folder / output.stem, self._aside / output.stem, (".json", ".html")):
                self._put_aside[readable(log)][subject] = output
            else:
                self._delete(self._aside / output.stem)
            self._delete(self.folder / output.stem)

    def bring_back(self, log: str, label: str | None, subject: str, digest: str) -> bool:
        """False unless there is one that still holds."""
        output, stem = self._put_aside[readable(log)].get(subject), self._stem(log, label)
        if not (output and output.digest == digest) or self.unfinished:
            return False
        if not _move(self._aside / output.stem, self.folder / stem, (".html", ".json")):
            return False
        del self._put_aside[readable(log)][subject]
        self.shown[readable(log)][subject] = replace(output, stem=stem)
        return True

    def leave(
        self, log: str, label: str | None, subject: str, verdict: Mapping[str, Any], report: str
    ) -> None:
        new = Output(self._stem(log, label), subject, "", False)
        self.rewrite(readable(log), new, verdict, report)

    def rewrite(self, log: str, old: Output, verdict: Mapping[str, Any], report: str) -> None:
        """The JSON comes last, so its report is there when a program finds it."""
        now = datetime.datetime.now().astimezone()
        said = {**verdict, "log": log, "as_of": now, "subject": old.subject}
        self._put(self.folder / f"{old.stem}.html", report)
        self._put(self.folder / f"{old.stem}.json", json_text(said))
        self.shown[log][old.subject] = self._output(old.stem, said)

    def remove(self, log: str, output: Output) -> None:
        self._delete(self.folder / output.stem)
        self.shown[log].pop(output.subject, None)

    def leave_error(self, log: str, text: str) -> None:
        self._put(self.folder / f"{self._stem(log)}{_ERROR}", readable(text))

    def discard_outdated(self, log: str) -> None:
        for output in self._put_aside.pop(readable(log), {}).values():
            self._delete(self._aside / output.stem)

    def are_written(self, log: str) -> bool:
        stems = {output.stem for output in self.shown[readable(log)].values()}
        return not any(path.stem in stems for path in self.unfinished)

    def finish(self) -> list[Exception]:
        """Try the unfinished ones again. Returns each trouble once."""
        for path, text in list(self.unfinished.items()):
            self._put(path, text)
        troubles, self._troubles = self._troubles, []
        return troubles

    def _delete(self, stem: Path) -> None:
        for ending in (".json", ".html"):
            self._put(Path(f"{stem}{ending}"), None)

    def _put(self, path: Path, text: str | None) -> None:
        try:
            if text is None:
                _unlink(path)
            else:
                with whole_file(path, or_in_place=True) as stream:
                    stream.write(f"{text}\n".encode())
        except OSError as error:
            if path not in self.unfinished:
                problem = f"{readable(str(path))} is out of date, and can't be changed"
                self._troubles.append(FaultgraphError(f"{problem}: {error.strerror}."))
            self.unfinished[path] = text
            if text is not None:
                # A full disk takes no new verdict, but it does let the old one go.
                with suppress(OSError):
                    path.unlink()
        else:
            self.unfinished.pop(path, None)

    def _stem(self, log: str, label: str | None = None) -> str:
        """A name that is too long is cut, and ends in a checksum of the whole."""
        name, room = f"{log}.{quote(label, safe='')}" if label else log, _MOST_BYTES
        if sys.platform == "win32":
            name = f"_{name}" if is_device_name(name) else name
            room = min(room, LONGEST_WINDOWS_PATH - len(f"{self._aside.absolute()}/"))
        whole, room = os.fsencode(name), room - len(_ERROR)
        if len(whole) <= room:
            return name
        start = whole[: min(200, max(0, room - _CHECKSUM_DIGITS - 1))].decode(errors="ignore")
        return f"{start}~{hashlib.sha256(whole).hexdigest()[:_CHECKSUM_DIGITS]}"

    def _read(self, folder: Path) -> dict[str, dict[str, Output]]:
        found: dict[str, dict[str, Output]] = defaultdict(dict)
        for path in folder.glob("*.json"):
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):  # not ours
                said = json.loads(path.read_bytes())
                output = self._output(path.name.removesuffix(".json"), said)
                found[said["log"]][output.subject] = output
        return found

    def _output(self, stem: str, said: Mapping[str, Any]) -> Output:
        return Output(stem, said.get("subject", stem), said.get("digest", ""), self._is_good(said))


def _move(old: Path, new: Path, endings: tuple[str, str]) -> bool:
    try:
        for ending in endings:
            Path(f"{old}{ending}").replace(f"{new}{ending}")
    except OSError:
        return False
    return True


def _unlink(path: Path) -> None:
    """Windows deletes no file that another program has open, but may let it be written over."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        path.write_text(_OUTDATED.get(path.suffix, ""), encoding="utf-8")
