"""The `ctrace` launcher, and ./ct-in-place."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from support import ANNOTATE, CONTROL, CTRACE, ROOT, TOOL_DIR, VALGRIND, run


@pytest.mark.every_valgrind
def test_launcher_becomes_the_program():
    """Its pid, arguments, input and status are the program's."""
    result = run("sh", "-c", 'echo $$; exec "$@"', "-", CTRACE, "-q", "sh", "-c",
                 'read line; echo "$$ $line <$1>"; exit 7', "-", "a  * b", input="typed\n", status=7)
    pid = result.stdout.split()[0]
    assert (result.stdout, result.stderr) == (f"{pid}\n{pid} typed <a  * b>\n", "")
    assert os.listdir() == [f"ctrace.out.{pid}"]


def test_launcher_works_through_a_link_and_passes_on_a_fatal_signal():
    os.symlink(CTRACE, "link")
    run("./link", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert list(Path().glob("ctrace.out.*"))


@pytest.mark.every_valgrind
@pytest.mark.parametrize("harness", [
    "valgrind --tool=callgrind true",
    f"'{VALGRIND}' --tool=callgrind true",
    f"sh -c \"'{VALGRIND}' --tool=callgrind true; :\"; :",
    'env -i "$(command -v valgrind)" --tool=callgrind /bin/true',
], ids=["by name", "by path", "in a grandchild", "with an empty environment"])
def test_as_callgrind(harness):
    result = run(CTRACE, "--as-callgrind", "sh", "-c", harness)
    assert "ctrace" in result.stderr.splitlines()[0]
    [profile] = os.listdir()
    assert re.fullmatch(r"callgrind\.out\.\d+", profile)
    assert "\ncreator: ctrace" in Path(profile).read_text()


def test_as_callgrind_leaves_other_tools_alone():
    assert "Nulgrind" in run(CTRACE, "--as-callgrind", "valgrind", "--tool=none", "true").stderr


@pytest.mark.parametrize("arguments, message", [([], "no program"), (["--as-callgrind"], "needs a command")])
def test_missing_command(arguments, message):
    assert message in run(CTRACE, *arguments, status=2).stderr


@pytest.mark.parametrize("command", [CTRACE, ANNOTATE, CONTROL], ids=lambda command: command.name)
def test_version(command):
    version = re.search(r"AC_INIT\(\[ctrace\], \[(.*?)\]", (ROOT / "configure.ac").read_text())[1]
    assert run(command, "--version").stdout.split()[:2] == [command.name, version]


@pytest.mark.every_valgrind
@pytest.mark.parametrize("differs", [False, True])
def test_warning_about_another_valgrind(differs):
    """A copy of Valgrind's launcher, in an installation that states a version."""
    linked = run(VALGRIND, "--version").stdout.strip().removeprefix("valgrind-")
    binary = VALGRIND.with_suffix(".bin")
    Path("bin").mkdir()
    shutil.copy(binary if binary.exists() else VALGRIND, "bin/valgrind")
    Path("include/valgrind").mkdir(parents=True)
    Path("include/valgrind/config.h").write_text(f'/* */\n#define VERSION "{"3.99.1" if differs else linked}"\n')
    errors = run("bin/valgrind", "--tool=ctrace", "-q", "true", env={"VALGRIND_LIB": TOOL_DIR}).stderr
    if differs:
        assert f"built with Valgrind {linked}" in errors and "is version 3.99.1" in errors
    else:
        assert errors == ""


def test_in_place_profiles_the_example():
    output = run(ROOT / "ct-in-place").stdout
    assert re.match(r"\w{6} is one of \d+ anagrams\n", output)
    assert re.search(r"\b2,?001\b.*\bsort\b", output), "once for each of 2000 words, and once for the list"
    assert os.listdir() == []


def test_in_place_passes_on_options_and_status():
    result = run(ROOT / "ct-in-place", "--ctrace-out-file=my [profile].%p", "sh", "-c", "exit 3", status=3)
    assert result.stdout.startswith("sh -c exit 3 ") and "Hot path" in result.stdout
    [profile] = os.listdir()
    assert profile.startswith("my [profile].")


def test_in_place_without_such_a_program():
    assert "no-such-program" in run(ROOT / "ct-in-place", "no-such-program", status=127).stderr
