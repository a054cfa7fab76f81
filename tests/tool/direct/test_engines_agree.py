"""On a deterministic program, both engines give the same count for every context, line and instruction."""

import pytest

from cases import random_programs
from cases.known_tree import native
from support import ROOT, compile_program, run
from tool.direct.direct_support import ENGINES, assert_same_counts, on_engine
from tool.direct.random_assembly import Style, build

pytestmark = pytest.mark.every_valgrind
HEAVY = pytest.mark.heavy
TEXT = ROOT / "COPYING"


def assert_agreement(*arguments, same_output=True, **options):
    direct, vex = (on_engine(engine, "-q", *arguments, text=False, **options) for engine in ENGINES)
    assert direct.stdout == vex.stdout or not same_output
    assert_same_counts(direct.profile, vex.profile)


@pytest.mark.needs_cpu("avx2", "bmi2", "movbe")
@pytest.mark.parametrize("seeds, options", [
    pytest.param(range(300, 305), "", id="few"),
    pytest.param(range(310, 340), "", id="many", marks=HEAVY),
    pytest.param(range(340, 345), "stripped", id="stripped", marks=HEAVY),
    pytest.param(range(345, 350), "--toggle-collect=program*_1* --toggle-collect=recurse --skip-plt=no",
                 id="collection", marks=HEAVY)])
def test_random_assembly(seeds, options):
    program = build(seeds, Style(suits_vex=True))
    if options == "stripped":
        run("strip", program)
        options = ""
    # The snapshots differ, since VEX rounds the x87 registers. It needs that option to go on after a fault.
    assert_agreement("--px-default=allregs-at-each-insn", *options.split(), program, same_output=False)


@pytest.mark.parametrize("command", [
    pytest.param(["bzip2", "-c", TEXT], id="bzip2"),
    pytest.param(["xz", "-T1", "-c", TEXT], id="xz", marks=HEAVY),
    pytest.param(["sqlite3", ":memory:", "with recursive n(i) as (select 1 union select i + 1 from n limit 3000) "
                  "select i % 7, sum(i * i), avg(i) from n group by 1"], id="sqlite", marks=HEAVY),
    pytest.param(["--repeatable=yes", "/usr/bin/python3", "-S", "-c", "print(sorted(str(n * n) for n in range(999)))"],
                 id="python", marks=HEAVY),
    pytest.param(["--repeatable=yes", "perl", "-ne", "$n{$_}++ for split; END { print %n }", TEXT], id="perl",
                 marks=HEAVY)])
def test_real_programs(command):
    assert_agreement(*command)


@HEAVY
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_containers_and_exceptions(level):
    assert_agreement(compile_program(ROOT / "examples/orders.cc", level), 300)


@HEAVY
@pytest.mark.parametrize("case", ["exception_unwind.cc", "longjmp_frames.c", "ucontext_heap.c", "recursion_deep.c",
                                  "segv_repair.c", "tail_call_states.c", "jit_rewrite.c", "wrapped.c"])
def test_known_tree_cases(case):
    assert_agreement(compile_program(ROOT / "tests/cases" / case, "-O2"))


@HEAVY
def test_random_programs_with_threads_signals_and_coroutines():
    program = random_programs.build([random_programs.Program(seed) for seed in range(70, 85)], native("gcc", "O2"))
    assert_agreement("--repeatable=yes", program)
