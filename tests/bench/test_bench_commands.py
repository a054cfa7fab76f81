"""ctrace_bench on named commands: what it counts, how it fails, and the folder that it leaves."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from bench.bench_support import HERE, assert_costs, assert_no_change, bench, by_name, copy_sources, costs
from support import BENCH, annotate, compile_program, ctrace, report, totals

ODD_NAME = "a/../b \"c\" [d] `e` |%s %41 \\ \x1b[2J\né <b>"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return compile_program(HERE / "jobs.c", "-static", output=tmp_path_factory.mktemp("jobs") / "jobs")


@pytest.fixture(autouse=True)
def jobs(built, in_empty_folder):
    shutil.copy(built, "jobs")


def is_alive(pid_file):
    return Path(f"/proc/{int(Path(pid_file).read_text())}").exists()


def test_each_command_is_counted_and_failures_are_named():
    result = bench("-o", "out", "--jobs=2", "small=./jobs spin 10000", f"{ODD_NAME}=./jobs spin 30000",
                   "exits=./jobs exit 3", "crashes=./jobs crash", "absent=./nothing", status=1)
    counts = costs("out")
    assert counts[ODD_NAME] - counts["small"] == 2 * 20000
    problems = {name: entry["problem"] for name, entry in by_name("out").items() if entry["failed"]}
    assert problems == {"exits": "exited with status 3", "crashes": "died of signal 6 (Aborted)",
                        "absent": "exited with status 127"}
    assert "FAILED: exits exited with status 3\n    | my last words\n" in result.stderr
    assert "\x1b" not in result.stderr + annotate("out").stdout and result.stdout == ""
    assert sorted(os.listdir(".")) == ["jobs", "out"]
    assert report("out", f"--benchmark={ODD_NAME}")["totals"] == {"Ir": counts[ODD_NAME]}
    annotate("--check", "out", "--benchmark=small")


def test_a_hang_is_stopped():
    Path("suite").write_text("[hangs]\ncommand = ./jobs hang pid\ntimeout = 0.2\n[fine]\ncommand = ./jobs\n")
    bench("-o", "out", "--suite=suite", "--jobs=1", status=1)
    assert by_name("out")["hangs"]["problem"] == "timed out after 0.2 s" and costs("out")["fine"]


def test_a_child_that_is_killed_does_not_pass_for_a_fast_one():
    os.mkfifo("pid")
    Path("script").write_text('./jobs variables pid &\ncat pid\nwait\n')
    assert "warning" not in bench("-o", "old", "--repeatable=no", "a=sh script").stderr
    Path("script").write_text("./jobs hang pid &\nread child <pid\nkill -9 $child\nwait\n")
    assert "a: a child process was killed" in bench("-o", "new", "--repeatable=no", "a=sh script").stderr
    result = annotate("--diff", "old", "new", "--fail-above=50%", status=2)
    assert "a child process died of SIGKILL only in the new run" in result.stderr


def test_counting_nothing_is_a_failure():
    result = bench("-o", "out", "--collect-in=absent", "--", "./jobs", status=1)
    assert by_name("out")["jobs"]["problem"] == "counted nothing" and "matched no function" in result.stderr


def test_regions():
    result = bench("-o", "out", f"all=./jobs regions '{ODD_NAME}'", "wrong=./jobs misuse", status=1)
    counts = costs("out")
    assert set(counts) == {"all/summed", f"all/{ODD_NAME}", "wrong/open"}
    assert_costs(counts["all/summed"], 2000)
    assert_costs(counts[f"all/{ODD_NAME}"], 10000)
    assert by_name("out")["all/summed"]["iterations"] == 30
    assert "wrong/open did not reach its CTRACE_BENCHMARK_END" in result.stderr

    later = annotate("--diff", "out", "out", f"--benchmark=all/{ODD_NAME}", "--fail-above=0").stdout
    assert "judged only" not in later and "dumped" not in later

    bench("-o", "one", "--filter=all/s*", "all=./jobs regions x", "other=./jobs crash")
    assert costs("one") == {"all/summed": counts["all/summed"]}


def test_single_calls_are_not_divided_by_the_iterations():
    Path("loop.c").write_text("""#include <ctrace.h>
        void step(void) {}
        int main(void) {
            CTRACE_BENCHMARK_BEGIN("steps");
            for (int i = 0; i < 30; i++) step();
            CTRACE_BENCHMARK_END(30);
        }""")
    bench("-o", "out", "--trace-calls=step", f"loop={compile_program('loop.c', '-O0', output='loop')}")
    text = annotate("out", "--benchmark=loop/steps", "--view=calls").stdout
    assert "step: 30 calls" in text and "those of 30 iterations" in text and "for each iteration" not in text


@pytest.mark.parametrize("options", [[], ["--separate-threads=yes"]])
def test_a_region_is_whole_across_dumps_and_threads(options):
    assert "warning" not in bench("-o", "out", *options, "a=./jobs halves").stderr
    entry = by_name("out")["a/halves"]
    assert entry["iterations"] == 100 and entry["totals"]["Ir"] == pytest.approx(40000, abs=200)


def test_a_child_named_gnuplot_counts():
    shutil.copy("jobs", "gnuplot")
    bench("-o", "out", "a=exec ./gnuplot spin 5000000")
    assert costs("out")["a"] > 10000000


def test_a_suite_takes_heap_events_and_single_calls():
    bench("-o", "out", "--collect-heap=yes", "--trace-calls=work", "a=./jobs halves")
    whole = "The heap's peak and leaks are not divided."
    assert whole in " ".join(annotate("out", "--show=PeakBytes").stdout.split()) and whole not in annotate("out").stdout
    text = " ".join(annotate("out", "--benchmark=a/halves").stdout.split())
    assert whole in text
    (gate,) = by_name("--diff", "out", "out", "--fail-above=median:work:0")["a/halves"]["gates"]
    assert (gate["function"], gate["figure"]) == ("work", "median") and gate["new"] == pytest.approx(2000000, abs=10)
    result = annotate("--diff", "out", "out", "--fail-above=median:work:0", "--exclude=malloc", status=2)
    assert "a limit on them takes no --exclude" in result.stderr


def test_a_limit_on_calls_judges_the_benchmarks_that_make_them():
    limit = "--fail-above=median:work:0"
    bench("-o", "old", "--trace-calls=work", "a=./jobs halves", "b=./jobs spin 1000")
    bench("-o", "new", "--trace-calls=work", "a=./jobs halves", "b=./jobs spin 900000")
    assert "b [no match]" in annotate("--diff", "old", "new", limit).stdout
    # Its other limits still hold.
    text = annotate("--diff", "old", "new", limit, "--fail-above=1%", status=1).stdout
    assert "b [FAILED]" in text and "b: The limit median:work:0 matches no function that ran." in text
    misspelt = "--diff", "old", "old", "--fail-above=median:wrok:0"
    assert "no function that matches 'wrok'" in annotate(*misspelt, status=2).stderr
    assert "median:wrok:0 has judged no benchmark" in annotate(*misspelt, "--fail-above=1%", status=2).stderr


def test_regions_leave_a_plain_profile_whole():
    assert totals(ctrace("./jobs", "regions", "x").profile)["Ir"] > 2 * 435000
    assert sorted(os.listdir(".")) == ["ctrace.out", "jobs"]


def test_the_environment_is_small_unless_asked():
    many = {f"EXTRA{number}": "x" * number for number in range(60)}
    bench("-o", "few", "a=./jobs")
    bench("-o", "many", "a=./jobs", env=many)
    assert_no_change("few", "many")
    bench("-o", "out", "--env=EXTRA1", "--env", "SET=a b", "a=./jobs variables chosen", env=many)
    bench("-o", "out", "--keep-env", "a=./jobs variables kept", env=many)
    chosen, kept = (set(Path(name).read_text().splitlines()) for name in ("chosen", "kept"))
    assert {"EXTRA1=x", "SET=a b"} <= chosen and "EXTRA2=xx" not in chosen and "EXTRA2=xx" in kept


@pytest.mark.heavy
def test_a_shell_and_its_children_add_up():
    bench("-o", "out", "one=./jobs spin 1000000 | ./jobs spin 1000000", "two=./jobs spin 1000000 | ./jobs spin 3000000")
    counts = costs("out")
    assert counts["one"] > 4000000 and counts["two"] - counts["one"] == pytest.approx(4000000, abs=2000)


@pytest.mark.heavy
def test_runs_are_repeatable_unless_asked():
    command = "a=perl -e 'srand; $x++ for 1 .. rand 100000'"
    for folder, options in {"a": [], "b": [], "c": ["--repeatable=no"], "d": ["--repeatable=no"]}.items():
        bench("-o", folder, *options, command)
    assert costs("a") == costs("b") and costs("c") != costs("d")


def test_each_benchmark_has_its_own_seed():
    def temporary_names(folder, *options):
        """mkstemp's first choices, since each benchmark runs in an empty folder."""
        suite = "".join(f"[{name}]\ncommand = ../../jobs random link\ndirectory = {name}\n" for name in "ab")
        for name in "ab":
            os.makedirs(f"{folder}/{name}")
        Path(folder, "suite").write_text(suite)
        bench("-o", "out", f"--suite={folder}/suite", *options)
        return [os.readlink(f"{folder}/{name}/link") for name in "ab"]

    first = temporary_names("first")
    assert first[0] != first[1] and temporary_names("again") == first
    assert len(set(temporary_names("seeded", "--seed=5"))) == 1


