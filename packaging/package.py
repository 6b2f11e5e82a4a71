"""Builds the downloads, and prints their paths. `./dev package` installs what this needs, and runs it."""

import argparse
import os
import plistlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import notices
from notices import PROJECT, Component

HERE = PROJECT / "packaging"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", PROJECT / "target")).resolve()
DOWNLOADS = TARGET / "dist"
VERSION = re.split("[#@]", notices.cargo("pkgid").strip())[-1]

LINUX, WINDOWS, MACOS = "x86_64-unknown-linux-gnu", "x86_64-pc-windows-gnu", "aarch64-apple-darwin"
# Debian 10 and RHEL 8 have this glibc.
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS = "11.0"
# Zig links against any version of glibc, whichever the building machine has.
ZIG_PACKAGES = ["cargo-zigbuild==0.24.1", "ziglang==0.17.1"]
ZIG = TARGET / "zig"
MINGW_NOTICE = Path("/usr/share/doc/mingw-w64-common/copyright")
# The arguments of `cargo rustc`. Those after the dashes reach only the last link, so the library is compiled once.
OPTIMISED = ["--release", "--bin", "wobblebox", "--", "-Cstrip=symbols"]


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Standard output is kept for the paths of the downloads."""
    subprocess.run(command, cwd=PROJECT, env=env, stdout=sys.stderr, check=True)


def build(triple: str, *link_options: str) -> Path:
    """Gives the folder of the optimised program."""
    run(HERE / "cargo-for", triple, "rustc", *OPTIMISED, *link_options)
    return TARGET / triple / "release"


def build_for_old_glibc() -> Path:
    zigbuild = ZIG / "bin" / "cargo-zigbuild"
    if not zigbuild.exists():
        run(sys.executable, "-m", "venv", ZIG)
        run(ZIG / "bin" / "pip", "install", "--quiet", *ZIG_PACKAGES)
    triple = ".".join([LINUX, *map(str, OLDEST_GLIBC)])
    path = os.pathsep.join([str(zigbuild.parent), os.environ["PATH"]])
    run(zigbuild, "rustc", "--locked", "--target", triple, *OPTIMISED, env={**os.environ, "PATH": path})
    program = TARGET / LINUX / "release" / "wobblebox"
    check_glibc(program)
    return program


def check_glibc(program: Path) -> None:
    symbols = subprocess.check_output(["readelf", "--version-info", program], text=True)
    needed = max((int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", symbols))
    if needed > OLDEST_GLIBC:
        raise SystemExit(f"error: {program} needs glibc {needed[0]}.{needed[1]}")


def add_linux_program(folder: Path, program: Path) -> None:
    shutil.copy(program, folder / "wobblebox")
    for name in ["wobblebox.desktop", "wobblebox.png"]:
        shutil.copy(HERE / "linux" / name, folder)


def fill_linux(folder: Path) -> list[Component]:
    add_linux_program(folder, build_for_old_glibc())
    (zig,) = ZIG.glob("lib/python*/site-packages/ziglang")
    return [Component("Zig's runtime and LLVM's libunwind", (zig / "LICENSE", zig / "lib/libunwind/LICENSE.TXT"))]


def fill_windows(folder: Path) -> list[Component]:
    """Links the program twice.

    A Windows program either opens a console on a double click, or is not waited for by cmd.exe. So the .exe has no
    console, and the .com has one. A shell that is given the bare name tries .com first.
    """
    shutil.copy(build(WINDOWS) / "wobblebox.exe", folder / "wobblebox.com")
    shutil.copy(build(WINDOWS, "-Clink-arg=-Wl,--subsystem,windows") / "wobblebox.exe", folder)
    return [Component("The MinGW-w64 runtime", (MINGW_NOTICE,))]


def fill_macos(folder: Path) -> list[Component]:
    app = folder / "Wobblebox.app"
    for name, file in [("MacOS", build(MACOS) / "wobblebox"), ("Resources", HERE / "macos" / "wobblebox.icns")]:
        (app / "Contents" / name).mkdir(parents=True)
        shutil.copy(file, app / "Contents" / name)
    description = {
        "CFBundleExecutable": "wobblebox",
        "CFBundleIconFile": "wobblebox",
        "CFBundleIdentifier": "app.wobblebox.Wobblebox",
        "CFBundleName": "Wobblebox",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": VERSION,
        "CFBundleVersion": VERSION,
        "LSMinimumSystemVersion": OLDEST_MACOS,
        "NSHighResolutionCapable": True,
    }
    (app / "Contents" / "Info.plist").write_bytes(plistlib.dumps(description))
    # macOS calls an app with no signature at all damaged. This kind of signature needs no certificate.
    run("codesign", "--force", "--sign", "-", app)
    return []


# Puts the program into a folder, and gives whatever besides crates has been linked into it.
Fill = Callable[[Path], list[Component]]


@dataclass(frozen=True)
class Platform:
    name: str
    triple: str
    archive_format: str
    fill: Fill
    newline: str = "\n"


PLATFORMS = {
    platform.name: platform
    for platform in [
        Platform("linux", LINUX, "gztar", fill_linux),
        Platform("windows", WINDOWS, "zip", fill_windows, newline="\r\n"),
        Platform("macos", MACOS, "zip", fill_macos),
    ]
}


def add_texts(folder: Path, platform: Platform, runtimes: list[Component]) -> None:
    start = (HERE / platform.name / "start.txt").read_text(encoding="utf-8")
    texts = {
        "README.txt": (HERE / "README.txt").read_text(encoding="utf-8").format(version=VERSION, start=start),
        "LICENSE.txt": (PROJECT / "LICENSE").read_text(encoding="utf-8"),
        "NOTICES.txt": notices.text(notices.crates(platform.triple) + runtimes),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.replace("\n", platform.newline).encode())
    sysroot = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    shutil.copy(sysroot / "share/doc/rust/COPYRIGHT-library.html", folder / "NOTICES-rust.html")


def package(platform: Platform, fill: Fill, destination: Path) -> Path:
    name = f"wobblebox-{VERSION}-{platform.name}-{platform.triple.split('-')[0]}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        add_texts(folder, platform, fill(folder))
        return Path(shutil.make_archive(str(destination / name), platform.archive_format, scratch, name))


def wrap_linux_program(program: Path) -> Path:
    """Makes the Linux archive from a program that is built already, and puts it beside that."""

    def fill(folder: Path) -> list[Component]:
        add_linux_program(folder, program)
        return []

    return package(PLATFORMS["linux"], fill, program.resolve().parent)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description="Builds the downloads.")
    parser.add_argument(
        "platforms", nargs="*", help="linux, windows or macos [default: all that this system can build]"
    )
    parser.add_argument("--wrap", type=Path, metavar="PROGRAM", help="only put this Linux program into an archive")
    arguments = parser.parse_args()
    if arguments.wrap:
        print(wrap_linux_program(arguments.wrap))
        return
    possible = ["macos"] if sys.platform == "darwin" else ["linux", "windows"]
    if not set(arguments.platforms) <= set(possible):
        parser.error(f"this system can build only for {' and '.join(possible)}")
    for name in arguments.platforms or possible:
        print(package(PLATFORMS[name], PLATFORMS[name].fill, DOWNLOADS), flush=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {error.cmd[0]} failed")
