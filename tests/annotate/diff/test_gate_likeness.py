"""The gate gives no verdict on runs that are unlike each other, and says when it judged little of them."""

import functools
import json
import re
import signal
from pathlib import Path

import pytest

from annotate.samples import page_data
from sketch import Sketch
from support import annotate, callgrind, compile_program, ctrace, report

CACHES = ("--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64")
SMALL, LARGE = "--LL=1048576,16,64", "--LL=8388608,16,64"


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """Profiles ends.c, once for each command line. The result has `returncode` and `profile`."""
    program = compile_program(Path(__file__).with_name("ends.c"), "-static",
                              output=tmp_path_factory.mktemp("built") / "ends")

    @functools.cache
    def recorded(how, *options, tool=ctrace):
        return tool("-q", *options, program, how, output=tmp_path_factory.mktemp("run") / "out", status=None)
    return recorded


def flat(text):
    return " ".join(text.split())


def gate(old, new, *options, limit="1%", status=0):
    result = annotate("--diff", old, new, f"--fail-above={limit}", *options, status=status)
    assert status != 2 or result.stdout == ""
    return flat(result.stderr if status == 2 else result.stdout)


def verdict(*arguments, **options):
    return re.search(r"(Passed|FAILED): .*", gate(*arguments, **options))[0]


def notes(old, new):
    return json.loads(annotate("--diff", "--format=json", "--inlines=no", old, new).stdout)["notes"]


def merged(name, *paths):
    annotate("--format=ctrace", "-o", name, *paths)
    return name


def sketch(name, *facts, command="./shop"):
    made = Sketch(command=command).add("main:1", 1000)
    made.records += ["resolved 1", *(f"fact {fact}" for fact in facts)]
    return made.write(name)


@pytest.mark.every_valgrind
@pytest.mark.parametrize("how", ["0", "3", "259", "abort", "fault", "term", "kill", "thread-7", "thread-fault"])
def test_ending_is_what_the_parent_sees(record, how):
    run = record(how)
    facts = [fact["value"] for fact in report(run.profile)["facts"] if fact["name"] == "ending"]
    text = flat(annotate(run.profile).stdout)
    if run.returncode < 0:
        name = signal.Signals(-run.returncode).name
        assert facts == [f"signal {name}"] and f"Note: the program died of {name}." in text
    else:
        assert facts == [f"exit {run.returncode}"] and run.returncode == int(how.split("-")[-1]) % 256
        assert (f"Note: the program exited with status {run.returncode}." in text) == (run.returncode != 0)


@pytest.mark.parametrize("old, new, reason", [
    ("0", "abort", "the new run died of SIGABRT, but the old one exited with status 0"),
    ("term", "0", "the old run died of SIGTERM, but the new one exited with status 0"),
    ("term", "fault", "the new run died of SIGSEGV, but the old one died of SIGTERM"),
    ("0", "3", "the new run exited with status 3, but the old one exited with status 0"),
    ("3", "0", "the old run exited with status 3, but the new one exited with status 0")])
def test_different_endings(record, old, new, reason):
    old, new = record(old).profile, record(new).profile
    for kind in ("text", "markdown", "json"):
        assert gate(old, new, f"--format={kind}", status=2) == f"ctrace_annotate: cannot judge Ir: {reason}"
    assert gate(merged("old", old), merged("new", new), status=2).endswith(reason)


def test_same_failure_on_both_sides_is_judged(record):
    text = gate(record("3").profile, record("259").profile)
    assert "Both profiles: the program exited with status 3." in text and "Passed" in text


def test_diff_without_a_gate_only_mentions_a_crash(record):
    assert "New profile: the program died of SIGABRT." in notes(record("0").profile, record("abort").profile)
    assert "The program died of SIGABRT." in page_data(record("abort").profile)["notes"]


def test_crash_of_a_child(record):
    old, new = (merged(how, *record(how).profile.parent.iterdir()) for how in ("child-0", "child-abort"))
    assert gate(old, new, status=2).endswith("a child process died of SIGABRT only in the new run")
    assert "Passed" in gate(new, new)


def test_failure_of_the_parent_is_not_hidden_by_that_of_a_child():
    old = sketch("old", "ending exit 0", "child-ending exit 0", "child-ending exit 1")
    new = sketch("new", "ending exit 1", "child-ending exit 0", "child-ending exit 1")
    assert "the new run exited with status 1" in gate(old, new, status=2)


def test_baseline_that_does_not_say_how_it_ended(record):
    old = record("0", tool=callgrind).profile
    assert gate(old, record("abort").profile, status=2).endswith("the new run died of SIGABRT")
    for how in ("0", "3", "term"):
        assert "Passed" in gate(old, record(how).profile)


def test_run_without_its_last_part(record):
    first_part = f"{record('dump-0').profile}.1"
    for new in (first_part, merged("twice", first_part, first_part)):
        assert "the new profile lacks the end of its run" in gate(record("0").profile, new, status=2)