def test_the_length_of_the_set_up_does_not_move_the_turns_of_threads():
    bench("-o", "short", "a=./jobs rally 1000")
    bench("-o", "long", "a=./jobs rally 7654321")
    assert costs("short") == costs("long") and costs("short")["a/rally"] > 100000


def test_a_word_of_the_shell_starts_a_shell():
    bench("-o", "out", "a=exec ./jobs regions x")
    assert_costs(costs("out")["a/x"], 10000)


@pytest.mark.heavy
def test_a_failure_that_the_folder_may_explain_says_so():
    for side, folder in ("old", "a"), ("new", "a" * 100):
        source, _ = copy_sources(folder, "jobs.c", "spin.h")
        compile_program(source, "-static", output="jobs")
        bench("-o", side, "prints=./jobs file", "quiet=./jobs")
    notes = json.loads(annotate("--diff", "old", "new", "--fail-above=100", "--format=json", status=1).stdout)["notes"]
    assert [note.split(" whose")[0] for note in notes] == ["prints: The two sides were built in folders"]


def test_shards_share_out_the_benchmarks():
    commands = [f"b{number}=./jobs" for number in range(40)]
    shares = [bench("--list", f"--shard={shard}/3", *commands).stdout.split() for shard in (1, 2, 3)]
    assert sorted(sum(shares, [])) == sorted(f"b{number}" for number in range(40)) and all(shares)
    assert bench("--list", "--shard=2/3", "new=./jobs", *commands).stdout.replace("new\n", "").split() == shares[1]

    chosen = [share[0] for share in shares]
    for shard in (1, 2, 3):
        bench("-o", f"all/{shard}", f"--shard={shard}/3", *(f"--filter={name}" for name in chosen), *commands)
        shutil.copytree(f"all/{shard}", "merged", dirs_exist_ok=True)
    assert set(costs("all")) == set(costs("merged")) == set(costs("all/1", "all/2", "all/3")) == set(chosen)
    assert_no_change("all", "merged")


