"""ctrace_bench on Google Benchmark, Criterion and CTest. Each case's cost is known by construction."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest

from bench.bench_support import (assert_costs, assert_fails_alone, assert_no_change, bench, by_name, copy_sources,
                                 costs, edit)
from support import BUILD, INCLUDE, annotate, compile_program, function, report, run

pytestmark = pytest.mark.heavy

ELSEWHERE = "a much longer/path for the second build"


def build_google(folder, slowed=False):
    source, _ = copy_sources(folder, "google_cases.cc", "spin.h")
    if slowed:
        edit(source, "#include <thread>\n", "#include <thread>\n// Every line below this one has moved.\n")
        edit(source, "        spin(600);\n", "        spin(600);\n        spin(77);\n")
    return compile_program(source, "-O2", "-lbenchmark", output=f"{folder}/cases")


def test_google_benchmark():
    result = bench("-o", "old", f"--google-benchmark={build_google('a')}", status=1)
    counts = costs("old")
    listed = run("a/cases", "--benchmark_list_tests").stdout.splitlines()[1:]
    assert sorted(counts) == sorted(listed) and len(listed) == 11
    assert "broken_error reported an error: no input" in result.stderr and "broken_crash died" in result.stderr
    for name in set(counts) - {"broken_error", "broken_crash", "other_thread"}:
        assert_costs(counts[name], 2000)
    assert_costs(function(report("old", "--benchmark=other_thread"), "worker")["inclusive"]["Ir"], 2000)
    assert {by_name("old")[name]["iterations"] for name in ("many/iterations:50", "batched")} == {50, 10}

    some = ["--filter=p*", "--filter=other_thread"]
    bench("-o", "same", *some, f"--google-benchmark={shutil.copy('a/cases', 'a/a much longer name')}")
    assert costs("same") == {name: counts[name] for name in ("plain", "paused", "other_thread")}
    bench("-o", "new", *some, f"--google-benchmark={build_google(ELSEWHERE, slowed=True)}")
    bench("-o", "old", *some, "--google-benchmark=a/cases")
    assert_fails_alone("old", "new", "paused", f"{ELSEWHERE}/google_cases.cc", "spin(77);")
    assert by_name("--diff", "old", "new")["plain"]["totals"]["Ir"]["change"] == 0


@pytest.fixture(scope="module")
def criterion_libraries():
    """Builds Debian's Criterion, without a network. That takes most of a minute, so it stays under build/."""
    project = BUILD / "criterion"
    (project / "src").mkdir(parents=True, exist_ok=True)
    with open(project / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (project / "src/lib.rs").exists():
            (project / "src/lib.rs").touch()
        (project / "Cargo.toml").write_text(
            '[package]\nname = "cases"\nversion = "0.1.0"\n[workspace]\n[profile.dev]\ndebug = false\n'
            '[dependencies]\ncriterion = { version = "*", default-features = false }\n')
        run("cargo", "build", "--offline", "--config", 'source.crates-io.replace-with="debian"', "--config",
            'source.debian.directory="/usr/share/cargo/registry"', "--target-dir=target", cwd=project, timeout=1500)
    return project / "target/debug/deps"


def build_criterion(libraries, folder, slowed=False):
    (source,) = copy_sources(folder, "criterion_cases.rs")
    if slowed:
        edit(source, "// slow here", "spin(77);")
    newest = max(libraries.glob("libcriterion-*.rlib"), key=os.path.getmtime)
    run("rustc", "--edition=2018", "-O", "-g", f"-Ldependency={libraries}", f"--extern=criterion={newest}", source,
        "-o", f"{folder}/cases-0123abcd")
    Path(f"{folder}/cases-0123abcd.d").touch()
    return f"--criterion='{folder}'/cases-*"


def test_criterion(criterion_libraries):
    result = bench("-o", "old", build_criterion(criterion_libraries, "a"), status=1)
    counts = costs("old")
    assert "broken exited with status 101" in result.stderr and counts.pop("broken") is None
    clock = counts.pop("clock")
    long = "long " * 20 + "..."
    assert f"{long} #2 cannot be run alone" in result.stderr and counts.pop(f"{long} #2") is None
    assert sorted(counts) == ["batched", "custom", "first call", "group/a+b [c]/1000", long, "plain", "plain too"]
    for count in counts.values():
        assert_costs(count, 2000)
    assert function(report("old", "--benchmark=clock"), "clock_gettime")["calls"] == 1 and clock < 2300
    assert sorted(os.listdir(".")) == ["a", "old"] and "may not repeat" not in annotate("old").stdout

    bench("-o", "new", "--filter=plain*", "--filter=batched", build_criterion(criterion_libraries, ELSEWHERE, True))
    entries = by_name("--diff", "old", "new")
    assert entries["plain"]["totals"]["Ir"]["change"] == entries["batched"]["totals"]["Ir"]["change"] == 0
    assert_fails_alone("old", "new", "plain too", f"{ELSEWHERE}/criterion_cases.rs", "spin(77);")


PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(jobs C)
enable_testing()
add_executable(jobs jobs.c)
target_include_directories(jobs PRIVATE "{INCLUDE}")
target_compile_options(jobs PRIVATE -O1 -g)
file(WRITE ${{CMAKE_BINARY_DIR}}/shared.c "__attribute__((constructor)) void prepare(void) {{}}")
add_library(shared SHARED ${{CMAKE_BINARY_DIR}}/shared.c)
target_link_libraries(jobs -Wl,--no-as-needed shared)
add_test(NAME small COMMAND jobs spin 10000)
add_test(NAME "large one" COMMAND jobs spin 30000)
add_test(NAME slowed COMMAND jobs slowed)
"""

RULES = """
add_test(NAME uses COMMAND sh -c "test -f made && test $A = 1:2")
set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED file ENVIRONMENT A=1
                     ENVIRONMENT_MODIFICATION A=path_list_append:2)
