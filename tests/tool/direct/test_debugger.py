"""gdb, attached through vgdb, sees the program as it is."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import CONTROL, CTRACE, VALGRIND, annotate, compile_text, function, report, run
from tool.direct.direct_support import facts

pytestmark = [pytest.mark.heavy, pytest.mark.every_valgrind]

NESTED = r"""
    #include <stdio.h>
    volatile int may_go;
    int inner(int first, long second, const char *third) { return first + second + *third; }
    int middle(int number) { int doubled = 2 * number; return inner(number, doubled, "text") + 1; }
    int outer(int number) { return middle(number + 1) + 1; }
    int main(void) {
        long double third = 1.0L / 3;
        outer(1);
        puts("ready");
        fflush(stdout);
        while (!may_go) {}
        printf("%d %d\n", outer(20), third * 3 > 0.999);
    }"""


@contextmanager
def running(*arguments):
    with subprocess.Popen([CTRACE, "-q", "--ctrace-out-file=out", *arguments], stdout=subprocess.PIPE,
                          stdin=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def debug(process, program, *commands):
    commands = [f"target remote | {VALGRIND.with_name('vgdb')} --wait=60 --pid={process.pid}", *commands]
    return run("gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands), program).stdout


@pytest.mark.parametrize("options, engines", [([], ["direct", "vex"]), (["--engine=vex"], ["vex"]),
                                              (["--vgdb-error=0"], ["direct", "vex"])])
def test_arguments_and_frames_of_unoptimised_code(options, engines):
    """Unless gdb is there from the start, these functions have already run without it."""
    program = compile_text(NESTED, "-O0")
    with running(*options, program) as process:
        from_start = "--vgdb-error=0" in options
        assert from_start or process.stdout.readline() == "ready\n"
        shown = debug(process, program, "break inner if first == 21", "set var may_go = 1", "continue", "backtrace",
                      "up", "print doubled", "down", "finish", "delete", "detach")
        assert process.stdout.read().endswith("181 1\n") and process.wait(120) == 0
    frames = re.findall(r"^#\d +(?:0x\w+ in )?(.*) at ", re.sub(r'0x\w+ "', '"', shown), re.MULTILINE)
    assert frames[:4] == ['inner (first=21, second=42, third="text")', "middle (number=21)", "outer (number=20)",
                          "main ()"], shown
    assert "$1 = 42" in shown and "Value returned is $2 = 179" in shown
    annotate("--check", "out")
    assert facts("out", "engine") == engines
    assert function(report("out"), "inner")["calls"] == 2


def test_a_dump_on_request_needs_no_vex():
    """vgdb interrupts with ptrace a process that is slow to answer, as this one is in its long instruction."""
    program = compile_text(r"""
        #include <stdio.h>
        #include <unistd.h>
        static char room[1 << 26];
        int main(void) {
            volatile long double exact = 1 + 0x1p-60L;
            puts("ready");
            fflush(stdout);
            while (access("stop", F_OK) && exact * exact > 1)
                __asm__ volatile("std; rep stosb; cld" : "+D"((char *){room + sizeof room - 1}),
                                 "+c"((long){sizeof room}) : : "memory");
            return !(exact * exact > 1);
        }""")
    with running(program) as process:
        assert process.stdout.readline() == "ready\n"
        for _ in range(3):
            run(VALGRIND.with_name("vgdb"), "--max-invoke-ms=1", f"--pid={process.pid}", "dump")
        run(CONTROL, "--dump", process.pid)
        Path("stop").touch()
        assert process.wait(120) == 0
    annotate("--check", "out", *(f"out.{part}" for part in range(1, 5)))
    assert facts("out", "engine") == ["direct"]
