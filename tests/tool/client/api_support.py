"""Runs the programs of this folder. Each takes the name of a scenario, checks what it can by itself, and leaves the
rest to be read from its profile."""

import functools
from pathlib import Path

from support import annotate, compile_program, ctrace, folded

HERE = Path(__file__).parent


@functools.cache
def program(name, *flags):
    output = Path.cwd().parent / "-".join([name.replace(".", "-"), *flags])
    return compile_program(HERE / name, "-Wall", "-Wextra", "-Werror", *flags, output=output)


def profile(*arguments, warnings=False, **options):
    """Profiles a command and checks the profile. Unless `warnings` is set, ctrace must print nothing."""
    result = ctrace("-q", *arguments, **options)
    assert warnings or result.stderr == ""
    annotate("--check", result.profile)
    return result


def paths_from(profile, start, show="calls"):
    """The paths that pass through the function `start`, from there on."""
    paths = {}
    for path, count in folded(profile, show=show).items():
        frames = path.split(";")
        if start in frames:
            rest = ";".join(frames[frames.index(start):])
            paths[rest] = paths.get(rest, 0) + count
    return paths


def paths_to(profile, end, start):
    """The calls of the function `end`, by their paths from `start`."""
    return {path: count for path, count in paths_from(profile, start).items() if path.split(";")[-1] == end}


def records(profile, kind):
    """The fields of the `#ct` records of one kind."""
    prefix = f"#ct {kind} "
    lines = Path(profile).read_text(errors="surrogateescape").splitlines()
    return [line[len(prefix):].split(" ") for line in lines if line.startswith(prefix)]