def test_only_an_earlier_result_is_replaced():
    bench("-o", "out", "first=./jobs")
    bench("-o", "out/", "second=./jobs")
    assert list(costs("out")) == ["second"] and len(list(Path("out").glob("*.ctrace"))) == 1
    Path("out/sources/notes.txt").write_text("mine")
    assert "sources/notes.txt in it is no part of an earlier result" in bench("-o", "out", "a=./jobs", status=2).stderr
    assert "jobs is not a folder" in bench("-o", "jobs", "a=./jobs", status=2).stderr
    assert "cannot be the current folder" in bench("-o", ".", "a=./jobs", status=2).stderr
    assert Path("out/sources/notes.txt").read_text() == "mine" and list(costs("out")) == ["second"]


def test_an_interrupted_run_leaves_nothing():
    os.mkdir("scratch")
    process = subprocess.Popen([BENCH, "-o", "out", "hangs=./jobs hang pid"], stderr=subprocess.DEVNULL,
                               env={**os.environ, "TMPDIR": "scratch"})
    try:
        while process.poll() is None and not (Path("pid").exists() and Path("pid").read_text()):
            time.sleep(0.02)
    finally:
        process.terminate()
    assert process.wait() == -signal.SIGTERM and not is_alive("pid")
    assert sorted(os.listdir(".")) == ["jobs", "pid", "scratch"] and os.listdir("scratch") == []


