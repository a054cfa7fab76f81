"""Markers, and the cost so far."""

import json

import pytest
from api_support import profile, program, records
from support import annotate

pytestmark = pytest.mark.every_valgrind


def path_of(file, context):
    """A context's path, from the records as docs/format.md specifies them."""
    def packed(kind):
        return [record.split() for fields in records(file, kind) for record in " ".join(fields).split(";")]

    contexts, edges, functions = packed("context"), packed("edge"), records(file, "function")
    names = []
    while True:
        up, edge = map(int, contexts[context - 1][:2])
        names.insert(0, " ".join(functions[int(edges[edge - 1][1]) - 1][5:]))
        if not up:
            return ";".join(names)
        context -= up


def test_a_marker_has_its_thread_and_context():
    path = profile("--timeline=yes", program("marks.c"), "stamped").profile
    first, second = records(path, "mark")
    assert [first[1], *first[3:]] == ["1", "loaded", "3", "files"]
    assert [second[1], *second[3:]] == ["2", r"in\x20thread", "-"]
    assert path_of(path, int(first[2])).endswith(";main;stamped;first;label")
    assert path_of(path, int(second[2])).endswith(";start_thread;second")

    assert "3 files" in annotate("--view=marks", path).stdout
    assert "[mark loaded: 3 files]" in annotate("--replay", path).stdout
    events = json.loads(annotate("--format=perfetto", path).stdout)["traceEvents"]
    assert [event["name"] for event in events if event.get("cat") == "mark"] == ["loaded", "in thread"]


@pytest.mark.heavy
def test_each_thread_gets_its_own_markers():
    path = profile("--separate-threads=yes", "--combine-dumps=yes", program("marks.c"), "stamped").profile
    parts = path.read_text().split("\nthread: ")[1:]
    assert [(part.count("#ct mark "), "loaded" in part) for part in parts] == [(1, True), (1, False)]


def test_cost_and_clock_count_instructions():
    begin, end = records(profile(program("marks.c"), "budget").profile, "mark")
    assert 14000 < int(end[0]) - int(begin[0]) < 14030


def test_a_marker_keeps_its_context_through_folds():
    path = profile("--max-contexts=200", program("marks.c"), "folding").profile
    assert int(dict(records(path, "note"))["folds"]) > 10
    [mark] = records(path, "mark")
    assert path_of(path, int(mark[2])).endswith(";main;folding;first;label")


@pytest.mark.heavy
def test_markers_past_the_limit_are_dropped_and_counted():
    result = profile(program("marks.c"), "flood", warnings=True)
    assert result.stderr.count("past 100000 markers") == 1 and "the payload at 0x10 cannot be read" in result.stderr
    part = f"{result.profile}.1"
    annotate("--check", part)
    assert len(records(part, "mark")) == 100000 and records(part, "note") == [["dropped-marks", "7"]]
    assert "dropped 7 markers" in " ".join(annotate(part).stdout.split())
    assert [mark[3] for mark in records(result.profile, "mark")] == ["after"]
