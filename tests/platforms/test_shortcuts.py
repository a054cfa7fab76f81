"""The rewritten machine code on amd64 and the absorbed PLT stubs give the tree that plain code gives.

--sanity-level=2 turns the first off, and has VEX check all the IR; --skip-plt=no turns the second off.
"""

import pytest

from support import ROOT, annotate, compile_program, ctrace, folded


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
