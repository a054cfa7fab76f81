"""Reports on folders of benchmarks. The folders are written here from docs/format.md, around sketched profiles."""

import json
import shutil
from pathlib import Path

import pytest

from sketch import Sketch, rows, show
from support import annotate, run


def quoted(text):
    return '"' + "".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03o}"
                         for byte in text.encode()) + '"'


def profile(cost, ending="exit 0", helper="parse"):
    sketch = Sketch().add("main:1;load:5", 1000).add(f"main:2;{helper}:9", cost - 1000, calls=4)
    sketch.records.append(f"fact ending {ending}")
    return sketch


def folder(name, benchmarks, shard="1/1"):
    """A benchmark is a total, a sketch, the text of a failure, or a pair of one of those and its other keys."""
    Path(name).mkdir(parents=True, exist_ok=True)
    lines = ['version = "1"', f'shard = "{shard}"', f'benchmarks = "{len(benchmarks)}"']
    for number, (title, value) in enumerate(benchmarks.items()):
        value, keys = value if isinstance(value, tuple) else (value, {})
        lines += [f"[{quoted(title)}]", *(f"{key} = {quoted(str(text))}" for key, text in keys.items())]
        if isinstance(value, str):
            lines.append(f"failure = {quoted(value)}")
        else:
            (profile(value) if isinstance(value, int) else value).write(f"{name}/{number}.ctrace")
            lines.append(f'profile = "{number}.ctrace"')
    Path(name, "benchmarks.index").write_text("\n".join(lines) + "\n")
    return name


def entries(*arguments, **options):
    return json.loads(show("--format=json", *arguments, **options))["benchmarks"]


@pytest.fixture
def pair():
    return (folder("old", {"big": 1000000, "same": 5000, "small": 10000, "faster": 4000, "left": 3000}),
            folder("new", {"added": 2000, "big": 1001000, "same": 5000, "small": 10620, "faster": 2000}))


def test_listing():
    folder("out", {"sort/64": 7000, "sort/8": (5000, {"iterations": 4}), "hangs": "timed out after 5 s"})
    assert rows(show("out"))[1:5] == ["Ir benchmark", "hangs [did not run]", "1,250 sort/8", "7,000 sort/64"]
    assert [(entry["name"], entry["totals"], entry["failed"]) for entry in entries("out")] == [
        ("hangs", {}, True), ("sort/8", {"Ir": 1250}, False), ("sort/64", {"Ir": 7000}, False)]
    assert show("out", "--benchmark=sort/8", "--format=folded") == "main;load 250\nmain;parse 1000\n"


def test_listing_has_every_event_that_is_asked_for():
    events = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw"
    folder("out", {"a": Sketch(events).add("main:1", *range(9, 0, -1))})
    text = show("out", "--show=" + events.replace(" ", ","))
    assert rows(text)[1:3] == [f"{events} benchmark", "9 8 7 6 5 4 3 2 1 a"]


def test_one_table_with_the_worst_first(pair):
    text = show("--diff", *pair, "--fail-above=1%", status=1)
    assert rows(text)[2:8] == ["+620 +6.20% 10,000 10,620 small [FAILED]", "+1,000 +0.10% 1,000,000 1,001,000 big",
                               "0 0.00% 5,000 5,000 same", "-2,000 -50.00% 4,000 2,000 faster", "2,000 added [new]",
                               "3,000 left [gone]"]
    start = rows(text).index("FAILED: small: Ir rose by 620 (+6.20%), above the limit of 1%.")
    assert rows(text)[start + 1:start + 4] == ["function parse, +620 in itself", "path main > parse",
                                               "line shop.c:9, +620"]
    assert "Passed: 3 of 4 benchmarks changed" in show("--diff", *pair, "--fail-above=6.2%")


def test_json(pair):
    small, *others = entries("--diff", *pair, "--fail-above=1%", status=1)
    assert small["failed"] and small["totals"] == {"Ir": {"old": 10000, "new": 10620, "change": 620}}
    assert (small["cause"]["function"], small["cause"]["path"]) == ("parse", ["main", "parse"])
    assert [(entry["state"], entry["failed"]) for entry in others] == [
        *[("measured", False)] * 3, ("new", False), ("gone", False)]
    assert others[-1]["totals"] == {"Ir": {"old": 3000, "new": None, "change": None}}


