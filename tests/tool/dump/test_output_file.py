"""Where the profile goes, and what is refused before the program runs."""

import os
import re
import stat
import subprocess
from pathlib import Path

import pytest

from paused import paused, work_in
from support import CTRACE, ROOT, compile_program, ctrace, run


def test_default_name_and_nothing_else(scripted):
    with paused(scripted, "wait", "work") as program:
        assert program.finish() == ""
    assert os.listdir() == [f"ctrace.out.{program.pid}"]
    assert work_in(f"ctrace.out.{program.pid}") == 1


@pytest.mark.parametrize("option", ["--ctrace-out-file", "--callgrind-out-file"])
def test_name_patterns(scripted, option):
    pid = re.search(r"==(\d+)==", run(CTRACE, f"{option}=a b.%q{{RANK}}.%p.%%", scripted, env={"RANK": 3}).stderr)[1]
    assert os.listdir() == [f"a b.3.{pid}.%"]


def test_the_longest_name_that_the_folder_allows(scripted):
    name = "n" * os.pathconf(".", "PC_NAME_MAX")
    assert work_in(ctrace(scripted, "work", output=name).profile) == 1


def test_an_earlier_file_is_replaced_in_one_step(scripted):
    Path("out").write_text("earlier")
    os.link("out", "witness")
    with paused("--ctrace-out-file=out", scripted, "work", "wait") as program:
        assert Path("out").read_text() == "earlier"
        program.finish()
    assert work_in("out") == 1
    assert Path("witness").read_text() == "earlier"


def test_a_named_pipe_is_written_and_stays(scripted):
    os.mkfifo("pipe")
    with open("copy", "w") as copy, subprocess.Popen(["cat", "pipe"], stdout=copy) as reader:
        try:
            ctrace(scripted, "work", output="pipe", timeout=60)
            reader.wait(60)
        finally:
            reader.kill()
    assert stat.S_ISFIFO(os.lstat("pipe").st_mode)
    assert work_in("copy") == 1


def test_an_open_descriptor_is_written(scripted):
    Path("piped").write_text(ctrace(scripted, "work", output="/dev/fd/1").stdout)
    assert work_in("piped") == 1
    with open("redirected", "w") as file:
        ctrace(scripted, "work", output="/dev/fd/1", stdout=file)
    assert work_in("redirected") == 1


def test_a_reader_that_left_does_not_change_the_exit_status(scripted):
    with paused("--ctrace-out-file=/dev/fd/1", scripted, "wait") as program:
        program.process.stdout.close()
        assert re.search(r"/dev/fd/1.*Broken pipe", program.finish())


@pytest.mark.heavy
@pytest.mark.parametrize("device, message", [("null", r"\A\Z"), ("full", r"device.*No space left")])
def test_a_device_is_written_directly(scripted, device, message):
    """The device is bound to a name of our own, so that a faulty tool cannot replace the real one."""
    Path("device").touch()
    log = run("unshare", "-rm", "sh", "-c", f'mount --bind /dev/{device} device && exec "$@"', "sh",
              CTRACE, "-q", "--ctrace-out-file=device", scripted).stderr
    assert re.search(message, log)
    assert os.listdir() == ["device"]


@pytest.mark.heavy
@pytest.mark.parametrize("folder_mode", ["rw", "ro"])
def test_a_file_mounted_into_a_container(scripted, folder_mode):
    """The earlier content is longer than the profile, and stays until the profile is written."""
    Path("outside").write_text("earlier\n" * 100_000)
    os.mkdir("inside")
    mounts = (f"mount -t tmpfs none inside && touch inside/out && mount -o remount,bind,{folder_mode} inside && "
              'mount --bind outside inside/out && "$@" && ls -A inside')
    command = ["unshare", "-rm", "sh", "-c", mounts, "sh", CTRACE, "-q", "--ctrace-out-file=inside/out"]
    assert run(*command, "wc", "-l", "outside").stdout == "100000 outside\nout\n"
    assert run(*command, scripted, "work").stderr == ""
    assert work_in("outside") == 1


@pytest.mark.parametrize("option, message", [
    ("--ctrace-out-file=missing/out", r"missing/out.*No such file"),
    ("--ctrace-out-file=folder", r"folder.*[Ii]s a directory"),
    ("--ctrace-out-file=/proc/self/out", r"/proc/self/out"),
    ("--ctrace-out-file=out.%z", r"%"),
    ("--ctrace-out-file=", r"--ctrace-out-file"),
    ("--max-contexts=3", r"--max-contexts"),
    ("--max-contexts=many", r"--max-contexts"),
    ("--max-contexts=99999999999", r"--max-contexts"),
    ("--verify-stack=-1", r"--verify-stack"),
    ("--instr-atstart=perhaps", r"--instr-atstart"),
    ("--no-such-option", r"--no-such-option")])
def test_refused_before_the_program_runs(option, message):
    os.mkdir("folder")
    result = run(CTRACE, "-q", option, "touch", "ran", status=1)
    assert re.search(message, result.stderr)
    assert os.listdir() == ["folder"]


def test_a_forked_child_never_takes_its_parents_file():
    ctrace(compile_program(ROOT / "tests/cases/fork_child.c", "-static"), output="out")
    child, = set(Path().glob("out*")) - {Path("out")}
    assert "parent_work" in Path("out").read_text()
    assert "child_work" in child.read_text()


def test_a_wrapper_script_is_pointed_out(scripted):
    Path("wrapper").write_text(f'#!/bin/sh\nexec "{scripted}" work\n')
    os.chmod("wrapper", 0o755)
    log = ctrace("-q", "./wrapper").stderr
    assert "--trace-children=yes" in log and scripted.name in log
    assert ctrace("-q", "--trace-children=yes", "./wrapper", output="traced").stderr == ""
    assert sorted(map(work_in, Path().glob("traced*"))) == [0, 1]


def test_a_traced_program_writes_in_the_folder_where_the_run_began():
    Path("100%/elsewhere").mkdir(parents=True)
    run(CTRACE, "--trace-children=yes", "--ctrace-out-file=out", "sh", "-c", "cd elsewhere; exec true", cwd="100%")
    assert sorted(map(str, Path().glob("**/out*"))) == ["100%/out", "100%/out.1"]
