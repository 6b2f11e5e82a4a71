"""Unpacks the real Windows download, runs it under Wine, and compares it with the Linux one.

`./dev test-windows` gives it a display. It leaves pictures of the windows in the target folder, as `windows-*.png`.
"""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import package
import wine
from notices import PROJECT

SCENES = ["playground", "tank", "lamp", "volume", "slime", "cape", "pool", "stand"]
CAPE = PROJECT / "assets/pack/assets/wobblebox/textures/entity/cape.png"
# Wine cannot present with Direct3D 12, and Windows has no Metal.
WORKING_BACKEND, MISSING_BACKEND = {"WGPU_BACKEND": "vulkan"}, {"WGPU_BACKEND": "metal"}
# A point on the slider of the tank's grid, in the playground's panel.
GRID_SLIDER = "185 200"
# The main window, which shows for a moment first, is far wider.
WIDEST_MESSAGE_BOX = 600
PRINT_ARGUMENTS = """
#include <stdio.h>
int main(int count, char **words) { for (int word = 1; word < count; word++) puts(words[word]); }
"""

SCRATCH = tempfile.TemporaryDirectory()
WINDOWS = Path(SCRATCH.name, "Moje łódki", "Мои 模型")
LINUX = Path(SCRATCH.name, "linux")


def unpack(name: str, folder: Path) -> Path:
    platform = package.PLATFORMS[name]
    archive = package.package(platform, platform.fill, package.DOWNLOADS)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(archive, scratch)
        (top,) = Path(scratch).iterdir()
        shutil.copytree(top, folder)
    return archive