@pytest.mark.parametrize("own, options, status", [
    ("7%", ["--fail-above=1%"], 0), ("Ir:7%", ["--fail-above=1%"], 0), ("7%", ["--fail-above=Ir:1%"], 0),
    ("5%", ["--fail-above=50%"], 1), ("619", [], 1), ("5%", ["--benchmark=a"], 1),
])
def test_own_limits(own, options, status):
    show("--diff", folder("old", {"a": 10000}), folder("new", {"a": (10620, {"fail-above": own})}), *options,
         status=status)


def test_iterations_may_differ():
    old, new = folder("old", {"a": (30000, {"iterations": 3})}), folder("new", {"a": (70007, {"iterations": 7})})
    assert entries("--diff", old, new)[0]["totals"]["Ir"] == {"old": 10000, "new": 10001, "change": 1}
    show("--diff", old, new, "--fail-above=1")
    show("--diff", old, new, "--fail-above=0", status=1)


@pytest.mark.parametrize("old, new, state, status", [
    (5000, "died of signal 11", "broken", 2), ("died of signal 11", 5000, "repaired", 0),
    (5000, profile(5000, ending="exit 1"), "unreadable", 2),
])
def test_a_broken_run_never_passes(old, new, state, status):
    pair = folder("old", {"a": old, "b": 2000}), folder("new", {"a": new, "b": 2000})
    show("--diff", *pair, "--fail-above=1%", "--format=json", "-o", "report", status=status)
    (entry,) = [entry for entry in json.loads(Path("report").read_text())["benchmarks"] if entry["name"] == "a"]
    assert (entry["state"], entry["failed"]) == (state, bool(status))


def test_a_damaged_profile_is_named(pair):
    Path("new/1.ctrace").write_text(Path("new/1.ctrace").read_text()[:-30])
    assert "FAILED: big has no result: new/1.ctrace" in show("--diff", *pair, status=2)


def test_filters_apply_to_each_benchmark():
    old = folder("old", {"a": 5000, "b": profile(5000, helper="sort"), "c": 5000})
    new = folder("new", {"a": 9000, "b": profile(9000, helper="sort"), "c": profile(5000, helper="renamed")})
    by_state = {entry["name"]: entry["state"] for entry in entries("--diff", old, new, "--per=parse", status=2)}
    assert by_state == {"a": "measured", "b": "unmatched", "c": "unreadable"}
    result = annotate("--inlines=no", "--diff", old, new, "--fail-above=0", "--exclude=parse", "--exclude=sort",
                      "--exclude=renamed", "--exclude=absent")
    assert result.stderr == "ctrace_annotate: warning: --exclude=absent matches no function\n"


@pytest.mark.parametrize("option", ["--only=parse", "--mine"])
def test_a_benchmark_without_the_chosen_code_is_not_judged(option):
    foreign = Sketch(library=["sort"]).add("sort:1", 5000)
    pair = [folder(side, {"a": 5000, "b": foreign}) for side in ("old", "new")]
    assert "b [no match]" in show("--diff", *pair, option, "--fail-above=0")
    assert "b [no match]" in show("new", option)
    assert "b [no result]" in show("--diff", folder("had", {"a": 5000, "b": 5000}), "new", option, status=2)


def test_a_shared_cause_is_explained_once():
    sides = [("old", [2000] * 4), ("new", [5000, 4000, 3000, 2500])]
    pair = [folder(side, {name: profile(cost, helper="sort" if name == "b" else "parse")
                          for name, cost in zip("abcd", costs)}) for side, costs in sides]
    text = show("--diff", *pair, "--fail-above=1%", status=1)
    assert [row for row in rows(text) if row.startswith(("FAILED", "function", "2 more"))] == [
        "FAILED: a: Ir rose by 3,000 (+150.00%), above the limit of 1%.", "function parse, +3,000 in itself",
        "2 more failed with the same function and lines: c, d.",
        "FAILED: b: Ir rose by 2,000 (+100.00%), above the limit of 1%.", "function sort, +2,000 in itself"]
    assert text.count("[FAILED]") == 4 and "4 of 4 benchmarks failed" in text
    assert all("cause" in entry for entry in entries("--diff", *pair, "--fail-above=1%", status=1))