def test_a_folder_needs_neither_the_program_nor_its_source():
    source, _ = copy_sources("project", "jobs.c", "spin.h")
    compile_program(source, "-static", output="project/jobs")
    bench("-o", "out", "a=project/jobs spin 100000")
    bench("-o", "bare", "--sources=no", "a=project/jobs spin 100000")
    shutil.rmtree("project")
    os.rename("out", "moved")
    result = annotate("moved", "--benchmark=a", "--source=jobs.c")
    assert "spin(strtoul(value" in result.stdout and result.stderr == "" and not Path("bare/sources").exists()
    assert "spin [inlined]" in annotate("moved", "--benchmark=a").stdout


SUITE = """# Two sizes
[parse small]
command =\u00a0"./jobs spin 1000"
fail-above = 5%   # it is short

[parse [large]]
command = ../jobs spin \\
    2000
directory = inner
env = A=1 'B=2 3'

[* [large]]
fail_above = "Ir:7%"
options = --branch-sim=yes
"""


def test_a_suite_file():
    os.makedirs("project/inner")
    shutil.move("jobs", "project")
    Path("project/suite.ini").write_text(SUITE + "[pars]\ntimeout = 5\n")
    result = bench("-o", "out", "--suite", "project/suite.ini")
    assert "suite.ini:15: [pars] has nothing to run, and matches no benchmark" in result.stderr
    entries = by_name("--diff", "out", "out", "--fail-above=1%")
    assert {name: [gate["limit"] for gate in entry["gates"]] for name, entry in entries.items()} == {
        "parse small": ["5%"], "parse [large]": ["7%"]}
    assert "Bc" in entries["parse [large]"]["totals"] and "Bc" not in entries["parse small"]["totals"]


def test_a_later_section_replaces_only_the_limits_on_its_own_events():
    Path("suite").write_text("[*]\nfail-above = Ir:1% 500 Bc:0\noptions = --branch-sim=yes\n"
                             "[a]\ncommand = ./jobs\nfail-above = 5% 9000\n")
    bench("-o", "out", "--suite=suite")
    gates = by_name("--diff", "out", "out")["a"]["gates"]
    assert [(gate["event"], gate["limit"]) for gate in gates] == [("Bc", "0"), ("Ir", "5%"), ("Ir", "9000")]


def test_a_region_cannot_have_options_of_its_own():
    Path("suite").write_text("[a]\ncommand = ./jobs regions x\n[a/x]\noptions = --branch-sim=yes\n"
                             "[a/*]\nfail-above = 1%\n")
    warnings = [line for line in bench("-o", "out", "--suite=suite").stderr.splitlines() if "warning" in line]
    assert len(warnings) == 1 and "suite:3: [a/x] matches only regions" in warnings[0]


@pytest.mark.parametrize("section, name", [("*", "set"), ("unit/*", "set"), ("unit/s*", "unset")])
def test_a_section_for_all_cases_also_applies_when_they_are_listed(section, name):
    Path("cases").write_text('#!/bin/sh\necho "${NAME:-unset}: bench"\n')
    Path("cases").chmod(0o755)
    Path("suite").write_text(f"[{section}]\nenv = NAME=set\n[unit]\ncriterion = cases\n")
    assert bench("--list", "--suite=suite").stdout == f"unit/{name}\n"


