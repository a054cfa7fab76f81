"""Valgrind's core reads an object only when it needs to, and what relies on that works as under --tool=none."""

import re

import pytest
from tool.code.code_support import HERE, build_work, record
from support import compile_program, compile_text, ctrace, folded, valgrind

pytestmark = pytest.mark.every_valgrind
HARD_FORMATS = ["-gdwarf64", pytest.param("-Wl,--compress-debug-sections=zstd", marks=pytest.mark.heavy)]


def objects_read(result):
    return {path.rsplit("/", 1)[-1] for path in re.findall(r"Reading syms from (\S+)", result.stderr)}


def trace(result):
    return re.findall(r"(?:at|by) 0x\w+: (.*)", result.stderr)


def test_an_ordinary_run_reads_nothing():
    program = build_work()
    assert "work" in objects_read(valgrind("none", "-v", program))
    assert not objects_read(ctrace("-v", program))


@pytest.mark.parametrize("flags", [[], pytest.param(["-m32"], marks=pytest.mark.heavy),
                                   pytest.param(["-fuse-ld=lld", "-Wl,-z,now"], marks=pytest.mark.heavy),
                                   pytest.param(["-static"], marks=pytest.mark.heavy)], ids=" ".join)
def test_a_crash_message_is_that_of_other_tools(flags):
    program = build_work(*flags)
    ours = ctrace("-v", program, "abort", status=-6)
    assert trace(ours) == trace(valgrind("none", program, "abort", status=-6))
    assert any(frame.endswith("(work.c:7)") for frame in trace(ours))
    assert "work" in objects_read(ours) and not any(name.startswith("vgpreload") for name in objects_read(ours))


def test_a_stack_overflow_names_its_function():
    program = compile_text("""int descend(int depth) { volatile char room[9000]; room[0] = 1; return descend(depth); }
        int main(void) { return descend(0); }""", "-O0")
    assert re.fullmatch(r"descend \(\S+\.c:1\)", trace(ctrace(program, status=-11))[0])


@pytest.mark.parametrize("flag", HARD_FORMATS)
def test_a_crash_message_has_lines_that_the_core_cannot_read(flag):
    assert "main.cold (work.c:7)" in trace(ctrace(build_work(flag), "abort", status=-6))


@pytest.mark.parametrize("flag", HARD_FORMATS)
def test_a_late_start_unwinds_whatever_the_format(flag):
    program = compile_text("""#include <valgrind/callgrind.h>
        #include <stdlib.h>
        static int compare(const void *a, const void *b) { CALLGRIND_START_INSTRUMENTATION; return a != b; }
        __attribute__((noipa)) int outer(int *items) { qsort(items, 2, sizeof *items, compare); return items[0]; }
        int main(void) { return outer((int[]){0, 0}) != 0; }""", "-O2", flag)
    profile = record("--instr-atstart=no", program)
    assert any(re.search(r";main;outer;.*sort.*;compare$", path) for path in folded(profile, "--inlines=no"))
    edges = [edge for line in re.findall(r"^#ct edge (.*)", profile.read_text(), re.M) for edge in line.split(";")]
    assert not any(int(edge.split()[-1]) & 2 for edge in edges), "a caller was found by scanning the stack"


def test_a_required_symbol_is_looked_for():
    ctrace("--require-text-symbol=:libc.so*:qsort", "true")
    assert "no_such_name" in ctrace("--require-text-symbol=:libc.so*:no_such_name", "true", status=1).stderr


def test_wrappers_in_the_program():
    result = ctrace(compile_program(HERE / "wrapped.c"))
    assert result.stdout == "101 1042\n"


@pytest.mark.parametrize("flags", [[], pytest.param(["-fuse-ld=lld"], marks=pytest.mark.heavy),
                                   pytest.param(["-Wl,-z,noseparate-code"], marks=pytest.mark.heavy)], ids=" ".join)
def test_wrappers_that_are_loaded_later(flags):
    library = compile_program(HERE / "wrapped.c", "-DLIBRARY", "-shared", "-fPIC", *flags, output="wrappers.so")
    assert ctrace(compile_program(HERE / "wrapped.c", "-DHOST"), library).stdout == "101 1042\n"
