"""What tests share: where the build is, and how to compile, profile and read a report.

Tests run against the installation in $CTRACE_PREFIX, by default the one that `./ct-in-place --build-only` makes.
Each test starts in an empty folder, and the helpers write there.
"""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PREFIX = Path(os.environ.get("CTRACE_PREFIX", BUILD / "prefix"))
CTRACE = PREFIX / "bin/ctrace"
ANNOTATE = PREFIX / "bin/ctrace_annotate"
BENCH = PREFIX / "bin/ctrace_bench"
CONTROL = PREFIX / "bin/ctrace_control"
INCLUDE = PREFIX / "include"
# The library folder that holds ctrace and links to Valgrind's own tools.
TOOL_DIR = PREFIX / "libexec/ctrace"
# The launcher of the Valgrind that this installation was built with; vgdb and the Perl scripts are beside it.
VALGRIND = Path(re.search(r"^valgrind='(.*)'$", CTRACE.read_text(), re.MULTILINE)[1])
# Where `tests/run --all` installs the entries of setup/packages/all.npm and all*.conda.
NODE_MODULES = BUILD / "npm/node_modules"
CONDA = BUILD / "conda"
CONDA_BARE = BUILD / "conda-bare"
CONDA_PYTHON = BUILD / "conda-python"


def run(*command, status=0, env=None, timeout=300, text=True, **options):
    """Runs a command, with `env` added to the environment, and asserts its exit status unless that is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    words = [str(word) for word in command]
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    result = subprocess.run(words, env=environment, timeout=timeout, errors="surrogateescape" if text else None,
                            **options)
    assert status is None or result.returncode == status, (
        f"{' '.join(words)}\nexited with {result.returncode}, not {status}\n{result.stderr}\n{result.stdout}"[:20000])
    return result


def compile_program(source, *flags, output=None, compiler=None):
    """Compiles a C or C++ file with `-O1 -g`, which `flags` can override, and returns the program's path."""
    source = Path(source)
    output = Path(output or source.stem).absolute()
    compiler = compiler or ("gcc" if source.suffix in (".c", ".S", ".s") else "g++")
    run(compiler, "-O1", "-g", "-pthread", f"-I{INCLUDE}", source, *flags, "-o", output)
    return output


def compile_text(text, *flags, name="program.c"):
    """Compiles source code given as a string."""
    Path(name).write_text(text)
    return compile_program(name, *flags)


def valgrind(tool, *arguments, env=None, **options):
    """Runs any tool from ctrace's library folder, so that all tools give the program the same environment."""
    return run(VALGRIND, f"--tool={tool}", *arguments, env={"VALGRIND_LIB": TOOL_DIR, **(env or {})}, **options)


def ctrace(*arguments, output="ctrace.out", tool="ctrace", **options):
    """Profiles a program. The result has `stdout`, `stderr`, and in `profile` the path of the output file."""
    result = valgrind(tool, f"--callgrind-out-file={output}", *arguments, **options)
    result.profile = Path(output).absolute()
    return result


def callgrind(*arguments, output="callgrind.out", **options):
    """Like `ctrace`, with the real Callgrind."""
    return ctrace(*arguments, output=output, tool="callgrind", **options)


def annotate(*arguments, **options):
    return run(ANNOTATE, *arguments, **options)


def parse_folded(text):
    """Maps each path, as `a;b;c`, to its count."""
    paths = {}
    for line in text.splitlines():
        path, count = line.rsplit(" ", 1)
        paths[path] = paths.get(path, 0) + int(count)
    return paths


def folded(profile, *arguments, show="Ir"):
    return parse_folded(annotate("--format=folded", f"--show={show}", *arguments, profile).stdout)


def report(profile, *arguments):
    """The JSON report."""
    return json.loads(annotate("--format=json", *arguments, profile).stdout)


def function(json_report, name):
    """The one function of a JSON report that has this name."""
    matches = [entry for entry in json_report["functions"] if entry["name"] == name]
    assert len(matches) == 1, f"{len(matches)} functions are named {name}"
    return matches[0]


def totals(profile):
    """Maps each event to its sum over the `totals:` lines of a Callgrind-format file, without using ctrace."""
    sums = {}
    for line in Path(profile).read_text(errors="replace").splitlines():
        if line.startswith("events:"):
            events = line.split()[1:]
        elif line.startswith("totals:"):
            counts = line.split()[1:] + ["0"] * len(events)
            for event, count in zip(events, counts):
                sums[event] = sums.get(event, 0) + int(count)
    assert sums, f"{profile} has no totals"
    return sums
