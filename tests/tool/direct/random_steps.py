"""The straight pieces of code that random_assembly.py builds from. Each leaves the stack pointer as it found it.

In a template, {a}, {b} and {c} are different integer registers, and {a32}, {a16} and {a8} are parts of the first.
{u}, {v} and {w} are numbers of vector registers, and {cc} is a condition. {memory} is an address relative to rip,
and {below} is one in the red zone.
"""

PARTS = {"rax": ("eax", "ax", "al"), "rcx": ("ecx", "cx", "cl"), "rdx": ("edx", "dx", "dl"), "rbx": ("ebx", "bx", "bl"),
         "rbp": ("ebp", "bp", "bpl"), "rsi": ("esi", "si", "sil"), "rdi": ("edi", "di", "dil"),
         **{f"r{n}": (f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)}}
# The engine keeps r10 and r11 for itself, and borrows rax, rcx and rdx.
WEIGHTED = [*PARTS, *["r10", "r11"] * 4, "rax", "rcx", "rdx"]


def fill(template, random, **names):
    chosen = []
    while len(chosen) < 3:
        register = random.choice(WEIGHTED)
        chosen += [register] * (register not in chosen)
    for letter, register in zip("abc", chosen):
        for suffix, part in zip(("", "32", "16", "8"), (register, *PARTS[register])):
            names[letter + suffix] = "%" + part
    names.update(zip("uvw", random.sample(range(16), 3)))
    return template.format(
        memory=f"scratch+{random.randrange(0, 512, 32)}(%rip)", below=f"{-8 * random.randint(1, 16)}(%rsp)",
        byte=random.randrange(256), word=random.getrandbits(31), long=random.getrandbits(63),
        few=random.choice((0, 1, 2, 7, 33)), high=random.randrange(16, 32), mask=random.randrange(1, 8), **names)


def rows(text):
    return [row.strip() for line in text.strip().splitlines() for row in line.split("|")]


INTEGERS = rows("""
    add {a}, {b} | sub {a32}, {b32} | adc {a}, {b} | sbb {a8}, {b8} | adc ${byte}, {a16} | cmp {a}, {b} | neg {a}
    xor {a}, {b} | test {a8}, {b8} | or ${byte}, {a} | cmp ${word}, {a32} | inc {a} | dec {a8} | not {a} | bswap {a}
    movabs ${long}, {a} | mov ${word}, {a32} | mov {a8}, {b8} | xchg {a}, {b} | xchg %rax, {a} | xadd {a}, {b}
    lea {word}({a},{b},4), {c} | movslq {a32}, {b} | set{cc} {a8} | cmov{cc} {a}, {b} | cmc | stc | lahf | sahf
    rol {a} | rcr {a32} | cqto | nop | endbr64 | mov %ah, %bh | mulx {a}, {b}, {c} | rorx $7, {a}, {b}
    shlx {a}, {b}, {c} | crc32 {a}, {b} | popcnt {a}, {b} | cmpxchg {a}, {b} | std | cld
""")
MEMORY = rows("""
    add {memory}, {a} | adc {a}, {memory} | xor {a}, {memory} | addl ${word}, {memory} | cmpb ${byte}, {memory}
    lea {memory}, {a}; add 8({a}), {b} | lock xadd {a}, {memory} | imul ${word}, {memory}, {a}; cmp {a}, {b}
    push {memory}; pop {a} | push {a}; pop {memory} | mov {a}, {below} | add {below}, {a} | xchg {a}, {below}
    mov {a}, %fs:per_thread@tpoff | add %fs:per_thread@tpoff, {a} | mulx {memory}, {a}, {b} | movbe {memory}, {a}
    shlx {a}, {memory}, {b} | lock cmpxchg16b {memory} | set{cc} {memory} | movzbl {a8}, {a32}; mov -256(%rsp,{a}), {b8}
""")
VECTORS = rows("""
    movq {a}, %xmm{u} | pinsrq $1, {a}, %xmm{u} | vpextrq $1, %xmm{u}, {a} | paddq %xmm{u}, %xmm{v}
    vpaddd %ymm{u}, %ymm{v}, %ymm{w} | vpxor {memory}, %ymm{u}, %ymm{v} | vpermq ${byte}, {memory}, %ymm{u}
    vinserti128 $1, %xmm{u}, %ymm{v}, %ymm{w} | vpmovmskb %ymm{u}, {a32} | pextrw $1, %xmm{u}, {a32}
    vmovdqu %ymm{u}, -128(%rsp) | pshufd ${byte}, {memory}, %xmm{u} | vzeroupper | movd %xmm{u}, {a32}
""")
STRING_START = "lea scratch+300(%rip), %rsi; lea scratch+700(%rip), %rdi; mov ${few}, %ecx; "
STRINGS = [STRING_START + row for row in rows("""
    rep movsb | rep movsq | rep stosl | repe cmpsb | repne scasb | repe scasb | movsw | lodsq
    mov %rsi, %rdi; repe cmpsw | mov (%rdi), %al; repne scasb
""")]
# VEX's results differ from the CPU's: undefined flags, 80-bit numbers, and the rest of the control words.
EXACT = rows("""
    imul {a}, {b} | mul {a} | shl %cl, {a} | sar $9, {a32} | shld $5, {a}, {b} | bt {a}, {b} | bts {a}, {b}
    tzcnt {a}, {b} | bsr {a}, {b} | andn {a}, {b}, {c} | blsr {memory}, {a} | bextr {a}, {b}, {c} | rcl %cl, {a}
    cvtsi2sd {a}, %xmm{u}; divsd %xmm{v}, %xmm{u} | vcvtsi2ss {a}, %xmm{u}, %xmm{v} | cvtsd2si %xmm{u}, {a}
    vmulps {memory}, %ymm{u}, %ymm{v} | ucomisd %xmm{u}, %xmm{v} | ptest %xmm{u}, %xmm{v} | stmxcsr {memory}
    vfmadd231pd %ymm{u}, %ymm{v}, %ymm{w} | movl $0x1f80 + ({byte} >> 5 << 13), {below}; ldmxcsr {below}
    movw $0x27f + ({byte} >> 5 << 10 & 0xc00) + ({byte} & 1) * 0x100, {below}; fldcw {below} | fnclex
    mov {a}, {below}; fildq {below}; fstp %st(3) | fldpi; fmulp | fdiv %st(2), %st | fxch %st(3) | fiaddl {memory}
    fucomi %st(1), %st | fcmovb %st(2), %st | fld %st(1); fstpt {memory} | fnstsw %ax
    lea {memory}, %rsi; lea scratch+700(%rip), %rdi; mov ${few}, %ecx; add $40, %rsi; repne cmpsb
""")
WIDE = rows("""
    vpbroadcastq {a}, %zmm{high} | vpaddd %zmm{high}, %zmm{u}, %zmm{v} | vpxorq {memory}, %zmm{u}, %zmm{high}
    kmovq {a}, %k{mask} | kmovq %k{mask}, {a} | vpaddb %zmm{u}, %zmm{v}, %zmm{high}{{%k{mask}}} | kortestw %k1, %k{mask}
    vpcmpub $1, %zmm{u}, %zmm{high}, %k{mask} | valignq $3, %zmm{high}, %zmm{u}, %zmm{v} | vmovq %xmm{high}, {a}
    lea {memory}, {a}; vmovdqu64 %zmm{high}, 64({a}) | vpternlogd ${byte}, {memory}, %zmm{u}, %zmm{v}
""")

