"""What the reader accepts and refuses, and what it makes of other producers' files."""

import gzip
import json
import os
import re
import resource
from pathlib import Path

import pytest

from made_profile import MadeProfile
from support import ANNOTATE, annotate, callgrind, compile_text, folded, function, report, run, totals, valgrind

HERE = Path(__file__).parent

SMALL = """# callgrind format
version: 1
creator: ctrace-1.0.0
pid: 1
cmd:  ./small
part: 1
positions: line
events: Ir
summary: 30
fl=small.c
fn=main
1 30
#ct version 1
#ct object - 0 0 <generated>
#ct function code 1 100 0 0 main
#ct function code 1 200 0 0 work
#ct thread 1 30 -
#ct edge 0 1 0 0 0 0;1 2 104 0 0 0
#ct tree 1
#ct context 0 1 0 10;1 2 5 20
#ct counter 1 0:100,4
#ct counter 2 0:200
#ct set 1 1 5;2 2 20
totals: 30
"""


def write(text, name="test.out"):
    Path(name).write_bytes(text.encode(errors="surrogateescape"))
    return name


def changed(old, new):
    assert old in SMALL
    return write(SMALL.replace(old, new))


def costs(result, kind, event="Ir"):
    return {entry["name"]: entry[kind][event] for entry in result["functions"]}


def test_a_path_without_calls_is_not_listed():
    assert folded(write(SMALL)) == {"main": 10, "main;work": 20}
    assert folded(write(SMALL), show="calls") == {"main;work": 5}


@pytest.mark.parametrize("convert", [
    gzip.compress, lambda data: data.replace(b"\n", b"\r\n"), lambda data: b"\xef\xbb\xbf" + data,
    lambda data: data.rstrip(), lambda data: data.replace(b"\n", b" \n\n"),
    lambda data: data.replace(b"#ct tree", b"#ct novelty 1 2 x\n#ct tree")])
def test_other_spellings(convert):
    Path("test.out").write_bytes(convert(SMALL.encode()))
    annotate("--check", "test.out")
    assert folded("test.out") == {"main": 10, "main;work": 20}


def test_standard_input():
    assert annotate("--format=folded", "-", input=SMALL).stdout == "main 10\nmain;work 20\n"


@pytest.mark.parametrize("old, new, message", [
    ("#ct version 1", "#ct version 2", ":13: the profile has format version 2"),
    ("totals: 30\n", "", ":23: the profile is incomplete"),
    ("totals: 30", "totals: 31", ":24: `totals:` gives 31 Ir, but the contexts sum to 30"),
    ("1 2 5 20", "1 3 5 20", ":20: edge 3 is not defined"),
    ("1 2 5 20", "2 2 5 20", ":20: context 2 has no parent"),
    ("1 2 5 20", "1 2 5 20 7", ":20: expected the end of the record, found '7'"),
    ("1 2 5 20", "1 2 five", ":20: expected a number, found 'five'"),
    ("1 2 5 20", "1 2 5 18446744073709551616", ":20: expected a number that fits 64 bits"),
    ("1 2 5 20", "1 2 5 18446744073709551615", "the total of Ir does not fit 64 bits"),
    ("2 0:200", "2 1:200", ":22: event 1 is not defined"),
    ("0 work", "0 wo\\rk", ":16: a backslash"),
    ("0 work", "0 wo\0rk", ":16: a NUL byte"),
    ("events: Ir", "events: " + " ".join(f"e{index}" for index in range(65)), ":8: more events than the limit of 64"),
    ("#ct set", "#ct\u00a0set", ":23: expected a space after #ct"),
    ("#ct set", "ct set", ":23: expected a #ct record"),
    (SMALL, SMALL.replace("\n", "\r"), ":1: the lines end in carriage returns"),
    (SMALL, "", ": the file is empty"),
    (SMALL, "Dear reader,\n", ":1: no `events:` line"),
    (SMALL, "events: Ir\nfn=(3)\n", ":2: the name (3) is not defined"),
    (SMALL, "events: Ir\nfn=a\n1 2 3\n", ":3: the line has more costs"),
    (SMALL, "events: Ir\nfn=a\n1 2,500\n", ":3: expected a space after the number"),
    (SMALL, "events: Ir\nfn=a\ncfn=b\ncalls=1 1\n", ":4: the last call has no cost line"),
    (SMALL, "creator: callgrind-3.19.0\nevents: Ir\nfn=a\n1 2\n", ":4: the profile is incomplete"),
], ids=lambda value: value[:24])
def test_bad_input_names_the_file_the_line_and_the_cause(old, new, message):
    result = annotate("--format=json", changed(old, new), status=2)
    assert result.stdout == "" and result.stderr.startswith("ctrace_annotate: test.out") and message in result.stderr


