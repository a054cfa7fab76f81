"""Writes random programs from seeds, and works out each one's true tree by interpreting it.

A program is a few functions that call one another, each passing on one less unit of fuel. Their steps are calls,
tail calls, alloca, longjmp, signals, coroutine switches and threads; parts/random_runtime.h carries them out. Many
programs share one executable and one run. Each checks that it made as many ticks as its interpretation did.

    PYTHONPATH=tests python3 -m cases.random_programs FIRST_SEED COUNT

runs them on both engines.
"""

import os
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cases.known_tree import FOLDER, Tree, native
from support import run

COROUTINES = 3
FUEL = 7
TICKS = range(100, 3000)
WEIGHTS = {"call": 5, "call_indirect": 2, "guard": 3, "escape": 2, "signal": 3, "resume": 5, "yield": 4, "abandon": 1,
           "thread": 0.5, "grow": 1}
STATEMENTS = {
    "call": "CALL({callee});",
    "call_indirect": "CALL_INDIRECT({callee});",
    "guard": "GUARD({callee});",
    "escape": "if (fuel % 2 == {number} % 2) escape({number});",
    "signal": "interrupt({callee}, fuel, {number} % 2);",
    "resume": "resume({callee}, fuel, {number});",
    "yield": "yield();",
    "abandon": "abandon({number});",
    "thread": "spawn({callee}, fuel);",
    "grow": "GROW(1 << 5 * {number});",
}


@dataclass
class Function:
    steps: list  # (kind, callee, number)
    tail: tuple  # (kind, callee), or empty


class Program:
    def __init__(self, seed):
        self.seed = seed
        chance = random.Random(seed)
        self.switch_style = chance.randrange(3)
        while True:
            self.names = [f"p{seed}_{index}" for index in range(chance.randint(3, 10))]
            self.functions = {name: self.random_function(chance, index) for index, name in enumerate(self.names)}
            try:
                self.truth = Simulation(self)
            except TooLong:
                continue
            if self.truth.ticks in TICKS:
                return

    def random_function(self, chance, index):
        kinds = chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=chance.randint(1, 5))
        steps = [(kind, chance.choice(self.names), chance.randrange(COROUTINES)) for kind in kinds]
        # Tail calls lead only to later functions, since the rules leave open where a cycle of them folds.
        later = self.names[index + 1:]
        can_jump = later and not {"guard", "grow"} & set(kinds)
        if can_jump and chance.random() < 0.6:
            return Function(steps, (chance.choice(["call", "call_indirect"]), chance.choice(later)))
        return Function(steps, ())

    def source(self):
        yield f"FRAME Function {', '.join(self.names)};"
        for name, function in self.functions.items():
            yield f"FRAME void {name}(int fuel)\n{{\n    if (fuel <= 0) return;"
            for kind, callee, number in function.steps:
                yield f"    {STATEMENTS[kind].format(callee=callee, number=number)} TICK();"
            if function.tail:
                yield f"    {STATEMENTS[function.tail[0]].format(callee=function.tail[1])}"
            yield "}"

    def start(self):
        return f"    run_program({self.names[0]}, {FUEL}, {self.switch_style}, {self.truth.ticks});"


class TooLong(Exception):
    pass


class Escape(Exception):
    """Its argument is the number of guards that stay."""


@dataclass
class Strand:
    is_coroutine: bool
    thread: object = field(default_factory=object)
    guards: list = field(default_factory=list)  # for each, on_alternate and handlers when it was set
    on_alternate: bool = False
    handlers: int = 0
    steps: object = None  # of a coroutine, the generator that runs it
    running: bool = False