# A system call leaves junk in rcx and r11, and the other registers that are set afterwards hold Valgrind's answers.
LEFT_TO_VEX = rows("""
    pause | clflush {memory} | pushfq; andq $0xcd5, (%rsp); pop {a} | push {a}; andq $0xcd5, (%rsp); popfq
    mov $3, %eax; mov $-1, %edi; SYSTEM_CALL | mov $24, %eax; SYSTEM_CALL | SIGNAL_SELF | REQUEST; cmp {a}, {b}
    mov $0, %eax; cpuid; mov ${word}, %eax; mov $1, %ebx; mov $2, %ecx; mov $3, %edx | enter $16, $0; leave
    mov $0, %ecx; xgetbv; mov ${word}, %eax | rdtsc; mov ${word}, %eax; mov $1, %edx | int3 | ud2
""")
# The handler takes a snapshot of what it is shown, and then repairs the cause. GUARD protects the page `guarded`.
FAULTS = rows("""
    GUARD; {steps}; add guarded(%rip), {a}; {steps}
    GUARD; {steps}; adc {a}, guarded+8(%rip); {steps}
    GUARD; lea guarded(%rip), {a}; mov {b}, {c}; cmp {b}, ({a}); {steps}
    GUARD; {steps}; vpaddq guarded(%rip), %ymm{u}, %ymm{v}
    GUARD; {steps}; mulx guarded(%rip), {a}, {b}
    GUARD; {steps}; push guarded(%rip); pop {a}
    lea {x}(%rip), {a}; mov {a}, guarded(%rip); GUARD; {steps}; jmp *guarded(%rip); {x}:
    lea just_return(%rip), {a}; mov {a}, guarded(%rip); GUARD; {steps}; call *guarded(%rip)
    lea just_return(%rip), {a}; mov {a}, guarded(%rip); GUARD; lea guarded(%rip), {b}; call *({b})
    GUARD; mov %rsp, {slot}(%rip); lea guarded+4096(%rip), %rsp; {steps}; call just_return; mov {slot}(%rip), %rsp
    GUARD; {steps}; call guarded_code
    movq $0, divisor(%rip); {steps}; mov $0, %edx; divq divisor(%rip); cmp {a}, {b}
""")
# VEX loses a step at each of these.
FAULTS_IN_STRINGS = rows("""
    GUARD; lea guarded-16(%rip), %rdi; lea scratch(%rip), %rsi; mov $40, %ecx; cld; rep movsb
    GUARD; lea guarded-16(%rip), %rdi; mov $40, %ecx; mov %rdi, %rsi; cld; repe cmpsb
""")


def faults(style):
    return FAULTS + FAULTS_IN_STRINGS * (not style.suits_vex)


def steps(style):
    return INTEGERS * 2 + MEMORY + VECTORS + STRINGS + EXACT * (not style.suits_vex) + WIDE * 3 * style.is_wide
