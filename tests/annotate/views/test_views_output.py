"""-o never costs the user a file, and a slip on the command line does not pass in silence."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from sketch import Sketch, show
from support import ANNOTATE, annotate

FOLDED = "main;parse_line 7\n"


@pytest.fixture
def profile():
    return Sketch().add("main:1;parse_line:2", 7).write("ctrace.out.1")


def test_the_file_behind_a_link_survives_an_error_and_keeps_its_mode(profile):
    Path("target").write_text("old")
    Path("target").chmod(0o666)
    Path("link").symlink_to("target")
    show("--format=folded", "-o", "link", "absent", status=2)
    assert Path("target").read_text() == "old"
    show("--format=folded", "-o", "link", profile, umask=0o077)
    assert Path("link").is_symlink() and Path("target").read_text() == FOLDED
    assert Path("target").stat().st_mode & 0o777 == 0o666


def test_an_open_descriptor_is_appended_to(profile):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        show("--format=folded", "-o", f"/proc/self/fd/{log.fileno()}", profile, pass_fds=[log.fileno()])
    assert Path("log").read_text() == "earlier\n" + FOLDED


def test_an_interruption_leaves_nothing_behind():
    os.mkfifo("pipe")
    Path("report").write_text("old")
    with subprocess.Popen([ANNOTATE, "-o", "report", "pipe"]) as process:
        while len(os.listdir()) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert sorted(os.listdir()) == ["pipe", "report"] and Path("report").read_text() == "old"


def test_a_profile_that_was_not_named_is_not_replaced(profile):
    text = Path(profile).read_text()
    assert "would replace ctrace.out.1" in annotate("-o", f"./{profile}", status=2).stderr
    assert Path(profile).read_text() == text


@pytest.mark.parametrize("options, warning", [
    (["--hide=parse"], "--hide=parse matches no function"),
    (["--focus=main", "--focus=parse"], "--focus=parse matches no function"),
    (["-I", "absent"], "-I names absent, which is not a folder"),
    (["--debug-dir=."], "--debug-dir has no effect with --inlines=no"),
    (["--view=threads", "--sort=Ir:50"], "the thresholds in --sort have no effect on the threads view"),
    (["-o", "report.html"], "report.html gets the text report; add --format=html"),
    (["--hide=parse*", "-I", ".", "--sort=Ir:50", "-o", "report.txt"], None),
])
def test_slips_get_a_warning(profile, options, warning):
    assert annotate("--inlines=no", profile, *options).stderr == (
        f"ctrace_annotate: warning: {warning}\n" if warning else "")


@pytest.mark.parametrize("option", ["--function=Parse", "--focus=parse"])
def test_near_names_are_suggested(profile, option):
    assert annotate("--inlines=no", profile, option, status=2).stderr.endswith(" Try 'parse_line'\n")
