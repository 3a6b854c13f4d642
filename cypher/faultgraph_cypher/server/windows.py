"""What a server needs done in Windows' own way. Elsewhere each of these is plain, or nothing."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

from faultgraph_schema.errors import ServerError

# Run as a program, since a process can press Ctrl-C only in a console that it has joined.
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
joined = kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
sys.exit(0 if joined and kernel.GenerateConsoleCtrlEvent(0, 0) else 1)
"""
# Full access for the owner, the system and administrators, and none that is inherited.
_OWNER_ONLY = "D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
_DISK_HAS_NO_ACCESS_LISTS = (1, 50)
_ACCESS_LIST, _LONGEST_PATH = 4, 32_768


def as_java_reads(text: str) -> bytes:
    """Java reads its arguments in the system's code page."""
    return text.encode("mbcs") if sys.platform == "win32" else os.fsencode(text)


def path_for_java(path: Path) -> Path:
    """An existing path, by its short name if the code page lacks one of its letters."""
    if sys.platform != "win32" or _is_in_code_page(str(path)):
        return path
    short = ctypes.create_unicode_buffer(_LONGEST_PATH)
    ctypes.windll.kernel32.GetShortPathNameW(str(path), short, _LONGEST_PATH)
    if not (short.value and _is_in_code_page(short.value)):
        raise ServerError(
            f"Java can't be given {path}, since this Windows' code page lacks one of its letters. "
            "Set FAULTGRAPH_WORKSPACE and FAULTGRAPH_CACHE to folders such as C:\\faultgraph."
        )
    return Path(short.value)


def _is_in_code_page(text: str) -> bool:
    try:
        as_java_reads(text)
    except UnicodeEncodeError:
        return False
    return True


def hidden_console() -> int:
    """The flags for a server that outlives its terminal, and that `press_ctrl_c` can stop."""
    if sys.platform != "win32":
        return 0
    # A process that ignores Ctrl-C would hand that on.
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    return subprocess.CREATE_NO_WINDOW


def press_ctrl_c(pid: int) -> bool:
    """Ask a server to stop in good order, where `terminate` would kill it. False if it can't be."""
    if sys.platform != "win32":
        return False
    command = [sys.executable, "-I", "-c", _PRESS_CTRL_C, str(pid)]
    return not subprocess.run(command, creationflags=hidden_console(), check=False).returncode


def keep_private(path: Path) -> None:
    """Let only its owner into a file or a folder. On Windows, a file's mode protects nothing."""
    if sys.platform != "win32":
        path.chmod(0o700 if path.is_dir() else 0o600)
        return
    security, access = ctypes.windll.advapi32, ctypes.c_void_p()
    security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
        _OWNER_ONLY, 1, ctypes.byref(access), None
    )
    try:
        is_set = security.SetFileSecurityW(str(path), _ACCESS_LIST, access)
        if not is_set and ctypes.GetLastError() not in _DISK_HAS_NO_ACCESS_LISTS:
            raise ctypes.WinError()
    finally:
        ctypes.windll.kernel32.LocalFree(access)