def test_every_truncation_is_refused():
    for length in range(0, len(SMALL) - 1, 3):
        assert "test.out" in annotate("--format=json", write(SMALL[:length]), status=2).stderr
    Path("test.out").write_bytes(gzip.compress(SMALL.encode())[:-4])
    assert "truncated" in annotate("--format=json", "test.out", status=2).stderr


@pytest.mark.parametrize("old, new, message", [
    ("summary: 30", "summary: 29", "`summary:` gives 29"),
    ("\n1 30\n", "\n1 29\n", "the standard body sum to 29"),
    ("#ct tree 1", "#ct folded-edge 2 1 0 0 0\n#ct tree 1", "0 calls, but the folded edges have 1"),
    ("2 2 20", "2 2 19", "(work) sum to 19 Ir, but its self cost is 20"),
    ("2 2 20", "2 2 21", "more than its self cost of 20"),
    ("1 1 5;2", "1 1 5;1", "of the other function 'work'"),
    ("1 2 104", "2 2 104", "is under 'main', but its edge comes from 'work'"),
    ("thread 1 30", "thread 1 31", "the threads ran 31 instructions"),
])
def test_check_finds_each_broken_invariant(old, new, message):
    result = annotate("--check", changed(old, new), write(SMALL, "good.out"), status=2)
    assert message in result.stderr and result.stdout.startswith("good.out: ok")


def test_names_stay_text():
    path = changed("0 work", r"0 a;b\x0ac\x1b[1m </script>\x5c" + '"\udcff\u00e9')
    assert folded(path, show="calls") == {'main;a\\x3bb\\x0ac\\x1b[1m </script>\\"\\xff\u00e9': 5}
    annotate("--format=ctrace", "-o", "again.out", path)
    annotate("--check", "again.out")
    text = annotate("--format=json", "again.out", text=False).stdout.decode()
    assert "</" not in text and "\x1b" not in text
    assert function(json.loads(text), 'a;b\nc\x1b[1m </script>\\"\\xff\u00e9')["calls"] == 5


def test_callgrind_annotate_reads_a_written_profile():
    annotate("--format=ctrace", "-o", "again.out", changed("1 2 5 20", "1 2 0 20"))
    for inclusive, expected in (("no", {"main": "10", "work": "20"}), ("yes", {"main": "30", "work": "20"})):
        result = run("callgrind_annotate", f"--inclusive={inclusive}", "--threshold=100", "again.out")
        assert {name: cost for cost, name in re.findall(r"^ *(\d+) .*\?:(\w+)", result.stdout, re.M)} == expected
        assert result.stderr == ""


def test_a_profile_of_format_version_1_stays_readable():
    """The recorder wrote this for version1.S, whose comments count its instructions."""
    sample = HERE / "version1.out"
    annotate("--check", sample)
    assert folded(sample, "--inlines=no") == {"_start": 13, "_start;outer": 51, "_start;outer;leaf": 30}
    assert folded(sample, "--inlines=no", show="calls") == {"_start": 1, "_start;outer": 3, "_start;outer;leaf": 15}
    source = (HERE / "version1.S").read_text().splitlines()
    counts = {number: int(match[1]) for number, line in enumerate(source, 1) if (match := re.search(r"// (\d+)", line))}
    assert {line["line"]: line["self"]["Ir"] for line in report(sample, "--inlines=no")["lines"]} == counts


def test_a_long_symbol():
    assert folded(changed("0 work", "0 " + "w" * 1_000_000), show="calls") == {"main;" + "w" * 1_000_000: 5}


