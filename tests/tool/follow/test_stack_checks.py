"""--verify-stack, and the marks on frames that were found by scanning."""

import re

import pytest

from cases.known_tree import CASES, Tree, native, notes
from support import ROOT, compile_text, ctrace

BY_NAME = {case.name: case for case in CASES}
GCC = native("gcc", "O2")

# The unwind information of `liar` claims that it was called by `decoy`.
LIAR = r"""
void leaf(void) {}
void liar(void);
__asm__(".type decoy, @function; decoy: .cfi_startproc; call leaf; 1: ret; .cfi_endproc; .size decoy, . - decoy\n"
        ".type liar, @function; liar: .cfi_startproc; lea 1b(%rip), %rax; push %rax\n"
        "call leaf; pop %rax; ret; .cfi_endproc; .size liar, . - liar");
int main(void) { for (int i = 0; i < 10; i++) liar(); }
"""


@pytest.mark.parametrize("name", ["plt_tail", "siglongjmp_nested", *(
    pytest.param(name, marks=pytest.mark.heavy)
    for name in ["ucontext_local", "longjmp_frames", "signal_nested", "alloca_vla", "start_deep", "retpoline"])])
def test_the_unwinder_agrees_at_every_call(name):
    case = BY_NAME[name]
    log = case.run(GCC, case.build(GCC), "--verify-stack=1", "--ctrace-out-file=profile").stderr
    assert "stack-mismatch" not in notes("profile"), log


@pytest.mark.heavy
def test_the_unwinder_agrees_on_a_real_program():
    result = ctrace("--verify-stack=7", "perl", "-ne", "$n{$_}++ for split; END { eval { die } }", ROOT / "COPYING")
    assert "stack-mismatch" not in notes(result.profile), result.stderr


def test_a_mismatch_is_reported():
    result = ctrace("-q", "--verify-stack=1", compile_text(LIAR, "-O0"))
    assert notes(result.profile)["stack-mismatch"] == 10
    assert "decoy" in result.stderr
    assert Tree(result.profile).calls_of("main;liar;leaf") == 10


def test_only_guessed_callers_are_marked_as_scanned():
    case = BY_NAME["start_no_unwind"]
    text = ctrace("--instr-atstart=no", *case.build(native("gcc", "O1"))).profile.read_text()
    names = [None, *re.findall(r"^#ct function (?:\S+ ){5}(.*)", text, re.MULTILINE)]
    edges = [(record.split() + ["0"] * 6)[:6] for line in re.findall(r"^#ct edge (.*)", text, re.MULTILINE)
             for record in line.split(";")]
    scanned = {(names[int(edge[0])], names[int(edge[1])]) for edge in edges if int(edge[5]) & 2}
    assert scanned == {("outer", "bare_outer"), ("bare_outer", "bare_inner")}
