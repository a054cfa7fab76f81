"""The process that reads debug information: the program cannot notice it, and a profile survives without it."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from tool.code.code_support import HERE, STEPS, hottest_path, record, recorded_lines, warnings
from support import CTRACE, TOOL_DIR, annotate, compile_program, ctrace, run
from tool.dump.paused import paused

pytestmark = pytest.mark.every_valgrind


@pytest.fixture(scope="module")
def bystander(tmp_path_factory):
    return compile_program(HERE / "bystander.c", output=tmp_path_factory.mktemp("bystander") / "bystander")


def only_child(pid):
    [child] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(child)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def has_lines(profile):
    return recorded_lines(profile).get(5, 0) >= STEPS


def test_the_program_finds_no_child_signal_or_descriptor(bystander):
    assert has_lines(record(bystander, "look", "work", "look"))


@pytest.mark.parametrize("traced", ["yes", pytest.param("no", marks=pytest.mark.heavy)])
def test_nor_does_the_next_program(bystander, traced):
    result = ctrace("-q", f"--trace-children={traced}", bystander, "work", "exec", "nap", "look", "work")
    assert has_lines(result.profile)


@pytest.mark.heavy
def test_nor_does_the_first_process_of_a_container(bystander):
    run("unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", CTRACE, "--ctrace-out-file=out",
        bystander, "work", "look")
    assert has_lines("out")


def test_one_serves_a_chain_of_programs_and_ends_with_it(bystander):
    with paused("--trace-children=yes", "--ctrace-out-file=out", bystander, "wait", "exec", "wait") as program:
        keeper = only_child(program.pid)
        symbolizer = only_child(keeper)
        program.step()
        assert only_child(only_child(program.pid)) == symbolizer
        assert not program.finish()
    assert not Path(f"/proc/{keeper}").exists() and not Path(f"/proc/{symbolizer}").exists()


@pytest.mark.heavy
def test_it_ends_when_the_program_is_killed(bystander):
    with paused("--ctrace-out-file=out", bystander, "wait") as program:
        keeper = only_child(program.pid)
        symbolizer = only_child(keeper)
    deadline = time.monotonic() + 60
    while is_running(keeper) or is_running(symbolizer):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_child_that_outlives_its_parent_has_lines(bystander):
    ctrace("-q", bystander, "daemon", "work")  # returns when the child has closed its output
    [child] = Path().glob("ctrace.out.*")
    assert has_lines(child)


def test_a_signal_to_the_programs_group_spares_it(bystander):
    result = ctrace("-q", bystander, "work", "interrupt", status=-signal.SIGINT, start_new_session=True,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert has_lines(result.profile) and "symbolizer" not in result.stderr


@pytest.mark.heavy
def test_lines_after_chroot(bystander):
    Path(f"jail/{Path.cwd()}").mkdir(parents=True)
    run("unshare", "--user", "--map-root-user", CTRACE, "--vgdb=no", "--ctrace-out-file=out", bystander,
        "chroot", "work")
    assert has_lines(f"jail/{Path.cwd()}/out")


@pytest.mark.parametrize("sent, message", [
    (signal.SIGKILL, "has ended"), pytest.param(signal.SIGSTOP, "has not answered in 5 s", marks=pytest.mark.heavy)])
def test_the_profile_survives_it(bystander, sent, message):
    with paused("--symbolizer-timeout=5", "--ctrace-out-file=out", bystander, "wait", "work") as program:
        symbolizer = only_child(only_child(program.pid))
        os.kill(symbolizer, sent)
        [said] = program.finish().splitlines()
    assert f"ctrace-symbolizer {message}" in said
    annotate("--check", "out")
    assert hottest_path("out", "--inlines=no")[0] == ["main", "work"] and not has_lines("out")


def test_without_it_there_are_symbols_and_a_warning(bystander):
    shutil.copytree(TOOL_DIR, "tools", symlinks=True, ignore=shutil.ignore_patterns("ctrace-symbolizer", "*x86*"))
    result = ctrace("-q", bystander, "work", env={"VALGRIND_LIB": Path("tools").absolute()})
    [said] = warnings(result)
    assert "ctrace-symbolizer is missing" in said and "tools/ctrace-symbolizer" in said
    assert hottest_path(result.profile, "--inlines=no")[0] == ["main", "work"]
    assert "work" in annotate("--source=work", result.profile).stdout
