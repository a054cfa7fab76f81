"""What the tests of names and lines share. In work.c at -O2, `inner` (line 5) is inlined in `work` (line 6)."""

import re
from pathlib import Path

from support import annotate, compile_program, ctrace, parse_folded, run
from tool.callgrind_file import read_parts

HERE = Path(__file__).parent
WORK = HERE / "work.c"
STEPS = 1_000_000  # of the loop in `inner`


def build_work(*flags, **options):
    return compile_program(WORK, "-O2", *flags, **options)


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]


def split_off_debug_file(program, debug_file):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug_file)
    run("strip", program)


def warnings(result):
    return [line for line in result.stderr.splitlines() if line.strip()]


def record(*arguments, **options):
    """Profiles a program, of which the tool must have nothing to say."""
    result = ctrace("-q", *arguments, **options)
    assert not warnings(result)
    return result.profile


def recorded_lines(profile, name="work"):
    """The cost of each line of a function, in the standard part of the file."""
    [part] = read_parts(profile)
    return {key[-1]: cost for key, cost in part.by_position.items() if key[0] == name}


def hottest_path(profile, *arguments, **options):
    """The last two frames of the costliest path, and the report's warnings."""
    result = annotate("--format=folded", *arguments, profile, **options)
    paths = parse_folded(result.stdout)
    return max(paths, key=paths.get).split(";")[-2:], warnings(result)


def assert_complete(profile, *arguments, **options):
    assert recorded_lines(profile)[5] >= STEPS
    assert hottest_path(profile, *arguments, **options) == (["work", "inner"], [])
