"""No two functions of one report have the same name, and a name that a report prints is a pattern."""

import json
import re
from itertools import product
from pathlib import Path

import pytest

from annotate.samples import page_data
from sketch import Sketch, section, show
from support import annotate, compile_program, ctrace, report

LONG = "std::map<std::string, std::vector<{}, std::allocator<int> >, std::less<std::string> >::at(int const&)"


def called_by_main(names, **options):
    """The first name costs most."""
    sketch = Sketch(**options)
    for index, name in enumerate(names):
        sketch.add([("main", 1 + index), (name, 50)], 1000 - index)
    return sketch


def listed(profile, count, **options):
    rows = section(show(profile, "--view=functions", "--threshold=100", "--show-percs=no", **options), "Functions")
    return [re.fullmatch(r"[\d,]+ [\d,]+ 1 (.*) \S+", row)[1] for row in rows[:count]]


@pytest.mark.parametrize("printed", [
    {"void run<4>()": "run<4>", "void run<6>()": "run<6>", "void walk<4>()": "walk"},
    {"add(int)": "add(int)", "add(int, long)": "add(int, long)"},
    {"Box<int>::get(int)": "Box<int>::get", "Box<long>::get(long)": "Box<long>::get"},
    {"Box::get()": "Box::get()", "Box::get() const": "Box::get() const"},
    {"<app::Id as core::fmt::Debug>::fmt": "<app::Id as core::fmt::Debug>::fmt",
     "<app::Id as core::fmt::Display>::fmt::h0123456789abcdef": "<app::Id as core::fmt::Display>::fmt"},
    {"app::run::h0123456789abcdef": "app::run::h0123456789abcdef",
     "app::run::h1123456789abcdef": "app::run::h1123456789abcdef"},
    {"f(int)": "f(int)", "f(int) [clone .isra.0]": "f [clone .isra.0]"},
    {"f(int)::{lambda()#1}::operator()() const": "f(int)::{lambda#1}",
     "f(long)::{lambda()#1}::operator()() const": "f(long)::{lambda#1}"},
    {LONG.format("Order"): "std::map<...Order...>::at", LONG.format("shop::Item"): "std::map<...shop::Item...>::at"},
    {"std::vector<int, std::allocator<int> >::begin()": "std::vector<int...>::begin",
     "std::vector<Order, std::allocator<Order> >::begin()": "std::vector<Order...>::begin"},
    {"int get<1>()": "int get<1>()", "long get<1>()": "long get<1>()"},
], ids=lambda printed: next(iter(printed.values())))
def test_only_the_part_that_differs_is_added(printed):
    profile = called_by_main(printed).write()
    assert listed(profile, len(printed)) == list(printed.values())
    for index, name in enumerate(printed.values()):
        kept = report(profile, "--inlines=no", f"--focus={name}")["functions"]
        assert 1000 - index in [entry["self"]["Ir"] for entry in kept]


def test_many_instances_all_differ():
    padding = "std::allocator<some::long_name>, std::less<some::long_name>"
    names = [f"void f<{a}, {padding}, {b}>({c})" for a, b, c in product(["A", "A*", "AB"], ["1", "10", "2"], "xy")]
    printed = listed(called_by_main(names).write(), len(names))
    assert len(set(printed)) == len(names) and not any("less" in name for name in printed)


def test_a_namesake_that_is_not_shown_changes_nothing():
    profile = called_by_main(["add(int)", "add(long)"]).write()
    assert "add(" not in show(profile, "--view=functions", "--limit=1")


def test_cutting_keeps_names_apart():
    names = [f"{'outer_' * 5}::{word}::{'inner_' * 9}::run" for word in ("first", "second")]
    first, second = listed(called_by_main(names).write(), 2, width=70)
    assert "first" in first and "second" in second


def test_functions_with_one_name_and_place_get_their_offsets():
    profile = called_by_main(["app::g@u8", "app::g@str"]).write()
    assert listed(profile, 2) == ["app::g (0x2000)", "app::g (0x3000)"]
    elsewhere = called_by_main(["init@a", "init@b"], homes={"init@a": "a.c"}).write()
    assert listed(elsewhere, 2) == ["init", "init"]


def test_files_with_one_base_name_get_the_folders_that_differ():
    homes = {"init@a": "/src/a/net/mod.c", "init@b": "/src/b/net/mod.c", "init@c": "/src/disk/mod.c",
             "open": "/src/a/../disk/mod.c", "cold": "/src/lib/shop.c"}
    profile = called_by_main(list(homes), homes=homes).add("main:9", 1000).write()
    places = ["shop.c", "a/net/mod.c", "b/net/mod.c", "disk/mod.c", "disk/mod.c"]
    for view, heading in (("functions", "Functions"), ("lines", "Lines")):
        rows = section(show(profile, f"--view={view}", "--limit=5"), heading)[:5]
        assert [re.search(r"(\S+):\d", row)[1] for row in rows] == places


def test_a_diff_tells_static_functions_apart():
    homes = {"init@a": "a.c", "init@b": "b.c"}
    old, new = (Sketch(homes=homes).add("main:1;init@a:2", cost).add("main:2;init@b:2", 3 * cost).write(f"{cost}.out")
                for cost in (10, 20))
    rows = section(show("--diff", old, new), "Functions")
    assert rows[0].endswith(" init (b.c)") and rows[1].endswith(" init (a.c)")


@pytest.fixture(scope="module")
def instances():
    program = compile_program(Path(__file__).with_name("shared_line.cc"), "-O2")
    return ctrace("--timeline=yes", "--timeline-threshold=100000", program, output="instances.out").profile


@pytest.mark.parametrize("option", [
    "--limit=0", "--view=top-down", "--view=bottom-up", "--inclusive=yes", "--tree=both", "--function=run",
    "--function=burn", "--source=run", "--source=shared_line.cc", "--replay", "--format=perfetto"])
def test_every_report_tells_instances_apart(instances, option):
    text = annotate(instances, option).stdout
    assert "run<400000>" in text and "run<600000>" in text and not re.search(r"(  |> |\")run( |\"|$)", text, re.M)


def test_the_page_and_the_diff_tell_instances_apart():
    names = ["void run<4>()", "void run<6>()"]
    old, new = Sketch().add("main:1", 5).write("old.out"), called_by_main(names).write()
    assert {"run<4>", "run<6>"} < {entry["short"] for entry in page_data("--inlines=no", new)["functions"]}
    for kind in ("text", "markdown"):
        text = show("--diff", f"--format={kind}", old, new)
        assert text.count("run<4>") == text.count("run<6>") == 2
    changes = json.loads(show("--diff", "--format=json", old, new))
    assert changes["version"] == 1 and [entry["name"] for entry in changes["functions"][:2]] == names
