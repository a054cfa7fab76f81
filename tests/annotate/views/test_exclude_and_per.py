"""--exclude and --per, in the views, the exports and the gate."""

import json

import pytest

from annotate.samples import page_data
from sketch import Sketch, rows, section, show
from support import annotate, compile_text, ctrace, folded, function, parse_folded, report


def server(requests, each=1000, allocation=300):
    return (Sketch().add("main:1;serve:5", each * requests, calls=requests)
            .add("main:1;serve:6;malloc:20", allocation * requests, calls=2 * requests)
            .add("main:1;serve:6;malloc:21;copy:30", 50 * requests, calls=requests)
            .add("main:1;serve:7;copy:30", 20 * requests, calls=requests))


def as_json(*arguments, **options):
    return json.loads(show("--format=json", *arguments, **options))


def test_exclude_drops_a_function_with_all_that_it_calls():
    profile = server(10).write()
    assert parse_folded(show("--format=folded", "--exclude=mall*", profile)) == {
        "main;serve": 10000, "main;serve;copy": 200}
    result = as_json("--exclude=malloc", profile)
    assert result["totals"] == {"Ir": 10200} and function(result, "copy")["calls"] == 10
    assert as_json("--exclude=malloc", "--focus=copy", profile)["totals"] == {"Ir": 200}
    assert as_json("--exclude=malloc", "--hide=malloc", profile)["totals"] == {"Ir": 10200}
    assert "--exclude=free matches no function" in annotate("--inlines=no", "--exclude=free", profile).stderr


@pytest.mark.parametrize("view", ["summary", "functions", "top-down", "bottom-up", "lines", "objects", "files",
                                  "threads", "parts"])
def test_every_view_takes_both(view):
    text = show(f"--view={view}", "--exclude=malloc", "--per=serve", server(10).write())
    assert "1,020  Ir" in text and "Costs and calls are for each call of serve, of which there were 10." in text
    assert "malloc" not in text and "10,200" not in text and "10,000" not in text and "1,370" not in text


def test_exclude_drops_the_markers_that_a_function_set():
    sketch = server(10)
    sketch.records += ["mark 100 1 2 served -", "mark 200 1 4 copied -"]
    assert section(show("--view=marks", "--exclude=malloc", sketch.write()), "Markers") == ["100 1 served serve"]


def test_exclude_drops_the_body_of_an_async_function_from_the_timeline():
    sketch = Sketch().add("main:1", 100).add("main:1;app::fetch::{{closure}}:5", 50)
    sketch.records += ["timeline 0", "span 1 1 0 10 50 2 0;1 1 0 0 150 1 0", "turn 1 1 0 0 150"]
    path = sketch.write()
    assert "fetch" in annotate("--replay", path).stdout
    assert "fetch" not in show("--format=folded", "--exclude=app::fetch", path)
    assert "fetch" not in annotate("--replay", "--exclude=app::fetch", path).stdout


def test_per_divides_costs_and_calls():
    profile = server(8).add("main:2;start:40", 20).write()
    result = as_json("--per=serve", profile)
    assert (result["totals"], result["divided_by"]) == ({"Ir": 1372.5}, 8)
    assert function(result, "malloc")["calls"] == 2 and function(result, "malloc")["inclusive"] == {"Ir": 350}
    assert "2.50 0.2% 2.50 0.2% 0.12 start shop.c:40" in rows(show("--per=serve", "--view=functions", "--threshold=100",
                                                                   profile))
    assert sum(parse_folded(show("--format=folded", "--per=serve", profile)).values()) == 1373
    assert as_json("--per=serve", "--focus=start", profile)["totals"] == {"Ir": 2.5}
    assert page_data("--inlines=no", "--per=serve", profile)["scopes"][0]["totals"] == [1372.5]


def test_the_gate_judges_the_cost_of_one_call():
    old, new = server(10).write("old"), server(37, allocation=400).write("new")
    assert as_json("--diff", old, new, "--per=serve")["totals"] == {"Ir": {"old": 1370, "new": 1470, "change": 100}}
    text = show("--diff", old, new, "--per=serve", "--fail-above=99", status=1)
    assert section(text, "Functions,") == ["+100 +7.30% +100 2 malloc"] and "Ir rose by 100 (+7.30%)" in text
    show("--diff", old, new, "--per=serve", "--fail-above=100")
    show("--diff", old, new, "--per=serve", "--exclude=malloc", "--fail-above=0")


def test_large_counts_with_no_common_factor():
    old, new = server(1000000007).write("old"), server(998244353, each=1001).write("new")
    total = as_json("--diff", old, new, "--per=serve")["totals"]["Ir"]
    assert (total["old"], total["new"]) == (pytest.approx(1370), pytest.approx(1371))


def test_per_needs_calls():
    result = annotate("--inlines=no", "--per=serv", server(1).write(), status=2)
    assert "--per=serv matches no function" in result.stderr


def test_a_real_program():
    program = compile_text("""
        #include <stdlib.h>
        void *volatile kept;
        __attribute__((noinline)) void serve(void) { kept = malloc(100); free(kept); }
        int main(void) { for (int i = 0; i < 50; i++) serve(); }
    """, "-static")
    profile = ctrace("--collect-heap=yes", program).profile
    expected = {path: cost for path, cost in folded(profile).items() if "malloc" not in path.split(";")}
    assert folded(profile, "--exclude=malloc") == expected != folded(profile)
    whole, each = report(profile, "--focus=serve")["totals"], report(profile, "--focus=serve", "--per=serve")["totals"]
    assert each["AllocBytes"] == 100 and each["PeakBytes"] == whole["PeakBytes"]