def test_verdict_on_one_part(record):
    last = record("dump-0").profile
    plain = "Passed: Ir did not change; the limit is 1%"
    assert verdict(last, last) == f"{plain}; it judged only one part (part 2) of each run."
    assert verdict(merged("last", last), last) == verdict(last, last)
    assert verdict(f"{last}.1", f"{last}.1") == f"{plain}; it judged only one part (part 1) of each run."
    whole = merged("whole", f"{last}.1", last)
    assert verdict(whole, whole) == f"{plain}."
    assert verdict(whole, last).endswith("; it judged only one part (part 2) of the new run.")
    assert "it judged only one part (part 2) of each run." in gate(last, last, "--format=markdown")
    assert json.loads(gate(last, last, "--format=json"))["gates"][0]["scope"].startswith("it judged only one part")

    combined = record("dump-0", "--combine-dumps=yes").profile
    assert verdict(combined, combined) == f"{plain}."
    assert verdict(combined, combined, "--part=1") == f"{plain}; it judged only one part (part 1) of each run."


def test_verdict_on_one_thread(record):
    path = f"{record('thread-0', '--separate-threads=yes').profile}-02"
    assert verdict(path, path).endswith("; it judged only thread 2 of each run.")


def test_verdict_on_almost_nothing(record):
    whole, collected = record("0").profile, record("0", "--collect-in=trifle").profile
    # `trifle` is a store and a return.
    assert re.search(r"; the focus keeps almost nothing: 2 of [\d,]{7} instructions of each run\.$",
                     verdict(whole, whole, "--focus=trifle"))
    assert "; it judged almost nothing: 2 of " in verdict(collected, collected)
    assert verdict(whole, whole, "--focus=work") == "Passed: Ir did not change; the limit is 1%."


@pytest.mark.parametrize("options, reason", [
    ([SMALL], "the simulated caches differ (old: LL 8388608 B, 64 B, 16-way associative; "
              "new: LL 1048576 B, 64 B, 16-way associative)"),
    ([LARGE, "--simulate-hwpref=yes"], "the settings of --simulate-hwpref differ (old: no; new: yes)")])
def test_different_simulations(record, options, reason):
    old, new = record("0", *CACHES, LARGE).profile, record("0", *CACHES, *options).profile
    for event in ("LLm", "DLmr", "CEst"):
        assert gate(old, new, limit=f"{event}:1%", status=2) == f"ctrace_annotate: cannot judge {event}: {reason}"
    assert gate(merged("old", old, old), merged("new", new, new), limit="LLm:1%", status=2).endswith(reason)
    for event in ("Ir", "Dr"):
        assert f"T{reason[1:]}." in gate(old, new, limit=f"{event}:1%")


def test_caches_of_callgrind_are_compared_too(record):
    old = record("0", *CACHES, LARGE, tool=callgrind).profile
    assert "the simulated caches differ" in gate(old, record("0", *CACHES, SMALL).profile, limit="LLm:5%", status=2)
    assert "caches differ" not in gate(old, record("0", *CACHES, LARGE).profile, limit="LLm:5%")


def test_different_units_of_time(record):
    old, new = (record("0", f"--collect-systime={unit}").profile for unit in ("msec", "usec"))
    assert "the units of time differ" in gate(old, new, limit="sysTime:1%", status=2)
    assert "Passed" in gate(old, new, limit="sysCount:0")


def test_notes_on_commands_cpu_and_version():
    old = sketch("old", "cpu amd64 sse3 avx2 bmi", command="/old/shop in/put")
    assert notes(old, sketch("new", "cpu amd64 sse3 avx2 bmi", command="./new/shop in/put")) == []
    assert notes(old, sketch("new", command="./shop out/put")) == [
        "The commands differ (old: shop in/put; new: shop out/put)."]
    assert notes(old, sketch("new", "cpu amd64 sse3", command="shop in/put")) == [
        "The CPU's features differ (only old: avx2 bmi)."]
    Path("new").write_text(Path(old).read_text().replace("ctrace-1.0.0", "ctrace-0.9.9"))
    for new in ("new", merged("converted", "new")):
        assert notes(old, new) == ["The versions of the recorder differ (old: ctrace-1.0.0; new: ctrace-0.9.9)."]


def test_recorded_cpu_features_are_those_that_the_program_finds():
    Path("asks.c").write_text('int main(void) { return !!__builtin_cpu_supports("avx2"); }')
    run = ctrace(compile_program("asks.c", "-static"), status=None)
    [features] = (fact["value"].split() for fact in report(run.profile)["facts"] if fact["name"] == "cpu")
    assert features[0] == "amd64" and ("avx2" in features) == (run.returncode == 1)


def test_a_command_stays_text_in_markdown():
    text = gate(sketch("old"), sketch("new", command="shop <img src=x> [a](b) \x1b[2J"), "--format=markdown")
    assert r"new: shop \<img src=x\> \[a\](b) \\x1b\[2J)." in text
