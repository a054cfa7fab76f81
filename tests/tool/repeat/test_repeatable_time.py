"""Clocks, sleeps and timers in a repeatable run. The scenarios in clocks.c hold the expected values."""

import re

import pytest

from support import compile_program
from tool.repeat.repeat_support import HERE, outside_notes, repeatably, scenarios

pytestmark = pytest.mark.every_valgrind


@pytest.mark.parametrize("scenario", [
    "an_instruction_is_a_nanosecond", "sleeps_jump", "an_alarm_interrupts", "timers_count_instructions",
    "timers_count_missed_expiries", "timers_share_a_signal", "a_timer_follows_merged_signals", "bad_arguments_fail"])
def test_scenario(scenario):
    assert outside_notes(repeatably(scenarios("clocks"), scenario).profile) == {}


@pytest.mark.parametrize("scenario", ["a_child_adds_no_expiries", "a_child_can_wait_for_an_inherited_timer"])
def test_a_timerfd_across_fork(scenario):
    repeatably(scenarios("clocks"), scenario, output="out.%p")


@pytest.mark.parametrize("scenario", ["an_instruction_is_a_nanosecond", "timers_count_instructions"])
@pytest.mark.parametrize("option", ["--instr-atstart=no", "--branch-sim=yes"])
def test_time_passes_alike_with(option, scenario):
    repeatably(option, scenarios("clocks"), scenario)


@pytest.mark.parametrize("option", ["--instr-atstart=yes", "--instr-atstart=no", "--collect-atstart=no"])
def test_either_engine_is_interrupted_at_the_same_places(option):
    program = compile_program(HERE / "places.c")
    direct, vex = (repeatably(option, f"--engine={name}", program, output=name).stdout.splitlines()
                   for name in ("direct", "vex"))
    assert direct == vex
    assert len(direct) == 11 and all(len(set(line.split()[1:])) > 1 for line in direct)


@pytest.mark.parametrize("options, seconds", [([], 1767225600), (["--start-time=5"], 5)])
def test_date(options, seconds):
    assert repeatably(*options, scenarios("clocks"), "date").stdout.split() == [str(seconds)] * 3


def test_no_call_that_sets_a_clock_reaches_the_kernel():
    log = repeatably("--trace-syscalls=yes", scenarios("clocks"), "set_clocks", output="/dev/null").stderr
    assert "sys_capset" in log
    assert not re.search("sys_(clock_settime|settimeofday|adjtimex|clock_adjtime|ioctl)", log.split("sys_capset")[1])


def test_time_carries_across_fork_and_exec():
    repeatably("--trace-children=yes", scenarios("clocks"), "a_child_takes_the_time_along", output="out.%p")


def test_an_untraced_program_inherits_the_alarm():
    repeatably(scenarios("clocks"), "an_alarm_outlasts_exec")


@pytest.mark.parametrize("traced", ["yes", "no"])
def test_the_next_program_inherits_a_timerfd(traced):
    repeatably(f"--trace-children={traced}", scenarios("clocks"), "a_timerfd_outlasts_exec")


@pytest.mark.parametrize("date", [5, 4000000000])
def test_a_deadline_in_shared_memory_is_by_the_programs_clock(date):
    repeatably(f"--start-time={date}", scenarios("clocks"), "a_shared_lock_keeps_its_deadline", output="out.%p")


@pytest.mark.heavy
@pytest.mark.parametrize("cause", ["wait4", "read", "a long wait"])
def test_a_loop_of_real_waits_ends(cause):
    assert cause in outside_notes(repeatably(scenarios("clocks"), "real_waits_reach_a_deadline", cause).profile)
