"""--diff and --fail-above, on pairs of profiles whose difference is known by construction."""

import json
from pathlib import Path

import pytest

from sketch import Sketch, rows, section, show
from support import annotate


@pytest.fixture
def pair():
    old = Sketch(events="Ir Bc").add("main:1;load:5;parse:9", 6000, 10).add("main:2;check:7;parse:9", 3000, 0, calls=3)
    new = Sketch(events="Ir Bc").add("main:1;load:5;parse:9", 6000, 12).add("main:2;check:7;parse:9", 4000, 0, calls=4)
    return (old.add("main:3;log:11", 1000, 90).write("old"), new.add("main:3;trace:13", 100, 90).write("new"))


def compare(*arguments, **options):
    return json.loads(show("--diff", "--format=json", *arguments, **options))


def changes(old, new):
    return {(entry["name"], entry["self"]["change"], entry["inclusive"]["change"])
            for entry in compare(old.write("old"), new.write("new"))["functions"]}


def test_text(pair):
    text = show("--diff", *pair)
    assert section(text, "Totals") == ["+100 +1.00% 10,000 10,100 Ir", "+2 +2.00% 100 102 Bc"]
    assert section(text, "Functions,") == [
        "+1,000 +10.00% +1,000 4 -> 5 parse", "-1,000 -10.00% -1,000 1 -> 0 log [gone]",
        "+100 +1.00% +100 0 -> 1 trace [new]"]
    assert "+1,000 +10.00% 0 1 check" in section(show("--diff", *pair, "--inclusive=yes"), "Functions,")
    assert section(text, "Call paths") == ["+1,000 +10.00% 3 -> 4 main > check > parse",
                                           "-1,000 -10.00% 1 -> 0 main > log", "+100 +1.00% 0 -> 1 main > trace"]
    assert "+1,000 +10.00% 1 main > check" in rows(show("--diff", *pair, "--inclusive=yes"))
    assert "No function changed in Ir." in show("--diff", "old", "old")


def test_json(pair):
    result = compare(*pair, "--fail-above=99", "--fail-above=Bc:5%", "--limit=1", status=1)
    assert result["totals"]["Ir"] == {"old": 10000, "new": 10100, "change": 100}
    assert result["gates"] == [{"event": "Ir", "limit": "99", "failed": True},
                               {"event": "Bc", "limit": "5%", "failed": False}]
    assert result["failed"] and result["changed_paths"] == 3
    (path,) = result["paths"]
    assert path["path"] == ["main", "check", "parse"] and path["self"]["change"] == 1000


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
@pytest.mark.parametrize("options, status", [
    (["--fail-above=1%"], 0), (["--fail-above=0.999%"], 1), (["--fail-above=100"], 0), (["--fail-above=99"], 1),
    (["--fail-above=Bc:2%"], 0), (["--fail-above=Bc:1"], 1), (["--show=Bc", "--fail-above=1%"], 1),
    (["--fail-above=Bc:1", "--fail-above=50%"], 1), (["--focus=check", "--fail-above=33%"], 1),
    (["--focus=load", "--fail-above=0"], 0),
])
def test_gate(pair, form, options, status):
    text = show("--diff", *pair, f"--format={form}", *options, status=status)
    assert ({"text": "FAILED", "json": '"failed": true', "markdown": "**Failed**"}[form] in text) == bool(status)


def test_an_improvement_passes_and_a_failed_gate_still_writes_its_file(pair):
    assert "fell by 100" in show("--diff", *reversed(pair), "--fail-above=0")
    show("--diff", *pair, "--fail-above=Bc:1", "-o", "report", status=1)
    assert "+2 +2.00% 1 main > load > parse" in rows(Path("report").read_text())


@pytest.mark.parametrize("limit", ["", "%", "-1%", "1.5", "1%%", "nan%", "1e3", "Ir:", "Xy:1%", "1" * 30])
def test_a_malformed_limit_is_an_error(pair, limit):
    assert not show("--diff", *pair, f"--fail-above={limit}", status=2)


