"""Functions with random signatures are called with known values. Each value that is shown must be the right one.

$CTRACE_TEST_SEED chooses other functions.
"""

import os
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import compile_program, ctrace, report, run

SEED = int(os.environ.get("CTRACE_TEST_SEED", "1"))
FUNCTIONS = 60
RECORD = "{...}"


@dataclass(frozen=True)
class Type:
    name: str
    source: str  # of a value, in which N stands for a number
    shown: str  # what ctrace shows for that


def numbers(names, source="N", shown="N"):
    return [Type(name, source, shown) for name in names.split(",")]


CXX_DEFINITIONS = """#include <string>
#include <string_view>
#include <memory>
enum class Mode : short { slow, fast = -2 };
struct Empty {};
struct Pair { int a; float b; };
struct Floats { float a, b, c; };
struct Mixed { double a; long b; };
struct Large { long a[3]; };
struct Bits { int a : 3; long b : 40; char c; };
struct __attribute__((packed)) Packed { char a; int b; };
struct alignas(32) Aligned { int a; };
struct Derived : Empty, Pair { double c; };
struct Destroyed { int a; ~Destroyed() { __asm__ volatile(""); } };
struct Moved { long a; Moved(long a) : a(a) {} Moved(Moved &&) = default; };
union Either { double a; float b[4]; };
template <class T> T hide(T value) { __asm__ volatile("" : "+m"(value)); return value; }
template <class T> void use(T value) { __asm__ volatile("" : : "g"(value) : "memory"); }
"""
CXX_SCALARS = [*numbers("unsigned char,unsigned short,unsigned,size_t"), *numbers("short,int,long", "-N", "-N"),
               *numbers("float,double", "N.5", "N.5"), Type("bool", "true", "true"),
               Type("Mode", "Mode::fast", "fast"), Type("const char *", '"tN"', '"tN"')]
CXX_OTHERS = [*numbers("Pair,Floats,Mixed,Large,Packed,Aligned,Destroyed,Moved,Either", "{N}", RECORD),
              *numbers("Empty,Bits,Derived,std::unique_ptr<int>", "{}", RECORD),
              *numbers("std::string,const std::string &,std::string_view", '"sN"', '"sN"'),
              Type("__int128", "-N", "-N"), Type("long double", "N.25", "N.25"), Type("const int &", "N", "N")]

RUST_DEFINITIONS = """#![allow(warnings)]
use std::hint::black_box;
enum Mode { Slow, Fast }
"""
RUST_SCALARS = [*numbers("u8,u16,u32,usize"), *numbers("i16,i32,i64", "-N", "-N"), *numbers("f32,f64", "N.5", "N.5"),
                Type("bool", "true", "true"), Type("Mode", "Mode::Fast", "Fast")]
RUST_OTHERS = [Type("&str", '"sN"', '"sN"'), Type("String", '"sN".to_string()', '"sN"'), Type("&u32", "&N", "N"),
               Type("&String", '&"sN".to_string()', '"sN"'), Type("i128", "-N", "-N"),
               Type("(u8, f64)", "(N, 1.0)", RECORD), Type("[u16; 3]", "[N; 3]", RECORD),
               Type("Option<u32>", "Some(N)", RECORD), Type("Vec<u8>", "vec![N]", RECORD)]


@dataclass
class Value:
    name: str
    type: str
    source: str
    shown: str
    is_scalar: bool
    is_used: bool  # by the callee, or for a result by the caller
    is_constant: bool  # as far as the compiler can see


def random_functions(scalars, others, seed=SEED):
    """Each function is a list of values: its parameters, and last its result."""
    chooser = random.Random(seed)

    def value(name):
        kind, number = chooser.choice(scalars if chooser.random() < 0.65 else others), str(chooser.randrange(1, 128))
        # gcc leaves the target of a reference unwritten if the callee never reads it.
        is_used = chooser.random() < 0.8 or "&" in kind.name
        return Value(name, kind.name, kind.source.replace("N", number), kind.shown.replace("N", number),
                     kind in scalars, is_used, chooser.random() < 0.25)

    def result():
        return next(each for each in iter(lambda: value("result"), None) if "&" not in each.type)

    return [[*(value(f"p{i}") for i in range(chooser.randrange(1, 13))), result()] for _ in range(FUNCTIONS)]


