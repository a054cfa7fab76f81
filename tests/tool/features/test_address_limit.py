"""The addresses that ctrace reserves do not get in the way of a limit on the address space."""

from pathlib import Path

import pytest

from support import CTRACE, compile_program, ctrace, function, report, run

pytestmark = pytest.mark.every_valgrind
EXPECTED = "300/400 300/400 256/400 yes no yes "


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("address_limit.c"), "-O0", "-pthread")


def test_a_program_that_limits_itself(program):
    result = ctrace(program)
    assert result.stdout == run(program).stdout == EXPECTED
    assert function(report(result.profile), "allocate")["calls"] == 3


def test_an_unprofiled_program_inherits_the_limit(program):
    assert ctrace(program, "sh", "-c", "ulimit -v").stdout == f"{EXPECTED}{256 << 10}\n"


def test_a_profiled_program_starts_under_the_limit(program):
    assert ctrace("--trace-children=yes", program, "echo", "ran").stdout == f"{EXPECTED}ran\n"


def under_limit(megabytes, **options):
    return run("prlimit", f"--as={megabytes << 20}", CTRACE, "--ctrace-out-file=profile", "echo", "ran", **options)


def test_a_limit_of_one_gigabyte_from_outside():
    assert under_limit(1024).stdout == "ran\n"


def test_a_limit_that_is_too_low_is_named():
    assert "ulimit -v" in under_limit(400, status=1).stderr