def test_what_cannot_be_compared_is_an_error(pair):
    Sketch(events="Ir Bc").add("main:1", 0, 0).write("empty")
    Sketch().add("main:1", 5).write("other")
    Path("cut").write_text(Path("new").read_text().rpartition("totals:")[0])
    for files, message in ((["old", "empty"], "new profile is empty"), (["empty", "new"], "old profile is empty"),
                           (["old", "other"], "different events"), (["old", "cut"], "cut"), (["old"], "two files")):
        assert message in annotate("--inlines=no", "--diff", "--fail-above=1%", *files, status=2).stderr


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_comparing_only_the_last_part_of_a_run_is_stated(form):
    sketch = Sketch().add("main:1", 5)
    files = [sketch.write("old"), sketch.write("new", part=3)]
    text = show("--diff", *files, f"--format={form}", "--fail-above=1%")
    assert "New profile: the run dumped several times, and the parts before part 3 are missing" in text
    assert "Old profile" not in text and "dumped" not in show("new", "--part=3")


def test_the_side_that_lacks_the_focus_is_named(pair):
    assert "old: no function matches" in annotate("--inlines=no", "--diff", *pair, "--focus=trace", status=2).stderr


def test_a_function_of_the_user_is_never_start_up_code():
    files = [Sketch().add("main:1;start_thread:2;work:3", cost).write(f"run.{cost}") for cost in (100000, 100001)]
    assert section(show("--diff", *files), "Call paths")[0] == "+1 +<0.01% 1 main > start_thread > work"


def test_an_event_that_is_named_twice_is_one_key(pair):
    assert show("--diff", "--format=json", "--show=Ir,Ir", *pair).count('"Ir": {') == 1


def test_growth_from_nothing_exceeds_any_percentage():
    files = [Sketch(events="Ir Bc").add("main:1", 5, count).write(f"run.{count}") for count in (0, 1)]
    assert "rose by 1 (from 0)" in show("--diff", *files, "--fail-above=Bc:1000%", status=1)


@pytest.mark.parametrize("before, after", [
    ("app::run::h0123456789abcdef", "app::run::hfedcba9876543210"),
    ("app[1a2b3c4d5e6f7a8b]::run", "app[99aa88bb77cc66dd]::run"),
    ("run.constprop.0", "run.isra.3"), ("run.llvm.123456", "run"), ("run(int) [clone .part.0]", "run(int)"),
    ("one+0x1100", "two+0x1100"),
])
def test_functions_match_across_builds(before, after):
    old = Sketch(program="/a/one", source="/a/x.c").add([(before, 1)], 10)
    assert changes(old, Sketch(program="/b/two", source="/b/x.c").add([(after, 7)], 13)) == {(after, 3, 3)}


def test_functions_of_one_name_stay_apart_by_file_and_object():
    def sketch(first, second, third):
        return (Sketch(homes={"init@a": "a.c", "init@b": "b.c"}, library=["init@library"])
                .add("init@a:1", first).add("init@b:1", second).add("init@library:0", third))
    assert changes(sketch(10, 20, 30), sketch(15, 18, 27)) == {("init", 5, 5), ("init", -2, -2), ("init", -3, -3)}


def test_nested_functions_of_one_match_count_once():
    def sketch(cost):
        return Sketch().add("other:5", 1000).add([("drop::h" + "1" * 16, 1), ("drop::h" + "2" * 16, 1)], cost)
    assert {change[1:] for change in changes(sketch(10), sketch(30))} == {(20, 20)}


def test_files_without_paths():
    for name, cost in (("old", 10), ("new", 12)):
        Path(name).write_text(f"events: Ir\nfn=main\n1 {cost}\n")
    result = compare("old", "new", "--fail-above=10%", status=1)
    assert result["paths"] is None and result["functions"][0]["self"]["change"] == 2
    assert "Call paths are unavailable" in show("--diff", "old", "new")
