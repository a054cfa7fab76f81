"""--trace-calls measures each call. The costs in single_calls.c follow from its instructions."""

import json
import math
import re
from pathlib import Path

import pytest

import support
from sketch import Sketch, show
from support import compile_program, ctrace, function

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def program():
    return compile_program(HERE / "single_calls.c", "-Wl,-z,now")


@pytest.fixture(scope="module")
def shapes(program):
    names = ["spin", "hands_on", "descend", "p?ng", "send_signal", "escapes", "yields", "parks_for_good", "quit"]
    return ctrace(*(f"--trace-calls={name}" for name in names), program, "shapes", output="shapes.out").profile


def annotate(*arguments, **options):
    """Reading libc's inlined functions would take most of the time."""
    return support.annotate("--inlines=no", *arguments, **options)


def report(*arguments):
    return json.loads(annotate("--format=json", *arguments).stdout)


def slowest(json_report, name):
    return function(json_report, name)["slowest"]


def costs(json_report, name):
    return [call["cost"] for call in slowest(json_report, name)]


def spin_cost(n):
    return 2 * n + 2


def test_figures_of_many_calls(program):
    count = 5003
    known = sorted(spin_cost(i * 7919 % 1009 + 1) for i in range(count))
    profile = ctrace("--trace-calls=spin", program, "spread", count).profile
    functions = report(profile)
    figures = function(functions, "spin")["per_call"]
    assert (figures["count"], figures["minimum"], figures["maximum"]) == (count, known[0], known[-1])
    assert figures["mean"] == round(sum(known) / count)
    assert figures["median"] == pytest.approx(known[math.ceil(count / 2) - 1], rel=0.004)
    assert figures["p99"] == pytest.approx(known[math.ceil(count * 0.99) - 1], rel=0.004)
    assert costs(functions, "spin") == known[:-11:-1]
    assert "per_call" not in function(functions, "main")
    for call in slowest(functions, "spin"):
        assert spin_cost(int(call["arguments"]["rdi"], 16)) == call["cost"]
        assert call["result"] == call["arguments"]["rdi"]
        assert call["path"][-2:] == ["main", "spin"]

    text = annotate("--view=calls", profile).stdout
    histogram = re.findall(r"^ *([\d,]+) +([\d,]+) +\S+% +([\d,]+) +#+$", text, re.MULTILINE)
    rows = [[int(number.replace(",", "")) for number in row] for row in histogram]
    assert sum(calls for _, _, calls in rows) == count
    for low, high, calls in rows:
        assert calls == sum(low <= cost <= high for cost in known)


def test_recursion_counts_each_level(shapes):
    assert costs(report(shapes), "descend") == [21, 15, 9, 3]
    assert slowest(report(shapes), "descend")[3]["path"][-5:] == ["main"] + ["descend"] * 4


def test_a_tail_call_is_part_of_its_caller(shapes):
    functions = report(shapes)
    [call] = slowest(functions, "hands_on")
    assert (call["cost"], call["result"], call["ending"]) == (spin_cost(50) + 1, hex(50), "returned")
    for name, calls in ("ping", 100), ("pong", 99):
        assert function(functions, name)["per_call"]["count"] == function(functions, name)["calls"] == calls


def test_handlers_and_coroutines_are_left_out(shapes):
    functions = report(shapes)
    assert costs(functions, "send_signal") == [3]
    in_handler = next(call for call in slowest(functions, "spin") if call["path"][0] == "<signal SIGUSR1>")
    assert in_handler["cost"] == spin_cost(10_000)
    # The other coroutine does ten times the work in each turn.
    turns = costs(functions, "yields")
    assert len(turns) == 5 and len(set(turns)) == 1
    assert sum(turns) == function(functions, "yields")["inclusive"]["Ir"]


def test_calls_that_do_not_return(shapes):
    functions = report(shapes)
    longer, shorter = slowest(functions, "escapes")
    assert longer["cost"] - shorter["cost"] == 200
    assert (longer["ending"], longer["result"]) == ("unwound", None)
    assert [(call["cost"], call["ending"]) for call in slowest(functions, "quit")] == [(2, "unfinished")]
    [parked] = slowest(functions, "parks_for_good")
    assert parked["ending"] == "unfinished"
    assert parked["cost"] == function(functions, "parks_for_good")["inclusive"]["Ir"] > 222_220


