"""Pauses, active offsets, replaced return addresses, and ctrace_control's snapshots."""

import contextlib
import re
import subprocess
import time

import pytest
from api_support import HERE, paths_to, profile, program, records
from support import CONTROL, CTRACE, annotate, function, report, run

pytestmark = pytest.mark.every_valgrind


def threads():
    return program("threads.c", "-O2", "-Wl,-z,now")


@pytest.mark.parametrize("option", ["--fair-sched=no", pytest.param("--fair-sched=yes", marks=pytest.mark.heavy),
                                    pytest.param("--instr-atstart=no", marks=pytest.mark.heavy)])
def test_a_pause_holds_every_other_thread(option):
    """The run ends during a pause, and would outlast the timeout if it had to wait for the limit."""
    profile(option, "--pause-limit=1000", threads(), "held", "contended", "abandoned", timeout=200)


@pytest.mark.heavy
def test_a_pause_that_would_deadlock_lapses():
    assert profile("--pause-limit=1", threads(), "deadlocked", warnings=True).stderr.count("has lasted 1 s") == 2


@pytest.mark.parametrize("option", ["--verify-stack=0", *(pytest.param(option, marks=pytest.mark.heavy) for option in (
    "--verify-stack=1", "--timeline=yes", "--cache-sim=yes", "--separate-callers=2"))])
def test_frames_go_on_in_the_new_function(option):
    result = profile(option, threads(), "replaced", warnings=True)
    assert result.stderr.count("a frame is left as it is") == 1
    path, new = result.profile, "new_version;inside"
    inner = f"{new};jump_to_descend;descend;{new}"
    assert paths_to(path, "new_leaf", "recursing") == {
        f"recursing;{new};new_leaf": 1, f"recursing;{inner};new_leaf": 1,
        f"recursing;{inner};descend;{new};new_leaf": 1}
    assert paths_to(path, "leaf", "recursing") == {
        f"recursing;{new};jump_to_descend;descend;leaf": 1, f"recursing;{inner};descend;leaf": 1,
        f"recursing;{inner};descend;{new};descend;leaf": 1}
    for root in ("signalled", "in_handler", "safe_coroutine"):
        assert paths_to(path, "new_leaf", root) == {f"{root};{new};new_leaf": 1}
    assert paths_to(path, "old_leaf", "unsafe_coroutine") == {"unsafe_coroutine;old_version;inside;old_leaf": 1}
    summary = report(path)
    assert [function(summary, name)["calls"] for name in ("old_version", "new_version", "old_leaf")] == [8, 0, 2]
    assert records(path, "note") == []


@pytest.mark.heavy
@pytest.mark.parametrize("limit", [100, 100000])
def test_replacing_in_folded_recursion(limit):
    summary = report(profile(f"--max-contexts={limit}", threads(), "replaced_deep", warnings=True).profile)
    assert [function(summary, name)["calls"] for name in ("old_version", "old_leaf", "new_leaf")] == [3006, 2, 3004]


@pytest.mark.parametrize("option", ["--collect-atstart=yes", "--collect-in=old_version"])
def test_a_thread_replaces_its_own_caller(option):
    result = profile(option, threads(), "own_caller", warnings=True)
    assert result.stderr.count("ctrace: CTRACE_") == 5
    assert paths_to(result.profile, "new_leaf", "own_caller") == {"own_caller;new_version;inside;new_leaf": 3}
    assert bool(paths_to(result.profile, "exit", "_start")) == (option == "--collect-atstart=yes")


@contextlib.contextmanager
def watched(*options):
    """Gives a function that runs ctrace_control, and the offset at which old_version waits."""
    with subprocess.Popen([CTRACE, "-q", "--ctrace-out-file=out", *options, threads(), "watched"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        offset = process.stdout.readline().strip()
        yield lambda *arguments: run(CONTROL, *arguments, process.pid).stdout, offset
    assert process.returncode == 0
    annotate("--check", "out")


def stacks(control):
    """Once all three threads are blocked: each heading, with the frames under it that are the program's own."""
    for _ in range(100):
        text = control("--stacks")
        if text.count("in a system call") == 3:
            break
        time.sleep(0.1)
    found = []
    for line in text.splitlines()[1:]:
        frame = re.fullmatch(r" +[\d,]+  (<[^>]*>|\S+)(.*)", line)
        if not frame:
            found.append((re.sub(r"coroutine \d+", "coroutine", re.sub(r", [\d,]+ instr.*", "", line.strip())), []))
        elif frame[1].startswith("<") or "threads.c" in frame[2] or "[label]" in frame[2]:
            found[-1][1].append(frame[1])
    return [(heading, " ".join(names)) for heading, names in found]


def test_control_shows_every_stack():
    old = "inside old_version"
    with watched() as (control, offset):
        assert stacks(control) == [
            ("thread 1: in a system call", "watched main"),
            ("thread 2 worker: in a system call",
             f"wait_for_go descend {old} descend {old} descend jump_to_descend {old} recursing"),
            ("thread 3: in a system call", f"wait_for_go descend {old} in_handler <signal SIGUSR2>"),
            ("interrupted, asleep:", f"raise_signal {old} signalled <asleep>"),
            ("coroutine: parked", f"yield_safely {old} safe_coroutine <coroutine>"),
            ("coroutine: parked", f"yield_directly {old} unsafe_coroutine <coroutine>")]
        line = (HERE / "threads.c").read_text().splitlines().index("VERSION(old_version, old_leaf)") + 1
        assert control("--active=old_ver*").split()[4:] == (
            f"old_version: 7 frames 7 at +{offset} (threads.c:{line})".split())
        assert "No function that matches new_version is active." in control("--active=new_version")


@pytest.mark.heavy
def test_control_shows_stacks_after_a_late_start():
    worker = ("thread 2 worker: in a system call", "wait_for_go " + "descend old_version " * 3 + "recursing")
    with watched("--instr-atstart=no") as (control, offset):
        assert stacks(control)[2] == worker
        control("--instr=on")
        assert stacks(control)[:2] == [("thread 1: in a system call", "watched main"), worker]
        assert f"at +{offset}" in control("--active=old_version")
