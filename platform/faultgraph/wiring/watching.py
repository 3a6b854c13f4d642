"""Unattended work: each log that lands in a folder gets its verdict and its report."""

import datetime
import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from faultgraph.exports import replacing, whole_file
from faultgraph.json_text import json_text
from faultgraph.wiring.diagnosing import diagnose_runs
from faultgraph.wiring.following_up import verdict_of
from faultgraph.wiring.importing import Added, Intake, RunOptions, add_log
from faultgraph.wiring.landing import Landing, Stamp, stamp
from faultgraph.wiring.reporting import report
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.graphs import aircraft_graph
from faultgraph_schema.errors import FaultgraphError, InputError, NotFoundError, ServerError
from faultgraph_schema.signatures import sign
from faultgraph_schema.wiring.record_tables import Verdict

_POLL_SECONDS, _RETRY_SECONDS = 0.1, 5


@dataclass(frozen=True, eq=False)
class Watched:
    log: Path
    added: Sequence[Added] = ()
    verdicts: Sequence[Verdict] = ()
    # What kept the whole log from being read, or its results from being written.
    error: Exception | None = None

    @property
    def errors(self) -> list[Exception]:
        return [error for error in (self.error, *(one.error for one in self.added)) if error]


@dataclass
class _Receipt:
    """What was last made of a log. It is written last, so a log that lacks one is taken again."""

    # Its stamp, once it is done without an error.
    done: Sequence[int] = ()
    size: int = 0
    sha256: str = ""
    # The serial and the name in the log of each of its runs, and the name that it is stored under.
    runs: Sequence[tuple[str | None, str, str]] = ()
    outputs: list[str] = field(default_factory=list)


def watch(
    store: WiringStore,
    aircraft: str,
    folder: str | Path,
    out: str | Path | None = None,
    options: RunOptions | None = None,
    *,
    once: bool = False,
    settle: float = 1.0,
) -> Iterator[Watched]:
    """Yield what became of each log, for ever or, with `once`, until those there are done.

    `out` gets `LOG.json` and `LOG.html`, or `LOG.error.txt`.
    """
    folder, options = Path(folder), options or RunOptions()
    out = Path(out) if out else folder / "verdicts"
    if not folder.is_dir():
        raise NotFoundError(f"There is no folder {folder}.")
    if out.resolve() == folder.resolve():
        raise FaultgraphError("The verdicts need another folder than the logs'.")
    sign(options.by)
    # Read the design now, so that the first log needn't wait for it.
    store.cached(aircraft_graph, store.find_revision(aircraft, options.revision))
    out.mkdir(parents=True, exist_ok=True)
    store.progress(f"Watching {folder}. Verdicts go to {out}.")

    landing = Landing(folder, settle)
    while True:
        try:
            for log, seen in landing.ready():
                try:
                    if watched := _take(
                        store, Intake(aircraft, options, sign(options.by)), log, seen, out
                    ):
                        yield watched
                except (ServerError, OSError) as error:
                    # No fault of the log's: the server, the disk or the share is away.
                    if once:
                        raise
                    landing.again(log)
                    yield Watched(log, error=error)
                    time.sleep(_RETRY_SECONDS)
        except (OSError, InputError) as error:
            if once:
                raise
            yield Watched(folder, error=error)
            time.sleep(_RETRY_SECONDS)
        if once and not landing.pending:
            return
        time.sleep(_POLL_SECONDS)


def _take(store: WiringStore, intake: Intake, log: Path, seen: Stamp, out: Path) -> Watched | None:
    kept = out / ".receipts" / quote(intake.aircraft, safe="") / log.name
    before = _Receipt(**json.loads(kept.read_bytes())) if kept.exists() else _Receipt()
    if not log.exists() or stamp(log) != seen or tuple(before.done) == seen:
        return None
    # An earlier verdict under this name mustn't be read as this log's.
    for name in before.outputs:
        (out / name).unlink(missing_ok=True)

    receipt = _Receipt()
    try:
        content = log.read_bytes()
        receipt = _Receipt(size=len(content), sha256=hashlib.sha256(content).hexdigest())
        grew = (
            len(content) > before.size
            and hashlib.sha256(content[: before.size]).hexdigest() == before.sha256
        )
        receipt.runs = before.runs if grew or receipt.sha256 == before.sha256 else ()
        now = intake.signature.at
        written = min(datetime.datetime.fromtimestamp(seen[1] / 1e9, now.tzinfo), now)
        gave = {(serial, name): run for serial, name, run in receipt.runs if grew}
        added = add_log(store, replace(intake, written=written, gave=gave, to_diagnose=True), [log])
        receipt.runs = [
            *receipt.runs,
            *((one.serial, one.name, one.run.name) for one in added if one.run and one.new),
        ]
        watched = Watched(log, added, _give_verdicts(store, added, log, seen, out, receipt.outputs))
    except ServerError:
        raise
    except Exception as error:  # whatever one log does, the line goes on
        watched = Watched(log, error=error)

    if watched.errors:
        _leave(out / f"{log.name}.error.txt", "\n".join(map(str, watched.errors)), receipt.outputs)
    else:
        receipt.done = seen
    with whole_file(kept) as stream:
        stream.write(json.dumps(vars(receipt)).encode())
    return watched


def _give_verdicts(
    store: WiringStore, added: Sequence[Added], log: Path, seen: Stamp, out: Path, left: list[str]
) -> list[Verdict]:
    stored = [one.run for one in added if one.run]
    diagnose_runs(store, stored)
    if stamp(log) != seen:
        return []  # it grew meanwhile, and will be taken again
    # An airframe gets no verdict while one of its runs in this log couldn't be read.
    unread = {one.serial for one in added if one.error and one.serial}
    airframes = {run.airframe: run for run in stored if run.serial not in unread}
    several = len(airframes) + len(unread) > 1
    verdicts = []
    for run in airframes.values():
        verdicts.append(verdict_of(store, run))
        name = f"{log.name}.{quote(run.serial or run.name, safe='')}" if several else log.name
        _leave(out / f"{name}.html", report(store, [run]), left)
        said = vars(verdicts[-1]) | {"log": log.name, "as_of": datetime.datetime.now().astimezone()}
        _leave(out / f"{name}.json", json_text(said), left)
    return verdicts


def _leave(path: Path, text: str, left: list[str]) -> None:
    with replacing(path) as stream:
        stream.write(f"{text}\n".encode())
    left.append(path.name)