def test_a_continued_line_keeps_its_words_apart():
    Path("suite").write_text("[a]\ncommand = ./jobs variables seen\nenv = A=1\\\n  B=2 \\\n  # C=3 \\\n  D=4\n")
    bench("-o", "out", "--suite=suite")
    assert {line for line in Path("seen").read_text().splitlines() if line[1:2] == "="} == {"A=1", "B=2", "D=4"}


@pytest.mark.parametrize("text", [
    "\ufeff" + SUITE, SUITE.replace("\n", "\r\n"), SUITE.replace("\n", "\r"), SUITE.replace("\n", " \t\n"),
    SUITE.replace("command =", "\tCommand="), "\n\n; a note\n" + SUITE.rstrip(),
], ids=["mark", "crlf", "cr", "spaces", "case", "blank"])
def test_a_suite_file_as_people_save_it(text):
    Path("suite").write_bytes(text.encode())
    assert bench("--list", "--suite=suite").stdout == "parse small\nparse [large]\n"


@pytest.mark.parametrize("text, message", [
    ("command = x\n", "suite:1: command needs a [NAME] above it"),
    ("[a]\ncomand = x\n", "suite:2: comand is no key; choose one of command"),
    ("[a]\ncommand: x\n", "suite:2: expected [NAME], KEY = VALUE"),
    ("[a]\ncommand = 'x\n", "suite:2: command has no value, or a quote that is not closed"),
    ("[a]\ncommand = x\ncommand = y\n", "suite:3: command is the second thing to run in [a]"),
    ("[a]\ncommand = x\n[a]\ncommand = y\n", "suite:3: the name 'a' is used twice"),
    ("[a]\ncommand = x\nfail-above = 1,5%\n", "suite:3: fail-above takes a percentage or a count"),
    ("[a]\ncommand = x\ntimeout = 1m\n", "suite:3: timeout takes a number of seconds"),
    ("[a]\n[b]\ncommand = x\n", "suite:1: [a] is empty"),
    ("[a]\ncommand = x\n".encode("utf-16").decode("latin-1"), "save it as UTF-8"),
    ("# nothing\n", "suite has no [NAME] section"),
])
def test_a_bad_suite_file(text, message):
    Path("suite").write_bytes(text.encode("latin-1"))
    assert message in bench("-o", "out", "--suite=suite", status=2).stderr and not Path("out").exists()


@pytest.mark.parametrize("arguments, message", [
    (["-o", "out"], "nothing to run"), (["a=./jobs"], "name a folder for the results"),
    (["-o", "out", "./jobs"], "is not NAME=COMMAND"), (["-o", "out", "./jobs --size=1"], "is not NAME=COMMAND"),
    (["-o", "out", "a=./jobs", "--shard=0/2"], "--shard takes K/N"), (["-o", "out", "a=./jobs", "-j0"], "--jobs takes"),
    (["-o", "out", "a=./jobs", "--filter=b*"], "--filter=b* matches no benchmark"),
    (["-o", "out", "a=./jobs", "--timout=5"], "Unknown option: --timout=5"),
    (["-o", "out", "a=./jobs", "--ctrace-out-file=x"], "which ctrace_bench sets itself"),
    (["-o", "out", "a=./jobs", "--log-fd=2"], "which ctrace_bench sets itself"),
    (["-o", "out", "a=./jobs", "--dump-after=main"], "cannot be --dump-after, since a benchmark is recorded in one"),
    (["-o", "out", "a=./jobs", "--fail-above=1%"], "--fail-above=1% needs --against"),
    (["-o", "out", "a=./jobs", "--against=HEAD"], "--against and --build need each other"),
    (["-o", "out", "--google-benchmark=absent"], "there is no absent in"),
    (["-o", "out", "--criterion=jobs"], "jobs has no benchmarks"),
    (["-o", "out", "--ctest=."], "no CTestTestfile.cmake"),
])
def test_bad_arguments(arguments, message):
    assert message in bench(*arguments, status=2).stderr and os.listdir(".") == ["jobs"]
