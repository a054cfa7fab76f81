"""Random assembly gives its native result, whatever the engine has to do between its instructions."""

import re

import pytest

from support import annotate, ctrace, run
from tool.direct.direct_support import facts
from tool.direct.random_assembly import Style, build, first_difference

pytestmark = [pytest.mark.needs_cpu("avx2", "bmi2", "fma", "movbe"), pytest.mark.every_valgrind]
HEAVY = pytest.mark.heavy


def run_as_natively(program, *options, arguments=()):
    native = run(program, *arguments, text=False).stdout
    result = ctrace("-q", *options, program, *arguments, text=False)
    assert len(native) > 50_000
    assert first_difference(native, result.stdout) is None
    assert facts(result.profile, "engine") == ["direct"]
    annotate("--check", result.profile)
    return result


# The engine takes more liberties with the flags in a program that has no handler for faults.
@pytest.mark.parametrize("seeds, style", [
    pytest.param(range(0, 8), Style(), id="near"),
    pytest.param(range(8, 16), Style(is_far=True), id="far"),
    pytest.param(range(16, 24), Style(faults=False), id="no-handler"),
    pytest.param(range(100, 160), Style(rounds=30), id="many-near", marks=HEAVY),
    pytest.param(range(200, 260), Style(is_far=True, faults=False, rounds=30), id="many-far", marks=HEAVY),
    pytest.param(range(24, 32), Style(is_wide=True), id="avx512", marks=pytest.mark.needs_cpu("avx512bw", "avx512vl")),
])
def test_native_result(seeds, style):
    run_as_natively(build(seeds, style), "--self-check=yes")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("assembly"))
        return build(range(40, 46), Style(is_far=True))


@pytest.mark.parametrize("options", [
    "--instr-atstart=no", "--collect-atstart=no", "--timeline=yes", "--smc-check=all",
    *(pytest.param(options, marks=HEAVY) for options in [
        "--skip-plt=no", "--max-contexts=1000", "--separate-callers=2", "--toggle-collect=program4*_5", "--cpu=host",
        "--repeatable=yes", "--trace-calls=program4*_7"])])
def test_native_result_on_each_path_of_the_engine(program, options):
    run_as_natively(program, *options.split())


def test_native_result_without_symbols(program):
    run("strip", program, "-o", program.with_name("stripped"))
    run_as_natively(program.with_name("stripped"))


@pytest.mark.parametrize("is_wide", [False, pytest.param(True, marks=pytest.mark.needs_cpu("avx512bw", "avx512vl"))])
def test_native_result_among_signals_and_threads(is_wide):
    program = build(range(50, 54), Style(leaves_engine=False, faults=False, is_wide=is_wide, rounds=2000))
    result = run_as_natively(program, "--fair-sched=yes", arguments=["disturb"])
    ticks, turns = map(int, re.search(rb"(\d+) ticks, (\d+) turns", result.stderr).groups())
    assert ticks >= 20 and turns >= 5


def test_vex_could_not_give_that_result():
    """It rounds the x87 registers, which are in every snapshot. So the direct engine ran the programs above."""
    program = build([0], Style(leaves_engine=False, faults=False))
    on_vex = ctrace("--engine=vex", program, text=False).stdout
    assert "x87" in first_difference(run(program, text=False).stdout, on_vex)
