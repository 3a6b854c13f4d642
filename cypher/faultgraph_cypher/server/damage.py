"""Notice a store that doesn't open, and keep what a repair would discard."""

import datetime
import os
import re
import shutil
import zipfile
from pathlib import Path

import neo4j
from neo4j import exceptions

from faultgraph_cypher.address import Address
from faultgraph_schema.errors import ServerError

CUT_TORN_LOGS = "internal.dbms.tx_log.fail_on_corrupted_log_files=false"
# Neo4j logs the first at once, and advises the setting half a minute later.
_TORN = re.compile(rb"Fail to read transaction log version|fail_on_corrupted_log_files=false'")
# Where the tear falls on a length, Neo4j runs out of memory, and can't cut the log itself.
_UNREADABLE = re.compile(rb"Unable to retrieve last append index.*OutOfMemoryError", re.DOTALL)
# The entry that ends a transaction: type 5, its number, its time in milliseconds, and a checksum.
_COMMIT = re.compile(rb"\x05(.{5})\x00{3}.{5}[\x01\x02]\x00\x00.{4}", re.DOTALL)
_LOG_HEADER_BYTES = 128
_NOTE_LOSS = """
MATCH (store:Faultgraph {key: 'store'}) SET store.catching_up = true
WITH store
CALL () {
  MATCH (rig:Rig:Faultgraph)
  WITH rig, COUNT { (rig)-[:HAS_EVENT]->() } + 1 AS number
  CREATE (rig)-[:HAS_EVENT]->(:Faultgraph:RigEvent {
    key: rig.key + '/event/' + toString(number), number: number, kind: 'lost writes',
    recorded: datetime()
  })
  WITH rig
  MATCH (rig)-[:HAS_RUN]->(run) WHERE NOT 'lost writes' IN run.why_not
  SET run.healthy = false, run.why_not = run.why_not + 'lost writes'
}
MATCH (aircraft:Aircraft:Faultgraph)
WITH aircraft, 'L' + left(randomUUID(), 8) AS id
CREATE (aircraft)-[:HAS_EVENT]->(:Faultgraph:LostWrites {
  key: 'loss/' + id, id: id, recorded: datetime(), verified: false
})
WITH aircraft
MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe) WHERE airframe.verdict IS NOT NULL
SET airframe.outdated = true, airframe.release = null, airframe.released_by = null,
    airframe.verdict = replace(airframe.verdict, 'clear', 'incomplete')
"""


class DeadStoreError(ServerError):
    """The private server's store doesn't open, even after a restart."""


def is_open(address: Address) -> bool:
    """The server goes on answering after a failed write has closed its database."""
    auth = address.username, address.password
    try:
        with (
            neo4j.GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True) as driver,
            driver.session(database=address.database) as session,
        ):
            session.run("RETURN 1").consume()
    except exceptions.ClientError:
        return True  # such as a wrong password, which no restart would fix
    except (exceptions.Neo4jError, exceptions.DriverError):
        return False
    return True


def note_loss(address: Address) -> None:
    """No airframe is clear and no rig's run healthy, until someone acknowledges the loss."""
    auth = address.username, address.password
    with neo4j.GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True) as driver:
        driver.execute_query(_NOTE_LOSS, database_=address.database)


def is_torn(debug_log: Path) -> bool:
    return _says(debug_log, _TORN) or is_unreadable(debug_log)


def is_unreadable(debug_log: Path) -> bool:
    return _says(debug_log, _UNREADABLE)


def _says(debug_log: Path, words: re.Pattern[bytes]) -> bool:
    return debug_log.exists() and words.search(debug_log.read_bytes()) is not None


def cut_last_write(data: Path) -> int:
    """Cut off what was written last to the newest log. Count the whole transactions in that."""
    logs = (data / "transactions" / "neo4j").glob("neostore.transaction.db.*")
    log = max(logs, key=lambda file: int(file.suffix[1:]))
    written = log.read_bytes()
    ends = [commit.end() for commit in _COMMIT.finditer(written)]
    kept = [end for end in ends if end < len(written)]
    os.truncate(log, max(kept, default=_LOG_HEADER_BYTES))
    return len(ends) - len(kept)


def put_logs_back(data: Path, aside: Path) -> None:
    shutil.copytree(aside / "transactions", data / "transactions", dirs_exist_ok=True)


def folder_aside(home: Path) -> Path:
    return home / f"damaged-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}"


def copy_logs_aside(data: Path) -> Path:
    return shutil.copytree(data / "transactions", folder_aside(data.parent) / "transactions").parent


def writes_cut_off(data: Path, aside: Path) -> int:
    """Count the whole transactions in what Neo4j cut off, and keep that with the copy."""
    numbers = set()
    for archive in list(data.glob("*/*/corrupted-*/*.zip")):
        with zipfile.ZipFile(archive) as cut:
            numbers |= {n for name in cut.namelist() for n in _COMMIT.findall(cut.read(name))}
        archive.replace(aside / archive.name)
    return len(numbers)
