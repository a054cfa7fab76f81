"""The reports on real programs. True shares come from Callgrind and addr2line on the same binaries."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from sketch import section
from support import ROOT, annotate, callgrind, compile_program, ctrace, report, run, totals


def line_of(source, text):
    (number,) = [number for number, line in enumerate(source.read_text().splitlines(), 1)
                 if text in line and not line.startswith("//")]
    return f"{source.name}:{number}"


def inline_chains(program, offsets):
    """Maps each offset to its lines by addr2line, outermost first."""
    output = run("addr2line", "-aif", "-e", program, input="".join(f"{offset:x}\n" for offset in offsets)).stdout
    blocks = [block.splitlines() for block in re.split("^0x", output, flags=re.MULTILINE)[1:]]
    return {int(block[0], 16): tuple(Path(line.split(" (")[0]).name for line in reversed(block[2::2]))
            for block in blocks}


def callgrind_costs(program, function, *arguments):
    """The inclusive cost of each instruction of a function that does not recurse, and the run's total."""
    profile = callgrind("--dump-instr=yes", "--compress-pos=no", "--compress-strings=no", program, *arguments).profile
    costs, current = Counter(), ""
    for line in profile.read_text().splitlines():
        if line.startswith("fn="):
            current = line[3:]
        elif line.startswith("0x") and re.match(function, current):
            costs[int(line.split()[0], 16)] += int(line.split()[2])
    return costs, totals(profile)["Ir"]


def assert_guilty(program, function, guilty, *arguments):
    costs, total = callgrind_costs(program, function, *arguments)
    chains = inline_chains(program, costs)
    share = 100 * sum(cost for offset, cost in costs.items() if guilty in chains[offset]) / total
    profile = ctrace(program, *arguments).profile
    text = annotate(profile, env={"COLUMNS": 80}).stdout
    inclusive, _, line = section(text, "Hottest lines")[0].split()[:3]
    assert line == guilty and share > 55
    assert float(inclusive[:-1]) == pytest.approx(share, abs=0.15)
    assert len(text.splitlines()) <= 36 and max(map(len, text.splitlines())) <= 80

    # From that function to the next real one, the hot path is the chain of its costliest instruction.
    path = section(annotate(profile, "--limit=100").stdout, "Hot path")
    start = next(index for index, row in enumerate(path) if re.search(rf" {function}\b", row)) + 1
    end = next(index for index in range(start, len(path)) if "[inlined]" not in path[index]) + 1
    assert end - start > 2
    assert tuple(Path(row.split()[-1]).name for row in path[start:end]) == chains[costs.most_common(1)[0][0]]


def test_orders():
    source = ROOT / "examples/orders.cc"
    assert_guilty(compile_program(source, "-O2"), "rank(?!.*::.lambda)", line_of(source, "std::sort("), "4000")


@pytest.mark.heavy
def test_unique():
    source = ROOT / "examples/unique.rs"
    run("rustc", "-O", "-g", source, "-o", "unique")
    assert_guilty(Path("unique").absolute(), "unique::main", line_of(source, "seen.contains"))


@pytest.mark.heavy
def test_the_gate_fails_a_regression_and_passes_a_rebuild():
    def profile(folder, *flags):
        Path(folder).mkdir()
        program = compile_program(shutil.copy(ROOT / "examples/orders.cc", folder), "-O2", *flags,
                                  output=f"{folder}/orders")
        return ctrace(program, "4000", output=f"{folder}.out").profile

    base = profile("base")
    text = annotate("--diff", base, profile("regressed", "-DREGRESS"), "--fail-above=1%", status=1).stdout
    assert section(text, "Functions,")[0].endswith(" 2 -> 3 audit")
    assert section(text, "Call paths")[0].endswith(" 0 -> 1 main > audit")
    text = annotate("--diff", base, profile("another-folder"), "--fail-above=1%").stdout
    assert "Passed" in text and "audit" not in text and "rank" not in text

    # A baseline whose binary was overwritten has no inlined frames, and their absence is no change.
    shutil.copy("regressed/orders", "base/orders")
    text = annotate("--diff", base, "regressed.out").stdout
    assert section(text, "Functions,")[0].endswith(" 2 -> 3 audit")
    assert "Only real frames are compared" in text and "[inlined]" not in text and "[new]" not in text


@pytest.mark.heavy
def test_cpython_has_one_row_per_function_and_none_above_the_total():
    script = "import json\ndef f(n): return sorted(map(f, range(n)), key=json.dumps)\nf(9)"
    for profile in (ctrace("/usr/bin/python3", "-c", script).profile,
                    callgrind("/usr/bin/python3", "-c", script).profile):
        total = totals(profile)["Ir"]
        text = annotate(profile, "--threshold=100", "--inclusive=yes", "--show-percs=no", "--full-names").stdout
        table = [row.split() for row in section(text, "Functions") if row[0].isdigit()]
        assert len(table) == len(report(profile)["functions"]) > 1000
        assert max(int(row[0].replace(",", "")) for row in table) <= total
        assert sum(int(row[1].replace(",", "")) for row in table) == total
        assert len([row for row in table if "_PyEval_EvalFrameDefault" in row[3]]) == 1
