"""Runs a program under ctrace and under the real Callgrind, and reads all the files that each wrote."""

import functools
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from tool.callgrind_file import read_parts
from support import annotate, compile_program, ctrace

HERE = Path(__file__).parent
# Callgrind counts a block only once the next has begun, so the block that makes a request, or ends the process,
# falls on the other side of the edge. None of those blocks in these tests is longer than this.
EDGE = 20
REGIONS = "features/regions.c"

run_numbers = itertools.count()


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


@functools.cache
def program(name, *flags):
    """Compiles a source below tests/tool. Static programs start several times as fast under Valgrind."""
    return compile_program(HERE / name, *(flags or ["-static"]), output=f"{Path(name).stem}{next(run_numbers)}")


@dataclass
class Run:
    folder: Path
    files: dict  # from each file's suffix to its parts
    stderr: str

    @property
    def part(self):
        """The only one."""
        [[part]] = self.files.values()
        return part

    @property
    def parts(self):
        """In the order in which they were written."""
        return sorted(itertools.chain(*self.files.values()), key=lambda part: int(part.header["part"]))

    @property
    def warnings(self):
        return re.findall(r"^==\d+== ctrace: (?!for a report)(.*)", self.stderr, re.MULTILINE)


def profile(*arguments, tool="ctrace", name="out", **options):
    """Every file of ctrace's is checked."""
    folder = Path(f"run{next(run_numbers)}").absolute()
    folder.mkdir()
    result = ctrace(*arguments, output=folder / name, tool=tool, **options)
    paths = [path for path in sorted(folder.iterdir()) if path.stat().st_size]
    for path in paths if tool == "ctrace" else []:
        annotate("--check", path)
    return Run(folder, {path.name.removeprefix("out"): read_parts(path) for path in paths}, result.stderr)


def profile_with_both(*arguments, **options):
    """Callgrind's one different default is given to both."""
    return [profile("--separate-recs=1", *arguments, tool=tool, **options) for tool in ("ctrace", "callgrind")]


def collected(part):
    """The digits of those functions w1 to w5 of features/regions.c that have cost."""
    return "".join(sorted(name[1] for name in part.self_cost if re.fullmatch(r"w\d", name)))


def assert_same_dumps(ours, theirs, edges=1):
    assert ours.files.keys() == theirs.files.keys()
    for suffix, parts in ours.files.items():
        assert len(parts) == len(theirs.files[suffix])
        for our, their in zip(parts, theirs.files[suffix]):
            for key in ("part", "thread", "Trigger", "positions", "events", "cmd"):
                assert our.header.get(key) == their.header.get(key)
            assert our.header["summary"] == our.header["totals"]
            assert abs(our.total - their.total) <= edges * EDGE, f"out{suffix}: {our.trigger}"
