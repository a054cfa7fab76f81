"""What perf/start, perf/heap and perf/calls share: their options, and interleaved runs of commands."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from programs import ENVIRONMENT, INPUTS, ROOT

OUTPUT = "{output}"  # In a command, this stands for a path in an empty folder.


@dataclass(frozen=True)
class Cost:
    seconds: float  # of CPU time, with the processes that the command started
    memory: float  # the highest peak of any one of those, in bytes
    written: float  # bytes


def parse_options(parser: argparse.ArgumentParser, repeats: int) -> tuple[argparse.Namespace, list[str]]:
    """Adds the common options, builds ctrace unless one is named, and also gives the command that runs it."""
    parser.add_argument("-r", "--repeats", type=int, choices=range(1, 100), metavar="N", default=repeats,
                        help=f"rounds (default: {repeats})")
    parser.add_argument("--prefix", type=Path, help="measure this installation, and build nothing")
    options = parser.parse_args()
    if not options.prefix:
        subprocess.run(["bash", "-c", 'source "$0" && install_packages build.apt perf.apt && build_into build',
                        ROOT / "setup/common.sh"], check=True)
    prefix = (options.prefix or ROOT / "build/prefix").absolute()
    return options, [f"{prefix}/bin/ctrace", "-q", f"--ctrace-out-file={OUTPUT}"]


def run_once(command: list[str], watch: Callable[[int], None] | None = None) -> Cost:
    """`watch` is given the process's id, and must not reap it."""
    with tempfile.TemporaryDirectory(dir=INPUTS.parent) as scratch:
        process = subprocess.Popen([word.replace(OUTPUT, f"{scratch}/out") for word in command], cwd=INPUTS,
                                   env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if watch:
            watch(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{sys.argv[0]}: {' '.join(command)} ended with status {process.returncode}")
        written = sum(file.stat().st_size for file in Path(scratch).rglob("*") if file.is_file())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, written)


def measure(commands: list[list[str]], repeats: int) -> list[Cost]:
    """Runs the commands in turn, round after round, and gives the medians of each."""
    rounds = [[run_once(command) for command in commands] for _ in range(repeats)]
    return [Cost(median(cost.seconds for cost in costs), median(cost.memory for cost in costs),
                 median(cost.written for cost in costs)) for costs in zip(*rounds)]