def test_a_deep_tree_needs_no_stack():
    depth = 300_000
    text = SMALL.replace("104 0 0 0", "104 0 0 0;2 2 204 0 0 0").replace("5 20", "5 20" + ";1 3 1" * depth)

    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    annotate("--format=ctrace", "-o", "twice.out", write(text), "test.out", preexec_fn=small_stack)
    result = json.loads(annotate("--format=json", "--hide=main", "twice.out", preexec_fn=small_stack).stdout)
    assert (function(result, "work")["calls"], function(result, "work")["inclusive"]) == (2 * (depth + 5), {"Ir": 40})
    assert annotate("--format=folded", "test.out", preexec_fn=small_stack).stdout == "main 10\nmain;work 20\n"


def test_a_label_keeps_its_self_cost():
    text = (SMALL.replace("code 1 200 0 0 work", "label 0 0 0 0 request").replace("1 2 104", "1 2 0")
            .replace("counter 2 0:200", "counter 1 0:108").replace("2 2 20", "0 2 20"))
    annotate("--check", write(text))
    assert costs(report("test.out"), "self") == {"main": 10, "request": 20}
    annotate("--format=ctrace", "-o", "again.out", "test.out")
    annotate("--check", "again.out")


def place_costs(view, path):
    """Maps each row of the objects or files view to its inclusive and self cost."""
    text = annotate(f"--view={view}", "--show-percs=no", "--threshold=100", path).stdout
    return {name: (int(inclusive), int(own)) for inclusive, own, name in
            re.findall(r"^ *(\d+) +(\d+) .*?(\S+)$", text, re.MULTILINE)}


def test_labels_and_roots_are_in_no_object_of_their_own():
    text = (SMALL.replace("code 1 200 0 0 work", "label 0 0 0 0 request\n#ct function root 0 0 0 0 <coroutine>")
            .replace("0 1 0 0 0 0;1 2 104 0 0 0", "0 3 0 0 0 0;3 1 0 0 0 0;1 2 0 0 0 0")
            .replace("0 1 0 10;1 2 5 20", "0 1 1;1 2 1 10;1 3 5 20")
            .replace("counter 2 0:200", "counter 1 0:108").replace("1 1 5;2 2 20", "0 1 5 2 20"))
    annotate("--check", write(text))
    assert place_costs("objects", "test.out") == {"<generated>": (30, 30)}


def test_an_object_costs_at_least_as_much_as_its_folded_function():
    text = (SMALL.replace("#ct function code 1 200 0 0 work",
                          "#ct object - 0 0 <library>\n#ct function code 2 200 0 0 work")
            .replace("104 0 0 0", "104 0 0 0;2 1 204 0 0 0")
            .replace(";1 2 5 20", "\n#ct folded 1 6 20\n#ct folded-edge 2 5 12 20 20;3 1 8 0 8")
            .replace("1 1 5;2 2 20", "0 1 9 2 12"))
    annotate("--check", write(text))
    assert place_costs("objects", "test.out") == {"<generated>": (30, 18), "<library>": (20, 12)}


def test_the_newest_profile_is_the_default():
    assert "no ctrace.out" in annotate("--format=folded", status=2).stderr
    for age, name in enumerate(["ctrace.out.5", "ctrace.out.9", "ctrace.out.1"]):
        os.utime(write(SMALL.replace("work", name), name), (1000 - age, 1000 - age))
    write("", "ctrace.out.7")
    result = annotate("--format=folded")
    assert "main;ctrace.out.5 20" in result.stdout and result.stderr == ""
    os.utime(write(SMALL, "ctrace.out.5.1"), (1, 1))
    assert "name ctrace.out.5.* too" in annotate("--format=folded").stderr


