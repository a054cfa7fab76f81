"""Programs whose counts vary from run to run. The tests run them small, and perf/repeatable runs them often.

A subject is built in the current folder, for a size that its work grows with. It gives its command, and a function
that says whether an output is valid.
"""

import dataclasses
import lzma
import re
from pathlib import Path

from cases import random_programs
from cases.known_tree import native
from support import ROOT, compile_program, run

PROGRAMS = Path(__file__).resolve().parent / "programs"


def prints(text):
    return lambda output: output == f"{text}\n".encode()


def as_natively(*command):
    expected = run(*command, text=False).stdout
    return list(command), lambda output: output == expected


def python(size):
    return ["/usr/bin/python3", PROGRAMS / "pool.py", 4 * size], prints(2000 * size)


def perl(size):
    return ["perl", PROGRAMS / "hashes.pl", size], prints(1000 * size)


def rust(size):
    run("rustc", "-O", "--edition=2021", PROGRAMS / "maps.rs")
    return ["./maps", 10 * size], prints(f"{40000 * size} {40000 * size}")


def xz(size):
    text = "".join(f"{number * number}\n" for number in range(20000 * size)).encode()
    Path("squares").write_bytes(text)
    return ["xz", "-T4", "-0", "--block-size=50000", "-c", "squares"], lambda output: lzma.decompress(output) == text


def openmp(size):
    primes_below_10000 = 1229
    return [compile_program(PROGRAMS / "openmp.c", "-fopenmp"), 10 * size], prints(primes_below_10000 * 10 * size)


def benchmark(_size):
    """Google Benchmark keeps its default timing, so this one has only one size."""
    command = [compile_program(PROGRAMS / "timed.cc", "-lbenchmark")]
    return command, lambda output: bool(re.search(rb"\nfill_map +[1-9]\d* ns +[1-9]\d* ns +[1-9]\d*\n", output))


def tangle(size):
    return as_natively(compile_program(PROGRAMS / "tangle.c"), size, 100 * size)


def random_with_timers(size):
    toolchain = native("gcc", "O2")
    toolchain = dataclasses.replace(toolchain, cc=f"{toolchain.cc} '{PROGRAMS}/ticker.c'")
    return as_natively(random_programs.build([random_programs.Program(seed) for seed in range(5 * size)], toolchain))


def go(_size):
    run("go", "build", "-o", "workers", ROOT / "tests/tool/real/workers.go", env={"GOCACHE": Path("cache").absolute()})
    return as_natively("./workers")


def node(_size):
    return ["node", PROGRAMS / "words.js"], prints(500)


def java(_size):
    run("javac", "-d", ".", PROGRAMS / "Pool.java")
    return ["java", "-XX:-UsePerfData", "Pool"], prints(100000)


SUBJECTS = [python, perl, rust, xz, openmp, benchmark, tangle, random_with_timers]
RUNTIMES = [go, node, java]