def cxx_program(functions):
    def given(value):
        return value.source if value.is_constant or not value.is_scalar else f"hide<{value.type}>({value.source})"

    def used(value, expression):
        return f"use({expression if value.is_scalar else '&' + expression});" if value.is_used else ""

    lines, calls = [CXX_DEFINITIONS], []
    for index, (*parameters, result) in enumerate(functions):
        lines.append(f"[[gnu::noinline]] {'static' if index % 2 else ''} {result.type} f_{index}("
                     f"{', '.join(f'{each.type} {each.name}' for each in parameters)}) {{ use(0);"
                     f"{''.join(used(each, each.name) for each in parameters)} return {given(result)}; }}")
        calls.append(f"{{ auto r = f_{index}({', '.join(map(given, parameters))}); {used(result, 'r')} }}")
    return "\n".join([*lines, "int main() {", *calls, "}"])


def rust_program(functions):
    def given(value):
        return value.source if value.is_constant else f"black_box({value.source})"

    lines, calls = [RUST_DEFINITIONS], []
    for index, (*parameters, result) in enumerate(functions):
        lines.append(f"#[inline(never)] fn f_{index}({', '.join(f'{each.name}: {each.type}' for each in parameters)})"
                     f" -> {result.type} {{ black_box(0);"
                     f"{''.join(f'black_box({each.name});' for each in parameters if each.is_used)} {given(result)} }}")
        calls.append(f"{'black_box' if result.is_used else 'drop'}(f_{index}({', '.join(map(given, parameters))}));")
    return "\n".join([*lines, "fn main() {", *calls, "}"])


def known_share(program, functions):
    """Asserts that no value is wrong. Of the scalar arguments that are really passed, gives the share that is shown."""
    profile = ctrace("--trace-calls=f_*", "--trace-calls=*::f_*", program).profile
    calls = {int(entry["name"].split("f_")[1].split("(")[0].split("[")[0]): entry["slowest"][0]
             for entry in report(profile, "--inlines=no")["functions"] if "slowest" in entry}
    assert len(calls) == len(functions)
    wrong, known = [], []
    for index, values in enumerate(functions):
        shown = {**calls[index]["arguments"], "result": calls[index]["result"]}
        for value in values:
            text = shown.get(value.name, "?")
            if text not in ("?", value.shown):
                wrong.append(f"f_{index}: {value.type} {value.name} is {value.shown}, not {text}")
            if value.is_scalar and value.is_used and not value.is_constant and value.name != "result":
                known.append(text != "?")
    assert not wrong, "\n".join(wrong)
    return sum(known) / len(known)


@pytest.mark.heavy
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx(compiler, level):
    functions = random_functions(CXX_SCALARS, CXX_OTHERS)
    Path("program.cc").write_text(cxx_program(functions))
    assert known_share(compile_program("program.cc", "-std=c++17", "-w", level, compiler=compiler), functions) > 0.9


@pytest.mark.heavy
def test_clones_whose_variables_gcc_did_not_track():
    functions = random_functions(CXX_SCALARS, CXX_OTHERS, SEED + 6)
    Path("program.cc").write_text(cxx_program(functions))
    program = compile_program("program.cc", "-std=c++17", "-w", "-O2", "-fno-var-tracking")
    assert known_share(program, functions) > 0.4  # half of the functions are static, and most of those are cloned


@pytest.mark.heavy
@pytest.mark.parametrize("level", [0, 2])
def test_rust(level):
    functions = random_functions(RUST_SCALARS, RUST_OTHERS)
    Path("program.rs").write_text(rust_program(functions))
    run("rustc", "-g", f"-Copt-level={level}", "program.rs")
    assert known_share("./program", functions) > 0.9
