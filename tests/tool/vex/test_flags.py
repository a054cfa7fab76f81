"""The flags reach later blocks on both engines, whatever lies between. The CPU itself says what is right."""

from pathlib import Path

import pytest

from support import compile_program, compile_text, ctrace, run

pytestmark = pytest.mark.parametrize("engine", ["direct", pytest.param("vex", marks=pytest.mark.heavy)])

# Bytes of 0x39 are opcodes of `cmp`, so a decoder that mistakes a length finds the flags set anew.
KEEP_FLAGS = """
    nop | push %r11; pop %r11 | cltq | cqto | endbr64 | nopw %cs:0x39393939(%rax,%rax) | not %rax | xchg %rax, %rdx
    mov $0x39, %al | mov $0x3939, %ax | mov $0x39393939, %eax | movabs $0x3939393939393939, %rax
    movb $0x39, 0x39(%rsi) | movw $0x3939, 0x39(%rsi) | movl $0x39393939, 0x3939(%rsi) | movq $0x39393939, (%rsi,%rcx)
    lea 0x39393939(%rip), %rax | lea 0x39393939(,%rcx,8), %rax | lea 0x39(%rcx,%rdi), %rax | lea 0x39(%r13), %rax
    mov 0x39(%rsi), %eax | mov %fs:0x39, %al | movslq 0x39(%rsi), %rax | movzbl 0x39(%rsi), %eax
    movswl 0x39(%rsi), %eax | call keeps; nop
    movups 0x39(%rsi), %xmm0 | movq %xmm0, 0x39(%rsi) | movdqu 0x39(%rsi), %xmm9 | pxor %xmm1, %xmm7
    jmp 8f; cmp %eax, %eax; 8: | {disp32} jmp 8f; cmp %eax, %eax; 8: | lea 8f(%rip), %rax; jmp *%rax; 8:
    shl %cl, %eax | rol %cl, %eax | rep stosb | inc %eax | dec %eax | cmc | setc %al | cmovc %edx, %eax
    rol $0x39, %rax | rol %eax | rcl %eax | rcr $0x39, %rdx | incl 0x39(%rsi) | vmovdqu 0x39(%rsi), %ymm1 | vzeroupper
    pshufd $0x39, %xmm0, %xmm1 | pcmpeqb 0x39(%rsi), %mm1; emms | addsd 0x39(%rsi), %xmm0 | psllq $0x39, %xmm1
    adc $0, %eax | sbb %eax, %eax | adc $0x39393939, %edx | sbb $0, %dl | adc %edx, %eax
"""
# Each sets the flags in a block of its own, and goes on by another kind of exit.
SETTERS = ["cmp $1, %ecx; jb 9f; ud2; 9:", "cmp $1, %ecx; ja 7f", "test %ecx, %ecx; jmp 9f; ud2; 9:",
           "stc; inc %edx; jnz 9f; 9:", "mov $-1, %edx; add $1, %edx; call 9f; ud2; 9: lea 8(%rsp), %rsp"]


@pytest.mark.every_valgrind
def test_flags_reach_later_blocks_as_on_the_cpu(engine):
    between = [instructions.strip() for line in KEEP_FLAGS.strip().splitlines() for instructions in line.split("|")]
    # Under every tool, VEX itself loses the carry that `inc` kept, at a shift by zero.
    cases = [f"{setter}; {instructions}" for setter in SETTERS for instructions in between
             if not ("inc" in setter and "shl" in instructions)]
    # The flags that were stored last say positive, not zero, and no carry.
    start = "xor %ecx, %ecx; xor %eax, %eax; lea room(%rip), %rsi; mov $1, %edx; cmp %ecx, %edx; call keeps"
    end = "pushf; pop %rdx; and $0xc1, %edx; mov %edx, %eax; ret; 7: xor %eax, %eax; ret"
    program = compile_text(
        '#include <stdio.h>\nchar room[0x4000];\nasm("keeps: ret");\n'
        + "".join(f'int case{n}(void); asm("case{n}: {start}; {case}; {end}");\n' for n, case in enumerate(cases))
        + "int main(void) {" + "".join(f'printf("%d\\n", case{n}());' for n in range(len(cases))) + "}")
    native = run(program).stdout.split()
    assert len(native) == len(cases) and len(set(native)) > 3
    assert dict(zip(cases, ctrace(f"--engine={engine}", program).stdout.split())) == dict(zip(cases, native))


@pytest.mark.every_valgrind
@pytest.mark.parametrize("source, expected", [("flags_retry.c", "0110\n"), ("flags_patched.c", "010\n")])
def test_flags_reach_a_reader_in_a_handler_or_in_patched_code(engine, source, expected):
    program = compile_program(Path(__file__).with_name(source), "-O1")
    assert run(program).stdout == expected
    assert ctrace(f"--engine={engine}", program).stdout == expected
