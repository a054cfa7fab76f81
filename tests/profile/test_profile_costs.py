"""Every table, under every filter, against a walk over each stack of a made profile."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from made_profile import MadeProfile
from support import annotate, compile_text, ctrace, folded, function, report

SEEDS = range(12)


def tables(path, *options, event="Ir"):
    result = report(path, *options)
    names = [entry["name"] for entry in result["functions"]]
    assert len(set(names)) == len(names)
    found = {"paths": folded(path, *options, show=event),
             "pairs": {(names[pair["caller"]], names[pair["callee"]]): pair["inclusive"][event]
                       for pair in result["pairs"]}}
    for kind in ("self", "inclusive"):
        found[kind] = {entry["name"]: entry[kind][event] for entry in result["functions"]}
        found[f"line {kind}"] = {entry["line"]: entry[kind][event] for entry in result["lines"]}
    assert sum(found["self"].values()) == sum(found["paths"].values()) == result["totals"][event]
    return {name: +Counter(table) for name, table in found.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_own_sets_make_everything_exact(seed):
    made = MadeProfile(seed)
    path = made.write()
    annotate("--check", path)
    assert tables(path) == made.truth()
    assert tables(path, event="Dr") == made.truth("Dr")
    assert tables(path, "--inlines=no") == made.truth(inlines=False)
    assert folded(path, show="calls") == made.calls()


@pytest.mark.parametrize("filters", [
    {"focus": "f3"}, {"focus": "i1"}, {"hide": "f[2-4]"}, {"hide": "i*"}, {"depth": 3}, {"thread": 2},
    {"focus": "f[23]", "hide": "i0", "depth": 2, "thread": 1}], ids=str)
def test_filters(filters):
    for seed in SEEDS[:5]:
        made = MadeProfile(seed)
        options = [f"--{name}={value}" for name, value in filters.items()]
        assert tables(made.write(), *options) == made.truth(**filters)


@pytest.mark.parametrize("seed", SEEDS)
def test_shared_sets_are_exact_by_function_and_line(seed):
    made = MadeProfile(seed, recursive=False)
    path = made.write(has_own_sets=lambda context: context.calls % 3 == 0)
    for options, filters in (([], {}), (["--hide=i*.0"], {"hide": "i*.0"})):
        found, truth = tables(path, *options), made.truth(**filters)
        del found["paths"], truth["paths"]
        assert found == truth


@pytest.mark.parametrize("seed", SEEDS)
def test_shared_sets_under_recursion_never_count_twice(seed):
    made = MadeProfile(seed)
    found, truth = tables(made.write(has_own_sets=lambda context: context.calls % 3 == 0)), made.truth()
    assert (found["self"], found["line self"]) == (truth["self"], truth["line self"])
    assert all(found["inclusive"][name] == cost for name, cost in truth["inclusive"].items() if name[0] == "f")
    assert found["self"] <= found["inclusive"] <= truth["inclusive"]
    assert found["line self"] <= found["line inclusive"] <= truth["line inclusive"]
    assert found["pairs"] <= truth["pairs"]


def test_a_shared_set_is_never_split_among_paths():
    made = MadeProfile(1, size=200)
    assert min(Counter(context.function for context in made.contexts if context.counts).values()) > 1
    expected = Counter()
    for context in made.contexts:
        expected[";".join(name for name, _ in context.frames())] += context.self_cost("Ir")
    path = made.write(has_own_sets=lambda context: False)
    assert folded(path) == +expected
    assert all(entry["self"]["Ir"] == 0 for entry in report(path, "--thread=1")["lines"])


def test_a_focus_warns_of_inlined_cost_that_it_cannot_place():
    made = MadeProfile(1, size=200, recursive=False)
    whole = made.truth()["inclusive"]["i3.0"]
    result = annotate("--format=json", "--focus=i3.0", made.write(has_own_sets=lambda context: False))
    missing = whole - json.loads(result.stdout)["totals"]["Ir"]
    assert missing > 0 and f"leaves out up to {missing} Ir" in result.stderr
    for focus, has_own_sets in (("i3.0", True), ("f3", False), ("[if]3*", False)):
        assert annotate(f"--focus={focus}", made.write(has_own_sets=lambda context: has_own_sets)).stderr == ""


RECURSIVE = """
    .globl _start
    .type _start, @function
_start:
    mov $3, %edi
    call down
    xor %edi, %edi
    mov $60, %eax
    syscall
    .size _start, . - _start
    .type down, @function
down:
    dec %edi
    js 1f
    call down
1:  ret
    .size down, . - down