@pytest.mark.parametrize("options, message", [
    (["--nonsense"], "unknown option --nonsense"), (["--format=xml"], "no format 'xml'"),
    (["--depth=-1"], "whole number"), (["--inlines=maybe"], "yes or no"),
    (["--format=ctrace", "--focus=main"], "--focus has no effect"), (["--format=folded", "--show=Dr"], "no event 'Dr'"),
    (["--focus=absent"], "no function matches 'absent'"), (["--thread=2"], "no thread 2"),
    (["absent.out"], "absent.out: No such file"), (["."], "test.out is a file, but a suite"),
    (["-o", "absent/report"], "cannot write absent/report"), (["-o", "/dev/full"], "No space left"),
])
def test_bad_requests(options, message):
    assert message in annotate(*options, write(SMALL), status=2).stderr


def test_a_failure_leaves_the_old_output():
    Path("report").write_text("old")
    annotate("--format=folded", "--show=Dr", "-o", "report", write(SMALL), status=2)
    assert sorted(os.listdir()) == ["report", "test.out"] and Path("report").read_text() == "old"
    assert annotate("--format=folded", "-o", "report", "test.out").stdout == ""
    assert Path("report").read_text() == "main 10\nmain;work 20\n"


def test_unlike_profiles_do_not_merge():
    assert "(Ir Dr) cannot be added" in annotate(write(SMALL), MadeProfile(0).write(), status=2).stderr
    assert "no call tree" in annotate("test.out", write("events: Ir\nfn=a\n1 1\n", "flat.out"), status=2).stderr


def test_derived_events():
    path = write("event: Both = Dr + 2 * Dw : accesses\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"
                 "fn=a\n1 1000 300 100 1 20 30 1 2 4 90 4 10 1\n")
    assert report(path)["derived"] == {
        "Both": 500, "L1m": 51, "LLm": 7, "Bm": 5, "CEst": 1000 + 510 + 700 + 50,
        "I1rate": 1 / 1000, "D1rate": 50 / 400, "LLrate": 7 / 1400, "Brate": 5 / 100}


CYCLE = """events: Ir
fl=(1) a.c
fn=(1) main
1 10
cfn=(2) even
calls=1 10
+1 1000
fn=(2)
10 300
cfn=(3) odd
calls=5 20
* 3000
fn=(3)
0x14 200
cfn=(2)
calls=4 10
-0 2000
cfn=(4) leaf
calls=5 30
+1 500
fl=(2) b.c
fn=(4)
30 500
"""


def test_a_cycle_costs_no_more_than_all_its_members():
    result = report(write(CYCLE))
    assert costs(result, "inclusive") == {"main": 1010, "even": 1000, "odd": 1000, "leaf": 500}
    assert [entry["name"] for entry in result["functions"] if entry.get("upper_bound")] == ["even", "odd"]
    assert {entry["line"]: entry["inclusive"]["Ir"] for entry in result["lines"]} == {
        1: 10, 2: 1000, 10: 1000, 20: 1000, 21: 500, 30: 500}
    assert not result["has_paths"]
    for options in (["--format=folded"], ["--format=json", "--focus=odd"]):
        assert "call paths, which are unavailable" in annotate(*options, "test.out", status=2).stderr


def test_a_cycle_without_levels_is_an_upper_bound_beside_one_with_levels():
    result = report(write(CYCLE + "cfn=leaf'2\ncalls=1 30\n30 0\n"))
    assert [entry["name"] for entry in result["functions"] if entry.get("upper_bound")] == ["even", "odd"]


def test_a_line_that_calls_from_several_functions_is_an_upper_bound():
    """As in a template that calls its next instance."""
    result = report(write("events: Ir\nfl=a.h\nfn=main\n1 900\ncfn=f<2>\ncalls=1 5\n2 30\n"
                          "fn=f<2>\n5 10\ncfn=f<1>\ncalls=1 5\n5 20\nfn=f<1>\n5 10\ncfn=f<0>\ncalls=1 9\n5 10\n"
                          "fn=f<0>\n9 10\n"))
    assert [entry["line"] for entry in result["lines"] if entry.get("upper_bound")] == [5]


def test_all_that_the_grammar_allows():
    result = report(write("time_unit2: ns\nevent: All = Both + Ir\nevent: Both = Ir + 0x2 Dr\nevents: Ir Dr\n"
                          "fn=(0x1) a\n0x1 0x10 1\ncfn=(2) b\ncalls= 0x20 1\n1 3\nfn=(0x2)\n1 3\n"))
    assert costs(result, "inclusive") == {"a": 19, "b": 3} and function(result, "b")["calls"] == 32
    assert result["derived"] == {"Both": 21, "All": 40}


