"""--timeline, from the recorder to --replay and the Perfetto export."""

import re
from pathlib import Path

import pytest

from support import annotate, compile_program, compile_text, ctrace, folded
from traces import assert_nested, replay, trace_events

HERE = Path(__file__).parent

# From the comments in counted.S: begin, length, depth and name.
COUNTED = [(0, 21, 0, "_start"), (1, 14, 1, "outer"), (2, 2, 2, "leaf"), (5, 6, 2, "napper"),
           (8, 0, 3, "[system call sched_yield]"), (13, 2, 2, "leaf"), (16, 2, 1, "leaf")]


def record(*arguments, **options):
    return ctrace("--timeline=yes", *arguments, **options).profile


def without_tracks(lines):
    return [tuple(line[1:]) for line in lines]


@pytest.fixture(scope="module")
def counted():
    return compile_program(HERE / "../counted.S", "-nostdlib", "-static")


@pytest.fixture(scope="module")
def counted_profile(counted):
    return record(counted, output="counted.out")


@pytest.fixture(scope="module")
def stacks():
    return record(compile_program(HERE / "stacks.c", "-O0", "-Wl,-z,now"), output="stacks.out")


def test_every_call_has_its_exact_time(counted_profile):
    assert without_tracks(replay(counted_profile)) == COUNTED
    calls = [(event["ts"], event["dur"], event["name"]) for event in trace_events(counted_profile)
             if event["cat"] == "call"]
    assert calls == [(begin, length, name) for begin, length, _, name in COUNTED if length]


@pytest.mark.parametrize("threshold, names", [(6, ["_start", "outer", "napper"]), (7, ["_start", "outer"])])
def test_threshold_keeps_the_calls_that_reach_it(counted, threshold, names):
    profile = record(f"--timeline-threshold={threshold}", counted)
    assert [line.name for line in replay(profile) if line.length] == names
    assert f"fewer than {threshold} instructions" in " ".join(annotate("--replay", profile).stdout.split())


@pytest.mark.parametrize("option, expected", [
    ("--depth=2", [(0, "_start"), (1, "outer"), (1, "leaf")]),
    ("--hide=outer", [(0, "_start"), (1, "leaf"), (1, "napper"), (1, "leaf"), (1, "leaf")]),
    ("--focus=napper", [(0, "_start"), (1, "outer"), (2, "napper")]),
])
def test_filters(counted_profile, option, expected):
    assert [(line.depth, line.name) for line in replay(counted_profile, option) if line.length] == expected


def test_each_stack_has_its_track(stacks):
    calls = [(line.track, line.name) for line in replay(stacks) if line.name[:2] == "t_"]
    assert calls[:-3] == [
        ("Coroutine 1", "t_generator"), ("Coroutine 1", "t_spin"), ("Coroutine 1", "t_yield"),
        ("Thread 1", "t_between"), ("Coroutine 1", "t_spin"),
        *2 * [("Thread 1 signal handlers", "t_handler"), ("Thread 1 signal handlers, track 2", "t_inner_handler"),
              ("Thread 1 signal handlers, track 2", "t_spin")],
        ("Thread 1", "t_abandoned"), ("Thread 1", "t_jump"), ("Thread 1", "t_between")]
    assert sorted(calls[-3:]) == [
        ("Thread 1", "t_join"), ("Thread 2 (worker)", "t_spin"), ("Thread 2 (worker)", "t_worker")]


def test_calls_end_where_they_should(stacks):
    lines = replay(stacks)
    (suspended,), (abandoned,) = ([line for line in lines if line.name == name] for name in ("t_yield", "t_abandoned"))
    first, second = (line for line in lines if line.name == "t_between")
    assert suspended.begin < first.begin and first.begin + first.length < suspended.begin + suspended.length
    assert abandoned.begin + abandoned.length < second.begin and abandoned.depth == second.depth


def test_turns_cover_the_clock_and_a_join_waits(stacks):
    events = trace_events(stacks)
    assert_nested(events)
    turns = sorted((event for event in events if event["cat"] == "turn"), key=lambda event: event["ts"])
    assert [turn["ts"] for turn in turns] == [0] + [turn["ts"] + turn["dur"] for turn in turns[:-1]]
    assert [turn["name"] for turn in turns[:5]] == ["Thread 1", "Coroutine 1", "Thread 1", "Coroutine 1", "Thread 1"]

    (spin,) = (event for event in events if event["name"] == "t_spin" and event["track"] == "Thread 2 (worker)")
    assert any(event["name"] == "futex" and event["track"] == "Thread 1" and event["ts"] < spin["ts"] and
               spin["ts"] + spin["dur"] < event["ts"] + event["dur"] for event in events)
    assert {line.track for line in replay(stacks, "--thread=2")} == {"Thread 2 (worker)"}


GROWING = """
void short_call(void) {}
void long_call(void) { for (int i = 0; i < 1000; i++) short_call(); }
int main(void) { for (int i = 0; i < 50; i++) long_call(); }
"""


def test_limit_raises_the_threshold_the_same_way_each_time():
    program = compile_text(GROWING, "-O0")
    first, second = (record("--timeline-limit=400", program, output=name) for name in ("first", "second"))
    lines = replay(first)
    assert lines == replay(second)
    names = [line.name for line in lines]
    assert len(names) <= 400 and names.count("long_call") == 50 and "short_call" not in names

    whole = record(program, output="whole")
    assert [line.name for line in replay(whole)].count("short_call") == 50000
    assert folded(whole) == folded(ctrace(program).profile)


PARTS = """
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>
void t_before(void) {}
void t_after(void) {}
void t_child(void) {}
void t_across(void) { t_before(); execl("/dev/null", "", NULL); CALLGRIND_DUMP_STATS; t_after(); }
int main(void) { t_across(); if (fork() == 0) t_child(); wait(NULL); }
"""


