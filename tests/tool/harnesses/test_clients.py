"""Callgrind's clients, unchanged, and the flags and requests of the harnesses that are too large to install."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from tool.compat_support import EDGE, assert_same_dumps, profile, profile_with_both, program
from support import CONDA, CTRACE, ROOT, VALGRIND, compile_program, run

pytestmark = pytest.mark.heavy

HERE = Path(__file__).parent
CACHES = ["--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
PYTORCH = ["--dump-line=yes", "--dump-instr=yes", "--instr-atstart=yes", "--collect-atstart=no"]
SHAPED = ["--dump-instr=yes", "--collect-jumps=yes", "--separate-callers=1", "--skip-plt=no", *CACHES]


def dynamic(name):
    return program(HERE / name, "-Wl,-z,now")


def costs(part):
    return dict(zip(part.header["events"].split(), [*map(int, part.header["totals"].split()), *[0] * 20]))


def number(text):
    return int(re.sub(r"\D", "", text))


def test_gungraun():
    run("rustc", "-O", "-g", HERE / "gungraun.rs")
    ours, theirs = profile_with_both(
        *CACHES, "--toggle-collect=*::__gungraun_wrapper_mod::*", "--separate-threads=yes", "--trace-children=yes",
        "--fair-sched=try", "--compress-strings=no", "--compress-pos=no", "--dump-line=yes", "--dump-instr=no",
        "--combine-dumps=no", "./gungraun")
    assert_same_dumps(ours, theirs)
    assert ours.warnings == []
    assert [costs(ours.part)[event] for event in ("Ir", "Dr", "Dw")] == [
        costs(theirs.part)[event] for event in ("Ir", "Dr", "Dw")]
    wrapper = "gungraun::bench_sort::__gungraun_wrapper_mod::bench_sort"
    assert ours.part.call_cost["gungraun::main", wrapper] == ours.part.total > 100_000

    header, body = re.split(r"^events: .*\n", (ours.folder / "out-01").read_text(), flags=re.MULTILINE)
    assert header.startswith("# callgrind format\n")
    assert {"pid", "cmd", "thread", "part", "positions"} <= set(re.findall(r"^(\w+): ", header, re.MULTILINE))
    known = r"$|#|\d+( \d+)*$|(ob|fl|fi|fe|fn|cob|cfi|cfn|calls)=|(summary|totals): "
    assert [line for line in body.split("\n") if not re.match(known, line)] == []


def test_codspeed():
    options = [*CACHES, "--instr-atstart=no", "--collect-systime=nsec", "--combine-dumps=yes", "--dump-line=no",
               "--read-inline-info=yes", "--compress-strings=no", "-q"]
    command = [dynamic("harness.c"), "codspeed"]
    ours, theirs = profile(*options, "--obj-skip=*/libc.so.6", *command), profile(*options, *command, tool="callgrind")
    assert_same_dumps(ours, theirs)
    assert [part.trigger for part in ours.parts[1:3]] == [
        f"Client Request: benches/sort.rs::sort[{size}]" for size in (500, 1000)]
    for our, their in zip(ours.parts[1:3], theirs.parts[1:3]):
        [expected] = [cost for (_, callee), cost in their.call_cost.items() if callee == "benchmark"]
        assert our.call_cost["codspeed", "benchmark"] == expected > 100_000
        assert costs(our)["sysCount"] == costs(their)["sysCount"]
        assert not any("libc" in our.objects[name] for name in our.self_cost)


def test_rustls():
    ours, theirs = profile_with_both("--collect-atstart=no", "--cache-sim=no", dynamic("harness.c"), "rustls")
    assert_same_dumps(ours, theirs)
    assert int(ours.part.header["summary"]) > 100_000


def annotated(path, inclusive):
    """The rows as PyTorch asks for them."""
    result = run(VALGRIND.parent / "callgrind_annotate", f"--inclusive={inclusive}", "--threshold=100",
                 "--show-percs=no", "--auto=no", path)
    assert result.stderr == ""
    rows = Counter()
    for cost, name in re.findall(r"^ *([\d,]+) +\S+:(\S+)(?: \[.*)?$", result.stdout, re.MULTILINE):
        rows[name] += number(cost)
    return rows


def test_pytorch():
    ours, theirs = profile_with_both(*PYTORCH, dynamic("harness.c"), "pytorch")
    assert_same_dumps(ours, theirs)
    for suffix in (".1", ".2"):
        our, their = (annotated(each.folder / f"out{suffix}", "no") for each in (ours, theirs))
        assert sum(our.values()) == ours.files[suffix][0].total
        assert [our[name] for name in ("benchmark", "compare")] == [their[name] for name in ("benchmark", "compare")]
        our, their = (annotated(each.folder / f"out{suffix}", "yes") for each in (ours, theirs))
        assert our["benchmark"] == their["benchmark"]
        assert our["main"] == pytest.approx(their["main"], abs=EDGE)


def test_qtest():
    run("/usr/lib/qt5/bin/moc", HERE / "qtest_bench.cc", "-o", "bench.moc")
    flags = run("pkg-config", "--cflags", "--libs", "Qt5Test").stdout.split()
    bench = compile_program(HERE / "qtest_bench.cc", "-fPIC", "-I.", *flags)

    def instructions(*launcher):
        path = f"{VALGRIND.parent}:/usr/bin:/bin"
        text = run(*launcher, bench, "-callgrind", env={"PATH": path}).stdout
        assert "3 passed, 0 failed" in text
        return number(re.search(r"([\d,]+) instruction reads per iteration", text)[1])

    # Only ctrace takes this option, so the run fails if Callgrind answers instead.
    ours = instructions("env", "VALGRIND_OPTS=--max-contexts=100000", CTRACE, "--as-callgrind")
    assert ours == pytest.approx(instructions(), abs=EDGE)
    assert ours > 400_000
    assert list(Path().glob("callgrind.out*")) == []


@pytest.mark.parametrize("options", [PYTORCH, [*SHAPED, "--collect-atstart=no"]])
def test_gprof2dot(options):
    def node(each):
        result = run(CONDA / "bin/gprof2dot", "--format=callgrind", "--node-thres=0", "--show-samples",
                     each.folder / "out.2")
        assert result.stderr == ""
        label = re.search(r'label="[^"]*\\n(compare\S*?)\\n([\d.]+)%\\n\(([\d.]+)%\)\\n(\d+)', result.stdout)
        return [float(figure) for figure in label.groups()[1:]]

    ours, theirs = profile_with_both(*options, program("harnesses/harness.c"), "pytorch")
    assert node(ours) == pytest.approx(node(theirs), abs=0.011)


def test_kcachegrind_adds_up_shaped_parts():
    ours, theirs = profile_with_both(*SHAPED, "--collect-atstart=no", "--combine-dumps=yes",
                                     program("harnesses/harness.c"), "pytorch")
    log = run("xvfb-run", "-a", "dbus-run-session", sys.executable, ROOT / "tests/tool/dump/kcachegrind_rows.py",
              ours.folder / "out", "rows.json", env={"HOME": Path.cwd(), "XDG_RUNTIME_DIR": Path.cwd()}).stderr
    assert not re.search(r"Loading .*:\s*\d+", log), log
    rows = {row["name"]: row for row in json.loads(Path("rows.json").read_text())}
    assert number(rows["_start"]["inclusive"]) == sum(part.total for part in ours.parts)
    name = "benchmark'pytorch"
    assert [number(rows[name][column]) for column in ("inclusive", "self", "calls")] == [
        sum(part.call_cost["pytorch'main", name] for part in theirs.parts),
        sum(part.self_cost[name] for part in theirs.parts), 2]
