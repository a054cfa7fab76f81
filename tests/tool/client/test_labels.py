"""Labels, sleep and --private."""

from collections import Counter
from pathlib import Path

import pytest
from api_support import paths_from, paths_to, profile, program, records
from support import annotate, folded, function, report

pytestmark = pytest.mark.every_valgrind

TREES = {
    "nested": {"nested;leaf": 6, "nested;GET /users;leaf": 4, "nested;GET /users;inner;leaf": 8,
               "nested;PUT /a b;leaf": 2, "nested;PUT /a b;inner;leaf": 4},
    "unwound": {"unwound;leaf": 1, "unwound;outer;leaf": 3, "unwound;outer;left_open;open;leaf": 3,
                "unwound;outer;calls_last;tail;leaf": 3, "unwound;outer;jumps_out;jumped;leaf": 3},
    "stacks": {"stacks;resume_task;scheduler;leaf": 2, "stacks;raising;leaf": 1},
    "interpreter": {"interpreter;leaf": 1, "interpreter;interpret;f;g;leaf": 2, "interpreter;interpret;f;leaf": 2,
                    "interpreter;interpret;f;resumed;leaf": 2, "interpreter;interpret;f;g;interpret;f;g;leaf": 2,
                    "interpreter;interpret;f;g;interpret;f;leaf": 2,
                    "interpreter;interpret;f;g;interpret;f;resumed;leaf": 2},
}


def labels(optimisation="-O2"):
    return program("labels.c", optimisation)


def assert_trees(path):
    for scenario, tree in TREES.items():
        assert paths_to(path, "leaf", scenario) == tree
    assert paths_to(path, "leaf", "task_body") == {"task_body;task;leaf": 3}
    assert paths_to(path, "leaf", "<signal SIGUSR1>") == {"<signal SIGUSR1>;on_signal;handling;leaf": 1}
    summary = report(path)
    calls = {name: function(summary, name)["calls"] for name in ("GET /users", "inner", "f", "g", "resumed", "task")}
    assert calls == {"GET /users": 4, "inner": 6, "f": 4, "g": 4, "resumed": 0, "task": 1}
    assert records(path, "note") == []


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_labels_are_frames_of_their_stack(optimisation):
    assert_trees(profile(labels(optimisation), *TREES).profile)


@pytest.mark.heavy
@pytest.mark.parametrize("option", ["--cache-sim=yes", "--timeline=yes", "--separate-callers=2", "--fn-skip=interpret",
                                    "--collect-in=*"])
def test_labels_under_other_options(option):
    assert_trees(profile(option, labels(), *TREES).profile)


@pytest.mark.parametrize("compiler_flag", ["-O0", pytest.param("-O2", marks=pytest.mark.heavy)])
def test_scopes_end_with_an_exception(compiler_flag):
    path = profile(program("scoped.cc", compiler_flag), warnings=True).profile
    assert paths_to(path, "leaf", "main") == {"main;outer;leaf": 3, "main;outer;trying;thrower;throwing;leaf": 3}


@pytest.mark.heavy
@pytest.mark.parametrize("limit", [100, 100000])
def test_deep_labels_fold_and_lose_no_call(limit):
    summary = report(profile(f"--max-contexts={limit}", labels(), "deep").profile)
    assert [function(summary, name)["calls"] for name in ("odd", "even", "leaf", "hook")] == [2500, 2500, 5001, 10000]


@pytest.mark.heavy
def test_labels_past_the_limit_share_a_frame():
    result = profile(labels(), "many", warnings=True)
    assert result.stderr.count("past 65536 distinct labels") == 1
    paths = paths_from(result.profile, "many")
    assert paths["many;<other labels>"] == 1000 and paths["many;label 0"] == 2
    assert sum(path.startswith("many;label ") for path in paths) == 65536


@pytest.mark.heavy
def test_pushing_without_end_is_refused():
    assert "is a pop missing?" in profile(labels(), "never_popped", warnings=True).stderr


def test_misuse_is_warned_of_and_changes_nothing():
    result = profile(labels(), "misuse", warnings=True)
    assert result.stderr.count("CTRACE_LABEL_POP at labels.c:") == 5
    for warning in ("no more of these", "the name at 0x0 cannot be read", "the name is empty", "already asleep",
                    "the file name at 0x10 cannot be read", "is in no frame", "is not asleep"):
        assert warning in result.stderr
    assert paths_to(result.profile, "leaf", "misuse") == {"misuse;leaf": 1}
    summary = report(result.profile)
    assert function(summary, "x" * 499)["calls"] == function(summary, "two\nlines \033[31m")["calls"] == 1
    assert "\033" not in annotate("--format=folded", result.profile).stdout


def test_labels_begin_with_instrumentation():
    path = profile("--instr-atstart=no", labels(), "late").profile
    assert paths_to(path, "leaf", "main") == {"main;late;in time;leaf": 1}


def test_private_keeps_run_time_text_out():
    text = profile(labels(), "secrets", "my-argument").profile.read_text()
    assert "hunter2" in text and "my-argument" in text and "constant payload" in text
    path = profile("--private=yes", "--timeline=yes", labels(), "secrets", "my-argument").profile
    assert not any(secret in Path(path).read_text() for secret in ("hunter", "my-argument", "constant payload"))
    assert paths_to(path, "leaf", "secrets") == {"secrets;constant;<private>;leaf": 1,
                                                 "secrets;constant;<private>;<private>;leaf": 1}
    assert [mark[3:] for mark in records(path, "mark")] == [[r"constant\x20mark", "-"], ["<private>", "-"]]


def test_sleep_outlasts_the_function_that_declares_it():
    path = profile("--timeline=yes", labels(), "sleeper").profile
    calls = {"<asleep>" in frames: count for frames, count in folded(path, show="calls").items()
             if frames.endswith(";main;sleeper;pool;leaf")}
    assert calls == {False: 4, True: 4000}
    assert function(report(path), "<asleep>")["calls"] == 4
    assert "declared themselves asleep" in annotate(path).stdout


@pytest.mark.parametrize("seed, option", [
    (1, "--timeline=yes"),
    *(pytest.param(*row, marks=pytest.mark.heavy)
      for row in [(2, "--timeline=no"), (3, "--cache-sim=yes"), (4, "--separate-recs=3"), (5, "--collect-in=walk")])])
def test_a_random_walk_has_the_paths_that_it_printed(seed, option):
    result = profile(option, program("random_labels.c", "-O0"), seed)
    paths = Counter()
    for path, count in folded(result.profile, show="calls").items():
        if path.endswith(";leaf"):
            paths["<asleep>;" * ("<asleep>" in path) + path[path.index("walk;"):]] += count
    assert len(paths) > 100 and paths == Counter(result.stdout.splitlines())


@pytest.mark.heavy
def test_a_random_walk_loses_no_call_to_folds():
    result = profile("--max-contexts=100", program("random_labels.c", "-O0"), 6)
    assert function(report(result.profile), "leaf")["calls"] == len(result.stdout.splitlines())
