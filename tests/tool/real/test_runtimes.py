"""Go, LuaJIT and V8 manage their own stacks. They must run with exact counts and a tree of bounded depth."""

import re
from pathlib import Path

import pytest

from cases.known_tree import Tree, notes
from support import annotate, compile_program, ctrace, folded, function, report, run, totals, valgrind

pytestmark = pytest.mark.heavy
HERE = Path(__file__).resolve().parent


def lackey_total(*command, **options):
    log = valgrind("lackey", "--vex-guest-chase=no", *command, **options).stderr
    return int(re.search(r"guest instrs: +([\d,]+)", log)[1].replace(",", ""))


def test_go():
    run("go", "build", "-o", "workers", HERE / "workers.go", env={"GOCACHE": Path("cache").absolute()})
    result = ctrace("--fair-sched=yes", "./workers")
    assert result.stdout == run("./workers").stdout
    tree = Tree(result.profile)
    assert tree.depth() <= 140
    assert tree.calls_of("main.worker;" + "main.descend;" * 61 + "main.mix") == 1600
    assert tree.cost_under("main.descend;**;main.worker") == 0

    # The runtime's own work depends on timing, so the count to compare is that of a function with no branch but
    # its loop's, taken from the disassembly.
    listing = run("objdump", "-d", "--no-show-raw-insn", "--disassemble=main.mix", "workers").stdout
    code = [(int(address, 16), text) for address, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.MULTILINE)]
    end, start = next((address, int(text.split()[1], 16)) for address, text in code if text.startswith("jl "))
    test = next(int(text.split()[1], 16) for _, text in code if text.startswith("jmp "))
    per_call = len(code) + sum(999 if address < test else 1000 for address, _ in code if start <= address <= end)
    functions = report(result.profile)
    assert function(functions, "main.mix")["calls"] == 1600
    assert function(functions, "main.mix")["self"]["Ir"] == 1600 * per_call


@pytest.mark.parametrize("mode", ["-jon", "-joff"])
def test_luajit(mode):
    command = ["luajit", mode, HERE / "mixed.lua"]
    seeded = {"LD_PRELOAD": compile_program(HERE / "fixed_seed.c", "-shared", "-fPIC")}
    result = ctrace(*command, env=seeded)
    assert result.stdout == run(*command).stdout
    assert Tree(result.profile).depth() <= 140
    assert totals(result.profile)["Ir"] == lackey_total(*command, env=seeded)


@pytest.mark.parametrize("flags", [[], ["--perf-basic-prof", "--interpreted-frames-native-stack"]], ids=len)
def test_node_catches_on_its_own_stack(flags):
    """The script has no coroutine, and V8 makes none. It replaces the code of the loop while that runs."""
    command = ["node", *flags, HERE / "catches.js", 20000]
    result = ctrace("--self-check=yes", *command)
    assert result.stdout == run(*command).stdout
    annotate("--check", result.profile)
    # The paths of node's start-up are too many and too long to list, so this takes only the roots.
    roots = folded(result.profile, "--inlines=no", "--only=*", "--depth=1")
    assert roots.keys() <= {"_start", "clone", "clone3"} and roots["_start"] > totals(result.profile)["Ir"] / 2
    assert "lost-stack" not in notes(result.profile)