"""


def test_a_recursive_call_instruction_counts_once():
    """The outermost call runs itself, two levels of four instructions, and the last level's three."""
    profile = ctrace(compile_text(RECURSIVE, "-nostdlib", "-static", name="down.S")).profile
    text = annotate("--disassemble=down", "--show-percs=no", profile).stdout
    assert re.search(r"^ *(\d+) +(\d+) .*\bcall +\S+ <down>", text, re.MULTILINE).groups() == ("12", "3")


def test_the_only_context_in_a_shared_set_has_all_of_it():
    made = MadeProfile(2)
    last = {context.function: context for context in made.contexts}
    assert tables(made.write(has_own_sets=lambda context: context is not last[context.function])) == made.truth()


@pytest.mark.parametrize("seed", SEEDS)
def test_folding_keeps_functions_and_pairs_exact(seed):
    made = MadeProfile(seed, folds=True)
    path = made.write()
    annotate("--check", path)
    found, truth = tables(path, "--inlines=no"), made.truth(inlines=False)
    for name in ("self", "inclusive", "pairs", "line self"):
        assert found[name] == truth[name]
    lost = [context for context in made.contexts if context.is_folded]
    assert lost and report(path)["folded_calls"] == sum(context.calls for context in lost)
    for show, amount in (("calls", sum(context.calls for context in lost)),
                         ("Ir", sum(context.self_cost("Ir") for context in lost))):
        assert sum(count for stack, count in folded(path, show=show).items() if stack.endswith(";<folded>")) == amount
    assert function(report(path), "f2")["calls"] == sum(each.calls for each in made.contexts if each.function == 2)

    found, truth = tables(path), made.truth()
    assert found["self"] == truth["self"]
    assert all(found[name] <= truth[name] for name in ("inclusive", "pairs", "line inclusive"))


def test_hiding_a_root_loses_no_cost():
    made = MadeProfile(3)
    paths = folded(made.write(), "--hide=f1", "--inlines=no")
    assert paths["<hidden>"] == sum(cost for frames, _, cost in made.stacks(inlines=False, hide="f1") if not frames)
    assert sum(paths.values()) == made.total("Ir")


def summed(profiles):
    truths = [made.truth() for made in profiles]
    return {name: sum((truth[name] for truth in truths), Counter()) for name in truths[0]}


def test_parts_add_up_and_can_be_chosen():
    profiles = [MadeProfile(seed, program=0) for seed in range(3)]
    Path("parts.out").write_text("".join(made.write(part=index + 1).read_text() for index, made in enumerate(profiles)))
    assert tables("parts.out") == summed(profiles)
    assert tables("parts.out", "--part=2") == profiles[1].truth()
    assert "no part 4" in annotate("--part=4", "parts.out", status=2).stderr


def test_merging_in_stages_keeps_costs_and_spread():
    profiles = [MadeProfile(seed, program=0, size=8) for seed in range(6)]
    paths = [made.write(f"{index}.out") for index, made in enumerate(profiles)]
    annotate("--format=ctrace", "-o", "first.out", *paths[:3])
    annotate("--format=ctrace", "-o", "lone.out", paths[3])
    annotate("--format=ctrace", "-o", "all.out", paths[4], "first.out", "lone.out", paths[5])
    annotate("--check", "first.out", "lone.out", "all.out")
    assert tables("all.out") == summed(profiles)
    assert tables("all.out", "--thread=2")["paths"] == sum((made.truth(thread=2)["paths"] for made in profiles),
                                                           Counter())

    truths = [made.truth(inlines=False) for made in profiles]
    assert any(not truth["self"]["f2"] for truth in truths)
    for result in (report("all.out"), report(*paths)):
        assert sorted(entry["path"] for entry in result["inputs"]) == [str(path) for path in paths]
        for name in ("f1", "f2", "f3"):
            for kind in ("self", "inclusive"):
                costs = [truth[kind][name] for truth in truths]
                assert function(result, name)[f"{kind}_per_input"]["Ir"] == {
                    "minimum": min(costs), "mean": sum(costs) / len(costs), "maximum": max(costs)}


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_written_profile_has_a_true_standard_body(seed):
    made = MadeProfile(seed, folds=True)
    text = annotate("--format=ctrace", made.write()).stdout
    Path("written.out").write_text(text)
    annotate("--check", "written.out")
    truth = made.truth(inlines=False)
    assert tables("written.out", "--inlines=no")["inclusive"] == truth["inclusive"]

    Path("body.out").write_text("".join(line for line in text.splitlines(True)
                                        if not line.startswith(("#ct", "creator:"))))
    body = report("body.out")
    assert {entry["name"]: entry["self"]["Ir"] for entry in body["functions"]} == truth["self"]
    assert +Counter({entry["line"]: entry["self"]["Ir"] for entry in body["lines"]}) == truth["line self"]