add_test(NAME cleans COMMAND rm made)
set_tests_properties(cleans PROPERTIES FIXTURES_CLEANUP file)
add_test(NAME makes COMMAND jobs variables made)
set_tests_properties(makes PROPERTIES FIXTURES_SETUP file)
add_test(NAME inner COMMAND jobs variables here WORKING_DIRECTORY CMakeFiles)
foreach(name fails expected printed unwanted skipped disabled)
    add_test(NAME ${name} COMMAND jobs exit 3)
endforeach()
set_tests_properties(expected PROPERTIES WILL_FAIL TRUE)
set_tests_properties(printed PROPERTIES PASS_REGULAR_EXPRESSION "last w.rds")
set_tests_properties(unwanted PROPERTIES PASS_REGULAR_EXPRESSION last FAIL_REGULAR_EXPRESSION words)
set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 3)
set_tests_properties(disabled PROPERTIES DISABLED TRUE)
"""


def build_cmake(folder, text):
    copy_sources(folder, "jobs.c", "spin.h")
    Path(folder, "CMakeLists.txt").write_text(text)
    run("cmake", "-S", folder, "-B", f"{folder}/build")
    run("cmake", "--build", f"{folder}/build")
    return f"--ctest={folder}/build"


def test_ctest():
    """The program finds its library through a path that holds the name of the build folder."""
    bench("-o", "old", build_cmake("a", PROJECT))
    counts = costs("old")
    assert counts["large one"] - counts["small"] == 40000
    small = report("old", "--benchmark=small")
    assert function(small, "prepare")["calls"] == 1 and "dl_main" not in {each["name"] for each in small["functions"]}
    bench("-o", "same", build_cmake(ELSEWHERE, PROJECT))
    assert_no_change("old", "same")

    edit(f"{ELSEWHERE}/jobs.c", "// slow here", "spin(7777);")
    run("cmake", "--build", f"{ELSEWHERE}/build", "--clean-first")
    bench("-o", "new", f"--ctest={ELSEWHERE}/build")
    assert_fails_alone("old", "new", "slowed", f"{ELSEWHERE}/jobs.c", "spin(7777);")
    assert "+ " in annotate("--diff", "old", "new", "--benchmark=slowed", "--source=jobs.c").stdout


def test_the_advice_for_a_test_that_prints_its_file():
    project = """
        cmake_minimum_required(VERSION 3.22)
        project(prints C)
        enable_testing()
        file(WRITE ${CMAKE_BINARY_DIR}/prints.c [[#include <stdio.h>
            int main(void) { for (const char *at = __FILE__; *at; at++) putchar(*at); }]])
        add_executable(prints ${CMAKE_BINARY_DIR}/prints.c)
        target_compile_options(prints PRIVATE -g FLAG)
        add_test(NAME prints COMMAND prints)
    """

    def record(flag):
        for side, folder in (("old", "a"), ("new", ELSEWHERE)):
            bench("-o", side, build_cmake(folder, project.replace("FLAG", flag)))

    record("")
    assert "-fmacro-prefix-map" in annotate("--diff", "old", "new", "--fail-above=0", status=1).stdout
    record('"-fmacro-prefix-map=${CMAKE_SOURCE_DIR}=."')
    assert_no_change("old", "new")


def test_ctest_rules_agree_with_ctest():
    option = build_cmake("a", PROJECT.split("add_test")[0] + RULES)
    bench("-o", "out", option, status=1)
    assert Path("a/build/CMakeFiles/here").exists() and not Path("a/build/made").exists()
    lines = [line.split(": ")[1].split() for line in run("ctest", cwd="a/build", status=8).stdout.splitlines()
             if " Test " in line and "#" in line]
    expected = {words[0]: "Passed" not in words for words in lines if words[0] not in ("skipped", "disabled")}
    assert {name: entry["failed"] for name, entry in by_name("out").items()} == expected and len(expected) == 8

    result = bench("-o", "out", "--filter=uses", option)
    assert list(costs("out")) == ["uses"] and "warning" not in result.stderr and not Path("a/build/made").exists()
