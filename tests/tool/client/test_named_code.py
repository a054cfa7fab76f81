"""Names for generated code, from requests and from the perf map."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from api_support import HERE, paths_from, paths_to, profile, program
from support import CTRACE, annotate, folded, function, report, run

pytestmark = pytest.mark.every_valgrind

UNNAMED = "<generated>"


def generated():
    return program("generated.c")


def costs(path, scenario):
    """The calls and instructions of what the scenario ran through `run`, without addresses in the names."""
    calls, instructions = (paths_from(path, scenario, show) for show in ("calls", "Ir"))
    prefix = f"{scenario};run;"
    return {re.sub(r"\+0x\w+", "", name[len(prefix):]): (count, instructions[name])
            for name, count in calls.items() if name.startswith(prefix)}


def with_map(*arguments, **options):
    result = profile(*arguments, **options)
    Path(result.stdout.strip()).unlink()
    return result


def test_an_address_used_again_keeps_its_costs_apart():
    path = profile(generated(), "named", "split", "open_frame").profile
    assert costs(path, "named") == {"first": (20, 60), "second": (100, 500), "third": (1000, 5000), UNNAMED: (9, 45)}
    assert costs(path, "split") == {UNNAMED: (110, 10 * 6 + 100 * 2), f"{UNNAMED};target": (100, 400)}
    assert paths_to(path, "leaf", "open_frame") == {"open_frame;named while open;leaf": 1, "open_frame;leaf": 1}


def test_naming_the_pieces_of_a_function_that_has_run():
    assert costs(profile(generated(), "pieces").profile, "pieces") == {
        UNNAMED: (111, 20 + 10 * 9 + 100 * 5), f"{UNNAMED};d": (10, 50), f"{UNNAMED};d;e": (10, 60),
        f"{UNNAMED};c": (100, 400), f"{UNNAMED};c;d": (100, 500), f"{UNNAMED};c;d;e": (100, 600)}


def test_a_name_goes_when_other_memory_is_moved_over_it():
    assert costs(profile(generated(), "moved_over").profile, "moved_over") == {"old": (1, 3), UNNAMED: (10, 50)}


def test_code_just_before_the_end_of_a_mapped_file():
    assert costs(profile(generated(), "at_end_of_file").profile, "at_end_of_file") == {UNNAMED: (2, 6)}


@pytest.mark.heavy
def test_patterns_match_given_names():
    assert report(profile("--collect-in=second", generated(), "named").profile)["totals"]["Ir"] == 500


def test_bad_ranges_and_names_are_refused():
    assert profile(generated(), "refused", warnings=True).stderr.count("ctrace: CTRACE_") == 7


def test_the_perf_map_is_read_as_it_is_written():
    result = with_map(generated(), "mapped", warnings=True)
    assert result.stderr.count("ctrace: ") == 1 and "such as: no entry" in result.stderr
    assert costs(result.profile, "mapped") == {
        "JS:*first file.js:1": (10, 30), "second": (100, 500), "late": (2000, 4000), "n" * 500: (1, 1),
        "through another descriptor": (5, 20), UNNAMED: (3, 18), "in the place of other code": (4, 8)}
    assert paths_to(result.profile, "leaf", "mapped") == {"mapped;leaf": 1}


@pytest.mark.heavy
def test_a_child_keeps_the_names_and_has_its_own_map():
    with_map(generated(), "forked")
    [child] = Path().glob("ctrace.out.*")
    annotate("--check", child)
    assert costs(child, "forked") == {"inherited": (1, 3), "child's": (2, 6)}


@pytest.mark.heavy
def test_what_an_earlier_process_left_is_ignored():
    path = with_map("--trace-children=yes", generated(), "stale").profile
    assert costs(path, "stale") == {UNNAMED: (1, 3), "fresh": (1, 2)}


@pytest.mark.heavy
def test_a_map_that_is_a_link_is_ignored():
    result = with_map(generated(), "linked", warnings=True)
    assert "which is a link" in result.stderr and costs(result.profile, "linked") == {UNNAMED: (10, 30)}


@pytest.mark.heavy
def test_a_map_of_another_user_is_ignored():
    """Giving a file away takes root, as installing the packages for these tests did."""
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    with subprocess.Popen([CTRACE, "-q", "--ctrace-out-file=out", generated(), "foreign"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        map_path = process.stdout.readline().strip()
        try:
            run(*as_root, "chown", "nobody", map_path)
            _, errors = process.communicate("\n", timeout=120)
        finally:
            run(*as_root, "rm", map_path)
    assert process.returncode == 0 and errors.count(f"ignoring {map_path}, which belongs to another user") == 1
    annotate("--check", "out")
    assert costs("out", "foreign") == {UNNAMED: (10, 30)}


@pytest.mark.heavy
def test_node_gets_its_javascript_names():
    """Baseline code from the first call, and no optimiser to inline it, make every call a native one."""
    path = profile("node", "--perf-basic-prof", "--always-sparkplug", "--no-opt", HERE / "hot.js").profile
    pid = re.search(r"^pid: (\d+)", path.read_text(errors="replace"), re.MULTILINE)[1]
    Path(f"/tmp/perf-{pid}.map").unlink()
    summary = report(path)
    names = [entry["name"] for entry in summary["functions"] if entry["calls"]]
    [inner], [outer] = ([name for name in names if f"{wanted} {HERE}/hot.js" in name]
                        for wanted in ("isPrime", "countPrimes"))
    assert function(summary, inner)["calls"] == 3000 and function(summary, outer)["calls"] == 1
    # Unfocused, the text of all of node's paths takes gigabytes.
    paths = folded(path, "--focus=*countPrimes*", show="calls")
    assert sum(count for frames, count in paths.items() if outer in frames and frames.endswith(inner)) == 3000
