"""Fetch Neo4j Community's pinned jars. The server is GPL, so it is never bundled."""

import hashlib
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from faultgraph_schema.errors import ServerError
from faultgraph_schema.progress import Progress

NEO4J_VERSION = "5.26.30"


@dataclass(frozen=True)
class Jar:
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        parts = (self.group, self.artifact, self.version, self.classifier)
        return "-".join(filter(None, parts)) + ".jar"

    def matches(self, file: Path) -> bool:
        return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def pinned_jars() -> list[Jar]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    pins = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(sha256, *coordinates.split(":")) for sha256, coordinates in pins]


def ensure_jars(cache: Path, progress: Progress) -> list[Path]:
    """Return the checked jars, fetching only those that are absent or damaged."""
    folder = cache / f"neo4j-{NEO4J_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    jars = pinned_jars()
    with FileLock(folder.with_name("neo4j.lock")):
        wanted = [jar for jar in jars if not jar.matches(folder / jar.filename)]
        pool = ThreadPoolExecutor(8)
        try:
            for done, _ in enumerate(pool.map(lambda jar: _fetch(jar, folder), wanted), 1):
                progress(f"Fetching Neo4j Community {NEO4J_VERSION}, once", done / len(wanted))
        finally:
            pool.shutdown(cancel_futures=True)
    return [folder / jar.filename for jar in jars]


def _fetch(jar: Jar, folder: Path) -> None:
    from jgo.maven import MavenContext

    mirror = os.environ.get("FAULTGRAPH_MAVEN_MIRROR")
    remotes = {"mirror": mirror.rstrip("/")} if mirror else None
    # jgo keeps whatever it downloaded, so give it a folder that is thrown away.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        maven = MavenContext(
            repo_cache=Path(scratch), local_repos=[], remote_repos=remotes, timeout=60
        )
        release = maven.project(jar.group, jar.artifact).at_version(jar.version)
        try:
            download = release.artifact(classifier=jar.classifier).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            without_password = re.sub(r"//[^/\s]*@", "//", str(error))
            raise ServerError(
                f"Can't fetch {jar.filename}: {without_password}. Check the network, the free disk "
                "space and FAULTGRAPH_MAVEN_MIRROR, which can name your own Maven repository; then "
                f"repeat the command. Or copy {folder} from a machine that has it."
            ) from None
        if not jar.matches(download):
            raise ServerError(
                f"The download of {jar.filename} doesn't match its pinned checksum, and was "
                "discarded. Repeat the command; if it recurs, a proxy may be altering downloads."
            )
        download.replace(folder / jar.filename)
