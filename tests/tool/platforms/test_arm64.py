"""The known trees on arm64, under emulation, and its counts against Callgrind's there."""

import pytest

from cases.known_tree import CASES
from tool.platforms.toolchains import ARM64, EMULATOR, SYSROOT, prepare_arm64
from support import ROOT, annotate, report, run, totals

pytestmark = pytest.mark.heavy


@pytest.fixture(autouse=True)
def tool():
    prepare_arm64()


@pytest.mark.parametrize("case", [case for case in CASES if case.applies_to(ARM64)], ids=lambda case: case.name)
def test_tree(case):
    faults = case.faults(ARM64)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("options, events", [([], ["Ir"]),
                                             (["--cache-sim=yes", "--branch-sim=yes"], ["Ir", "Dr", "Dw", "Bc"])])
def test_totals_equal_callgrinds(options, events):
    run(*ARM64.cxx.split(), ROOT / "examples/orders.cc", "-o", "orders")
    callgrind = (*EMULATOR, SYSROOT / "usr/libexec/valgrind/callgrind-arm64-linux", "--tool=callgrind", "--skip-plt=no")
    for name, profiler in ("ours", ARM64.profiler), ("theirs", callgrind):
        run(*profiler, *options, f"--callgrind-out-file={name}", "./orders", "200", env=dict(ARM64.environment))
    annotate("--check", "ours")
    for event in events:
        assert abs(totals("ours")[event] - totals("theirs")[event]) <= 16, event


@pytest.mark.parametrize("how, ending", [("3", "exit 3"), ("term", "signal SIGTERM")])
def test_ending_is_recorded(how, ending):
    run(*ARM64.cc.split(), ROOT / "tests/annotate/diff/ends.c", "-o", "ends")
    run(*ARM64.profiler, "--ctrace-out-file=out", "./ends", how, env=dict(ARM64.environment), status=None)
    assert {"name": "ending", "value": ending} in report("out")["facts"]
