"""Each export, as the viewer that it is meant for reads it."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from annotate.samples import HOSTILE_SHOWN, TWO_THREADS, node, perfetto_query, write_hostile, write_shop
from sketch import Sketch
from support import annotate, compile_program, compile_text, ctrace, function, report, run, totals
from traces import replay, trace_events

HERE = Path(__file__).parent
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"

WORK = """static inline __attribute__((always_inline)) void mix(volatile int *cell)
{
    *cell = *cell * 31 + 7;
}
__attribute__((noipa)) void heavy(void) { volatile int cell = 0; for (int i = 0; i < 900000; i++) cell += i; }
__attribute__((noipa)) void light(void)
{
    volatile int cell = 0;
    for (int i = 0; i < 100000; i++)
        mix(&cell);
}
int main(void) { heavy(); light(); light(); }
"""


@pytest.fixture(scope="module")
def work():
    return ctrace(compile_text(WORK, name="work.c"), output="work.out").profile


def export(profile, kind, *arguments):
    annotate(f"--format={kind}", "-o", f"{Path(profile).name}.{kind}", *arguments, profile)
    return f"{Path(profile).name}.{kind}"


def pprof(path, *arguments):
    return run("go", "tool", "pprof", *arguments, path,
               env={"GOCACHE": Path("cache").absolute()}).stdout


def pprof_top(path, *arguments):
    """The total, and each row's name, flat and cumulative cost, costliest first."""
    text = pprof(path, "-top", *arguments)
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*)$", text, re.MULTILINE)
    return int(re.search(r"of (\d+) total", text)[1]), [(name, int(flat), int(cum)) for flat, cum, name in rows]


def own_figures(profile, name):
    entry = function(report(profile), name)
    return entry["self"]["Ir"], entry["inclusive"]["Ir"]


@pytest.mark.heavy
def test_pprof_agrees_on_a_real_profile(work):
    path = export(work, "pprof")
    total, rows = pprof_top(path)
    assert total == totals(work)["Ir"]
    assert [row[0] for row in rows[:2]] == ["heavy", "mix (inline)"]
    figures = {name: (flat, cum) for name, flat, cum in rows}
    assert figures["heavy"] == own_figures(work, "heavy")
    assert all(figures[name][1] == own_figures(work, name)[1] for name in ("light", "main"))
    assert ("light", 2, 2) in pprof_top(path, "-sample_index=calls", "-nodefraction=0")[1]
    assert re.search(r"mix \S*work.c:3 .*\n\s+light \S*work.c:10 ", pprof(path, "-raw"))


@pytest.mark.heavy
def test_pprof_has_every_event_line_and_thread():
    path = export(write_shop("shop"), "pprof")
    assert pprof_top(path) == (10000, [("copy", 5000, 5000), ("sweep", 2000, 2000), ("main", 1000, 8000),
                                       ("parse", 1000, 3000), ("serve", 1000, 4000)])
    assert pprof_top(path, "-sample_index=Dr")[1][0] == ("parse", 600, 800)
    assert {("copy shop.c:31", 3000, 3000), ("main shop.c:4", 0, 3000)} <= set(pprof_top(path, "-lines")[1])
    assert pprof_top(path, "-tagfocus=thread=^2$")[1] == [("sweep", 2000, 2000)]


@pytest.mark.heavy
def test_pprof_keeps_names_as_they_are_and_apart():
    names = ["void run<400000>()", "void run<600000>()", "add(int)", "add(long)", "<signal SIGUSR1>",
             "<app::Id as core::fmt::Debug>::fmt", "<app::Key as core::fmt::Debug>::fmt", "init@a", "init@b"]
    sketch = Sketch(homes={"init@a": "a.c", "init@b": "b.c"})
    for index, name in enumerate(names):
        sketch.add([("main", 1), (name, 2)], 100 - index)
    shown = [*names[:-2], "init (a.c)", "init (b.c)"]
    assert pprof_top(export(sketch.write(), "pprof", "--inlines=no"))[1][:-1] == [
        (name, 100 - index, 100 - index) for index, name in enumerate(shown)]


@pytest.mark.heavy
def test_pprof_keeps_namesakes_apart_by_folder_and_by_line():
    sketch = Sketch(homes={"init@a": "/a/mod.c", "init@b": "/b/mod.c"})
    for cost, frame in enumerate(["step@second:7", "step@first:2", "init@b:2", "init@a:2"], 1):
        sketch.add(f"main:1;{frame}", cost)
    assert [row[:2] for row in pprof_top(export(sketch.write(), "pprof", "--inlines=no"))[1][:-1]] == [
        ("init (a/mod.c)", 4), ("init (b/mod.c)", 3), ("step (shop.c:2)", 2), ("step (shop.c:7)", 1)]


