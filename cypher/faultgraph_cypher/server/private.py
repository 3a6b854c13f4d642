"""Start, find and stop a workspace's own Neo4j."""

import os
import re
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from faultgraph_cypher.address import Address
from faultgraph_cypher.server.jars import ensure_jars
from faultgraph_cypher.server.java import ensure_java
from faultgraph_schema.errors import ServerError
from faultgraph_schema.progress import Progress, silent

START_SECONDS = 300
STOP_SECONDS = 60
_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")
_MEGABYTE = 2**20


class PrivateServer:
    """A server on loopback that outlives the command that started it.

    It is recognised by its command line, so there is no process id on disk to go stale.
    """

    def __init__(self, home: Path, cache: Path, progress: Progress = silent) -> None:
        self.home = home.resolve()
        self.password_file = self.home / "password"
        self.log_file = self.home / "console.log"
        self._config_file = self.home / "conf" / "neo4j.conf"
        self._home_argument = f"--home-dir={self.home}"
        self._cache = cache.resolve()
        self._progress = progress

    def process(self) -> psutil.Process | None:
        me = psutil.Process().username()
        for process in psutil.process_iter(["cmdline"]):
            with suppress(psutil.Error):
                arguments = process.info["cmdline"] or ()
                if self._home_argument in arguments and process.username() == me:
                    return process
        return None

    def address(self) -> Address | None:
        """Where the server answers, or None while it doesn't."""
        process = self.process()
        if process is None:
            return None
        port = self._configured_port()
        with suppress(psutil.Error):
            # Ask the process itself, so that the password never goes to another program's port.
            for connection in process.net_connections("tcp"):
                if connection.status == psutil.CONN_LISTEN and connection.laddr.port == port:
                    password = self.password_file.read_text(encoding="utf-8")
                    return Address(f"bolt://127.0.0.1:{port}", "neo4j", password, "neo4j")
        return None

    def start(self) -> Address:
        """Return the address of the running server, starting it first if need be."""
        if address := self.address():
            return address
        with self._lock():
            # The second try covers a port taken meanwhile, or a server found as it was dying.
            for _ in range(2):
                if self.process() is None:
                    self._launch()
                if address := self._wait_until_up():
                    return address
        raise ServerError(
            f"Neo4j stopped while starting. Check the free disk space, and read {self.log_file}, "
            f"which ends:\n{self.log_file.read_text(errors='replace')[-600:]}"
        )

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self._lock():
            process = self.process()
            if process is None:
                return False
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.1)
            return True

    def _lock(self) -> FileLock:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.home / "start.lock")

    def _launch(self) -> None:
        java = ensure_java(self._cache, self._progress)
        jars = ensure_jars(self._cache, self._progress)
        class_path = ["-cp", os.pathsep.join(map(str, jars))]
        memory_mb = psutil.virtual_memory().total // _MEGABYTE
        self._progress("Starting Neo4j")
        self._write_config(page_cache_mb=min(max(memory_mb // 16, 256), 2048))
        if not self.password_file.exists():
            self._set_password(java, class_path)

        options = [
            f"-Xmx{min(max(memory_mb // 4, 1024), 6144)}m",
            "-Xms256m",
            # Grow the heap reluctantly and hand idle memory back: the server stays up.
            "-XX:GCTimeRatio=4",
            "-XX:G1PeriodicGCInterval=60000",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
        ]
        command = [
            str(java),
            self._argument_file("server", [*options, *class_path]),
            "org.neo4j.server.CommunityEntryPoint",
            self._home_argument,
            f"--config-dir={self._config_file.parent}",
            "--console-mode",
        ]
        with self.log_file.open("wb") as log:
            psutil.Popen(
                command,
                cwd=self.home,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Detach from the terminal: the first on POSIX, the second on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def _wait_until_up(self) -> Address | None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.25)
            if address := self.address():
                return address
            if self.process() is None:
                return None
        raise ServerError(
            f"Neo4j didn't answer within {START_SECONDS} s. Read {self.log_file}, then run "
            "`faultgraph db stop` and try again."
        )

    def _configured_port(self) -> int:
        config = self._config_file.read_text(encoding="utf-8") if self._config_file.exists() else ""
        port = re.search(r"bolt\.listen_address=.*:(\d+)", config)
        return int(port[1]) if port else 0

    def _write_config(self, page_cache_mb: int) -> None:
        # Keep the last port while it is free, so that other clients' settings stay good.
        try:
            probe = socket.create_server(("127.0.0.1", self._configured_port()))
        except OSError:
            probe = socket.create_server(("127.0.0.1", 0))
        with probe:
            port = probe.getsockname()[1]
        template = Path(__file__).with_name("neo4j.conf").read_text(encoding="utf-8")
        self._config_file.parent.mkdir(exist_ok=True)
        config = template.format(port=port, page_cache_mb=page_cache_mb)
        self._config_file.write_text(config, encoding="utf-8")

    def _set_password(self, java: Path, class_path: list[str]) -> None:
        if (self.home / "data" / "databases" / "system").exists():
            raise ServerError(
                f"{self.password_file} is missing. Put it back from a copy of the workspace, or "
                "restore a backup into a new workspace."
            )
        password = secrets.token_hex(24)
        tool = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", password]
        # In a file, because any user can read a command line.
        arguments = self._argument_file("admin", ["-XX:TieredStopAtLevel=1", *class_path, *tool])
        done = subprocess.run(
            [str(java), arguments], env=self._environment(), capture_output=True, check=False
        )
        Path(arguments[1:]).unlink()
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace")[-600:]
            raise ServerError(f"Can't prepare Neo4j in {self.home}: {said}")
        draft = self.password_file.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(password, encoding="utf-8")
        draft.replace(self.password_file)

    def _argument_file(self, name: str, arguments: list[str]) -> str:
        """Java's `@file`, which also keeps the class path within Windows' command length."""
        file = self.home / f"{name}.args"
        file.touch(mode=0o600)
        quoted = (text.replace("\\", "\\\\").replace('"', '\\"') for text in arguments)
        file.write_text("".join(f'"{text}"\n' for text in quoted))
        return f"@{file}"

    def _environment(self) -> dict[str, str]:
        return os.environ | {
            "NEO4J_HOME": str(self.home),
            "NEO4J_CONF": str(self._config_file.parent),
        }
