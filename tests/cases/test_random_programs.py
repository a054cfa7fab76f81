"""A quick batch of the random programs, and what their known trees say about a tree that has to fold."""

from collections import Counter

import pytest

from cases import random_programs
from cases.known_tree import native, notes
from support import annotate, ctrace, report


@pytest.mark.parametrize("compiler, engine, seeds", [
    pytest.param("gcc", "direct", range(0, 15), marks=pytest.mark.every_valgrind),
    pytest.param("gcc", "vex", range(0, 15), marks=[pytest.mark.every_valgrind, pytest.mark.heavy]),
    pytest.param("clang", "direct", range(15, 50), marks=pytest.mark.heavy)])
def test_trees(compiler, engine, seeds):
    faults = random_programs.faults(seeds, native(compiler, "O2", engine))
    assert not faults, "\n".join(faults[:20])


def test_folding_loses_no_call():
    programs = [random_programs.Program(seed) for seed in range(50, 65)]
    program = random_programs.build(programs, native("gcc", "O2"))
    profile = ctrace("--self-check=yes", "--max-contexts=2000", program).profile
    annotate("--check", profile)
    assert notes(profile)["folds"] > 1
    wanted = Counter()
    for program in programs:
        for path, calls in program.truth.calls.items():
            wanted[path.rsplit(";", 1)[1]] += calls
    functions = {entry["name"]: entry for entry in report(profile)["functions"]}
    assert {name: functions[name]["calls"] for name in wanted} == wanted
    assert functions["tick"]["self"]["Ir"] == wanted["tick"]
