"""A pattern that picks one of several folded functions gets their cost, and a note of the other names."""

import re

import pytest

from support import annotate, compile_text, ctrace, run, totals

# With a count of N the loop is a decrement and a jump, N times, and then comes a return.
BODY = '{ __asm__("1: dec %rdi; jnz 1b; ret"); }'
TWINS = f"""
__attribute__((naked, noipa)) void bench_old(long count) {BODY}
__attribute__((naked, noipa)) void bench_new(long count) {BODY}
int main(void) {{ bench_old(2000); }}
"""


@pytest.mark.heavy
def test_functions_that_the_linker_folded():
    program = compile_text(TWINS, "-fcf-protection=none", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all")
    assert len({line.split()[0] for line in run("nm", program).stdout.splitlines() if "bench_" in line}) == 1
    for name, other in (("bench_old", "bench_new"), ("bench_new", "bench_old")):
        result = ctrace("-q", f"--collect-in={name}", program)
        assert totals(result.profile)["Ir"] == 2 * 2000 + 1
        note = f"--collect-in={name} also matches {other}: the code is the same, so calls by each name count"
        assert result.stderr.endswith(f"ctrace: {note}\n")
        assert f"Note: {note}." in " ".join(annotate(result.profile).stdout.split())


@pytest.mark.parametrize("pattern, note", [
    ("work", r"also matches a\d, a\d, a\d, \.\.\.: "), ("*", r"\A\Z"), ("malloc", r"\A\Z")])
def test_only_other_functions_are_named(pattern, note):
    aliases = "".join(f'void a{i}(void) __attribute__((alias("work")));' for i in range(6))
    program = compile_text("#include <stdlib.h>\nvoid *volatile block;\n__attribute__((noipa)) void work(void) "
                           f"{{ block = malloc(1); }}\n{aliases} int main(void) {{ work(); }}", "-static")
    result = ctrace("-q", f"--collect-in={pattern}", program)
    assert totals(result.profile)["Ir"] > 0
    assert re.search(note, result.stderr)
