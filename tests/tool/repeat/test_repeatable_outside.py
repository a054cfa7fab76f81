"""Randomness, the machine and input from outside in a repeatable run."""

import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import CONTROL, annotate, compile_program, ctrace, folded, run
from tool.repeat.repeat_support import launch, outside_notes, repeatably, scenarios

pytestmark = pytest.mark.every_valgrind


def draws(*arguments):
    return [line.split()[1] for line in repeatably(*arguments, output="out.%p").stdout.splitlines()]


def test_random_numbers_follow_the_seed():
    first, again, other = (draws(f"--seed={seed}", scenarios("outside"), "draw") for seed in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 10


def test_rdrand_follows_the_seed():
    first, again, other = (draws(f"--seed={seed}", scenarios("outside"), "draw_from_the_cpu") for seed in (1, 1, 2))
    assert first == again != other


def test_each_process_has_its_own_numbers():
    first, again = (draws("--trace-children=yes", scenarios("outside"), "draw_in_a_family") for _ in range(2))
    assert first == again
    assert len(set(first)) == 17


def test_only_a_repeatable_run_is_changed_and_warned_of():
    assert "not secret" in repeatably("true").stderr
    first, second = (ctrace(scenarios("outside"), "draw") for _ in range(2))
    assert "not secret" not in first.stderr
    assert not set(first.stdout.splitlines()) & set(second.stdout.splitlines())


@pytest.mark.parametrize("option", ["--seed=1", "--cpus=2", "--start-time=0"])
def test_settings_need_the_mode(option):
    assert "It needs --repeatable=yes" in ctrace(option, "true", status=1).stderr


@pytest.mark.heavy
def test_refused_for_32_bit_programs():
    Path("empty.c").write_text("int main(void) {}")
    assert "only for 64-bit x86" in repeatably(compile_program("empty.c", "-m32"), status=1).stderr


@pytest.mark.parametrize("options, count", [([], 4), (["--cpus=1"], 1), (["--cpus=130"], 130)])
def test_cpus(options, count):
    assert repeatably(*options, scenarios("outside"), "cpus").stdout.split() == [str(count)] * 5


@pytest.mark.parametrize("scenario", ["the_choice_of_cpus_is_inherited", "a_thread_forks_a_reader_of_the_maps"])
def test_the_machine_in_threads_and_children(scenario):
    repeatably(scenarios("outside"), scenario, output="out.%p")


def test_addresses_and_maps_do_not_depend_on_the_environment_or_options():
    program = scenarios("outside")
    plain = repeatably(program, "addresses", env={"PADDING": ""}).stdout
    padded = repeatably("--cache-sim=yes", program, "addresses", env={"PADDING": "x" * 100001, "MORE": "x"}).stdout
    assert plain.splitlines()[1] == f"0 {program}"
    assert padded.replace("\n100001 ", "\n0 ") == plain
    named = {Path(line.split(maxsplit=5)[-1]).name for line in plain.splitlines()[2:] if not line.endswith(" ")}
    assert named - {"[heap]"} == {"outside", "libc.so.6", "ld-linux-x86-64.so.2", "[stack]"}
    caches = [line.split(": ")[-1] for line in Path("ctrace.out").read_text().splitlines() if " cache: " in line]
    assert caches == ["32768 B, 64 B, 8-way associative"] * 2 + ["8388608 B, 64 B, 16-way associative"]


def test_counts_do_not_depend_on_the_folder():
    stacks = []
    for folder in Path("a").absolute(), Path("a" * 40).absolute():
        folder.mkdir()
        shutil.copy(scenarios("outside"), folder / "program")
        repeatably("./program", "find_the_stack", cwd=folder, env={"PWD": folder})
        stacks.append(folded(folder / "ctrace.out"))
    assert stacks[0] == stacks[1]


def test_an_environment_that_is_cleared_inside_the_run_hides_the_folder():
    def environment(folder):
        folder.mkdir()
        return repeatably("--trace-children=yes", "env", "-i", shutil.which("env"), cwd=folder).stdout

    short, long = (environment(Path(name).absolute()) for name in ("a", "a" * 40))
    assert short == long and "PWD=" not in short


def test_input_is_awaited_and_named_by_the_gate():
    with launch(scenarios("outside"), "await_input") as process:
        assert process.stdout.readline() == b"ready\n"
        run(CONTROL, "--stat", process.pid)
        process.communicate(b"x", timeout=120)
    assert process.returncode == 0
    notes = outside_notes("ctrace.out")
    assert notes["epoll_wait"][-3:] == ["main", "await_input", "epoll_wait"]
    verdict = annotate("--diff", "ctrace.out", "ctrace.out", "--fail-above=1%").stdout
    assert re.search("Both profiles: the run may not repeat, .* outside: epoll_wait, at main > await_input",
                     " ".join(verdict.split()))


@pytest.mark.parametrize("scenario", ["await_signal", "await_signal_after_lost_ones"])
def test_a_signal_from_outside_is_named(scenario):
    with launch(scenarios("outside"), scenario) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGUSR1)
        assert process.wait(timeout=120) == 0
    assert "await_signal" in outside_notes("ctrace.out")["signal SIGUSR1"]


def test_a_signal_from_outside_wakes_the_first_thread():
    with launch(scenarios("outside"), "await_signal_beside_work") as process:
        assert process.stdout.readline() == b"ready\n"
        time.sleep(0.5)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(timeout=120) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGBUS])
def test_an_endless_sleeper_can_be_killed(number):
    with launch(scenarios("outside"), "await_death") as process:
        assert process.stdout.readline() == b"ready\n"
        time.sleep(0.2)
        process.send_signal(number)
        assert process.wait(timeout=120) == -number


def test_a_wait_for_the_outside_is_real():
    reader, writer = os.pipe()
    began = time.monotonic()
    profile = repeatably(scenarios("outside"), "input_never_comes", stdin=reader).profile
    assert time.monotonic() - began > 2
    assert outside_notes(profile) == {}
    os.close(reader)
    os.close(writer)


def test_the_reader_of_the_output_does_not_show():
    result = repeatably(scenarios("outside"), "fill_output")
    assert len(result.stdout) == 1 << 18
    assert outside_notes(result.profile) == {}


@pytest.mark.parametrize("scenario, causes", [
    ("a_child_gets_real_time", {"futex", "wait4"}), ("read_statistics", {"openat of /proc/self/status"})])
def test_what_else_is_named(scenario, causes):
    assert set(outside_notes(repeatably(scenarios("outside"), scenario).profile)) == causes


def test_a_comparison_notes_other_settings():
    old, new = ctrace("true", output="old").profile, repeatably("--seed=3", "true", output="new").profile
    assert "(old: no; new: --seed=3 --cpus=4" in " ".join(annotate("--diff", old, new).stdout.split())
