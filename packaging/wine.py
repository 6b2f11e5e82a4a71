"""Runs Windows programs under Wine, and works their windows with real keys and a real mouse."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from package import TARGET

PREFIX = TARGET / "wine"
ENVIRONMENT = {
    **os.environ,
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Wine would otherwise offer to download Mono and Gecko, and add entries to the user's menu.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "LC_ALL": "C.UTF-8",
    "XDG_RUNTIME_DIR": str(PREFIX),
}
# Long enough for the busiest machine.
PATIENCE_SECONDS = 240
POLL_SECONDS = 0.2
# Rust's standard library needs this one function, which Windows 10 has and Wine 8 lacks. It is never shipped.
PROCESS_PRNG = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
"""


def compile_c(source: str, output: Path, *options: str) -> None:
    command = ["x86_64-w64-mingw32-gcc", "-x", "c", "-", "-o", str(output), *options]
    subprocess.run(command, input=source, text=True, check=True)


def user_folder() -> Path:
    (folder,) = (folder for folder in (PREFIX / "drive_c" / "users").iterdir() if folder.name != "Public")
    return folder


def prepare() -> None:
    """Makes a Windows whose folders are its own. Wine would link Pictures and Documents to the user's real ones."""
    subprocess.run(["wineboot", "--init"], env=ENVIRONMENT, check=True, timeout=PATIENCE_SECONDS)
    for link in [folder for folder in user_folder().iterdir() if folder.is_symlink()]:
        link.unlink()
        link.mkdir()
    library = PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        compile_c(PROCESS_PRNG, library, "-shared", "-ladvapi32")


def shut_down() -> None:
    """Ends every program in our own prefix."""
    subprocess.run(["wineserver", "--kill"], env=ENVIRONMENT, check=False)
    subprocess.run(["wineserver", "--wait"], env=ENVIRONMENT, check=False)


def run(folder: Path, *command: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["wine", *command],
        cwd=folder,
        env={**ENVIRONMENT, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
        check=False,
    )


def run_in_cmd(folder: Path, *lines: str) -> subprocess.CompletedProcess[str]:
    """The lines go through a batch file, so that no quoting but cmd.exe's own is applied to them."""
    (folder / "lines.bat").write_bytes("\r\n".join(["@echo off", *lines, ""]).encode("ascii"))
    return run(folder, "cmd", "/c", "lines.bat")


def double_click(folder: Path, *command: str, **variables: str) -> subprocess.Popen[bytes]:
    """Starts a program through the shell, as Explorer does: with no console, and no handles to print to."""
    return subprocess.Popen(["wine", "start", "/wait", *command], cwd=folder, env={**ENVIRONMENT, **variables})


def wait_until(what: str, is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        if time.monotonic() > deadline:
            screenshot("gave-up")
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(POLL_SECONDS)


def xdotool(commands: str) -> str:
    return subprocess.run(["xdotool", *commands.split()], capture_output=True, text=True, check=False).stdout.strip()


def visible_windows() -> list[str]:
    """Those of Windows programs, whose class is the name of their file."""
    return xdotool(r"search --onlyvisible --class \.exe$").split()


def wait_for_window() -> str:
    wait_until("a window opens", visible_windows)
    window = visible_windows()[0]
    xdotool(f"windowactivate --sync {window}")
    return window


def screenshot(name: str) -> None:
    """Keeps a picture of the whole display, for a person to look at."""
    picture = subprocess.check_output("xwd -root -silent | xwdtopnm -quiet | pnmtopng -quiet", shell=True)
    (TARGET / f"windows-{name}.png").write_bytes(picture)
