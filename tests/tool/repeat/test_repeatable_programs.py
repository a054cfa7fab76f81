"""Real and random programs give the same folded stacks in every repeatable run. perf/repeatable runs more."""

import os

import pytest

from cases import random_programs
from cases.known_tree import native
from support import annotate, folded
from tool.repeat import subjects
from tool.repeat.repeat_support import outside_notes, repeatably

pytestmark = pytest.mark.heavy


def on_one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@pytest.mark.parametrize("subject", [*subjects.SUBJECTS, subjects.go], ids=lambda subject: subject.__name__)
def test_same_stacks(subject):
    command, is_valid = subject(1)
    stacks = []
    for options, prepare in ([], None), ([], on_one_cpu), (["--fair-sched=yes"], None):
        result = repeatably(*options, *command, text=False, preexec_fn=prepare)
        assert is_valid(result.stdout)
        stacks.append(folded(result.profile))
    assert stacks[0] == stacks[1] == stacks[2]
    assert outside_notes(result.profile) == {}
    annotate("--check", result.profile)


def test_trees_stay_right():
    faults = random_programs.faults(range(70, 80), native("gcc", "O2"), "--repeatable=yes")
    assert not faults, "\n".join(faults[:20])
