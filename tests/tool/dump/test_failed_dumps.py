"""A dump that cannot be written says so, harms no earlier file, and keeps its costs for the next one."""

import contextlib
import fcntl
import os
import re
import signal
import tempfile
from pathlib import Path

import pytest

from paused import paused, work_in
from support import annotate, ctrace

OUT = "--ctrace-out-file=folder/out"
# A file system of 1 MB, seen by this one process.
SMALL_DISK = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none folder && exec "$@"', "sh")


@pytest.fixture(autouse=True)
def folder(in_empty_folder):
    os.mkdir("folder")
    return Path("folder").absolute()


def work_by_file(folder):
    return sorted(work_in(path) for path in folder.iterdir())


@pytest.mark.heavy
def test_full_disk(scripted):
    with paused(OUT, scripted, "work", "dump", "wait", "work", "work", "dump", "wait", "work", "dump", "wait",
                wrapper=SMALL_DISK) as program:
        disk = Path(f"/proc/{program.pid}/cwd/folder")
        with pytest.raises(OSError), open(disk / "filler", "wb", buffering=0) as filler:
            for _ in range(300):
                filler.write(bytes(4096))
        program.step()
        (disk / "filler").unlink()
        assert work_by_file(disk) == [1]
        program.step()
        assert work_by_file(disk) == [1, 3]
        assert re.search(r"folder/out.*No space left", program.finish())


def test_file_size_limit(scripted, folder):
    log = ctrace("-q", scripted, "work", "dump", "limit", 1000, "work", "work", "dump", "limit", 0, "work",
                 output="folder/out").stderr
    assert re.search(r"folder/out.*File too large", log)
    assert work_by_file(folder) == [1, 3]


def test_file_size_limit_in_a_combined_file(scripted, folder):
    with paused(OUT, "--combine-dumps=yes", scripted, "work", "dump", "wait"):
        size = (folder / "out").stat().st_size
    (folder / "out").unlink()
    log = ctrace("-q", "--combine-dumps=yes", scripted, "work", "dump", "limit", size + 500, "work", "dump",
                 "limit", 0, "work", output="folder/out").stderr
    assert re.search(r"folder/out.*File too large", log)
    assert work_by_file(folder) == [3]


def test_the_earlier_file_survives_a_failure_at_exit(scripted, folder):
    (folder / "out").write_text("earlier")
    log = ctrace("-q", scripted, "limit", 1000, output="folder/out").stderr
    assert re.search(r"folder/out.*File too large", log)
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]


def test_removed_folder(scripted, folder):
    with paused(OUT, scripted, "wait", "work", "dump", "wait", "work") as program:
        folder.rmdir()
        program.step()
        folder.mkdir()
        assert re.search(r"folder/out.*No such file", program.finish())
    assert work_by_file(folder) == [2]


def kill_at_first_write(program, folder):
    """Has the kernel kill the program as soon as it has written to a file in the folder."""
    watch = os.open(folder, os.O_RDONLY)
    fcntl.fcntl(watch, fcntl.F_SETOWN, program.pid)
    fcntl.fcntl(watch, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(watch, fcntl.F_NOTIFY, fcntl.DN_MODIFY)
    try:
        program.finish(-signal.SIGKILL)
    finally:
        os.close(watch)


def test_kill_in_mid_dump(folder):
    (folder / "out").write_text("earlier")
    with paused(OUT, "perl", "-e", '$| = 1; print "\\n"; <STDIN>') as program:
        kill_at_first_write(program, folder)
    assert (folder / "out").read_text() == "earlier"
    half_written, = set(folder.iterdir()) - {folder / "out"}
    assert not half_written.name.startswith("out"), "a harness would take it for a profile"
    assert re.search("incomplete|truncated", annotate(half_written, status=2).stderr)


def test_a_planted_symlink_is_not_followed(scripted, folder):
    with paused(OUT, scripted, "wait") as first:
        kill_at_first_write(first, folder)
    temporary, = folder.iterdir()
    temporary.unlink()
    Path("victim").write_text("precious")
    with paused(OUT, scripted, "work", "wait") as program:
        (folder / temporary.name.replace(str(first.pid), str(program.pid))).symlink_to("../victim")
        program.finish()
    assert Path("victim").read_text() == "precious"
    assert work_in(folder / "out") == 1


def test_periodic_dumps_outlive_a_kill(scripted, folder):
    # One `work` is 100,000 rounds of a loop, and so at least as many blocks.
    with paused(OUT, "--dump-every-bb=300000", scripted, *["work"] * 40, "wait") as program:
        program.process.kill()
    assert 30 <= sum(work_by_file(folder)) <= 40


def test_closed_descriptors(scripted):
    assert work_in(ctrace(scripted, "work", "close", "work").profile) == 2
    assert Path("mine").read_text() == ""


def test_no_descriptor_left(scripted):
    with paused(OUT, scripted, "work", "exhaust", "wait", wrapper=("prlimit", "--nofile=200")) as program:
        assert program.finish() == ""
    assert work_in("folder/out") == 1


def test_changed_directory(scripted, folder):
    ctrace(scripted, "work", "chdir", folder, "work", output="out")
    assert work_in("out") == 2
    assert not list(folder.iterdir())


@contextlib.contextmanager
def reachable_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o1777)
        yield Path(name)


def test_dropped_privileges(scripted):
    with reachable_folder() as folder:
        assert work_in(ctrace(scripted, "work", "drop", "work", output=folder / "out").profile) == 2


def test_a_folder_that_the_program_may_no_longer_write(scripted):
    with reachable_folder() as folder, paused(f"--ctrace-out-file={folder}/out", scripted, "drop", "wait") as program:
        folder.chmod(0o555)
        assert re.search(rf"{folder}/out.*Permission denied", program.finish())
