"""ctrace_bench --against: it compares with a revision, and leaves the working tree and the repository alone."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from bench.bench_support import assert_fails_alone, bench, copy_sources, edit
from support import BENCH, INCLUDE, run

BUILD = f"--build=gcc -O1 -g -static -I'{INCLUDE}' -Ilibrary jobs.c -o jobs"
COMMANDS = ["small=./jobs spin 1000", "slowed=./jobs slowed"]


def git(*arguments, cwd="project"):
    return run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always",
               *arguments, cwd=cwd).stdout


def commit(cwd="project"):
    git("add", "-A", cwd=cwd)
    git("commit", "-qm", "More", cwd=cwd)


def snapshot(folder="project"):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) if path.is_file() else None
            for path in Path(folder).rglob("*")}


@pytest.fixture(autouse=True)
def project(in_empty_folder, monkeypatch):
    """A repository whose header comes from a submodule."""
    copy_sources("library", "spin.h")
    copy_sources("project", "jobs.c")
    for folder in ("library", "project"):
        git("init", "-q", cwd=folder)
    commit("library")
    git("submodule", "add", "-q", "../library")
    commit()
    os.mkdir("scratch")
    monkeypatch.setenv("TMPDIR", str(Path("scratch").absolute()))


@pytest.mark.heavy
def test_uncommitted_work_is_compared_with_a_revision():
    edit("project/jobs.c", "// slow here", "spin(7777);")
    Path("project/jobs").write_text("a stale build")
    before = snapshot()
    result = bench("-o", "../out", "--against=HEAD", BUILD, "--fail-above=1%", *COMMANDS, cwd="project", status=1)
    assert "FAILED: slowed" in result.stdout and "spin(7777);" in result.stdout and "small [" not in result.stdout
    assert_fails_alone("out/base", "out", "slowed", "project/jobs.c", "spin(7777);")
    assert snapshot() == before and os.listdir("scratch") == []

    # The earlier result is replaced, absolute paths lead into the copy, and a hook's variables do no harm.
    commit()
    top, before = Path("project").absolute(), snapshot()
    result = bench("-o", "../out", "--against=HEAD~", f"{BUILD[:-4]}'{top}/jobs'", "--format=json", "-q",
                   f"slowed='{top}/jobs' slowed", cwd="project", env={"GIT_DIR": top / ".git"})
    assert json.loads(result.stdout)["benchmarks"][0]["totals"]["Ir"]["change"] == pytest.approx(2 * 7777, abs=5)
    assert snapshot() == before and result.stderr == ""


@pytest.mark.heavy
def test_a_shallow_clone_with_no_change():
    git("clone", "-q", "--depth=1", "--recurse-submodules", Path("project").absolute().as_uri(), "clone", cwd=".")
    before = snapshot("clone")
    result = bench("--against=origin/HEAD", BUILD, "--fail-above=0", *COMMANDS, cwd="clone")
    assert result.stdout.startswith("base -> new\n") and "Passed: no change in 2 benchmarks" in result.stdout
    assert snapshot("clone") == before and os.listdir("scratch") == []


def test_an_input_that_a_copy_lacks_is_named():
    Path("project/input").write_text("data")
    command = ["--against=HEAD", "--fail-above=1%", "--", "test", "-s", "input"]
    errors = bench("--build=true", *command, cwd="project", status=2).stderr
    assert "The copy of the working tree lacks input." in errors and "The copy of HEAD lacks input." in errors
    git("add", "input")
    errors = bench("--build=true", *command, cwd="project", status=2).stderr
    assert "working tree lacks" not in errors and "The copy of HEAD lacks input." in errors
    assert "lacks" not in bench('--build=cp "$CTRACE_WORK_TREE/input" .', *command, cwd="project").stderr


def test_only_whole_paths_are_led_into_the_copy():
    """In a container the working tree is often /src, and build/src is then another folder."""
    top, seen = Path("project").absolute(), Path("seen").absolute()
    kept = [f"build{top}", f"/usr{top}/a", f"{top}2"]
    moved = [f"-I{top}/a", f"A={top}", f"({top})", f"{top}&&", f"{top},"]
    words = " ".join(f"'{word}'" for word in kept + moved)
    bench("--against=HEAD", f"--build=printf '%s\\n' \"$PWD\" {words} >'{seen}'; exit 1", *COMMANDS, cwd="project",
          status=2)
    copy, *printed = seen.read_text().splitlines()
    assert copy != str(top) and printed == kept + [word.replace(str(top), copy) for word in moved]


def test_an_interrupted_build_leaves_nothing():
    before, pid_file = snapshot(), Path("pid").absolute()
    process = subprocess.Popen([BENCH, "-o", "out", "--against=HEAD", f"--build=echo $$ >'{pid_file}'; exec sleep 600",
                                *COMMANDS], cwd="project", stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.02)
    finally:
        process.terminate()
    assert process.wait() == -signal.SIGTERM and not Path(f"/proc/{int(pid_file.read_text())}").exists()
    assert snapshot() == before and os.listdir("scratch") == []


@pytest.mark.parametrize("folder, arguments, message", [
    ("project", ["--against=absent", BUILD], "--against=absent names no commit"),
    ("project", ["--against=HEAD", "--build=exit 4"], "the build of the working tree exited with status 4"),
    ("scratch", ["--against=HEAD", BUILD], "--against needs a Git working tree"),
])
def test_errors(folder, arguments, message):
    before = snapshot()
    result = bench("-o", "out", *arguments, *COMMANDS, cwd=folder, status=2,
                   env={"GIT_CEILING_DIRECTORIES": Path.cwd()})
    assert message in result.stderr and snapshot() == before and os.listdir("scratch") == []
