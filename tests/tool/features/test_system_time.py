"""--collect-systime gives each part the time that passed during it, and owns up to calls that Valgrind causes.

A sleep is a lower bound, and the program's own clock an upper one, so a loaded machine changes no outcome.
"""

import re

import pytest

from support import annotate, callgrind, ctrace, report, totals
from tool.compat_support import program

pytestmark = pytest.mark.every_valgrind

SOURCE = "features/system_calls.c"


def microseconds(path, *options):
    annotate("--check", path)
    return report(path, *options)["totals"]["sysTime"]


def test_time_counts_only_inside_the_part():
    result = ctrace("--collect-systime=usec", program(SOURCE), "window", output="out")
    until_woken, whole = map(int, result.stdout.split())
    main, waker, sleeper = (microseconds("out.1", f"--thread={number}") for number in (1, 2, 3))
    assert 200_000 <= main <= whole
    assert 100_000 <= waker <= until_woken
    assert 200_000 <= sleeper <= whole
    assert report("out.1", "--thread=3")["totals"]["sysCount"] == 0
    assert "  sysTime (elapsed us)\n" in annotate("--show=sysTime", "out.1").stdout
    # The end of the process cuts the sleeper's call short.
    assert microseconds("out", "--thread=3") >= 100_000


def test_a_restarted_call_keeps_its_time():
    result = ctrace("--collect-systime=usec", program(SOURCE), "restarted")
    assert int(result.stdout) / 2 <= microseconds(result.profile, "--focus=await") <= int(result.stdout)


def test_clock_reads_are_counted_as_callgrind_does_and_pointed_out():
    command = [program(SOURCE, "-Wl,-z,now"), "clocks"]
    ours, theirs = (tool("--collect-systime=yes", *command).profile for tool in (ctrace, callgrind))
    count = totals(theirs)["sysCount"]
    assert totals(ours)["sysCount"] == count
    assert f"3,000 of the run's {count:,} system calls only read a clock" in " ".join(annotate(ours).stdout.split())


@pytest.mark.parametrize("options, scenario", [([], "once"), (["--collect-in=pipe"], "clocks")])
def test_no_note_on_few_clock_reads(options, scenario):
    profile = ctrace("--collect-systime=yes", *options, program(SOURCE), scenario).profile
    assert totals(profile)["sysCount"] > 0 and not re.search(r"read\s+a\s+clock", annotate(profile).stdout)
