"""What the tests of --repeatable share."""

import contextlib
import functools
import re
import subprocess
import tempfile
from pathlib import Path

from support import CTRACE, compile_program, ctrace, report

HERE = Path(__file__).resolve().parent


@functools.cache
def scenarios(name):
    """Builds one of the programs of scenarios here, once in a test process."""
    folder = tempfile.mkdtemp(dir=Path.cwd().parent)
    return compile_program(HERE / f"{name}.c", "-fno-optimize-sibling-calls", output=Path(folder, name))


def repeatably(*arguments, **options):
    return ctrace("-q", "--repeatable=yes", *arguments, timeout=120, **options)


@contextlib.contextmanager
def launch(*arguments):
    """Starts a repeatable run with pipes for its input and output. It writes ctrace.out."""
    command = [CTRACE, "-q", "--repeatable=yes", "--ctrace-out-file=ctrace.out", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def outside_notes(profile):
    """Maps each cause that the profile names to the functions on its call path."""
    notes = (re.fullmatch("outside: (.*), at (.*)", note["name"]) for note in report(profile)["notes"])
    return {note[1]: note[2].split(" > ") for note in notes if note}
