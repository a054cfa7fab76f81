"""The known trees as 32-bit programs, and their counts against Callgrind's."""

import pytest

from cases.known_tree import CASES
from tool.platforms.toolchains import X86
from support import ROOT, annotate, callgrind, compile_program, ctrace, report, totals

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("case", [case for case in CASES if case.applies_to(X86)], ids=lambda case: case.name)
def test_tree(case):
    faults = case.faults(X86)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("options, events", [([], ["Ir"]),
                                             (["--cache-sim=yes", "--branch-sim=yes"], ["Ir", "Dr", "Dw", "Bc"])])
def test_totals_equal_callgrinds(options, events):
    program = compile_program(ROOT / "examples/orders.cc", "-m32", "-O2")
    ours = ctrace(*options, program, "200").profile
    theirs = callgrind("--skip-plt=no", *options, program, "200").profile
    annotate("--check", ours)
    for event in events:
        assert abs(totals(ours)[event] - totals(theirs)[event]) <= 16, event


@pytest.mark.parametrize("how, ending", [("3", "exit 3"), ("term", "signal SIGTERM")])
def test_ending_is_recorded(how, ending):
    profile = ctrace(compile_program(ROOT / "tests/annotate/diff/ends.c", "-m32"), how, status=None).profile
    assert {"name": "ending", "value": ending} in report(profile)["facts"]
