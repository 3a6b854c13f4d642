"""What a user does on Windows, through the installed command.

    python tests\\windows\\checks.py "C:\\Michał K" [NAME...]

It needs only the product, and works in that folder. Without Windows, `make test-windows` runs it.
"""

import ctypes
import json
import msvcrt
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import time
import traceback
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
COMMAND = Path(sysconfig.get_path("scripts"), "faultgraph.exe")
READ, WRITE = 0x80000000, 0x40000000
SHARE_READ, SHARE_WRITE, SHARE_DELETE = 1, 2, 4


def faultgraph(*arguments, code=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, f"{arguments} exits {done.returncode}:\n{done.stderr}"
    return done.stdout + done.stderr


@contextmanager
def held(path, access, shared):
    """Open a file as another program would."""
    create = ctypes.windll.kernel32.CreateFileW
    create.restype = ctypes.c_void_p
    handle = create(str(path), ctypes.c_uint32(access), shared, None, 3, 0, None)
    descriptor = msvcrt.open_osfhandle(handle, 0)
    try:
        yield
    finally:
        os.close(descriptor)


def write_log(path, serial, hour, ohms):
    header = f"Serial: {serial}\nDate: 2026-03-02 {hour}:00\nFrom,To,Test,Meas,Units\n"
    rows = f"J1-1,P1-1,continuity,{ohms},Ω\nJ1-1,ALL,insulation,2000,MΩ\n"
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(header + rows, encoding="utf-8")


def load_one_wire(aircraft):
    Path("one wire.csv").write_text("From,To\nJ1-1,P1-1\n")
    faultgraph("wiring", "load", aircraft, "one wire.csv")


def check_tutorial():
    page = (DOCS / "first-airframe.md").read_text(encoding="utf-8")
    for kind, code in re.findall(r"(?ms)^```(sh|csv title=\S+)\n(.*?)^```", page):
        if kind != "sh":
            Path(kind.partition("=")[2].strip('"')).write_text(code, encoding="utf-8")
            continue
        for line in code.splitlines():
            exits = re.search(r"# exits (\d)", line)
            arguments = shlex.split(line, comments=True)[1:]
            printed = faultgraph(*arguments, code=int(exits[1]) if exits else 0)
            assert all(words in printed for words in re.findall(r'#.* prints "(.*)"', line)), line


def check_watch():
    def watch(code=0):
        printed = faultgraph("wiring", "watch", "W", "line", "--once", "--settle", "0", code=code)
        files = Path("line/verdicts").glob("*.json")
        return {file.stem: json.loads(file.read_bytes())["verdict"] for file in files}, printed

    load_one_wire("W")
    write_log("line/a.csv", 1, 8, 0.2)
    write_log("line/b.csv", 2, 8, 0.2)
    with (
        held("line/a.csv", READ, SHARE_READ | SHARE_WRITE),
        held("line/b.csv", WRITE, SHARE_READ | SHARE_WRITE | SHARE_DELETE),
    ):
        verdicts, printed = watch(code=2)
    assert verdicts == {"a.csv": "clear"}, "a reader is no writer, and a writer is one"
    assert "open for writing" in printed

    write_log("line/c.csv", 1, 9, "OPEN")
    write_log(long := f"line/{'d' * (254 - len(str(Path('line').absolute())) - 5)}.csv", 3, 8, 0.2)
    with held("line/verdicts/a.csv.json", READ, SHARE_READ | SHARE_WRITE):
        verdicts, _ = watch()
    assert verdicts.items() >= {"a.csv": "open", "b.csv": "clear", "c.csv": "open"}.items()
    assert len(verdicts) == 4, f"{long} has no verdict"
    assert all(len(str(file.absolute())) < 260 for file in Path("line/verdicts").iterdir())

    write_log("line/e.csv", 2, 9, "OPEN")
    with held("line/verdicts/b.csv.html", READ, SHARE_READ):
        verdicts, printed = watch(code=2)
    assert (verdicts["b.csv"], verdicts["e.csv"]) == ("open", "open")
    assert "b.csv.html is out of date" in printed


def check_outputs():
    load_one_wire("O")
    write_log("logs/a [1].csv", 1, 8, 0.2)
    write_log("logs/b.csv", 2, 8, "OPEN")
    faultgraph("wiring", "diagnose", "O", "logs\\*.csv", "--out", "found.csv")
    assert Path("found.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "device" in faultgraph("wiring", "plan", "O", "--out", "aux.csv", code=2)

    of_serial = "O", "--serial", "1", "--report", "release.html"
    faultgraph("wiring", "verdict", *of_serial)
    with held("release.html", READ | WRITE, SHARE_READ):
        refusal = faultgraph("wiring", "release", *of_serial, "--by", "Inspector", code=2)
    assert "open in another program" in refusal
    faultgraph("wiring", "release", *of_serial, "--by", "Inspector")


def check_time_zone():
    assert "Europe/Paris" in faultgraph("db", "time-zone", "Europe/paris")


def check_backup():
    count = "query", "MATCH (n:Aircraft) RETURN n.name ORDER BY n.name"
    load_one_wire("B")
    before = faultgraph(*count)
    faultgraph("db", "backup", "kopia żółta.backup")
    load_one_wire("later")
    faultgraph("db", "restore", "kopia żółta.backup", "--replace")
    assert faultgraph(*count) == before


def check_wiring_training():
    faultgraph("wiring", "simulate", "example", "--nodes", "1500", "--runs", "3", "--seed", "1")
    faultgraph("wiring", "load", "S", "example\\aircraft")
    faultgraph("wiring", "add", "S", "example\\*confirmed.csv")
    assert "wiring-1" in faultgraph("wiring", "train")


def check_rudder_training():
    faultgraph("rudder", "simulate", "rig", "--runs", "18", "--moments", "10")
    faultgraph("rudder", "load", "R", "rig\\rig.toml")
    faultgraph("rudder", "add", "R", "rig\\runs.csv")
    faultgraph("rudder", "train", "R")
    assert "blend-1" in faultgraph("rudder", "models", "list", "R")


def check_app():
    """The server answers, and its first page is drawn without an error."""
    from streamlit.testing.v1 import AppTest

    import faultgraph_app

    app = subprocess.Popen([COMMAND, "app", "--port", "8597"], stdout=subprocess.PIPE)
    try:
        address = next(filter(None, (re.search(rb"http://\S+", line) for line in app.stdout)))
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        for _ in range(120):
            with suppress(OSError):
                assert opener.open(address[0].decode(), timeout=10).status == 200
                break
            time.sleep(1)
        else:
            raise AssertionError("the app doesn't answer")
    finally:
        app.kill()
    page = AppTest.from_file(
        Path(faultgraph_app.__file__).with_name("main.py"), default_timeout=300
    )
    assert not page.run().exception
    assert page.title or page.main.children


def check_stop():
    assert "Stopped" in faultgraph("db", "stop")
    [log] = Path(os.environ["FAULTGRAPH_WORKSPACE"]).glob("*/console.log")
    assert "Stopped." in log.read_text(errors="replace"), "the server was killed"


def main(folder, *only):
    sys.stdout.reconfigure(encoding="utf-8")
    Path(folder, "work").mkdir(parents=True)
    os.chdir(Path(folder, "work"))
    os.environ["FAULTGRAPH_WORKSPACE"] = str(Path(folder, "workspace"))
    os.environ["FAULTGRAPH_CACHE"] = str(Path(folder, "cache"))
    checks = {name[6:]: check for name, check in globals().items() if name.startswith("check_")}
    failed = 0
    try:
        faultgraph("db", "start")
        for name in only or checks:
            started = time.monotonic()
            try:
                checks[name]()
            except Exception:
                failed += 1
                print(f"FAILED {name}\n{traceback.format_exc()}")
            else:
                print(f"passed {name} ({time.monotonic() - started:.0f} s)")
    finally:
        faultgraph("db", "stop")
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