@pytest.mark.heavy
def test_pprof_keeps_the_instances_of_a_template_apart():
    profile = ctrace(compile_program(HERE / "../views/shared_line.cc", "-O2")).profile
    figures = {name: cum for name, _, cum in pprof_top(export(profile, "pprof"))[1]}
    assert [figures[f"void run<{count}>()"] // count for count in (400000, 600000)] == [6, 6]


def flamegraph_boxes(path):
    titles = ElementTree.fromstring(run("perl", FLAMEGRAPH, path).stdout).findall(".//{*}title")
    boxes = (re.fullmatch(r"(.*) \(([\d,]+) samples, .*\)", title.text, re.DOTALL) for title in titles)
    return {box[1]: int(box[2].replace(",", "")) for box in boxes}


@pytest.mark.heavy
def test_flamegraph_pl_agrees(work):
    boxes = flamegraph_boxes(export(work, "folded"))
    assert boxes["all"] == totals(work)["Ir"]
    assert all(boxes[name] == own_figures(work, name)[1] for name in ("main", "heavy", "light"))


@pytest.mark.heavy
def test_speedscope_agrees(work):
    real, hostile = node(HERE / "speedscope.js", export(work, "folded"), export(write_hostile("hostile"), "folded"))
    assert real["bySelf"][0] == ["heavy", *reversed(own_figures(work, "heavy"))]
    assert real["byTotal"][0][1] == totals(work)["Ir"]
    assert ["main", *reversed(own_figures(work, "main"))] in real["byTotal"]
    assert hostile["bySelf"] == [[HOSTILE_SHOWN.replace(";", "\\x3b"), 900, 900], ["main", 1000, 100]]


@pytest.mark.heavy
def test_speedscope_opens_the_profile_itself(work):
    threads = ctrace(compile_text(TWO_THREADS, name="threads.c"), output="threads.out").profile
    files = [work, export(work, "ctrace"), threads]
    *single, threaded = node(HERE / "speedscope.js", *files)
    for table in single:
        assert table["byTotal"][0][1] == totals(work)["Ir"]
        assert table["bySelf"][0][:2] == ["heavy", own_figures(work, "heavy")[1]]
    roots = [total for name, total, _ in threaded["byTotal"] if name == "<root>" or name.startswith("_start@")]
    assert len(roots) == 2 and sum(roots) == totals(threads)["Ir"]


SLICES = "slice join thread_track on track_id = thread_track.id join thread using (utid)"


@pytest.mark.heavy
def test_perfetto_finds_the_calls_in_order_and_at_their_depth():
    profile = ctrace("--timeline=yes", compile_program(HERE / "../counted.S", "-nostdlib", "-static")).profile
    assert perfetto_query(export(profile, "perfetto"), f"select ts, dur, depth, slice.name from {SLICES} "
                          "where thread.name = 'Thread 1' order by ts") == [
        [0, 21, 0, "_start"], [1, 14, 1, "outer"], [2, 2, 2, "leaf"], [5, 6, 2, "napper"], [8, 0, 3, "sched_yield"],
        [13, 2, 2, "leaf"], [16, 2, 1, "leaf"]]


@pytest.mark.heavy
def test_perfetto_has_threads_turns_waits_and_marks():
    assert perfetto_query(export(write_shop("shop"), "perfetto"),
                          f"select thread.name, ts, depth, slice.name, extract_arg(slice.arg_set_id, 'args.payload') "
                          f"from {SLICES} order by tid, ts") == [
        ["Running", 0, 0, "Thread 1 (shop)", None], ["Running", 6000, 0, "Thread 2 (cleaner)", None],
        ["Running", 8000, 0, "Thread 1 (shop)", None],
        ["Thread 1 (shop)", 0, 0, "main", None], ["Thread 1 (shop)", 2000, 1, "parse", None],
        ["Thread 1 (shop)", 3000, 2, "parsed", "12 rows"], ["Thread 1 (shop)", 6000, 1, "futex", None],
        ["Thread 2 (cleaner)", 6000, 0, "sweep", None]]


@pytest.mark.heavy
def test_viewers_take_hostile_text_as_text():
    profile = write_hostile("hostile")
    assert pprof_top(export(profile, "pprof")) == (1000, [(HOSTILE_SHOWN, 900, 900), ("main", 100, 1000)])
    assert len(flamegraph_boxes(export(profile, "folded"))) == 3
    names = perfetto_query(export(profile, "perfetto"), "select name from slice where depth = 1")
    assert names == [[HOSTILE_SHOWN]]


@pytest.mark.parametrize("arguments", [
    [], ["--auto=yes"], ["--replay"], ["--format=folded"], ["--format=json"], ["--format=perfetto"], ["--format=pprof"],
    ["--format=html"], ["--diff", "old"], ["--diff", "--format=markdown", "old"], ["--diff", "--format=json", "old"],
    ["--diff", "--format=html", "old"]], ids=" ".join)
def test_hostile_text_never_comes_out_raw(arguments):
    write_hostile("old", cost=500)
    annotate("-o", "output", *arguments, write_hostile("hostile"))
    output = Path("output").read_bytes()
    if "--format=pprof" in arguments:
        output = gzip.decompress(output)
        assert b"\x1b[31m" not in output and HOSTILE_SHOWN.encode() in output
        return
    text = output.decode()
    assert "\x1b" not in text and "'; \n" not in text
    assert ("onerror=alert" in text) != ("--format=html" in arguments)


def test_hostile_text_stays_one_name_in_a_trace():
    profile = write_hostile("hostile")
    assert [line.name for line in replay(profile)] == [
        "main", HOSTILE_SHOWN, f"[system call {HOSTILE_SHOWN}]", f"[mark {HOSTILE_SHOWN}: {HOSTILE_SHOWN}]"]
    assert [event["name"] for event in trace_events(profile) if event["cat"] == "call"] == ["main", HOSTILE_SHOWN]


@pytest.mark.parametrize("kind", ["pprof", "html", "perfetto"])
def test_a_full_disk_is_an_error(kind):
    assert "No space" in annotate(f"--format={kind}", "-o", "/dev/full", write_shop("shop"), status=2).stderr
