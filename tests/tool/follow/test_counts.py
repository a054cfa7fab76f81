"""Instruction counts against Callgrind's and Lackey's, run from the same library folder."""

import re
from collections import Counter
from pathlib import Path

import pytest

from cases.known_tree import CASES, native
from support import ROOT, annotate, callgrind, compile_program, compile_text, ctrace, function, report, totals, valgrind

PLAIN = ("--skip-plt=no", "--compress-strings=no", "--compress-pos=no")
BY_NAME = {case.name: case for case in CASES}


def line_counts(profile):
    """Maps (file, line) to its self cost, from the standard body of an uncompressed profile."""
    counts = Counter()
    lines = iter(profile.read_text(errors="replace").splitlines())
    for line in lines:
        if line.startswith(("fl=", "fi=", "fe=")):
            file = line[3:]
        elif line.startswith("calls="):
            next(lines)
        elif line[:1].isdigit():
            number, cost = (line.split() + ["0"])[:2]
            counts[file, int(number)] += int(cost)
    return +counts


@pytest.mark.every_valgrind
@pytest.mark.parametrize("source, flags, arguments", [
    pytest.param("examples/anagrams.c", ["-O2"], [], marks=pytest.mark.heavy),
    ("tests/tool/follow/awkward_blocks.c", ["-O2"], []),
    pytest.param("examples/orders.cc", ["-O2"], [500], marks=pytest.mark.heavy),
    pytest.param("tests/cases/exception_unwind.cc", ["-O0"], [], marks=pytest.mark.heavy),
    pytest.param("tests/cases/longjmp_frames.c", ["-O2", "-static"], [], marks=pytest.mark.heavy)])
def test_every_line_equals_callgrinds(source, flags, arguments):
    program = compile_program(ROOT / source, *flags)
    ours, theirs = (tool(*PLAIN, program, *arguments).profile for tool in (ctrace, callgrind))
    assert abs(totals(ours)["Ir"] - totals(theirs)["Ir"]) <= 16

    # The C library's lines are left out: Callgrind does not count the last block before the exit.
    def own_lines(profile):
        return {key: count for key, count in line_counts(profile).items() if key[0].startswith((str(ROOT), "/usr/inc"))}
    assert len(own_lines(theirs)) > 10
    assert own_lines(ours) == own_lines(theirs)


def with_two_units(compiler, *flags):
    """It takes a second unit for a reader of DWARF that has lost its place to go wrong."""
    Path("first.c").write_text("struct pair { int a, b; } pair; int first(int n) { return n + pair.b; }\n")
    program = compile_program("first.c", ROOT / "examples/anagrams.c", "-static", *flags, compiler=compiler)
    result = ctrace("-q", *PLAIN, program)
    return result, {key: count for key, count in line_counts(result.profile).items() if key[0].endswith("anagrams.c")}


@pytest.mark.heavy
@pytest.mark.every_valgrind
@pytest.mark.parametrize("compiler, flag", [("clang", "-ffunction-sections"), ("gcc", "-fdebug-types-section")])
def test_dwarf_5_gives_the_lines_of_dwarf_4(compiler, flag):
    (_, old), (result, new) = (with_two_units(compiler, flag, f"-gdwarf-{version}") for version in (4, 5))
    assert len(old) > 10 and new == old and result.stderr == ""


@pytest.mark.heavy
def test_split_dwarf_5_gives_the_lines_of_dwarf_4():
    (before, old), (result, new) = (with_two_units("gcc", "-gsplit-dwarf", f"-gdwarf-{version}") for version in (4, 5))
    assert len(old) > 10 and totals(result.profile) == totals(before.profile)
    assert new == old and result.stderr == ""


@pytest.mark.heavy
@pytest.mark.parametrize("command", [["sort", ROOT / "COPYING"], ["bzip2", "-c", ROOT / "COPYING"]], ids=lambda c: c[0])
def test_total_of_a_real_program_equals_callgrinds(command):
    ours, theirs = ctrace("--skip-plt=no", *command).profile, callgrind("--skip-plt=no", *command).profile
    assert abs(totals(ours)["Ir"] - totals(theirs)["Ir"]) <= 16


@pytest.mark.heavy
@pytest.mark.parametrize("name, faults", [("signal_nested", 0), ("siglongjmp_loop", 0), ("segv_repair", 50),
                                          ("context_edits", 0), ("death_segv", 1), ("handler_swapcontext", 0)])
def test_total_equals_lackeys(name, faults):
    """Lackey calls a helper before each instruction, so it also counts those that fault and do not complete."""
    case = BY_NAME[name]
    command = ["--px-file-backed=allregs-at-mem-access", *case.build(native("gcc", "O1"))]
    log = valgrind("lackey", "--vex-guest-chase=no", *command, status=None).stderr
    counted = int(re.search(r"guest instrs: +([\d,]+)", log)[1].replace(",", ""))
    profile = ctrace(*command, status=None).profile
    annotate("--check", profile)
    assert totals(profile)["Ir"] == counted - faults


@pytest.mark.heavy
@pytest.mark.parametrize("faulting, options", [
    ("div %ecx", []), ("idiv %rcx", []), ("mov %eax, (%rcx)", ["--px-file-backed=allregs-at-mem-access"])])
def test_a_fatal_fault_is_exact(faulting, options):
    program = compile_text(f".globl main; .type main, @function\nmain: xor %ecx, %ecx; inc %eax; inc %edx; {faulting}\n"
                           "mov %eax, -8(%rsp); inc %eax; ret\n.size main, . - main\n",
                           "-static", "-znoexecstack", name="fault.s")
    result = ctrace(*options, program, status=None)
    assert result.returncode < 0 and function(report(result.profile), "main")["self"]["Ir"] == 3


def test_a_division_by_zero_with_a_handler_is_exact():
    program = compile_text("""
        #include <setjmp.h>
        #include <signal.h>
        sigjmp_buf back;
        void handler(int signo) { siglongjmp(back, 1); }
        void divide(void);
        asm(".type divide, @function; divide: xor %ecx, %ecx; inc %eax; inc %edx; div %ecx; mov %eax, -8(%rsp); ret;"
            ".size divide, . - divide");
        int main(void) {
            signal(SIGFPE, handler);
            for (volatile int i = 0; i < 10; i++)
                if (!sigsetjmp(back, 1))
                    divide();
        }""")
    assert function(report(ctrace(program).profile), "divide")["self"]["Ir"] == 10 * 3
