"""Call traces. The expectations are in traces.c, which ends with status 1 at the first that fails."""

import pytest
from api_support import profile, program

pytestmark = pytest.mark.every_valgrind


def traces():
    return program("traces.c", "-O2", "-fcf-protection=none")


def test_a_trace_is_the_exact_stack():
    assert profile("--read-inline-info=yes", traces(), "exact", "untouched", "fault").stdout == "done\n"


def test_each_refusal_has_its_code():
    result = profile(traces(), "refused", warnings=True)
    assert result.stdout == "done\n" and result.stderr.count("ctrace: CTRACE_") == 11


@pytest.mark.parametrize("fairness", ["no", pytest.param("yes", marks=pytest.mark.heavy)])
def test_sampling_threads_that_are_busy_in_malloc(fairness):
    assert profile(f"--fair-sched={fairness}", traces(), "sampled").stdout == "done\n"
