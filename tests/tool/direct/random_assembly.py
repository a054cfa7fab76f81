"""Writes seeded random assembly, in which all of the CPU's state is live across every kind of transfer.

A program takes *snapshots* of that state at random places (snapshot.S), and prints them (assembly_driver.c). Its
addresses are fixed, so a run under ctrace must print exactly what a native run does.
"""

import random
import struct
from dataclasses import dataclass
from pathlib import Path

from support import run
from tool.direct import random_steps

HERE = Path(__file__).parent
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
REGISTERS = "rax rcx rdx rbx rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
FUNCTIONS = 12
LIBRARY_FUNCTIONS = 4
# About the most snapshots and steps that one call of a function may run.
BUDGET = 1500


@dataclass(frozen=True)
class Style:
    is_far: bool = False  # the program lies more than 2 GB from the tool
    leaves_engine: bool = True  # it has system calls, and other instructions that VEX runs
    faults: bool = True
    suits_vex: bool = False  # its path depends on nothing that VEX computes differently from the CPU
    is_wide: bool = False  # it uses AVX-512
    rounds: int = 12


class Program:
    """Its functions call only those with higher numbers, and its loops count in memory, so it ends."""

    def __init__(self, seed, style):
        self.random = random.Random(seed)
        self.style = style
        self.name = f"program{seed}"
        self.data, self.labels = [], 0
        self.costs = {}  # by the number of a function
        self.steps = random_steps.steps(style)
        functions = [self.function(number) for number in reversed(range(FUNCTIONS))]
        self.text = "\n".join([".text", *reversed(functions), ".data", ".p2align 3", *self.data, ""])

    def label(self):
        self.labels += 1
        return f".L{self.name}_{self.labels}"

    def variable(self):
        name = self.label()
        self.data.append(f"{name}: .quad 0")
        return name

    def pick(self, *choices):
        return self.random.choice(choices)

    def fill(self, template, **names):
        return random_steps.fill(template, self.random, cc=self.pick(*CONDITIONS), **names)

    def snapshot(self):
        self.cost += 5 * self.repeats
        return "SNAPSHOT" if self.random.random() < 0.6 else ""

    def straight(self):
        count = self.pick(0, 1, 1, 2, 3, 5, 8) if self.random.random() < 0.99 else 70
        self.cost += count * self.repeats
        return "\n".join(self.fill(self.pick(*self.steps)) for _ in range(count))

    def body(self, depth):
        parts = [self.snapshot(), self.straight()]
        for _ in range(self.random.randrange(4 - depth)):
            kind = self.pick(self.branch, self.branch, self.switch, self.loop, self.call, self.call, self.call,
                             self.move_stack, self.leave_engine, self.fault)
            parts += [kind(depth + 1), self.snapshot(), self.straight()]
        return "\n".join(parts)

    def branch(self, depth):
        return self.fill(self.pick(
            "j{cc} {x}; {first}; {x}:",
            "j{cc} {x}; {first}; jmp {y}; {x}: {second}; {y}:",
            "set{cc} %cl; movzbl %cl, %ecx; jrcxz 1f; jmp {x}; 1: {first}; {x}:",
            "set{cc} %cl; movzbl %cl, %ecx; bswap %rcx; jecxz 1f; jmp {x}; 1: {first}; {x}:",
            "jmp {y}; {x}: {first}; jmp {z}; {y}: j{cc} {x}; {second}; {z}:",
        ), x=self.label(), y=self.label(), z=self.label(), first=self.body(depth), second=self.body(depth))

    def indirect(self, transfer, first, second):
        """Goes to one of two places, as the flags say, through some kind of operand."""
        choice = "lea {x}(%rip), {a}; lea {y}(%rip), {b}; cmov{cc} {b}, {a}; "
        return self.fill(self.pick(
            choice + "{go} *{a}",
            choice + "notrack {go} *{a}",
            choice + "mov {a}, {slot}(%rip); {go} *{slot}(%rip)",
            choice + "mov {a}, -24(%rsp); {go} *-24(%rsp)",
            choice + "mov {a}, %fs:per_thread@tpoff; {go} *%fs:per_thread@tpoff",
            "set{cc} {a8}; movzbl {a8}, {a32}; lea {table}(%rip), {b}; {go} *({b},{a},8); "
            ".pushsection .data; {table}: .quad {x}, {y}; .popsection",
            *[choice + "push {a}; ret"] * (transfer == "jmp"),
        ), go=transfer, x=first, y=second, slot=self.variable(), table=self.label())

    def switch(self, depth):
        first, second, end = self.label(), self.label(), self.label()
        return (f"{self.indirect('jmp', first, second)}\n{first}: {self.body(depth)}\njmp {end}\n"
                f"{second}: {self.body(depth)}\n{end}:")

    def loop(self, depth):
        times = self.pick(1, 2, 3)
        self.repeats *= times
        body = self.body(depth)
        self.repeats //= times
        return self.fill("movq ${times}, {count}(%rip); " + self.pick(
            "{x}: {body}; decq {count}(%rip); jnz {x}",
            "{x}: {body}; subq $1, {count}(%rip); jz {y}; jmp {x}; {y}:",
            "{x}: {body}; mov {count}(%rip), %rcx; lea -1(%rcx), %rcx; mov %rcx, {count}(%rip); jrcxz {y}; "
            "lea {x}(%rip), {a}; jmp *{a}; {y}:",
            "jmp {x}; {y}: mov %rcx, {count}(%rip); {x}: {body}; mov {count}(%rip), %rcx; jmp 2f; 1: jmp {y}; 2: "
            + self.pick("loop", "loope", "loopne") + " 1b",
            "mov $9, %ecx; 1: adc %rcx, %r11; rcl %r10; loop 1b; {body}",
        ), times=times, count=self.variable(), x=self.label(), y=self.label(), body=body)

    def callee(self):
        """A function that the budget still allows."""
        cheap = [number for number, cost in self.costs.items() if self.cost + cost * self.repeats < BUDGET]
        if not cheap:
            return "just_return"
        number = self.pick(*cheap)
        self.cost += self.costs[number] * self.repeats
        return f"{self.name}_{number}"

    def library_function(self):
        return f"library{self.random.randrange(LIBRARY_FUNCTIONS)}"

    def call(self, _depth):
        return self.pick(
            lambda: f"call {self.callee()}",
            lambda: f"call {self.callee()}",
            lambda: self.indirect("call", self.callee(), self.callee()),
            lambda: f"call {self.library_function()}@PLT",
            lambda: "call *library_without_stub@GOTPCREL(%rip)",
            lambda: self.fill("push {a}; push {b}; call drop_two"),
            lambda: self.fill("call 1f; 1: pop {a}"),
            lambda: self.fill("lea 1f(%rip), {a}; push {a}; jmp {callee}; 1:", callee=self.callee()),
            lambda: f"mov ${self.pick(1, 3, 40)}, %ecx; call recurse",
            lambda: "call return_from_two",
        )()

    def move_stack(self, depth):
        return self.fill(self.pick(
            "push {a}; push {b}; {body}; pop {c}; pop {a}",
            "mov %rsp, {slot}(%rip); lea -72(%rsp), %rsp; {body}; mov {slot}(%rip), %rsp",
            "push %rbp; mov %rsp, %rbp; and $-64, %rsp; push %rbp; {body}; pop %rbp; leave",
            "mov %rsp, {a}; lea -40(%rsp), %rsp; push {a}; {body}; pop {b}; xchg {b}, %rsp",
        ), slot=self.variable(), body=self.body(depth))

    def leave_engine(self, _depth):
        return self.fill(self.pick(*random_steps.LEFT_TO_VEX)) if self.style.leaves_engine else ""

    def fault(self, _depth):
        if not self.style.faults:
            return ""
        self.cost += 20 * self.repeats
        return self.fill(self.pick(*random_steps.faults(self.style)), slot=self.variable(), x=self.label(),
                         steps="; ".join(self.fill(self.pick(*random_steps.INTEGERS)) for _ in range(2)))

    def function(self, number):
        self.cost, self.repeats = 1, 1
        body = self.body(0) if number else "\n".join(self.body(0) for _ in range(4))
        ending = self.pick(
            lambda: "ret",
            lambda: "ret",
            lambda: "rep ret",
            lambda: f"jmp {self.callee()}",
            lambda: f"j{self.pick(*CONDITIONS)} {self.callee()}; ret",
            lambda: self.indirect("jmp", self.callee(), self.callee()),
            lambda: f"jmp {self.library_function()}@PLT",
            lambda: "nop" if self.cost + self.costs.get(number + 1, BUDGET) < BUDGET else "ret",
        )()
        self.costs[number] = self.cost + (self.costs[number + 1] if ending == "nop" else 0)
        return f"FUNCTION {self.name}_{number}\n{body}\n{ending}\nEND {self.name}_{number}"


