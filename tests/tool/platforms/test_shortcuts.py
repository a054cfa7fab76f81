"""The rewritten machine code on amd64 and the absorbed PLT stubs give the tree that plain code gives.

--sanity-level=2 turns the first off, and has VEX check all the IR; --skip-plt=no turns the second off.
"""

import re

import pytest

from support import ROOT, annotate, compile_program, compile_text, ctrace, folded, function, report


@pytest.mark.every_valgrind
@pytest.mark.parametrize("plain", ["--sanity-level=2", "--skip-plt=no"])
def test_same_tree(plain):
    program = compile_program(ROOT / "examples/orders.cc", "-O2")
    fast = ctrace(program, "300", output="fast").profile
    slow = ctrace(plain, program, "300", output="slow").profile
    annotate("--check", fast, slow)
    for event in "Ir", "calls":
        paths = folded(fast, "--inlines=no", show=event)
        assert len(paths) > 300
        assert paths == folded(slow, "--inlines=no", show=event)


def test_a_loop_of_generated_code_above_four_gigabytes():
    """Its addresses fit no immediate, and it runs for many time slices, each of which ends in the loop."""
    program = compile_text(r"""
        #include <string.h>
        #include <sys/mman.h>
        int main(void) {
            char *code = mmap((void *)0x300000000, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
            /* xor %eax, %eax; 1: add $3, %eax; jmp 2f; 2: dec %edi; jnz 1b; ret */
            memcpy(code, "\x31\xc0\x83\xc0\x03\xeb\x00\xff\xcf\x75\xf7\xc3", 12);
            return ((int (*)(int))code)(1000000) != 3000000;
        }""")
    assert function(report(ctrace(program).profile), "<generated>+0x300000000")["self"]["Ir"] == 2 + 4 * 1000000


def test_a_fatal_fault_names_its_function():
    """Blocks are entered with a stale instruction pointer once they are chained, as these are by the last call."""
    program = compile_text("""
        int cell, *places[] = {&cell, &cell, &cell, 0};
        __attribute__((noinline)) void writes(int *place) { *place = 1; }
        int main(void) { for (volatile int i = 0;; i++) writes(places[i]); }""")
    assert re.search(r"at 0x\w+: writes .*\n.*by 0x\w+: main ", ctrace(program, status=-11).stderr)
