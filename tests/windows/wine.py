"""Run `checks.py` under Wine, with Windows' own Python and Java: `make test-windows`.

What is downloaded stays in the cache folder. The ways round Wine's own faults are all here.
"""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import rattler

from faultgraph.cache import cache_folder
from faultgraph_cypher.server.jars import ensure_jars

ROOT = Path(__file__).parents[2]
HOME = cache_folder() / "wine"
PYTHON, JAVA, PREFIX = HOME / "python", HOME / "java", HOME / "prefix"
PACKAGES = PYTHON / "Lib/site-packages"
UV = shutil.which("uv", path=sysconfig.get_path("scripts")) or "uv"
WINE = os.environ | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "LC_ALL": "C.UTF-8",
    # NumPy needs a newer C runtime than Wine's.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
    "KMP_AFFINITY": "disabled",
    "PYTHONPATH": "",
}
# Under Wine, no socket has an owner.
SITE_CUSTOMIZE = (
    "import psutil\npsutil.Process.net_connections = lambda _, kind: psutil.net_connections(kind)\n"
)
# Wine's helpers would inherit the pipes of whichever command started them, and hold them open.
IDLE = "import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); time.sleep(36000)"
NOWHERE = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)


def windows(path):
    return "Z:" + str(path).replace("/", "\\")


def wine(*arguments, **more):
    """Python can't write to a Unix file, so its output is piped."""
    command, pipes = (
        ["wine", *map(str, arguments)],
        {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT},
    )
    with subprocess.Popen(command, env=WINE | more, stdin=subprocess.DEVNULL, **pipes) as process:
        for line in process.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    if process.returncode:
        sys.exit(process.returncode)


def once(step, *arguments, unless=""):
    """Take a step, unless it was taken before with the same `unless`."""
    done = HOME / f"{step.__name__}-{hashlib.sha256(unless.encode()).hexdigest()[:8]}.done"
    if not done.exists():
        print(f"Once: {step.__doc__}", flush=True)
        step(*arguments)
        done.touch()


def fetch_programs():
    """conda-forge's Python and Java for Windows"""

    async def install(folder, *packages):
        found = await rattler.solve(["conda-forge"], packages, platforms=["win-64", "noarch"])
        await rattler.install(
            found, folder, platform=rattler.Platform("win-64"), show_progress=False
        )

    asyncio.run(install(PYTHON, "python 3.11.*", "pip"))
    # Java 21 crashes Wine 8.
    asyncio.run(install(JAVA, "openjdk 17.*"))


def fetch_packages():
    """the Windows wheels of the dependencies"""
    wanted = ["--python-platform", "windows", "--python-version", "3.11", "--target", PACKAGES]
    subprocess.run([UV, "pip", "install", "-q", *wanted, "-r", ROOT / "pyproject.toml"], check=True)
    (PACKAGES / "sitecustomize.py").write_text(SITE_CUSTOMIZE)


def make_prefix():
    """a Windows 10 for Wine"""
    for command in (["wineboot", "-i"], ["winecfg", "-v", "win10"]):
        subprocess.run(["wine", *command], env=WINE, check=True, **NOWHERE)
    # Rust's wheels ask for a library that Wine 8 lacks.
    exports = HOME / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    subprocess.run(
        ["ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", library], check=True
    )


def install_product():
    """With Windows' own pip, so that there is a faultgraph.exe."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([UV, "build", "-q", "--wheel", "--out-dir", folder, ROOT], check=True)
        [wheel] = Path(folder).glob("*.whl")
        pip = ["-m", "pip", "install", "-q", "--no-index", "--no-deps", "--force-reinstall"]
        wine(PYTHON / "python.exe", *pip, "--no-warn-script-location", windows(wheel))


def main(only):
    HOME.mkdir(parents=True, exist_ok=True)
    once(fetch_programs)
    once(fetch_packages, unless=(ROOT / "pyproject.toml").read_text())
    folder = PREFIX / "drive_c/Michał K"
    try:
        once(make_prefix)
        idle = subprocess.Popen(["wine", PYTHON / "python.exe", "-c", IDLE], env=WINE, **NOWHERE)
        install_product()
        shutil.rmtree(folder, ignore_errors=True)
        jars = ensure_jars(cache_folder(), lambda *_: None)[0].parent
        shutil.copytree(jars, folder / "cache" / jars.name)
        checks = windows(Path(__file__).with_name("checks.py"))
        java_home = windows(JAVA / "Library/lib/jvm")
        wine(PYTHON / "python.exe", "-u", checks, "C:\\Michał K", *only, JAVA_HOME=java_home)
        idle.terminate()
    finally:
        subprocess.run(["wineserver", "-k"], env=WINE, check=False)


if __name__ == "__main__":
    main(sys.argv[1:])
