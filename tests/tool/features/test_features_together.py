"""Options that are each tested alone elsewhere, in combination, on a program that uses every feature."""

from pathlib import Path

import pytest

from support import annotate, compile_program, ctrace, function, report

ROUNDS, LEAVES = 20, 128 + 6
FOLD = "--max-contexts=100"
SIMULATE = "--cache-sim=yes --branch-sim=yes --collect-jumps=yes --collect-bus=yes --collect-systime=nsec"
SPLIT = "--separate-threads=yes --separate-callers=3 --separate-recs=4"
COMBINATIONS = [
    f"{FOLD} {SIMULATE} --timeline=yes --timeline-limit=100",
    f"{FOLD} --cacheuse=yes --LL=65536,4,64 {SPLIT} --dump-after=round_of_work",
    f"{FOLD} {SIMULATE} --dump-every-bb=20011 --skip-plt=no --fn-skip=branch",
    f"{FOLD} {SIMULATE} --toggle-collect=leaf --timeline=yes",
    f"{FOLD} {SPLIT} --collect-in=leaf --dump-before=escape --verify-stack=7",
    f"{SIMULATE} --vgdb=full --smc-check=all",
    f"{SIMULATE} --vex-iropt-level=0",
    f"{SIMULATE} --vex-guest-max-insns=1 --sanity-level=2",
]


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("everything.c"), "-O2")


@pytest.mark.heavy
@pytest.mark.parametrize("options", COMBINATIONS)
def test_no_call_is_lost_and_the_profile_adds_up(program, options):
    # The program resumes after a fault, which needs all its registers up to date.
    ctrace("--px-default=allregs-at-mem-access", "--combine-dumps=yes", *options.split(), program)
    parent, child = sorted(Path().glob("ctrace.out*"))
    for profile, rounds in (parent, ROUNDS), (child, 1):
        annotate("--check", profile)
        assert function(report(profile), "leaf")["calls"] == rounds * LEAVES
