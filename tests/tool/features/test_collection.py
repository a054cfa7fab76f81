"""When collection is on. A scenario of regions.c calls w1 to w5, and the profile shows which were collected."""

import re

import pytest
from tool.compat_support import EDGE, REGIONS, assert_same_dumps, collected, heavy, profile, profile_with_both, program
from support import compile_text, folded, report, valgrind

pytestmark = pytest.mark.every_valgrind

TOGGLE, INSIDE = "--toggle-collect=region*", "--collect-in=region*"


@pytest.mark.parametrize("options, scenario, expected", [
    ([], "plain", "45"),
    ([TOGGLE], "twice", "13"),
    ([TOGGLE], "nested", "13"),
    heavy([TOGGLE], "recursive", "123"),
    ([TOGGLE], "longjmp", "1"),
    ([TOGGLE], "signal", "13"),
    heavy([TOGGLE], "signal-longjmp", "13"),
    heavy([TOGGLE], "pause", "13"),
    heavy([TOGGLE], "exit", "1"),
    heavy([TOGGLE, "--collect-atstart=yes"], "twice", "25"),
    heavy(["--collect-atstart=yes", TOGGLE], "twice", "13"),
    heavy([TOGGLE, "--toggle-collect=r?gion"], "twice", "13"),
    (["--collect-atstart=no"], "pause", "2"),
    heavy(["--collect-atstart=no"], "signal-toggle", "4"),
    heavy(["--collect-atstart=no"], "toggle-signal", "135"),
    heavy([], "toggle-signal", "2"),
    (["--instr-atstart=no"], "instrumentation", "13"),
    heavy(["--instr-atstart=no", "--collect-atstart=no"], "instrumentation", ""),
])
def test_same_as_callgrind(options, scenario, expected):
    ours, theirs = profile_with_both(*options, program(REGIONS), scenario)
    assert collected(ours.part) == collected(theirs.part) == expected
    assert_same_dumps(ours, theirs, edges=2)


@pytest.mark.parametrize("scenario", ["twice", heavy("nested"), heavy("recursive"), heavy("signal")])
def test_functions_as_edges_give_exactly_callgrinds_count(scenario):
    ours, theirs = profile_with_both(TOGGLE, program(REGIONS), scenario)
    assert ours.part.total == theirs.part.total > 0


@pytest.mark.parametrize("scenario, missed", [("plain", {"_Exit"}), heavy("signal", {"_Exit", "__restore_rt"})])
def test_whole_run_is_callgrinds_count_and_the_blocks_that_never_end(scenario, missed):
    command = [program(REGIONS), scenario]
    ours, theirs = (each.part for each in profile_with_both(*command))
    lackey = valgrind("lackey", "--vex-guest-chase=no", *command).stderr
    assert ours.total == int(re.search(r"guest instrs: +([\d,]+)", lackey)[1].replace(",", ""))
    surplus = ours.self_cost - theirs.self_cost
    assert ours.total - theirs.total == sum(surplus[name] for name in missed) <= EDGE


@pytest.mark.parametrize("options, scenario, expected", [
    ([INSIDE], "twice", "13"),
    ([INSIDE], "nested", "123"),
    heavy([INSIDE], "recursive", "123"),
    heavy([INSIDE], "longjmp", "1"),
    heavy([INSIDE], "signal", "13"),
    heavy([INSIDE], "signal-longjmp", "13"),
    heavy([INSIDE], "pause", "13"),
    ([INSIDE], "threads", "12"),
    ([INSIDE], "in-coroutine", "13"),
    ([INSIDE], "around-coroutine", "123"),
    ([INSIDE, "--instr-atstart=no"], "late", "2"),
    heavy([INSIDE, "--toggle-collect=w2"], "nested", "13"),
    heavy([INSIDE, "--separate-callers=2", "--cache-sim=yes", "--separate-callers0=w?"], "threads", "12"),
    heavy([TOGGLE], "threads", ""),
    heavy([TOGGLE], "in-coroutine", "13"),
    heavy([TOGGLE], "around-coroutine", "123"),
    ([TOGGLE, "--instr-atstart=no"], "late", "2"),
    (["--toggle-collect=handler"], "signal", "2"),
    heavy(["--toggle-collect=region", "--fn-skip=region"], "twice", "13"),
    (["--instr-atstart=no"], "cachegrind", "2"),
])
def test_by_construction(options, scenario, expected):
    assert collected(profile(*options, program(REGIONS), scenario).part) == expected


