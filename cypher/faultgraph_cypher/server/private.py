"""Start, find and stop a workspace's own Neo4j."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
from filelock import FileLock

from faultgraph_cypher.address import Address
from faultgraph_cypher.disk_space import require_disk_space
from faultgraph_cypher.server import damage, processes, windows
from faultgraph_cypher.server.jars import ensure_jars
from faultgraph_cypher.server.java import ensure_java
from faultgraph_schema.errors import ServerError
from faultgraph_schema.progress import Progress, silent

START_SECONDS = 300
_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")
_MEMORY_MB = psutil.virtual_memory().total // 2**20


class PrivateServer:
    """A server on loopback that outlives the command that started it."""

    def __init__(self, home: Path, cache: Path, progress: Progress = silent) -> None:
        self.home = home.resolve()
        self.password_file = self.home / "password"
        self.log_file = self.home / "console.log"
        self._data = self.home / "data"
        self._debug_file = self.home / "logs" / "debug.log"
        self._config_file = self.home / "conf" / "neo4j.conf"
        self._cache = cache.resolve()
        self._progress = progress

    @property
    def is_new(self) -> bool:
        return not self._data.exists()

    def process(self) -> psutil.Process | None:
        """The JVM itself."""
        return next(reversed(self._processes()), None)

    def address(self) -> Address | None:
        """Where the server answers, or None while it doesn't."""
        port = self._configured_port()
        # Ask the process itself, so that the password never goes to another program's port.
        if not any(processes.listens(process, port) for process in self._processes()):
            return None
        password = self.password_file.read_text(encoding="utf-8")
        return Address(f"bolt://127.0.0.1:{port}", "neo4j", password, "neo4j", self._data)

    def start(self) -> Address:
        """Return the address of the working server, starting or recovering it first if need be."""
        if (address := self.address()) and damage.is_open(address):
            return address
        with self._lock():
            # Found running, it may be dying or broken; and a port can be taken meanwhile.
            for _ in range(3 if self._processes() else 2):
                if not self._processes():
                    self._launch()
                if address := self._wait_until_open(unless_torn=True):
                    return address
                if damage.is_torn(self._debug_file) and (address := self._cut_torn_log()):
                    return address
        raise damage.DeadStoreError(
            "Neo4j can't open this workspace's store. If it is damaged, `faultgraph db restore "
            f"FILE --replace` puts a backup in its place. The cause is in {self._debug_file} or "
            f"{self.log_file}, which ends:\n{self.log_file.read_text(errors='replace')[-600:]}"
        )

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self._lock():
            running = self._processes()
            processes.end(running)
            return bool(running)

    def set_store_aside(self) -> Path:
        """Move a dead store out of the way, so that the next start makes an empty one."""
        with self._lock():
            processes.end(self._processes())
            return self._data.rename(damage.folder_aside(self.home))

    def _processes(self) -> list[psutil.Process]:
        return processes.started_with(f"--home-dir={self._home_for_java}")

    @property
    def _home_for_java(self) -> Path:
        return windows.path_for_java(self.home) if self.home.exists() else self.home

    def _cut_torn_log(self) -> Address | None:
        require_disk_space(self._data)
        aside = damage.copy_logs_aside(self._data)
        self._progress(f"A write was cut short. Recovering; the logs as they were are in {aside}")
        is_unreadable = damage.is_unreadable(self._debug_file)
        lost = damage.cut_last_write(self._data) if is_unreadable else 0
        self._launch(damage.CUT_TORN_LOGS)
        try:
            address = self._wait_until_open()
        finally:
            self._write_config(self._configured_port())
        if not address:
            # Otherwise each later try would cut off another write, and none would be counted.
            if is_unreadable:
                damage.put_logs_back(self._data, aside)
            return None
        lost += damage.writes_cut_off(self._data, aside)
        # One is the write that failed, and was never acknowledged.
        if lost > 1:
            damage.note_loss(address)
            raise ServerError(
                f"The transaction log was damaged before its end, and the last {lost} or more "
                "writes are lost. The store opens as it was before them: restore a backup, or "
                "enter the latest runs and confirmations again. Until `faultgraph db acknowledge`, "
                f"no airframe is clear and no run healthy. The old logs are in {aside}."
            )
        return address

    def _lock(self) -> FileLock:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.home / "start.lock")

    def _launch(self, *settings: str) -> None:
        windows.keep_private(self.home)
        self._data.mkdir(exist_ok=True)
        require_disk_space(self._data)
        java = ensure_java(self._cache, self._progress)
        jars = ensure_jars(self._cache, self._progress)
        folder = windows.path_for_java(jars[0].parent)
        class_path = ["-cp", os.pathsep.join(str(folder / jar.name) for jar in jars)]
        self._progress("Starting Neo4j")
        self._write_config(self._free_port(), *settings)
        if not (self._data / "databases" / "system").exists():
            self._set_password(java, class_path)
        elif not self.password_file.exists():
            raise ServerError(
                f"{self.password_file} is missing. Put it back from a copy of the workspace, or "
                "restore a backup into a new workspace."
            )
        # One from before the folder was made private has kept its own access.
        windows.keep_private(self.password_file)
        # The log is then of this start alone.
        if self._debug_file.exists():
            self._debug_file.replace(self._debug_file.with_name("previous-debug.log"))

        options = [
            f"-Xmx{min(max(_MEMORY_MB // 4, 1024), 6144)}m",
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
            f"--home-dir={self._home_for_java}",
            f"--config-dir={self._home_for_java / 'conf'}",
            "--console-mode",
        ]
        with self.log_file.open("wb") as log:
            psutil.Popen(
                command,
                cwd=self._home_for_java,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Detach from the terminal: the first on POSIX, the second on Windows.
                start_new_session=True,
                creationflags=windows.hidden_console(),
            )

    def _wait_until_open(self, *, unless_torn: bool = False) -> Address | None:
        """The address, or else None with the server stopped."""
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.25)
            address = self.address()
            if address and damage.is_open(address):
                return address
            torn = unless_torn and damage.is_torn(self._debug_file)
            if address or torn or not self._processes():
                processes.end(self._processes(), patiently=not torn)
                return None
        raise ServerError(
            f"Neo4j didn't answer within {START_SECONDS} s. Read {self.log_file}, then run "
            "`faultgraph db stop` and try again."
        )

    def _configured_port(self) -> int:
        config = self._config_file.read_text(encoding="utf-8") if self._config_file.exists() else ""
        port = re.search(r"bolt\.listen_address=.*:(\d+)", config)
        return int(port[1]) if port else 0

    def _free_port(self) -> int:
        # Keep the last port while it is free, so that other clients' settings stay good.
        try:
            probe = socket.create_server(("127.0.0.1", self._configured_port()))
        except OSError:
            probe = socket.create_server(("127.0.0.1", 0))
        with probe:
            return probe.getsockname()[1]

    def _write_config(self, port: int, *settings: str) -> None:
        template = Path(__file__).with_name("neo4j.conf").read_text(encoding="utf-8")
        self._config_file.parent.mkdir(exist_ok=True)
        config = template.format(port=port, page_cache_mb=min(max(_MEMORY_MB // 16, 256), 2048))
        self._config_file.write_text(config + "\n".join(settings), encoding="utf-8")

    def _set_password(self, java: Path, class_path: list[str]) -> None:
        # Left by an earlier try, it would keep its own password.
        shutil.rmtree(self._data / "dbms", ignore_errors=True)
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
        file = self._home_for_java / f"{name}.args"
        file.touch(mode=0o600)
        quoted = (text.replace("\\", "\\\\").replace('"', '\\"') for text in arguments)
        file.write_bytes(windows.as_java_reads("".join(f'"{text}"\n' for text in quoted)))
        return f"@{file}"

    def _environment(self) -> dict[str, str]:
        return os.environ | {
            "NEO4J_HOME": str(self._home_for_java),
            "NEO4J_CONF": str(self._home_for_java / "conf"),
        }
