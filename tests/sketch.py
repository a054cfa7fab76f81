"""Writes a small profile from a sketch of its stacks, and reads the rows of a text report."""

import re
from collections import Counter

from profile_writer import ProfileWriter, field
from support import annotate

LIBRARY = "/usr/lib/libsketch.so"


class Sketch:
    """A stack is a list of (function, line) frames. A frame's line makes the next call, or has the self cost.

    Functions in `library` are in a system library without lines; the others are in `source`, or where `homes` says.
    Functions are numbered in order of appearance, and line L of function F is at the offset 0x1000 * F + L.
    """

    def __init__(self, events="Ir", source="shop.c", program="/build/shop", library=(), homes=None, command="./shop"):
        self.events, self.source, self.program, self.command = events.split(), source, program, command
        self.library, self.homes = set(library), homes or {}
        self.stacks, self.records, self.thread_names = [], [], {}

    def add(self, frames, *costs, calls=1, thread=1):
        """`frames` is a list, or text such as "main:3;parse:12"."""
        if isinstance(frames, str):
            frames = [(name, int(line)) for name, line in (frame.rsplit(":", 1) for frame in frames.split(";"))]
        self.stacks.append((frames, costs, calls, thread))
        return self

    def writer(self):
        writer = ProfileWriter(self.events, self.command)
        writer.object(self.program)
        self.write_trees(writer, self.write_code(writer))
        writer.records += self.records
        return writer

    def by_thread(self):
        return sorted(self.stacks, key=lambda stack: stack[3])

    def write_code(self, writer):
        """Returns the ids of each function and its file."""
        lines, ids = {}, {}
        for frames, *_ in self.by_thread():
            for name, line in frames:
                lines.setdefault(name, set()).add(line)
        for number, name in enumerate(lines, 1):
            start, plain_name = number * 0x1000, name.partition("@")[0]
            file = 0 if name in self.library else writer.file(self.homes.get(name, self.source))
            if name == "<asleep>":
                writer.function(name, object=0, kind="label")
            elif file:
                writer.function(plain_name, 1, start, file, min(lines[name]))
                writer.add("lines", number, *(f"{start + line:x} {file} {line}" for line in sorted(lines[name])))
            else:
                writer.function(plain_name, writer.object(LIBRARY), start)
            ids[name] = number, file
        return ids

    def write_trees(self, writer, ids):
        # A path is a number that stands for a thread, the path above it and an edge.
        paths, calls_of, costs_of, instructions = {}, {}, {}, Counter()
        for frames, costs, calls, thread in self.by_thread():
            path, caller, file, site = 0, 0, 0, 0
            for name, line in frames:
                edge = writer.edge(caller, ids[name][0], site and caller * 0x1000 + site, file, site if file else 0)
                path = paths.setdefault((thread, path, edge), len(paths) + 1)
                (caller, file), site = ids[name], line
            calls_of[path] = calls
            costs_of.setdefault(path, []).append((caller, site, costs))
            instructions[thread] += costs[0]
        for thread, total in instructions.items():
            writer.add("thread", thread, total, field(self.thread_names.get(thread, f"worker-{thread}")))
        contexts = {}
        for (thread, above, edge), path in paths.items():
            writer.once("tree", thread)
            own = costs_of.get(path, [])
            sums = [sum(column) for column in zip(*(costs for _, _, costs in own))]
            contexts[path] = writer.context(contexts.get(above, 0), edge, calls_of.get(path, 1), sums)
            for function, line, costs in own:
                for event, cost in enumerate(costs):
                    counter = writer.add("counter", function, f"{event}:{function * 0x1000 + line:x}")
                    writer.add("set", contexts[path], counter, cost)

    def text(self, **options):
        return self.writer().text(**options)

    def write(self, path="sketch.out", **options):
        return self.writer().write(path, **options)


def show(*arguments, width=200, **options):
    """The text report on a sketch, whose binaries do not exist."""
    return annotate("--inlines=no", *arguments, env={"COLUMNS": width}, **options).stdout


def section(text, heading):
    """The rows under a heading and its titles, up to the next blank line, each with single spaces."""
    lines = text.splitlines() + [""]
    start = next(index for index, line in enumerate(lines) if line.startswith(heading))
    return [re.sub(" +", " ", line.strip()) for line in lines[start + 2:lines.index("", start)]]


def rows(text):
    return [re.sub(" +", " ", line.strip()) for line in text.splitlines()]