def test_region_keeps_its_path():
    run = profile("--collect-in=region_inner", program(REGIONS), "nested")
    assert {path.split(";main;")[1] for path in folded(run.folder / "out")} == {
        "region;nest;region_inner", "region;nest;region_inner;w2"}


@pytest.mark.heavy
def test_exception_leaves_the_region():
    source = """
        static volatile long sink;
        extern "C" {
        __attribute__((noipa)) void w1() { sink++; }
        __attribute__((noipa)) void w2() { sink++; }
        __attribute__((noipa)) void w3() { sink++; }
        struct Guard { ~Guard() { w2(); } };
        __attribute__((noipa)) void fail() { throw 1; }
        __attribute__((noipa)) void region() { Guard guard; w1(); fail(); }
        }
        int main() { try { region(); } catch (int) { w3(); } }"""
    assert collected(profile(TOGGLE, compile_text(source, "-O2", "-static", name="throw.cc")).part) == "12"


@pytest.mark.parametrize("option, scenario, expected", [
    (INSIDE, "fork", ["", "5"]),
    (INSIDE, "exec", ["", "", "45"]),
    heavy(INSIDE, "exec-outside", ["", "", "1"]),
    heavy(TOGGLE, "exec", ["", "", ""]),
])
def test_child_processes(option, scenario, expected):
    run = profile(option, "--trace-children=yes", program(REGIONS), scenario, name="out.%p")
    assert sorted(map(collected, run.parts)) == expected
    assert run.warnings == []


def test_nested_toggle_warns():
    assert profile("-q", TOGGLE, program(REGIONS), "nested").warnings == [
        "--toggle-collect matches both region and, inside it, region_inner, which switches collection off; "
        "--collect-in would count both"]
    assert profile(TOGGLE, program(REGIONS), "recursive").warnings == []


def test_collect_in_takes_a_name_without_its_parameters():
    source = """
        #define FRAME __attribute__((noipa))
        namespace league {
        FRAME auto rank(int (*)()) { struct Local { FRAME void later() {} }; return Local(); }
        FRAME void rank(long) {}
        FRAME void ranking() {}
        }
        int main() { league::rank(nullptr).later(), league::rank(1L), league::ranking(); }"""
    [path] = profile("--collect-in=league::rank", compile_text(source, "-static", name="rank.cc")).folder.iterdir()
    assert {entry["name"] for entry in report(path)["functions"] if entry["self"]["Ir"]} == {
        "league::rank(int (*)())", "league::rank(long)"}


def test_unmatched_patterns_warn_with_the_nearest_names():
    source = """
        namespace league { __attribute__((noipa)) int rank(int *list) { return *list; } }
        __attribute__((noipa)) int frankly(int n) { return n; }
        __attribute__((noipa)) int tabulate(int n) { return n; }
        int main() { int n = 0; return league::rank(&n) + frankly(n) + tabulate(n); }"""
    run = profile("-q", "--toggle-collect=rank", "--dump-after=tabluate*", "--fn-skip=zzzzzz", "--zero-before=main",
                  compile_text(source, "-static", name="rank.cc"))
    near = "matched no function that ran. A pattern must match the whole name; the nearest are:"
    assert run.warnings == [
        f"--toggle-collect=rank {near}", "    league::rank(int*)", "    frankly(int)",
        f"--dump-after=tabluate* {near}", "    tabulate(int)",
        "--fn-skip=zzzzzz matched no function that ran. One that is inlined, or has no symbol, cannot match"]


@pytest.mark.heavy
def test_pattern_without_instrumentation_says_so():
    assert profile(INSIDE, "--instr-atstart=no", program(REGIONS), "twice").warnings == [
        f"{INSIDE} matched no function that ran: instrumentation was never on"]


@pytest.mark.heavy
@pytest.mark.parametrize("pattern", ["realpath@@GLIBC_*", "(below main)"])
def test_callgrinds_names_match(pattern):
    ours, theirs = profile_with_both(f"--toggle-collect={pattern}", program(REGIONS, "-Wl,-z,now"), "versioned")
    assert ours.part.total == theirs.part.total > 0
    assert not any("matched no" in warning for warning in ours.warnings)