def test_a_cut_file_of_another_producer_is_noticed():
    whole = "cmd: ./a\nevents: Ir\nfl=a.c\nfn=a\n1 100\n2 200\nsummary: 300\n"
    assert annotate("--format=json", write(whole)).stderr == ""
    for length in (whole.index("2 200"), whole.index("2 200") + 4):
        assert "may be incomplete" in annotate("--format=json", write(whole[:length])).stderr
    written = annotate("--format=ctrace", write(whole)).stdout
    assert "is incomplete" in annotate(write(written[:written.index("2 200")]), status=2).stderr


def test_negative_and_relative_costs():
    body = "events: Time Memory\nfl=a.php\nfn=a\n1 10 500\n2 +5 -100\n"
    result = annotate("--format=json", write(body))
    assert json.loads(result.stdout)["totals"] == {"Time": 25, "Memory": 900} and "relative" in result.stderr
    result = annotate("--format=json", write("creator: xdebug 3\n" + body.replace("+5", "5")))
    assert json.loads(result.stdout)["totals"] == {"Time": 15, "Memory": 500} and "negative costs" in result.stderr


RECURSIVE = """
volatile long sink;
void odd(int n);
void even(int n) { for (int i = 0; i < 1000; i++) sink++; if (n) odd(n - 1); }
void odd(int n) { for (int i = 0; i < 3000; i++) sink++; if (n) even(n - 1); }
int main(void) { even(20); return 0; }
"""


def reference_costs(command, profile):
    """The self cost of the program's functions, as Valgrind's own script sums it over recursion levels."""
    found = {}
    for line in run(command, "--threshold=0" if command == "cg_annotate" else "--threshold=100", "--auto=no",
                    "--show=Ir", profile).stdout.splitlines():
        if match := re.match(r" *([\d,]+) .*program\.c:(\w+)", line):
            found[match[2]] = found.get(match[2], 0) + int(match[1].replace(",", ""))
    assert sorted(found) == ["even", "main", "odd"]
    return found


@pytest.mark.parametrize("options", [[], ["--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes",
                                          "--combine-dumps=yes", "--dump-before=main"]], ids=["plain", "rich"])
def test_callgrind_output(options):
    program = compile_text(RECURSIVE, "-O0")
    expected = reference_costs("callgrind_annotate", callgrind(program, output="plain.out").profile)
    profile = callgrind(*options, program).profile
    annotate("--format=ctrace", "-o", "again.out", profile)
    for result in (report(profile), report("again.out")):
        assert result["totals"] == totals(profile)
        assert {name: function(result, name)["self"]["Ir"] for name in expected} == expected
        assert function(result, "even")["inclusive"]["Ir"] == expected["even"] + expected["odd"]
        assert function(result, "main")["inclusive"]["Ir"] == sum(expected.values())
        assert [function(result, name)["calls"] for name in ("even", "odd")] == [11, 10]
        assert max(costs(result, "inclusive").values()) <= result["totals"]["Ir"]


def test_cachegrind_output():
    valgrind("cachegrind", "--cachegrind-out-file=cachegrind.out", compile_text(RECURSIVE, "-O0"))
    result = report("cachegrind.out")
    summary = re.search(r"^summary: (.*)", Path("cachegrind.out").read_text(), re.MULTILINE)[1]
    assert list(result["totals"].values()) == [int(count) for count in summary.split()]
    expected = reference_costs("cg_annotate", "cachegrind.out")
    assert {name: function(result, name)["self"]["Ir"] for name in expected} == expected


@pytest.mark.heavy
def test_many_inputs_need_memory_for_the_result_only():
    made = MadeProfile(0, size=2000)
    path = made.write()

    def small_heap():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    assert 1000 * path.stat().st_size > 4 * (32 << 20)
    result = json.loads(run(ANNOTATE, "--format=json", *[path] * 1000, preexec_fn=small_heap).stdout)
    assert result["totals"]["Ir"] == 1000 * made.total("Ir")