def library_text(seed):
    """The library's address is not fixed, so its functions only work on registers."""
    source = random.Random(seed)
    return "".join(
        f"FUNCTION {name}\n" + "".join(random_steps.fill(source.choice(random_steps.INTEGERS), source, cc="b") + "\n"
                                       for _ in range(count)) + f"ret\nEND {name}\n"
        for count, name in enumerate([f"library{number}" for number in range(LIBRARY_FUNCTIONS)]
                                     + ["library_without_stub"]))


def build(seeds, style=Style()):
    """Builds one executable that runs the program of each seed, in the current folder."""
    programs = [Program(seed, style) for seed in seeds]
    start = f'#include "{HERE}/assembly.h"\n.text\n'
    table = ", ".join(f"{program.name}_0" for program in programs)
    Path("programs.S").write_text(start + "".join(program.text for program in programs)
                                  + f".globl programs\nprograms: .quad {table}, 0\n")
    Path("library.S").write_text(start + library_text(seeds[0]))
    run("gcc", "-shared", "library.S", "-o", "librandom.so")
    run("gcc", "-O1", "-g", "-pthread", "-fPIE", "-pie", f"-DROUNDS={style.rounds}", f"-DIS_WIDE={style.is_wide:d}",
        f"-DFAULTS={style.faults:d}", "programs.S", HERE / "snapshot.S", HERE / "assembly_driver.c",
        "-L.", "-lrandom", "-Wl,-rpath,$ORIGIN,-z,now",
        f"-Wl,-Ttext-segment={0x200000000 if style.is_far else 0x400000:#x}", "-o", "random")
    return Path("random").absolute()


# The words of a snapshot, as assembly.h lays it out.
FIELDS = ([*REGISTERS, "rsp", "rip", "flags", "fault", "hash"] + [f"x87 and MXCSR, word {n}" for n in range(20)]
          + [f"{8 * n - 256}(%rsp)" for n in range(32)] + [f"ymm{n // 4}" for n in range(64)])


def first_difference(native, other):
    """Describes the first snapshot that differs between two outputs, or returns None."""
    layout = struct.Struct(f"{len(FIELDS)}Q")
    for number, (wanted, got) in enumerate(zip(layout.iter_unpack(native), layout.iter_unpack(other))):
        if wanted != got:
            return f"snapshot {number}, at {wanted[FIELDS.index('rip')]:#x}: " + "; ".join(
                f"{name} is {second:#x}, not {first:#x}" for name, first, second in zip(FIELDS, wanted, got)
                if first != second)
    return None if len(native) == len(other) else f"{len(other)} bytes of snapshots, not {len(native)}"
