"""Calls of sigprocmask that change nothing are answered without the core, and the others still work."""

import re

import pytest

from support import compile_text, ctrace, run, totals

CALLS = 20000

PROGRAM = """
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
static volatile int handled;
static void handle(int signal) { handled += signal == SIGUSR1; }
static long mask(int how, const unsigned long *set, unsigned long *old, int size)
{
    return syscall(SYS_rt_sigprocmask, how, set, old, size) ? -errno : 0;
}
int main(void)
{
    unsigned long blocked = 1UL << (SIGUSR1 - 1), none = 0, old = 1, same = blocked;
    signal(SIGUSR1, handle);
    assert(!mask(SIG_SETMASK, &none, 0, 8) && !mask(SIG_SETMASK, &blocked, &old, 8) && old == none);
    raise(SIGUSR1);
    for (int i = 0; i < CALLS; i++) {
        old = 0;
        assert(!mask(SIG_SETMASK, i % 2 ? &blocked : 0, &old, 8) && old == blocked);
    }
    assert(!mask(SIG_SETMASK, &same, &same, 8) && same == blocked);
    assert(mask(SIG_SETMASK, &blocked, (unsigned long *)8, 8) == -EFAULT);
    assert(mask(SIG_SETMASK, (unsigned long *)8, 0, 8) == -EFAULT);
    assert(mask(SIG_SETMASK, &blocked, 0, 4) < 0);
    assert(!handled);
    assert(!mask(SIG_UNBLOCK, &blocked, &old, 8) && old == blocked && handled == 1);
}"""


def returns_to_the_core(*options):
    program = compile_text(PROGRAM, f"-DCALLS={CALLS}")
    run(program)
    statistics = ctrace("--stats=yes", *options, program).stderr
    return int(re.search(r"/([\d,]+) major/minor", statistics)[1].replace(",", ""))


@pytest.mark.every_valgrind
@pytest.mark.parametrize("engine", ["direct", "vex"])
def test_a_mask_that_stays_the_same(engine):
    assert returns_to_the_core(f"--engine={engine}") < CALLS / 2


def test_options_that_look_at_system_calls_still_see_each():
    assert returns_to_the_core("--timeline=yes") > CALLS
    returns_to_the_core("--collect-systime=yes")
    assert totals("ctrace.out")["sysCount"] > CALLS