def setUpModule() -> None:
    unittest.addModuleCleanup(SCRATCH.cleanup)
    unpack("windows", WINDOWS)
    subprocess.run([package.HERE / "test-linux", unpack("linux", LINUX)], check=True)
    manager = subprocess.Popen(["openbox"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    unittest.addModuleCleanup(manager.wait)
    unittest.addModuleCleanup(manager.terminate)
    unittest.addModuleCleanup(wine.shut_down)
    wine.prepare()


def on_linux(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([LINUX / "wobblebox", *arguments], cwd=WINDOWS))


def documented_commands() -> list[str]:
    """Those in the manual's blocks of code and in its sentences, without the lines that only show a syntax."""
    pages = "\n".join(page.read_text(encoding="utf-8") for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")])
    found = re.findall(r"^ {4,}(?:\$ )?(wobblebox .*)|`(wobblebox [^`\n]*)`", pages, re.MULTILINE)
    return [block or sentence for block, sentence in found if not re.search("SCENE|FILE|--json]", block or sentence)]


class Commands(unittest.TestCase):
    def succeed(self, *arguments: str) -> str:
        result = wine.run(WINDOWS, "wobblebox.com", *arguments, **WORKING_BACKEND)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("error", result.stderr)
        return result.stdout

    def test_the_programs_have_their_subsystem_icon_version_and_manifest(self) -> None:
        for name, subsystem in [("wobblebox.exe", "Windows GUI"), ("wobblebox.com", "Windows CUI")]:
            headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", WINDOWS / name], text=True)
            self.assertIn(f"({subsystem})", headers)
        decompile = ["x86_64-w64-mingw32-windres", "-J", "coff", "-O", "rc", "-i", str(WINDOWS / "wobblebox.exe")]
        resources = subprocess.check_output(decompile, text=True, errors="replace")
        for expected in ["RT_GROUP_ICON", f'"ProductVersion", "{package.VERSION}"', "PerMonitorV2"]:
            self.assertTrue(expected in resources, f"the resources lack {expected}")

    def test_every_scene_reaches_the_hash_that_it_does_on_linux(self) -> None:
        for scene in SCENES:
            with self.subTest(scene):
                arguments = ["simulate", scene, "--ticks", "600"]
                self.assertEqual(json.loads(self.succeed(*arguments))["hash"], on_linux(*arguments)["hash"])

    def test_files_in_any_alphabet_are_read_and_written(self) -> None:
        shutil.copy(CAPE, WINDOWS / "плащ マント.png")
        outputs = [("render", "png", b"\x89PNG"), ("render", "gif", b"GIF89a"), ("export", "glb", b"glTF")]
        for command, extension, signature in outputs:
            name, small = f"żółw 史莱姆.{extension}", ["--set", "capture.width=64", "--set", "capture.seconds=0.2"]
            self.succeed(command, "плащ マント.png", *small, "-o", name)
            self.assertTrue((WINDOWS / name).read_bytes().startswith(signature), name)

    def test_the_advice_for_a_missing_driver_suits_windows(self) -> None:
        result = wine.run(WINDOWS, "wobblebox.com", "render", "tank", "-o", "a.png", **MISSING_BACKEND)
        self.assertTrue("Windows Update" in result.stderr and "apt" not in result.stderr, result)

    def test_cmd_waits_for_the_bare_name_and_gets_its_output_and_exit_code(self) -> None:
        commands = ["wobblebox --version", "wobblebox simulate tnak", "wobblebox render"]
        result = wine.run_in_cmd(WINDOWS, *(line for command in commands for line in [command, "echo %errorlevel%"]))
        self.assertEqual(result.stdout.split(), ["wobblebox", package.VERSION, "0", "1", "2"])
        self.assertIn("did you mean `tank`?", result.stderr)

    def test_every_command_in_the_manual_means_the_same_in_cmd(self) -> None:
        folder = Path(SCRATCH.name, "arguments")
        folder.mkdir()
        wine.compile_c(PRINT_ARGUMENTS, folder / "wobblebox.exe")
        commands = documented_commands()
        self.assertGreater(len(commands), 30)
        passed = wine.run_in_cmd(folder, *commands).stdout.splitlines()
        self.assertEqual(passed, [word for command in commands for word in shlex.split(command, comments=True)[1:]])


class Window(unittest.TestCase):
    def setUp(self) -> None:
        # An offer to go on with an earlier play would be in the pictures.
        shutil.rmtree(wine.user_folder() / "AppData" / "Local" / "wobblebox", ignore_errors=True)
        self.addCleanup(wine.shut_down)

    def save_picture(self) -> None:
        """Presses F2. Once its file is among the user's pictures, all earlier input has been dealt with."""
        pictures = wine.user_folder() / "Pictures"
        for old in pictures.glob("*.png"):
            old.unlink()
        wine.wait_until("F2 saves a picture", lambda: list(pictures.glob("*.png")) or wine.xdotool("key F2 sleep 2"))

    def quit(self, program: subprocess.Popen[bytes]) -> None:
        wine.xdotool("key ctrl+q")
        self.assertEqual(program.wait(wine.PATIENCE_SECONDS), 0)

    def test_wasd_and_a_slider_work_and_their_recording_replays_on_linux(self) -> None:
        last_tick = WINDOWS / "last.json"
        arguments = ["playground", "--record", "run.toml", "--set", "camera.yaw=0", "--set", "capture.width=64"]
        with last_tick.open("wb") as output:
            environment = {**wine.ENVIRONMENT, **WORKING_BACKEND}
            program = subprocess.Popen(
                ["wine", "wobblebox.exe", *arguments], cwd=WINDOWS, env=environment, stdout=output
            )
        window = wine.wait_for_window()
        self.save_picture()
        wine.xdotool(f"mousemove --window {window} {GRID_SLIDER} sleep 0.5 mousedown 1 sleep 0.5 mouseup 1")
        # The full stop steps one tick, so each key is held for a known time however slow the machine is.
        for key, ticks in [("a", 5), ("s", 5), ("d", 5), ("w", 60)]:
            wine.xdotool(f"key period keydown {key} key --repeat {ticks} --delay 20 period keyup {key}")
        self.save_picture()
        wine.screenshot("playground")
        self.quit(program)

        last, recording = json.loads(last_tick.read_bytes()), (WINDOWS / "run.toml").read_text(encoding="utf-8")
        for expected in ['["forward"]', '["left"]', '["back"]', '["right"]', '"tank.grid"']:
            self.assertTrue(expected in recording, f"the recording lacks {expected}")
        self.assertLess(last["slime"]["centre"][2], -0.3)
        self.assertEqual(on_linux("simulate", "run.toml", "--ticks", str(last["tick"]))["hash"], last["hash"])

    def test_a_cape_that_is_dropped_on_the_program_opens_without_a_console(self) -> None:
        name = "Плащ マント 披风.png"
        shutil.copy(CAPE, WINDOWS / name)
        program = wine.double_click(WINDOWS, "wobblebox.exe", name, "--record", "dropped.toml", **WORKING_BACKEND)
        window = wine.wait_for_window()
        self.save_picture()
        self.assertEqual(wine.visible_windows(), [window], "a console has opened too")
        # A damaged file brings up a notice with its name.
        (WINDOWS / name).write_bytes(b"not a picture")
        self.save_picture()
        wine.screenshot("dropped-cape")
        self.quit(program)
        recording = (WINDOWS / "dropped.toml").read_text(encoding="utf-8")
        self.assertTrue('scene = "cape"' in recording and name in recording)

    def test_a_missing_driver_is_told_of_in_a_message_box(self) -> None:
        program = wine.double_click(WINDOWS, "wobblebox.exe", **MISSING_BACKEND)

        def is_box(window: str) -> bool:
            width = re.search(r"WIDTH=(\d+)", wine.xdotool(f"getwindowgeometry --shell {window}"))
            return width is not None and int(width[1]) < WIDEST_MESSAGE_BOX

        wine.wait_until("a message box opens", lambda: any(map(is_box, wine.visible_windows())))
        wine.xdotool("sleep 1")
        wine.screenshot("no-driver")
        self.assertIsNone(program.poll())
        wine.xdotool("key Return")
        self.assertEqual(program.wait(wine.PATIENCE_SECONDS), 1)


if __name__ == "__main__":
    unittest.main(verbosity=2)
