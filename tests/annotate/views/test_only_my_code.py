"""--only, --mine, --hide by place, and what makes trees and lists shorter."""

import re
from pathlib import Path

import pytest

from sketch import Sketch, rows, section, show
from support import annotate, compile_text, ctrace, folded, run

RUNTIME = ["_start", "init", "launch", "poll", "qsort", "malloc"]


@pytest.fixture
def profile():
    homes = {"parse": "/src/vendor/json/parse.c", "main": "/src/app/main.c", "rank": "/src/app/rank.c",
             "compare": "/src/app/rank.c", "vector": "/usr/include/c++/12/vector"}
    start = "_start:0;init:0;launch:0;poll:0"
    return (Sketch(library=RUNTIME, homes=homes)
            .add("_start:0", 7)
            .add(f"{start};main:2", 100)
            .add(f"{start};main:3;rank:11;qsort:0", 5000)
            .add(f"{start};main:3;rank:11;qsort:0;compare:21", 1000, calls=250)
            .add(f"{start};main:3;rank:12;vector:5;malloc:0", 400, calls=4)
            .add(f"{start};main:4;parse:31", 1400)
            .add(f"{start};main:4;parse:32;malloc:0", 1600, calls=10)).write()


def paths(profile, *options, **more):
    return folded(profile, "--inlines=no", *options, **more)


MINE = {"<hidden>": 7, "main": 100, "main;rank": 5400, "main;rank;compare": 1000, "main;parse": 3000}
APP = {"<hidden>": 7, "main": 3100, "main;rank": 5400, "main;rank;compare": 1000}


@pytest.mark.parametrize("options, expected", [
    (["--mine"], MINE),
    (["--only=/src"], MINE),
    (["--only=file:/src/*.c"], MINE),
    (["--hide=libsketch.so", "--hide=/usr/include/"], MINE),
    (["--hide=object:libsketch", "--hide=file:c++"], MINE),
    (["--only=object:shop", "--hide=vector"], MINE),
    (["--only=app/"], APP),
    (["--mine", "--hide=vendor"], APP),
    (["--only=main", "--only=rank.c"], APP),
    (["--only=ma*"], {"<hidden>": 7, "main": 7500, "main;malloc": 2000}),
    (["--mine", "--only=qsort", "--focus=rank"], {"main;rank": 400, "main;rank;qsort": 5000,
                                                  "main;rank;qsort;compare": 1000}),
])
def test_kept_frames_get_the_cost_of_the_rest(profile, options, expected):
    assert paths(profile, *options) == expected


def test_a_name_comes_before_an_object_or_a_folder(profile):
    assert paths(profile, "--only=*s*rt") == {"_start": 3507, "_start;qsort": 6000}
    # The library and the folder /src would match too.
    assert "_start;main;rank" not in paths(profile, "--hide=*s*")
    assert paths(profile, "--hide=*s*")["init;launch;poll;main;rank"] == 5000


def test_a_folder_may_be_named_from_the_current_one():
    homes = {"main": str(Path("app/main.c").absolute()), "far": "/elsewhere/app/far.c"}
    profile = Sketch(homes=homes).add("main:1", 1).add("main:2;far:3", 2).write()
    assert paths(profile, "--only=.") == paths(profile, "--only=./app") == {"main": 3}
    assert paths(profile, "--only=app") == {"main": 1, "main;far": 2}


def test_patterns_that_keep_nothing(profile):
    assert "Try 'rank'" in annotate("--inlines=no", "--only=rnak", profile, status=2).stderr
    assert "--only=nowhere matches no" in annotate("--inlines=no", "--only=main", "--only=nowhere", profile).stderr
    stripped = Sketch(library=["main"]).add("main:0", 5).write()
    assert "build with -g" in annotate("--inlines=no", "--mine", stripped, status=2).stderr


def names(text, heading="Call tree"):
    """Each row's name, guides and marks."""
    table = [row for row in section(text, heading) if row[0].isdigit()]
    return [re.sub(r"^([\d,.%<]+ )+| \S+:\d+$", "", row) for row in table]


