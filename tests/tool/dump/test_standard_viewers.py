"""callgrind_annotate and KCachegrind open a profile without a warning, and show what they show for Callgrind's."""

import json
import re
import sys
from pathlib import Path

import pytest

from annotate.samples import TWO_THREADS
from support import (ROOT, VALGRIND, annotate, callgrind, compile_program, compile_text, ctrace, function, report,
                     run, totals)

CALLS = {"main": 1, "cheap_client": 1, "costly_client": 1, "relay": 101, "shared_work": 101, "burn": 101}


@pytest.fixture(scope="module")
def profiles():
    program = compile_program(ROOT / "tests/cases/cost_by_grandparent.c")
    return ctrace(program, output="viewed.ctrace").profile, callgrind(program, output="viewed.callgrind").profile


def number(text):
    return int(re.sub(r"\D", "", text))


def annotated(profile, *options):
    result = run(VALGRIND.parent / "callgrind_annotate", "--threshold=100", "--show-percs=no", *options, profile)
    assert result.stderr == ""
    rows = re.findall(r"^ *([\d,]+)  \S.*:(\w+) \[", result.stdout, re.MULTILINE)
    costs = {name: number(cost) for cost, name in rows}
    return number(re.search(r"([\d,]+) +PROGRAM TOTALS", result.stdout)[1]), {name: costs[name] for name in CALLS}


@pytest.mark.parametrize("kind, option", [("self", "--inclusive=no"), ("inclusive", "--inclusive=yes")])
def test_callgrind_annotate(profiles, kind, option):
    ours, theirs = profiles
    total, costs = annotated(ours, option)
    assert total == totals(ours)["Ir"] == report(ours)["totals"]["Ir"]
    assert costs == annotated(theirs, option)[1]
    assert costs == {name: function(report(ours), name)[kind]["Ir"] for name in CALLS}


def inclusive_rows(profile):
    text = run(VALGRIND.parent / "callgrind_annotate", "--inclusive=yes", "--threshold=100", profile).stdout
    text = text.partition("-- Auto-annotated source")[0]
    rows = re.findall(r"^ *([\d,]+) \(.*?\)  [^:\n]*:(\S+)", text, re.MULTILINE)
    return [(name, number(cost)) for cost, name in rows]


def recorded_and_rewritten(profile):
    annotate("--format=ctrace", "-o", "rewritten.out", profile)
    return profile, "rewritten.out"


def test_the_root_has_the_total(profiles):
    """The loader and the program both start at a `_start` that has no file."""
    for profile in recorded_and_rewritten(profiles[0]):
        (root, cost), *others = inclusive_rows(profile)
        assert root.startswith("_start@ld-") and cost == totals(profile)["Ir"]
        assert dict(others)["main"] < dict(others)["_start"] < cost


def test_a_root_that_is_also_called_keeps_its_cost():
    for profile in recorded_and_rewritten(ctrace(compile_text(TWO_THREADS)).profile):
        rows = inclusive_rows(profile)
        roots = [cost for name, cost in rows if name == "<root>" or name.startswith("_start@")]
        assert len(roots) == 2 and sum(roots) == totals(profile)["Ir"]
        assert max(cost for name, cost in rows if "clone" in name) > dict(rows)["start_thread"]


@pytest.mark.heavy
def test_kcachegrind(profiles):
    ours, theirs = profiles
    log = run("xvfb-run", "-a", "dbus-run-session", sys.executable, Path(__file__).with_name("kcachegrind_rows.py"),
              ours, "rows.json", env={"HOME": Path.cwd(), "XDG_RUNTIME_DIR": Path.cwd()}).stderr
    assert not re.search(r"Loading .*:\s*\d+", log), log
    rows = json.loads(Path("rows.json").read_text())
    assert number(rows[0]["inclusive"]) == totals(ours)["Ir"]
    shown = {row["name"]: row for row in rows if row["name"] in CALLS}
    assert len(shown) >= 5
    self_costs, inclusive_costs = annotated(theirs)[1], annotated(theirs, "--inclusive=yes")[1]
    for name, row in shown.items():
        assert [number(row[column]) for column in ("self", "inclusive", "calls")] == [
            self_costs[name], inclusive_costs[name], CALLS[name]]
