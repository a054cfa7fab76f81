"""The note on idle OpenMP threads. What passive waiting saves is the spinning, measured without the note's rule."""

import re

import pytest

from support import annotate, compile_text, ctrace, totals

SOURCE = """
volatile long sink;
int main(void)
{
    for (int round = 0; round < 20; round++) {
#pragma omp parallel for schedule(runtime)
        for (long i = 0; i < 1000; i++)
            sink = i;
    }
}
"""


def record(program, **variables):
    """The total, and the share that the note gives or None."""
    profile = ctrace(program, env={"OMP_NUM_THREADS": 2, "OMP_SCHEDULE": "static", **variables}).profile
    note = re.search(r"([\d.]+)% of the run looks like idle OpenMP threads spinning\. "
                     r"Record with OMP_WAIT_POLICY=passive", " ".join(annotate(profile).stdout.split()))
    return totals(profile)["Ir"], note and float(note[1])


@pytest.fixture
def program():
    return compile_text(SOURCE, "-fopenmp")


def test_spinning_is_pointed_out(program):
    """The count of spins is set, since its default depends on the number of CPUs."""
    (total, share), (useful, no_note) = record(program, GOMP_SPINCOUNT=2000), record(program, OMP_WAIT_POLICY="passive")
    assert no_note is None
    assert share == pytest.approx(100 * (1 - useful / total), abs=3)


def test_short_spins_of_many_threads_are_pointed_out(program):
    assert record(program, OMP_NUM_THREADS=16, GOMP_SPINCOUNT=100)[1] > 10


def test_handing_out_work_is_no_spinning(program):
    assert record(program, OMP_WAIT_POLICY="passive", OMP_SCHEDULE="dynamic", OMP_NUM_THREADS=16)[1] is None
