"""Which parts are written, when, and under which names."""

import re

import pytest
from tool.compat_support import REGIONS, assert_same_dumps, collected, heavy, profile, profile_with_both, program
from support import compile_text, ctrace

pytestmark = pytest.mark.every_valgrind


@pytest.mark.parametrize("options, scenario, expected", [
    ([], "dumps", ["1", "3", "4", "5"]),
    (["--combine-dumps=yes"], "dumps", ["1", "3", "4", "5"]),
    heavy(["--separate-threads=yes"], "dumps", ["1", "3", "4", "5"]),
    heavy([], "monitor", ["2", "5"]),
    (["--dump-before=region"], "twice", ["", "12", "35"]),
    (["--dump-after=region"], "twice", ["1", "23", "5"]),
    (["--zero-before=region", "--dump-after=region"], "twice", ["1", "3", "5"]),
    heavy(["--dump-before=region", "--zero-before=region", "--dump-after=region"], "recursive", ["", "123", "5"]),
    heavy(["--dump-after=region"], "longjmp", ["1", "5"]),
    heavy(["--dump-after=region"], "exit", ["1", ""]),
    heavy(["--dump-after=region", "--toggle-collect=region"], "twice", ["1", "3", ""]),
])
def test_same_as_callgrind(options, scenario, expected):
    ours, theirs = profile_with_both(*options, program(REGIONS), scenario)
    assert list(map(collected, ours.parts)) == list(map(collected, theirs.parts)) == expected
    assert_same_dumps(ours, theirs)


@pytest.mark.parametrize("options", [
    ["--dump-before=w?", "--dump-after=region*"],
    heavy(["--dump-every-bb=700"]),
    heavy(["--dump-every-bb=700", "--cache-sim=yes", "--branch-sim=yes", "--combine-dumps=yes"]),
])
def test_parts_sum_to_the_whole(options):
    def sums(run):
        return [sum(column) for column in zip(*([*map(int, part.header["totals"].split()), *[0] * 13][:13]
                                                for part in run.parts))]

    command = [program(REGIONS), "nested"]
    split = profile(*options, *command)
    assert len(split.parts) > 3
    assert sums(split) == sums(profile(*[option for option in options if "-sim" in option], *command))
    assert f"Collected : {sums(split)[0]}" in split.stderr


@pytest.mark.parametrize("options, expected", [
    (["--separate-threads=yes"], {".1-01": "2", "-01": "5", "-02": "34"}),
    heavy([], {".1": "2", "": "45"}),
])
def test_requests_concern_one_thread_when_threads_are_separate(options, expected):
    for run in profile_with_both(*options, program(REGIONS), "dump-beside-thread"):
        assert {suffix: collected(part) for suffix, [part] in run.files.items()} == expected


def test_period_is_in_callgrinds_blocks():
    period = 100_000
    command = [program(REGIONS), "loop"]
    ranges = [tuple(map(int, re.findall(r"\d+", part.header["Timerange"])))
              for part in profile(f"--dump-every-bb={period}", *command).parts]
    blocks = int(profile(*command, tool="callgrind").part.header["Timerange"].split()[-1])
    assert ranges[:-1] == [(begin, begin + period) for begin in range(0, blocks - period, period)]
    assert ranges[-1][1] == pytest.approx(blocks, rel=0.001)


def test_frames_found_by_unwinding_are_left_but_not_entered():
    run = profile("--instr-atstart=no", "--dump-before=region", "--dump-after=region", program(REGIONS), "late")
    assert [(part.trigger, collected(part)) for part in run.parts] == [
        ("--dump-after=region", "2"), ("Program termination", "5")]


def test_showing_the_stack_while_instrumentation_is_off_leaves_no_function():
    showing = compile_text('#include <valgrind/valgrind.h>\nint main(void) { VALGRIND_MONITOR_COMMAND("stacks"); }')
    run = profile("--instr-atstart=no", "--dump-after=main", showing)
    assert [part.trigger for part in run.parts] == ["Program termination"]


def test_labels_stay_text():
    run = profile(program(REGIONS), "labels")
    assert [part.trigger for part in run.parts[:2]] == ["Client Request", r"Client Request: a\x0atotals: 1"]
    assert run.warnings == ["CALLGRIND_DUMP_STATS_AT: there is no text at 0x8, so this dump has no label"]


def test_summary_without_a_file():
    def summary(tool):
        text = ctrace("--toggle-collect=region", program(REGIONS), "twice", output="/dev/null", tool=tool).stderr
        return re.sub(r"==\d+== ", "", text[text.index("Events    :"):])

    assert summary("ctrace") == summary("callgrind")
