"""Find a Java that Neo4j supports, or install conda-forge's."""

import asyncio
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from faultgraph_cypher.server.windows import path_for_java
from faultgraph_schema.errors import ServerError
from faultgraph_schema.progress import Progress

SUPPORTED_VERSIONS = (17, 21)


def ensure_java(cache: Path, progress: Progress) -> Path:
    home = os.environ.get("JAVA_HOME")
    for found in (home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")):
        if found and _is_supported(java := path_for_java(Path(found))):
            return java

    prefix = cache / "java"
    # Written last, so that an interrupted install is never taken for a whole one.
    installed = prefix / "installed"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "java.lock"):
        if not installed.exists():
            progress("No Java 17 or 21 found: installing conda-forge's OpenJDK 21, once")
            shutil.rmtree(prefix, ignore_errors=True)
            _install(prefix, cache / "conda")
            installed.touch()
    folders = os.pathsep.join(str(prefix / root / "lib/jvm/bin") for root in (".", "Library"))
    found = shutil.which("java", path=folders)
    if found is None or not _is_supported(java := path_for_java(Path(found))):
        raise ServerError(f"The Java in {prefix} doesn't run. Delete that folder and try again.")
    return java


def _is_supported(java: Path) -> bool:
    try:
        answer = subprocess.run([java, "-version"], capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.search(rb'version "(\d+)', answer.stderr)
    return version is not None and int(version[1]) in SUPPORTED_VERSIONS


def _install(prefix: Path, downloads: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            ["openjdk 21.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)

    try:
        # In a thread of its own, because a notebook's thread is already running an event loop.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, solve_and_install()).result()
    except Exception as error:  # rattler's errors share no narrower base class
        raise ServerError(
            f"Can't install Java: {error}. Check the network and the free disk space, or install "
            "Java 17 or 21 yourself and set JAVA_HOME."
        ) from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
