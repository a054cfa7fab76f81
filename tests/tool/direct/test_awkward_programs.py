"""Faults, signals and floating-point state that are rare in programs behave as they do natively."""

from pathlib import Path

import pytest

from support import compile_program, compile_text, ctrace, function, report, run
from tool.direct.direct_support import on_engine

pytestmark = pytest.mark.every_valgrind


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("awkward.c"), "-lm")


@pytest.mark.parametrize("scene, expected, costs", [
    # A repeated instruction counts once for each step and once more, however often it is interrupted.
    ("fault_in_a_repeat", "fault at 4096, 40", {"fill": 3 + 40 + 1}),
    ("handler_that_resets_itself", "fault at 4096, fault at 4097, fault at 4098,", {}),
    ("instruction_across_a_guard", "fault at 4096, 7", {}),
    ("return_on_a_read_only_stack", "0 0 0", {"freeze_stack": 3 * 7, "on_stack": 3 * 7}),
    ("sent_signals", "SEGV BUS FPE ILL TRAP", {}),
    ("floating_point_traps", "FPE 3, FPE 3,", {}),
    ("handler_that_masks_a_trap", "0x1d84 7 inf 8", {}),
    ("inherited_controls", "1 0xdfc0 1 0xdfc0", {}),
    pytest.param("state_in_a_small_buffer", "77", {}, marks=pytest.mark.needs_cpu("avx")),
    ("growing_stack", "5000", {"deep": 6 + 5000 * 9}),
])
def test_scene(program, scene, expected, costs):
    result = on_engine("direct", "--self-check=yes", program, scene, timeout=60)
    assert result.stdout.strip() == run(program, scene).stdout.strip() == expected
    assert {name: function(report(result.profile), name)["self"]["Ir"] for name in costs} == costs


def test_a_sandbox_without_sigaltstack_is_told_of_vex():
    program = compile_text("""#include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <pthread.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        static void *nothing(void *unused) { return unused; }
        int main(void) {
            struct sock_filter rules[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_sigaltstack, 0, 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
            pthread_t thread;
            return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                   prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) ||
                   pthread_create(&thread, 0, nothing, 0) || pthread_join(thread, 0);
        }""")
    assert "try --engine=vex" in ctrace(program, status=1).stderr
    on_engine("vex", program)