@pytest.mark.parametrize("separate", ["no", "yes"])
def test_other_threads_are_left_out(program, separate):
    ctrace("--trace-calls=spin", "--timeline=yes", "--repeatable=yes", f"--separate-threads={separate}", program,
           "threads")
    files = [path for path in Path().glob("ctrace.out*") if path.stat().st_size]
    calls = slowest(report(*files), "spin")
    assert [(call["cost"], call["thread"]) for call in calls] == [(spin_cost(3000000), 2), (spin_cost(2000000), 1)]
    assert costs(report(files[0], "--thread=1", *files[1:]), "spin") == [spin_cost(2000000)]
    events = json.loads(support.annotate("--format=perfetto", *files).stdout)["traceEvents"]
    spans = [event for event in events if event["name"] == "spin"]
    assert sorted(span["args"]["result"] for span in spans) == [hex(2000000), hex(3000000)]
    assert sum(span["dur"] * 1000 for span in spans) > spin_cost(5000000) + 100_000, "the threads took no turns"


def test_a_call_is_in_the_part_and_the_process_where_it_ends(program):
    ctrace("--trace-calls=dumps_inside", "--trace-calls=forks", "--trace-calls=spin", program, "parts")
    [child] = [path for path in Path().glob("ctrace.out.*") if path.suffix != ".1"]
    assert "per_call" not in function(report("ctrace.out.1"), "dumps_inside")
    both = report("ctrace.out", "ctrace.out.1")
    assert costs(both, "dumps_inside") == [function(both, "dumps_inside")["inclusive"]["Ir"]]
    assert costs(both, "spin") == [spin_cost(1000), spin_cost(1000), spin_cost(10)]
    assert len(costs(both, "forks")) == 1
    assert costs(report(child), "spin") == [spin_cost(20)]
    assert "per_call" not in function(report(child), "forks")


def test_only_what_is_collected_counts(program):
    profile = ctrace("--trace-calls=spin", "--collect-in=hands_on", "--dump-after=spin", "--combine-dumps=yes", program,
                     "shapes").profile
    assert costs(report(profile, "--part=1"), "spin") == costs(report(profile), "spin") == [spin_cost(50)]


def test_a_slow_call_keeps_its_path_when_the_tree_folds(program):
    functions = report(ctrace("--trace-calls=spin", "--max-contexts=300", program, "fold").profile)
    assert functions["folded_calls"] > 1000
    assert slowest(functions, "spin")[0]["path"][-3:] == ["main", "hands_on", "spin"]


def test_merging(program):
    first = ctrace("--trace-calls=spin", program, "list", 1, 2, 500, output="first.out").profile
    second = ctrace("--trace-calls=spin", program, "list", *range(3, 13), 400, output="second.out").profile
    annotate("--format=ctrace", "-o", "merged.out", first, second)
    support.annotate("--check", "merged.out")
    merged = function(report("merged.out"), "spin")
    assert merged["per_call"] == {"count": 14, "minimum": 4, "median": 16, "mean": 142, "p99": 1002, "maximum": 1002}
    assert [(call["result"], call["input"]) for call in merged["slowest"][:3]] == [
        ("0x1f4", 0), ("0x190", 1), ("0xc", 1)]
    assert merged["slowest"] == slowest(report(first, second), "spin")
    assert len(merged["slowest"]) == 10