def test_dumps_forks_and_failed_execs_split_it_cleanly():
    record(compile_text(PARTS, "-O0"), output="out")
    (child,) = (path for path in Path().glob("out.*") if path.name != "out.1")
    assert [[line.name for line in replay(path) if line.name[:2] == "t_"] for path in ("out.1", "out", child)] == [
        ["t_across (still open)", "t_before"], ["t_across (began earlier)", "t_after"], ["t_child"]]
    assert_nested(trace_events("out", "out.1", child))


def test_parts_share_tracks_in_order_however_they_are_named():
    record(compile_text("""#include <valgrind/callgrind.h>
        int main(void) { for (int i = 0; i < 11; i++) CALLGRIND_DUMP_STATS; }"""), output="out")
    *others, last = sorted(Path().glob("out*"))
    pieces = [line for line in replay(last, *others) if line.name.startswith("main")]
    assert [line.name for line in pieces] == [
        "main (still open)", *10 * ["main (began earlier) (still open)"], "main (began earlier)"]
    assert {line.track for line in pieces} == {"Thread 1"}
    assert [line.begin for line in pieces[1:]] == [line.begin + line.length for line in pieces[:-1]]
    assert [event["args"] for event in trace_events(last, *others) if event["name"] == "main"][:2] == [
        {"still_open": True}, {"began_earlier": True, "still_open": True}]


def test_two_runs_with_one_pid_keep_their_own_tracks(counted_profile):
    Path("again.out").write_bytes(counted_profile.read_bytes())
    assert len({line.track for line in replay(counted_profile, "again.out")}) == 2


@pytest.fixture(scope="module")
def brief_turns():
    program = compile_program(HERE / "brief_turns.c", "-O0", "-Wl,-z,now")
    return replay(record("--timeline-threshold=2000", program, output="brief.out"))


def test_markers_in_turns_under_the_threshold_are_on_their_own_tracks(brief_turns):
    assert [(line.track, line.name) for line in brief_turns if line.name.startswith("[mark")] == [
        ("Coroutine 1", "[mark resumed]"), ("Thread 1 signal handlers", "[mark handled]"), ("Thread 1", "[mark done]")]


def test_a_coroutine_ends_when_it_last_ran(brief_turns):
    """The first one returns, and the second is never resumed."""
    (after,) = (line for line in brief_turns if line.name == "t_after")
    lines = [line for line in brief_turns if line.track.startswith("Coroutine")]
    assert all(line.begin + line.length <= after.begin for line in lines)
    assert [line.name for line in lines if line.depth == 0] == ["<coroutine>", "<coroutine> (still open)"]
    assert not any("open" in line.name for line in lines if line.track == "Coroutine 1")


@pytest.mark.parametrize("option", ["--replay", "--format=perfetto"])
def test_missing_timeline_names_the_flag(counted, option):
    assert "--timeline=yes" in annotate(option, ctrace(counted).profile, status=2).stderr


def test_settings_without_the_timeline_are_refused(counted):
    assert "--timeline=yes" in ctrace("--timeline-limit=100", counted, status=1).stderr


@pytest.mark.parametrize("span, complaint", [
    ("1 1 0 3 4 1 0", "outlasts its caller"), ("1 1 0 3 1 999 0", "function"), ("1 1 3 3 1 1 0", "stack"),
    ("1 1 0 3 18446744073709551615 1 0", "clock"),
])
def test_damage_is_an_error(counted_profile, span, complaint):
    Path("damaged").write_text(re.sub("(?m)^totals:", f"#ct span {span}\ntotals:", counted_profile.read_text()))
    assert complaint in annotate("--replay", "damaged", status=2).stderr


@pytest.mark.heavy
def test_export_stays_under_50_mb_at_the_default_limit():
    """The worst case: as many calls as the limit allows, each with a long name."""
    name = "f" * 2000
    program = compile_text(f"void {name}(void) {{}} int main(void) {{ for (int i = 0; i < 149000; i++) {name}(); }}",
                           "-O0", "-static")
    annotate("--format=perfetto", "-o", "trace.json", record(program))
    assert Path("trace.json").read_text().count('"name":"fff') == 149000
    assert Path("trace.json").stat().st_size < 50e6


LABELLED = """
#include <ctrace.h>
void t_parse(void) { CTRACE_MARK("parsed", "12 rows"); }
void t_serve(void) { CTRACE_LABEL_PUSH("GET /users(1)"); t_parse(); CTRACE_LABEL_POP(); t_parse(); }
int main(void) { t_serve(); }
"""


def test_labels_are_calls_and_markers_are_in_place():
    profile = record(compile_text(LABELLED, "-O0"))
    lines = [line for line in replay(profile) if re.match(r"t_|GET|\[mark", line.name)]
    assert [(line.depth - lines[0].depth, line.name) for line in lines] == [
        (0, "t_serve"), (1, "GET /users(1)"), (2, "t_parse"), (3, "[mark parsed: 12 rows]"),
        (1, "t_parse"), (2, "[mark parsed: 12 rows]")]
    assert [event["args"] for event in trace_events(profile) if event["ph"] == "i"] == 2 * [{"payload": "12 rows"}]


def test_short_calls_stay_out_and_long_ones_get_in_on_the_fast_path():
    """The same call site makes both kinds. A turn of the loop is at least three instructions."""
    program = compile_text("""
        void t_spin(int count) { for (volatile int i = 0; i < count; i++) {} }
        int main(void) { for (int i = 0; i < 1000; i++) t_spin(i % 10 ? 1 : 100); }""", "-O0")
    assert [line.name for line in replay(record("--timeline-threshold=300", program))].count("t_spin") == 100