class Simulation:
    """`calls` maps each path to its entries. A strand is a Python generator, which yields when the strand does."""

    def __init__(self, program):
        self.functions = program.functions
        self.calls = Counter()
        self.ticks = 0
        self.alternate_busy = False
        self.coroutines = {}  # by slot
        list(self.call(Strand(False), "main", program.names[0], FUEL))

    def call(self, strand, path, name, fuel):
        path = f"{path};{name}"
        self.calls[path] += 1
        if fuel <= 0:
            return
        function = self.functions[name]
        for step in function.steps:
            yield from self.step(strand, path, fuel, *step)
            self.calls[f"{path};tick"] += 1
            self.ticks += 1
            if self.ticks >= TICKS.stop:
                raise TooLong
        if function.tail:
            yield from self.call(strand, path, function.tail[1], fuel - 1)

    def step(self, strand, path, fuel, kind, callee, number):
        if kind in ("call", "call_indirect"):
            yield from self.call(strand, path, callee, fuel - 1)
        elif kind == "guard":
            depth = len(strand.guards)
            strand.guards.append((strand.on_alternate, strand.handlers))
            try:
                yield from self.call(strand, path, callee, fuel - 1)
            except Escape as escape:
                if escape.args[0] != depth:
                    raise
            del strand.guards[depth:]
        elif kind == "escape" and fuel % 2 == number % 2 and strand.guards:
            depth = max(len(strand.guards) - 1 - number, 0)
            on_alternate, strand.handlers = strand.guards[depth]
            if strand.on_alternate and not on_alternate:
                strand.on_alternate = self.alternate_busy = False
            raise Escape(depth)
        elif kind == "signal" and number % 2 and not self.alternate_busy:
            strand.on_alternate = self.alternate_busy = True
            yield from self.handle(strand, "SIGUSR2", callee, fuel)
            strand.on_alternate = self.alternate_busy = False
        elif kind == "signal":
            yield from self.handle(strand, "SIGUSR1", callee, fuel)
        elif kind == "resume":
            self.resume(strand, number, callee, fuel)
        elif kind == "yield" and strand.is_coroutine and not strand.on_alternate:
            yield True
        elif kind == "abandon" and number in self.coroutines and not self.coroutines[number].running:
            del self.coroutines[number]
        elif kind == "thread":
            list(self.call(Strand(False), "thread", callee, fuel - 1))

    def handle(self, strand, signal, callee, fuel):
        strand.handlers += 1
        yield from self.call(strand, f"<signal {signal}>", callee, fuel - 1)
        strand.handlers -= 1

    def resume(self, resumer, slot, callee, fuel):
        coroutine = self.coroutines.setdefault(slot, Strand(True))
        if coroutine.running or coroutine.handlers and coroutine.thread is not resumer.thread:
            return
        coroutine.steps = coroutine.steps or self.call(coroutine, "<coroutine>", callee, fuel - 1)
        coroutine.running, coroutine.thread = True, resumer.thread
        if not next(coroutine.steps, False):
            del self.coroutines[slot]
        coroutine.running = False


# What may stand above a program's first function, and the name that the simulation has for it.
HEADS = [(re.compile(pattern), name) for pattern, name in [
    (r"(?:[^;<]*;){1,4}main;run_program;thread_body;", "main;"),
    (r"(?:[^;<]*;){0,2}start_thread;thread_body;", "thread;"),
    (r"<coroutine>;(?:__start_context;|__startcontext;)?coroutine_body;", "<coroutine>;"),
    (r"(<signal SIGUSR.>);on_signal;", r"\1;")]]


def simulated_form(counts):
    """Keeps the paths that end in a generated function or in tick. One with a wrong head stays as it is."""
    kept = Counter()
    for path, count in counts:
        if re.search(r"(^|;)(p\d+_\d+|tick)$", path):
            heads = (head.sub(name, path, 1) for head, name in HEADS if head.match(path))
            kept[next(heads, path)] += count
    return kept


def build(programs, toolchain):
    lines = ['#include "parts/random_runtime.h"', *(line for program in programs for line in program.source()),
             "int main(void)\n{", *(program.start() for program in programs), "}\n"]
    Path("random.c").write_text("\n".join(lines))
    run("sh", "-c", f'{toolchain.cc} -O2 -g0 -fcf-protection=none -pthread -I"$0" random.c -o random', FOLDER)
    return Path("random").absolute()


def faults(seeds, toolchain, *options):
    """Builds and profiles these programs in the current folder, and returns what is wrong."""
    programs = [Program(seed) for seed in seeds]
    return faults_of_run(programs, build(programs, toolchain), toolchain, *options)


def faults_of_run(programs, executable, toolchain, *options):
    log = run(*toolchain.profiler, "--self-check=yes", "--ctrace-out-file=profile", *options, executable,
              env=dict(toolchain.environment)).stderr
    assert "checks passed" in log, log
    tree = Tree(Path("profile"))
    calls = sum((program.truth.calls for program in programs), Counter())
    ticks = Counter({path: count for path, count in calls.items() if path.endswith(";tick")})
    tick_costs = simulated_form(entry for entry in tree.costs if entry[0].endswith(";tick"))
    found = list(tree.faults())
    for what, got, wanted in ("calls", simulated_form(tree.calls), calls), ("cost", tick_costs, ticks):
        wrong = sorted((path for path in {*got, *wanted} if got[path] != wanted[path]), key=len)
        found += [f"{what} of {path}: got {got[path]}, not {wanted[path]}" for path in wrong]
    return found


def main(first, count, batch=50):
    toolchains = [native("gcc", "O2"), native("clang", "O2")]
    failed = False
    for start in range(first, first + count, batch):
        seeds = range(start, min(start + batch, first + count))
        toolchain = toolchains[start // batch % 2]
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            programs = [Program(seed) for seed in seeds]
            executable = build(programs, toolchain)
            found = [f"{engine}: {fault}" for engine in ("direct", "vex")
                     for fault in faults_of_run(programs, executable, toolchain, f"--engine={engine}")]
        print(f"seeds {seeds[0]} to {seeds[-1]}, {toolchain.name}: {len(found)} mismatches", *found[:10], sep="\n  ",
              flush=True)
        failed |= bool(found)
    return failed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
