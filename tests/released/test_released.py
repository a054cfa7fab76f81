"""What was written by or for the first release keeps working.

ctrace.h and options.txt are that release's. So are the profiles, which it recorded from program.c:

    gcc -O1 -g -static -pthread -ffile-prefix-map=$PWD=. program.c -o program
    ctrace --instr-atstart=no --ctrace-out-file=timeline.out --timeline=yes --combine-dumps=yes ./program
    ctrace --instr-atstart=no --ctrace-out-file=simulated.out --cache-sim=yes --branch-sim=yes \\
        --collect-systime=nsec --dump-instr=yes --separate-threads=yes ./program
    ctrace_annotate --format=ctrace -o merged.out timeline.out timeline.out

None of these files is ever to be made again. A new version of the format adds samples of its own.
"""

import gzip
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support import PREFIX, ROOT, annotate, compile_program, ctrace, function, parse_folded, run, totals

HERE = Path(__file__).parent
LEAF_CALLS = {"main": 3, "<asleep> main": 2, "worker job": 5, "<signal SIGUSR1> handler": 7}


def unpack(name):
    for packed in HERE.glob(f"{name}.out*.gz"):
        Path(packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return sorted(Path().glob(f"{name}.out*"))


def read(*arguments):
    result = annotate("--inlines=no", *arguments)
    assert result.stderr == ""
    return result.stdout


def assert_is_of_the_program(files, runs=1):
    annotate("--check", *files)
    paths = parse_folded(read("--format=folded", "--show=calls", *files))
    assert {" ".join(re.findall(r"<[^>]*>|\b(?:main|worker|job|handler)\b", path)): calls
            for path, calls in paths.items() if path.endswith(";leaf")} == {
        path: runs * calls for path, calls in LEAF_CALLS.items()}
    result = json.loads(read("--format=json", *files))
    assert +Counter(result["totals"]) == sum((Counter(totals(file)) for file in files), Counter())
    assert function(result, "leaf")["self"]["Ir"] == runs * 2 * sum(LEAF_CALLS.values())
    assert function(result, "compiled")["calls"] == runs
    assert sorted((mark["name"], mark["payload"], mark["thread"], mark["function"]) for mark in result["marks"]) == [
        *runs * [("done", "", 2, "job")], *runs * [("ready", "a b", 1, "main")]]
    return result


def test_a_timeline_in_parts():
    files = unpack("timeline")
    first, last = assert_is_of_the_program(files)["parts"]
    assert first["trigger"].endswith("set up") and last["trigger"] == "Program termination"
    assert function(json.loads(read("--format=json", "--part=1", *files)), "leaf")["calls"] == 3
    replay = annotate("--replay", *files).stdout
    assert re.findall(r"(\d+) +leaf$", replay, re.MULTILINE) == ["2"] * sum(LEAF_CALLS.values())


def test_a_simulation_by_thread():
    files = unpack("simulated")
    assert len(files) == 3
    leaf = function(assert_is_of_the_program(files), "leaf")["self"]
    assert (leaf["Dr"], leaf["Dw"], leaf["Bc"]) == (2 * sum(LEAF_CALLS.values()), 0, 0)
    assert function(json.loads(read("--format=json", "--thread=2", *files)), "leaf")["calls"] == 5


def test_a_merged_profile_has_its_inlined_frames():
    files = unpack("merged")
    leaf = function(assert_is_of_the_program(files, runs=2), "leaf")
    assert leaf["self_per_input"]["Ir"] == dict.fromkeys(("minimum", "mean", "maximum"), 2 * sum(LEAF_CALLS.values()))
    paths = parse_folded(annotate("--format=folded", *files).stdout)
    assert paths["<signal SIGUSR1>;handler;repeat;leaf"] == 2 * 2 * 7


@pytest.mark.parametrize("engine", ["direct", "vex"])
def test_a_program_with_the_old_header(engine):
    program = compile_program(HERE / "program.c", "-static")
    new = ctrace(f"--engine={engine}", "--instr-atstart=no", "--combine-dumps=yes", program).profile
    assert_is_of_the_program([new])
    # A stored baseline still serves as one, and the two can be added up.
    (old,) = unpack("timeline")
    assert "Ir did not change" in read("--diff", old, new, "--focus=leaf", "--fail-above=0")
    paths = parse_folded(read("--format=folded", "--show=calls", old, new))
    assert paths["<signal SIGUSR1>;handler;leaf"] == 2 * 7


@pytest.mark.heavy
def test_a_live_update_with_the_old_header():
    shutil.copy(ROOT / "examples/live_update.c", ".")
    run("gcc", "-g", "-O2", "-pthread", f"-I{HERE}", "live_update.c", "-o", "update")
    assert ctrace("./update").stdout == "moved 4 of 4 frames\nprices: 125 125 125 125\n"


@pytest.mark.parametrize("line", re.split(r"\n(?=ctrace)", (HERE / "options.txt").read_text()),
                         ids=lambda line: line.split(":")[0])
def test_every_option_is_still_there(line):
    command, *options = line.replace(":", "").split()
    text = run(PREFIX / "bin" / command, "--help").stdout
    assert [option for option in options if not re.search(rf"^ +(-., )?{option}[ ,=[]", text, re.MULTILINE)] == []


def missing_keys(result, wanted):
    """`wanted` maps a key to those of each of its entries. The empty key stands for `result` itself."""
    return [(name, key) for name, keys in wanted.items() for key in keys.split()
            if key not in (result[name][0] if name else result)]


def test_every_json_field_is_still_there():
    (old,), (doubled,) = unpack("timeline"), unpack("merged")
    assert missing_keys(json.loads(read("--format=json", old)), {
        "": "version events totals derived creator command has_paths folded folded_calls notes",
        "inputs": "path command pid totals", "parts": "input number thread trigger totals",
        "threads": "number name instructions", "marks": "name payload clock thread function",
        "functions": "name object file line kind calls self inclusive", "pairs": "caller callee calls inclusive",
        "lines": "file line calls self inclusive"}) == []
    diff = json.loads(annotate("--diff", old, doubled, "--format=json", "--fail-above=99%", status=1).stdout)
    assert missing_keys(diff, {
        "": "totals failed event changed_functions changed_paths notes", "gates": "event limit failed",
        "functions": "name object calls self inclusive", "paths": "path calls self inclusive"}) == []
    total = totals(old)["Ir"]
    assert diff["totals"] == {"Ir": {"old": total, "new": 2 * total, "change": total}} and diff["failed"]