def test_a_gate_that_judges_almost_nothing_says_so():
    pair = [folder(side, {"big": 1000000, "small": 2000}) for side in ("old", "new")]
    arguments = "--diff", *pair, "--focus=load", "--fail-above=1%"
    for form in "text", "markdown":
        assert "\nbig: The focus keeps almost nothing" in show(*arguments, f"--format={form}")
    assert [entry["gates"][0].get("scope") for entry in entries(*arguments)] == [
        "the focus keeps almost nothing: 1,000 of 1,000,000 instructions of each run", None]
    assert "almost nothing" not in show("--diff", *pair, "--fail-above=1%")


def test_a_missing_shard_is_refused():
    for side in ("old", "new"):
        folder(f"{side}/1", {"a": 2000}, shard="1/2")
        folder(f"{side}/2", {"b": 2000}, shard="2/2")
    assert len(entries("--diff", "old", "new")) == 2
    assert "This is only shard 2 of 2." in show("--diff", "old/2", "new/2", "--fail-above=0")
    shutil.rmtree("new/1")
    assert "a shard is missing" in annotate("--diff", "old", "new", status=2).stderr


def test_markdown_fits_a_comment():
    names = [f"{number} | `x` <b> " + "é*" * 200 for number in range(300)]
    pair = [folder(side, {name: profile(cost, helper=f"helper{number % 20}") for number, name in enumerate(names)})
            for side, cost in (("old", 2000), ("new", 3000))]
    text = show("--diff", *pair, "--fail-above=1%", "--format=markdown", status=1)
    assert len(text) < 65536 and text.startswith("### ctrace: 300 of 300 benchmarks failed\n")
    assert "200 more are not shown" in text and "150 more failures" in text and text.count("14 more failed") == 10


@pytest.mark.heavy
def test_markdown_keeps_names_as_text():
    name = "a | `b` <i>c</i> *d* @e"
    pair = folder("old", {name: 2000, "x": 2000}), folder("new", {name: 3000, "x": f"reported an error: {name}"})
    text = show("--diff", *pair, "--fail-above=1%", "--format=markdown", status=2)
    page = run("cmark-gfm", "--extension", "table", "--unsafe", input=text).stdout
    assert page.count("<code>a | `b` &lt;i&gt;c&lt;/i&gt; *d* @e</code>") == 2
    assert "<i>" not in page and "<em>" not in page and page.count("<tr>") == 3


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["# a", "- a", "+ a", "1. a", "12) a", "    a"])
def test_a_name_at_the_start_of_a_note_is_no_markup(name):
    pair = [folder(side, {name: profile(2000, ending="exit 1"), "x": 2000}) for side in ("old", "new")]
    page = run("cmark-gfm", "--extension", "table", input=show("--diff", *pair, "--format=markdown")).stdout
    assert f"<p>{name}: Both profiles: the program exited with status 1.</p>" in page


@pytest.mark.parametrize("arguments, message", [
    (["new", "--benchmark=smal"], "new has no benchmark 'smal'; the nearest are 'small'"),
    (["--diff", "old", "new", "--benchmark=added"], "old has no benchmark 'added'"),
    (["new", "--view=lines"], "name one benchmark with --benchmark"),
    (["new", "--format=pprof"], "shows one benchmark"),
    (["new", "--fail-above=1%"], "--fail-above needs --diff"), (["old", "new"], "another folder has this benchmark"),
    (["old/0.ctrace", "--benchmark=big"], "is a file"), (["empty"], "not one that ctrace_bench wrote"),
    (["--diff", "old", "new", "--fail-above=x"], "takes a percentage"), (["new", "--show=Dr"], "no event 'Dr'"),
    (["--diff", "old", "other", "--fail-above=1%"], "no benchmark has a result on both sides"),
    (["cut"], "benchmarks.index is incomplete"),
])
def test_bad_requests(pair, arguments, message):
    Path("empty").mkdir()
    folder("other", {"z": 2000})
    index = Path(folder("cut", {"a": 2000, "b": 2000}), "benchmarks.index")
    index.write_text(index.read_text().split('["b"]')[0])
    assert message in annotate("--inlines=no", *arguments, status=2).stderr