def test_trees_fold_the_chain_above_the_first_point_of_interest(profile):
    assert names(show("--view=top-down", profile))[:3] == ["_start [+3 frames]", "main", "|- rank"]
    assert names(show("--view=top-down", "--fold-start=no", profile))[:5] == RUNTIME[:4] + ["main"]
    assert names(show("--view=top-down", "--focus=compare", profile)) == ["_start [+6 frames]", "compare"]
    task = Sketch(library=RUNTIME).add("init:0;launch:0;poll:0;task:1;malloc:0", 10).write()
    assert names(show("--view=bottom-up", task), "Self cost") == ["malloc", "task"]
    assert names(show("--view=bottom-up", "--fold-start=no", task), "Self cost")[1:] == ["task", *RUNTIME[3:0:-1]]


def test_a_frame_that_costs_something_is_not_folded():
    start = "_start:0;init:0;launch:0;poll:0"
    profile = Sketch(library=RUNTIME).add(start, 50).add(f"{start};qsort:0;main:1", 50).write()
    assert names(show("--view=top-down", profile)) == ["_start [+2 frames]", "poll", "qsort", "main"]


def test_collapsing_recursion():
    sketch = Sketch().add("main:1;other:9", 1)
    for depth in range(100):
        above = "main:1;value:2" + ";array:3;value:2" * depth
        sketch.add(f"{above};number:4", 10, calls=2).add(f"{above};array:3", 3).add(f"{above};array:3;skip:5", 4)
    profile = sketch.write()
    assert paths(profile, "--collapse-recursion") == {"main;other": 1, "main;value;number": 1000,
                                                      "main;value;array": 300, "main;value;array;skip": 400}
    assert paths(profile, "--collapse-recursion", show="calls") == {
        "main": 1, "main;other": 1, "main;value": 100, "main;value;number": 200, "main;value;array": 100,
        "main;value;array;skip": 100}
    assert names(show("--collapse-recursion", profile)) == [
        "main", "value [recursive]", "|- number", "`- array", "skip"]


def test_sorting_by_calls(profile):
    listed = section(show("--sort=calls", "--threshold=95", profile), "Functions, by calls")
    assert [row.split()[-3:-1] for row in listed[:2]] == [["250", "compare"], ["14", "malloc"]]
    assert listed[2].endswith("more; --threshold=100 shows them.")
    assert names(show("--view=bottom-up", "--sort=calls", profile), "Self cost")[0] == "compare"
    assert names(show("--view=top-down", "--sort=calls", "--only=main", "--only=malloc", "--only=qsort",
                      profile))[:2] == ["main", "|- malloc"]
    assert "no calls to sort by" in annotate("--view=files", "--sort=calls", profile, status=2).stderr
    assert "must come first" in annotate("--sort=Ir,calls", profile, status=2).stderr


def test_one_long_name_does_not_widen_every_row():
    long_name = "sort<" + "int, " * 200 + "int>()"
    profile = Sketch().add([("main", 1), (long_name, 2)], 9).add("main:1", 5).write()
    text = show("--view=functions", "--full-names", profile)
    assert f"{long_name}  shop.c:2" in text
    assert sorted(map(len, text.splitlines()))[-2] < 80


LOOPS = """\
#include <stdio.h>
#include <stdlib.h>
volatile int sink;
int main(int count, char **arguments)
{
    for (int i = 0; i < 37 * count; i++) {
        for (int j = 0; j < i; j++)
            sink += j;
        if (i % 5 == 0)
            sink += atoi(arguments[0]);
        long zeros[100] = {0};
        sink += zeros[i];
    }
    return 0;
}
"""


def test_line_counts_equal_gcovs():
    compile_text(LOOPS, "-O0", "--coverage")
    run("./program")
    listing = run("gcov", "--stdout", "program.c").stdout
    expected = {int(line): int(count) for count, line in re.findall(r"^ *(\d+): +(\d+):", listing, re.MULTILINE)}
    profile = ctrace(compile_text(LOOPS, "-O0")).profile
    assert "rep stos" in run("objdump", "-d", "program").stdout
    text = show("--line-counts", "--show-percs=no", "--source=program.c", profile)
    table = [re.match(r"[\d,]+ [\d,]+ (\d+) (\d+)\b", row) for row in rows(text)]
    counts = {int(row[2]): int(row[1]) for row in table if row}
    body = range(6, 15)
    assert {line: counts[line] for line in body if line in counts} == {
        line: expected[line] for line in body if line in expected}
    assert (counts[6], counts[8], counts[10], counts[11]) == (38, 666, 8, 37)
    assert "whole run" in annotate("--line-counts", "--focus=main", profile, status=2).stderr