def test_the_timeline_keeps_the_values_of_the_spans_that_it_keeps(program):
    profile = ctrace("--trace-calls=spin", "--trace-calls=main", "--timeline=yes", "--timeline-limit=3600", program,
                     "spread", 4000).profile
    annotate("--format=ctrace", "-o", "copy.out", profile)
    replay = support.annotate("--replay", profile).stdout
    assert replay == support.annotate("--replay", "copy.out").stdout
    spans = re.findall(r"([\d,]+) +spin(.*)", replay)
    assert 1000 < len(spans) <= 3600
    for length, values in spans:
        n = hex(int(length.replace(",", "")) // 2 - 1)
        assert values.startswith(f"(rdi={n}, ") and values.endswith(f") = {n}")
    assert profile.read_text().count("#ct span-values") == len(spans) + 1


def test_private_records_no_values(program):
    profile = ctrace("--trace-calls=spin", "--private=yes", "--timeline=yes", program, "list", 0xabcde).profile
    [call] = slowest(report(profile), "spin")
    assert (call["cost"], call["arguments"], call["result"]) == (spin_cost(0xabcde), {}, None)
    assert "0xabcde" not in profile.read_text()


def test_the_gate_limits_a_median_or_a_maximum(program):
    old = ctrace("--trace-calls=spin", program, "list", 49, 49, 499, output="old.out").profile
    new = ctrace("--trace-calls=spin", program, "list", 49, 49, 549, output="new.out").profile
    annotate("--diff", old, new, "--fail-above=median:spin:0", "--fail-above=maximum:sp*:10%")
    failed = annotate("--diff", old, new, "--fail-above=maximum:spin:99", status=1).stdout
    assert "FAILED: the maximum call of spin rose by 100 (+10.00%), above the limit of 99" in failed
    result = annotate("--diff", old, new, "--format=json", "--fail-above=p99:spin:9%", status=1)
    [gate] = json.loads(result.stdout)["gates"]
    assert gate.items() >= {"function": "spin", "figure": "p99", "old": 1000, "new": 1100, "failed": True}.items()

    untraced = ctrace(program, "list", 49, output="untraced.out").profile
    for files, limit, message in [((old, untraced), "median:spin:1%", "the new run did not trace them"),
                                  ((old, new), "median:main:1%", "record them with --trace-calls"),
                                  ((old, new), "median:1%", "needs a function")]:
        assert message in annotate("--diff", *files, f"--fail-above={limit}", status=2).stderr
    assert "record it with --trace-calls" in annotate("--view=calls", untraced, status=2).stderr


def test_a_focus_chooses_among_the_traced_functions(shapes):
    text = annotate("--view=calls", "--focus=descend", shapes).stdout
    assert "descend: 4 calls" in text and "spin" not in text
    assert "from main > descend (3 levels)" in text
    assert "per_call" not in function(report(shapes, "--focus=hands_on"), "spin")


def test_a_long_path_loses_whole_frames():
    sketch = Sketch().add([(f"layer_number_{number}", 1) for number in range(9)], 5)
    sketch.records += ["call-costs 9 1 1 5 5 5", "slow-call 9 0 1 9 0 5 0 -"]
    text = show("--view=calls", sketch.write(), width=100)
    assert "from ... > layer_number_6 > layer_number_7, at shop.c:1" in text


@pytest.mark.parametrize("record, message", [
    ("call-costs 1 1 0 0 5 5", "not the costs of the calls in one bin"),
    ("call-costs 1 1 2 900 300 600", "not the costs of the calls in one bin"),
    ("slow-call 1 0 1 0 5 5 3 -", "ending of a call"),
    ("slow-call 1 0 1 0 5 5 0 #12", "not the bits of a floating-point number"),
    ("slow-call 1 0 1 0 5 5 0 - name", "expected a text"),
    ("slow-call 1 0 1 0 5 5 0 a\\x0ab", "line break"),
])
def test_damaged_records(shapes, record, message):
    Path("bad.out").write_text(shapes.read_text().replace("\ntotals:", f"\n#ct {record}\ntotals:"))
    assert message in annotate("--view=calls", "bad.out", status=2).stderr


@pytest.mark.parametrize("linking", ["-Wl,-z,now", "-Wl,-z,lazy", "-static"])
def test_an_indirect_function_is_traced_in_its_chosen_version(linking):
    Path("indirect.c").write_text("""
        static int version(int n) { return n + 1; }
        static void *choose(void) { return version; }
        int indirect(int n) __attribute__((ifunc("choose")));
        int main(void) { return indirect(1) + indirect(2) + indirect(3) - 9; }""")
    profile = ctrace("--trace-calls=indirect", compile_program("indirect.c", "-O0", linking)).profile
    [traced] = [entry for entry in report(profile)["functions"] if "per_call" in entry]
    assert traced["name"] == "version"
    assert sorted((call["arguments"]["n"], call["result"]) for call in traced["slowest"]) == [
        ("1", "2"), ("2", "3"), ("3", "4")]
