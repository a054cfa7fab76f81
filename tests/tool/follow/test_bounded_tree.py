"""--max-contexts folds the coldest subtrees, and keeps every total that does not depend on the path."""

import re
from collections import Counter
from pathlib import Path

import pytest

from cases.known_tree import Tree
from support import ROOT, annotate, callgrind, compile_program, ctrace, report

LEVELS = 15
UNCOMPRESSED = ("--compress-strings=no", "--compress-pos=no")


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("wide_tree.c"))


@pytest.fixture(scope="module")
def small(program):
    return ctrace("--max-contexts=4000", *UNCOMPRESSED, program, LEVELS, output="small.out").profile


def pairs(profile):
    """Maps (caller, callee) to calls and to cost, from the standard body."""
    calls, costs = Counter(), Counter()
    lines = iter(profile.read_text(errors="replace").splitlines())
    for line in lines:
        if line.startswith("fn="):
            caller = line[3:]
        elif line.startswith("cfn="):
            callee = line[4:]
        elif line.startswith("calls="):
            calls[caller, callee] += int(line[6:].split()[0])
            costs[caller, callee] += int((next(lines).split() + ["0"])[1])
    return calls, costs


def by_function(profile):
    return sorted((entry["name"], entry["object"], entry["calls"], entry["self"]["Ir"], entry["inclusive"]["Ir"])
                  for entry in report(profile, "--inlines=no")["functions"])


def test_the_tree_stays_within_the_limit(small):
    tree = Tree(small)
    assert not list(tree.faults())
    assert tree.notes["folds"] > 1
    records = re.findall(r"^#ct context (.*)", small.read_text(), re.MULTILINE)
    assert 100 < sum(line.count(";") + 1 for line in records) <= 4000


def test_a_context_that_turns_hot_late_appears(small):
    # It may be folded while it is still cold, but not once it is among the hottest.
    assert Tree(small).calls_of("main;late;relay;burn") >= 19000


def test_no_call_is_lost(small):
    calls, _ = pairs(small)
    for callee in "left", "right":
        assert calls["early", callee] == 1
        assert calls["left", callee] == calls["right", callee] == 2 ** (LEVELS - 1) - 1
    assert calls["relay", "burn"] == calls["main", "wander"] == 20000


def test_costs_equal_callgrinds(small, program):
    theirs = callgrind("--separate-recs=1", *UNCOMPRESSED, program, LEVELS).profile
    (_, our_costs), (_, their_costs) = pairs(small), pairs(theirs)
    for pair in ("main", "early"), ("early", "left"), ("main", "late"), ("relay", "burn"), ("main", "wander"):
        assert our_costs[pair] == their_costs[pair] > 0


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.heavy)], ids=["wide_tree", "perl"])
def test_folding_changes_no_function_or_pair(program, real):
    command = ["perl", "-ne", "$n{$_}++ for split; END { print sort keys %n }", ROOT / "COPYING"] if real else [
        program, LEVELS]
    whole, folded = (ctrace(*options, *UNCOMPRESSED, *command, output=name, env={"PERL_HASH_SEED": 1}).profile
                     for name, options in (("whole", []), ("folded", ["--max-contexts=2000"])))
    assert "folds" in Tree(folded).notes and "folds" not in Tree(whole).notes
    assert by_function(folded) == by_function(whole)
    assert pairs(folded) == pairs(whole)


def test_the_report_says_how_much_folded(small):
    assert re.search(r"\d%.*fold|fold.*\d%", annotate(small).stdout)
