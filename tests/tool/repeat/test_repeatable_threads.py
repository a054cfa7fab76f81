"""The order of threads in a repeatable run. The scenarios in threads.c hold the expected values."""

import signal

import pytest

from support import compile_program, folded
from tool.repeat.repeat_support import HERE, outside_notes, repeatably, scenarios

pytestmark = pytest.mark.every_valgrind


@pytest.mark.parametrize("scenario", [
    "spinning_starves_nobody", "futexes_wake_in_order", "special_mutexes", "large_writes_are_whole",
    "signals_interrupt_or_restart", "threads_end_in_every_way"])
def test_scenario(scenario):
    assert outside_notes(repeatably(scenarios("threads"), scenario).profile) == {}


@pytest.mark.parametrize("engine", ["direct", "vex"])
@pytest.mark.parametrize("scenario", ["spinning_starves_nobody", "a_loop_of_returns_starves_nobody"])
def test_spinning_without_instrumentation(scenario, engine):
    repeatably(f"--engine={engine}", "--instr-atstart=no", scenarios("threads"), scenario)


def test_a_crash_ends_all_threads():
    assert folded(repeatably(scenarios("threads"), "crash", status=-signal.SIGABRT).profile)


def test_the_seed_alone_decides_the_order():
    def order(*options):
        letters = repeatably(*options, scenarios("threads"), "order").stdout
        assert sorted(letters) == sorted("abcd" * 40)
        assert "a" * 40 not in letters
        return letters

    assert order() == order("--fair-sched=yes") == order("--cache-sim=yes") == order("--engine=vex")
    assert order() != order("--seed=1")


@pytest.mark.parametrize("scenario, call", [("a_fifo_between_threads", "openat"), ("an_alarm_ends_a_lock", "flock")])
def test_a_call_that_blocks_in_the_kernel_is_no_deadlock(scenario, call):
    assert scenario in outside_notes(repeatably(scenarios("threads"), scenario).profile)[call]


@pytest.mark.parametrize("variant", [1, 2, 3, 6])
def test_threads_and_timers_repeat_on_either_engine(variant):
    program = compile_program(HERE / "programs/tangle.c")
    first, second = (repeatably(f"--engine={name}", program, variant, 50, output=name).profile
                     for name in ("direct", "vex"))
    assert folded(first) == folded(second)
    assert any(path.startswith("<signal SIGPROF>") for path in folded(first))
    assert outside_notes(first) == {}
