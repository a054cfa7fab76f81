"""Events other than Ir: against the real Callgrind, and on patterns whose counts are known by construction."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support import ROOT, annotate, callgrind, compile_program, ctrace, folded, totals

pytestmark = pytest.mark.every_valgrind

HERE = Path(__file__).parent
CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=1048576,8,64"]
COUNTS = ["--branch-sim=yes", "--collect-bus=yes", "--collect-systime=nsec"]
BY_ADDRESS = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
EXACT = {"Dr", "Dw", "Bc", "Bi", "Ge", "sysCount"}
TIMES = {"sysTime", "sysCpuTime"}


def build(tmp_path_factory, name, *flags):
    return compile_program(HERE / name, *flags, output=tmp_path_factory.mktemp("program") / "program")


@pytest.fixture(scope="module")
def instructions(tmp_path_factory):
    return build(tmp_path_factory, "instructions.S", "-nostdlib", "-static")


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    return build(tmp_path_factory, "regions.c", "-static")


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return build(tmp_path_factory, "busy.c")


@pytest.fixture(scope="module")
def pattern_costs(tmp_path_factory):
    """Gives, for some options, the self cost of an event in the one context whose path ends in a certain way."""
    program = build(tmp_path_factory, "patterns.c", "-static")
    profiles, paths = {}, {}

    def cost(option, event, ending):
        if option not in profiles:
            profiles[option] = ctrace(*CACHES, *COUNTS, option, program, output=f"{program}.{len(profiles)}").profile
        if (option, event) not in paths:
            paths[option, event] = folded(profiles[option], show=event)
        return sum(count for path, count in paths[option, event].items() if re.search(f";main;{ending}$", path))

    return cost


def read_body(profile):
    """Self costs by (function, address), and the counts of jumps by (function, kind, address, target)."""
    costs, jumps = defaultdict(Counter), defaultdict(Counter)
    lines = iter(Path(profile).read_text().splitlines())
    for line in lines:
        if line.startswith("events:"):
            events = line.split()[1:]
        elif line.startswith("fn="):
            function = line[3:]
        elif line.startswith("calls="):
            next(lines)
        elif line.startswith(("jump=", "jcnd=")):
            counts, target = line[5:].split()
            jumps[function, line[:4], next(lines).split()[0], target].update(
                dict(zip(("taken", "executed"), map(int, counts.split("/")))))
        elif line.startswith("0x"):
            address, *counts = line.split()
            costs[function, address].update({event: int(n) for event, n in zip(events, counts) if n != "0"})
    return costs, jumps


def assert_close(ours, theirs):
    """One miss may always differ, since Callgrind leaves out the block that ends the process."""
    assert list(ours) == list(theirs)
    for event in theirs.keys() - TIMES - {"Ir"}:
        share = 0 if event in EXACT else 0.1 if event in ("Bcm", "Bim") else 0.005
        allowed = max(share * theirs[event], 1 if share else 0)
        assert abs(ours[event] - theirs[event]) <= allowed, f"{event}: {ours} against {theirs}"


@pytest.mark.every_valgrind
def test_each_instruction_counts_as_in_callgrind(instructions):
    ours, theirs = (read_body(tool(*CACHES, *COUNTS, *BY_ADDRESS, instructions).profile)[0]
                    for tool in (ctrace, callgrind))

    def comparable(costs):
        # Callgrind leaves out the end of _start, and takes one of the two exits of `repe` the other way round.
        return {(function, address, event): count for (function, address), counts in costs.items()
                for event, count in counts.items()
                if function not in ("_start", "(below main)") and event not in TIMES
                and (event != "Bcm" or function == "memory")}

    assert len(comparable(theirs)) > 150
    assert comparable(ours) == comparable(theirs)


def test_jumps_are_callgrinds(instructions):
    ours, theirs = (read_body(tool("--collect-jumps=yes", *BY_ADDRESS, instructions).profile)[1]
                    for tool in (ctrace, callgrind))
    # Callgrind counts a branch's executions only in the blocks from which it was taken.
    assert {key: counts["taken"] for key, counts in ours.items()} == {
        key: counts["taken"] for key, counts in theirs.items()}
    conditional = sorted((counts["taken"], counts["executed"]) for (function, kind, *_), counts in ours.items()
                         if (function, kind) == ("branches", "jcnd"))
    # In order: jrcxz, jz, `loop` after a first round that Valgrind decides while translating, and both jnz.
    assert conditional == [(1, 1), (1, 30), (28, 29), (29, 30), (29, 30)]


@pytest.mark.every_valgrind
@pytest.mark.parametrize("options", [
    [*CACHES, *COUNTS],
    ["--simulate-cache=yes"],
    pytest.param(["--I1=2048,1,32", "--D1=6144,3,128", "--LL=49152,12,64"], marks=pytest.mark.heavy),
    pytest.param(["--I1=512,8,64", "--D1=1024,16,64", "--L2=65536,2,256"], marks=pytest.mark.heavy),
    pytest.param(["--D1=4096,2,64", "--LL=65536,4,64", "--simulate-wb=yes"], marks=pytest.mark.heavy),
    pytest.param(["--D1=4096,2,64", "--LL=65536,4,64", "--simulate-hwpref=yes"], marks=pytest.mark.heavy),
    pytest.param([*CACHES, "--cacheuse=yes"], marks=pytest.mark.heavy),
    ["--branch-sim=yes", "--collect-systime=yes"],
], ids=" ".join)
def test_whole_run_and_header(regions, options):
    ours, theirs = (tool(*options, regions).profile for tool in (ctrace, callgrind))
    assert_close(totals(ours), totals(theirs))
    header = re.compile(r"^(?:desc: .. cache|events?):.*", re.MULTILINE)
    assert header.findall(ours.read_text()) == header.findall(theirs.read_text())


@pytest.mark.parametrize("options", [[*CACHES, "--branch-sim=yes", "--collect-bus=yes"], ["--branch-sim=yes"]],
                         ids=["caches", "branches"])
def test_region_and_summary(regions, options):
    ours, theirs = (tool(*options, "--toggle-collect=measured", regions) for tool in (ctrace, callgrind))
    assert_close(totals(ours.profile), totals(theirs.profile))

    def layout(result):
        text = re.sub(r"^==\d+== ?", "", result.stderr, flags=re.MULTILINE)
        return re.sub(r"\d", "0", re.search(r"Events .*Mispred rate[^\n]*", text, re.DOTALL)[0]), re.findall(
            r"^(?:. +refs|Branches|.*miss rate):.*", text, re.MULTILINE)

    assert layout(ours) == layout(theirs)


def test_switching_instrumentation_empties_the_caches(regions):
    warm, cold = (totals(ctrace(*CACHES, "--toggle-collect=measured", regions, word).profile)["DLmw"]
                  for word in ("proceed", "restart"))
    # The region first writes 20,000 ints, which the run before it has left in the last level.
    assert cold - warm >= 20000 * 4 // 64


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    ["bzip2", "-c", "/usr/bin/make"],
    ["xz", "-T1", "-1", "-c", "/usr/bin/make"],
    ["sort", "--parallel=1", ROOT / "COPYING"],
    ["objdump", "-d", "/usr/bin/true"],
], ids=lambda command: command[0])
def test_real_programs(command):
    ours, theirs = (totals(tool(*CACHES, *COUNTS, *command, text=False).profile) for tool in (ctrace, callgrind))
    assert_close(ours, theirs)


@pytest.mark.heavy
@pytest.mark.parametrize("source, flags", [("long_blocks.c", []), ("regions.c", ["-m32"])], ids=["long-blocks", "x86"])
def test_unusual_code(source, flags):
    program = compile_program(HERE / source, *flags)
    assert_close(*(totals(tool(*CACHES, *COUNTS, "--collect-jumps=yes", program).profile)
                   for tool in (ctrace, callgrind)))


# `walk` also reads its return address, which misses only where the walk has pushed it out.
@pytest.mark.parametrize("pattern, reads, first_misses, last_misses", [
    ("fits_first_level", 2560 + 1, 256, 256),
    ("fits_last_level", 10240 + 1, 10240 + 1, 1024),
    ("fits_nowhere", 65536 + 1, 65536 + 1, 65536 + 1),
    ("spans_lines", 100 + 1, 100, 100),
])
def test_misses_by_context(pattern_costs, pattern, reads, first_misses, last_misses):
    found = [pattern_costs("--simulate-wb=no", event, f"{pattern};walk") for event in ("Dr", "D1mr", "DLmr")]
    assert found == [reads, first_misses, last_misses]


def test_conflicts_in_one_set(pattern_costs):
    # The return address may be in the same set.
    assert pattern_costs("--simulate-wb=no", "D1mr", "fills_one_set;walk") in (8, 9)
    assert pattern_costs("--simulate-wb=no", "D1mr", "overflows_one_set;walk") in (900, 901)
    assert pattern_costs("--simulate-wb=no", "DLmr", "overflows_one_set;walk") == 9


@pytest.mark.parametrize("function, expected", [
    ("dirties", {"Dr": 1, "Dw": 1000, "D1mw": 1000, "DLmw": 1000}),
    ("alternates_targets", {"Bi": 1000, "Bim": 1000, "Bc": 1000}),
    ("is_atomic", {"Ge": 1000, "Dr": 1000 + 1, "Dw": 1000}),
    ("masks_lanes", {"Dr": 4 + 1, "Dw": 4, "D1mr": 1, "D1mw": 1}),
])
def test_counts_by_construction(pattern_costs, function, expected):
    assert {event: pattern_costs("--simulate-wb=no", event, function) for event in expected} == expected


def test_system_calls_are_timed(pattern_costs):
    count, elapsed, cpu = (pattern_costs("--simulate-wb=no", event, "sleeps;.*")
                           for event in ("sysCount", "sysTime", "sysCpuTime"))
    assert count == 3
    assert 0 < cpu and elapsed - cpu > 50_000_000


def test_write_back(pattern_costs):
    # The thousand lines, and the one of the stack.
    assert pattern_costs("--simulate-wb=yes", "DLdmr", "pushes_out_dirty;walk") in range(1000, 1004)


@pytest.mark.parametrize("pattern", ["goes_up", "goes_down"])
def test_prefetch(pattern_costs, pattern):
    # The third line starts the stream, which runs five lines ahead.
    assert pattern_costs("--simulate-hwpref=yes", "DLmr", f"{pattern};walk") == 2 + 5


def test_cache_use_goes_to_the_loader(pattern_costs):
    def cost(event, pattern):
        return pattern_costs("--cacheuse=yes", event, f"{pattern};walk")

    # 100 lines read 8 times and wholly; 200 lines of which 4 bytes are read once.
    assert [cost("AcCost1", "uses_all"), cost("SpLoss1", "uses_all")] == [100 * 1000 // 8, 0]
    assert [cost("AcCost2", "spans_lines"), cost("SpLoss2", "spans_lines")] == [200 * 1000, 200 * 60]


@pytest.mark.parametrize("options", [
    [],
    ["--cacheuse=yes", "--max-contexts=200"],
    pytest.param(["--cacheuse=yes", "--separate-callers=8", "--separate-threads=yes"], marks=pytest.mark.heavy),
    pytest.param(["--dump-every-bb=30000", "--timeline=yes", "--sanity-level=2"], marks=pytest.mark.heavy),
    pytest.param(["--toggle-collect=right", "--skip-plt=no", "--fn-skip=rand"], marks=pytest.mark.heavy),
], ids=" ".join)
def test_every_event_adds_up(busy, options):
    ctrace(*CACHES, *COUNTS, "--collect-jumps=yes", *options, busy)
    profiles = sorted(Path().glob("ctrace.out*"))
    assert len(profiles) >= 3
    for profile in profiles:
        annotate("--check", profile)
    if not options:
        assert [sum(count for path, count in folded("ctrace.out.1", show=event).items() if path.endswith(";faults"))
                for event in ("Dr", "Dw")] == [100, 200]


@pytest.mark.parametrize("option, cause", [
    ("--D1=32768", "<size>,<ways>,<line>"),
    ("--D1=32768,0,64", "must be from 1"),
    ("--D1=32768,8,64,1", "must be from 1"),
    ("--I1=1000,3,64", "number of sets"),
    ("--LL=960,1,60", "line size is not a power of two"),
    ("--LL=1024,1,16", "widest register"),
    ("--collect-systime=hours", "usec"),
])
def test_bad_option(instructions, option, cause):
    assert cause in ctrace(option, instructions, status=1).stderr


def test_last_cache_option_decides(instructions):
    assert list(totals(ctrace(*CACHES, "--cacheuse=yes", "--cache-sim=no", instructions).profile)) == ["Ir"]
    result = ctrace("--cache-sim=no", "--cacheuse=yes", "--simulate-wb=yes", instructions)
    assert "--simulate-wb does not work together with --cacheuse" in result.stderr
    assert {"AcCost1", "DLdmr"} & totals(result.profile).keys() == {"AcCost1"}
