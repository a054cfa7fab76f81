"""Which engine runs, and what a move from one to the other keeps."""

import pytest

from support import compile_text, ctrace, run, totals
from tool.direct.direct_support import assert_same_counts, facts

pytestmark = pytest.mark.every_valgrind
NEED_VEX = ["--cache-sim=yes", "--branch-sim=yes", "--collect-bus=yes", "--collect-jumps=yes", "--dump-every-bb=999999",
            "--vgdb=full"]


@pytest.mark.parametrize("options, engine", [
    ([], "direct"), (["--engine=vex"], "vex"), (["--cache-sim=yes", "--instr-atstart=no"], "direct"),
    *(pytest.param([option], "vex", marks=[pytest.mark.heavy] * (option != NEED_VEX[0])) for option in NEED_VEX)])
def test_the_profile_says_which_ran(options, engine):
    assert facts(ctrace(*options, "true").profile, "engine") == [engine]


@pytest.mark.parametrize("option", [*NEED_VEX, "--cacheuse=yes", "--D1=32768,8,64", "--vgdb-error=0"])
def test_an_option_that_needs_vex_is_refused(option):
    result = ctrace("--engine=direct", option, "echo", "ran", status=1, timeout=60)
    assert "--engine=direct" in result.stderr and f"cannot be used with {option.split('=')[0]}" in result.stderr
    assert "VEX" in result.stderr and not result.stdout


@pytest.mark.parametrize("option", ["--engine=fast", "--cpu=skylake"])
def test_an_unknown_value_is_refused(option):
    assert option in ctrace(option, "true", status=1).stderr


def test_a_simulated_region_after_a_direct_start():
    """The x87 stack, the rounding mode and the vector registers cross over in both directions."""
    program = compile_text(r"""
        #include <fenv.h>
        #include <stdio.h>
        #include <valgrind/callgrind.h>
        static volatile int table[1 << 16];
        static volatile double one = 1, three = 3;
        static volatile long double long_one = 1;
        __attribute__((noipa)) static void work(int step) {
            for (int i = 0; i < 1 << 16; i += step) table[i] += i % 3 ? 1 : table[i / 2];
        }
        __attribute__((noipa)) static void region(void) {
            long double kept = long_one * 5;
            double half = one / 2;
            __asm__ volatile("" : "+t"(kept), "+x"(half));
            CALLGRIND_START_INSTRUMENTATION;
            __asm__ volatile("fadd %0, %0; addsd %1, %1" : "+t"(kept), "+x"(half));
            work(5);
            int is_upward = fegetround() == FE_UPWARD;
            fesetround(FE_DOWNWARD);
            kept += 2;
            __asm__ volatile("" : "+t"(kept), "+x"(half));
            CALLGRIND_STOP_INSTRUMENTATION;
            __asm__ volatile("" : "+t"(kept), "+x"(half));
            printf("%Lg %g %d %d\n", kept, half, is_upward, fegetround() == FE_DOWNWARD);
        }
        int main(void) {
            for (int i = 0; i < 2; i++) {
                work(1);
                fesetround(FE_UPWARD);
                region();
            }
        }""", "-lm", "-Wl,-z,now")
    options = ["--cache-sim=yes", "--branch-sim=yes", "--instr-atstart=no", "--D1=32768,8,64"]
    mixed, on_vex = ctrace(*options, program, output="mixed"), ctrace("--engine=vex", *options, program, output="vex")
    assert mixed.stdout == on_vex.stdout == run(program).stdout == "12 1 1 1\n" * 2
    assert (facts(mixed.profile, "engine"), facts(on_vex.profile, "engine")) == (["direct", "vex"], ["vex"])
    assert totals(mixed.profile)["D1mr"] > 8000
    assert_same_counts(mixed.profile, on_vex.profile)
