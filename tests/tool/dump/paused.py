"""A run of scripted.c that the test can act on at each of its `wait`s."""

import subprocess
from contextlib import contextmanager

from support import CTRACE, annotate, report


class Run:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.until_next_wait()

    def until_next_wait(self):
        assert self.process.stdout.readline() == "\n", self.process.stderr.read()

    def step(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        self.until_next_wait()

    def finish(self, status=0):
        """Goes on to the end, and returns what the tool printed."""
        _, log = self.process.communicate("\n", timeout=120)
        assert self.process.returncode == status, log
        return log


@contextmanager
def paused(*arguments, wrapper=()):
    command = [str(word) for word in (*wrapper, CTRACE, "-q", *arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield Run(process)
        finally:
            process.kill()


def work_in(profile):
    """The calls of `work` in a profile, which must be whole."""
    annotate("--check", profile)
    return sum(entry["calls"] for entry in report(profile)["functions"] if entry["name"] == "work")
