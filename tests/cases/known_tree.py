"""Builds and profiles programs whose call tree is known by construction, and compares. README.md has the syntax."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from support import CTRACE, INCLUDE, annotate, folded, report, run

FOLDER = Path(__file__).resolve().parent
WILDCARDS = {"**": "(?:[^;]*;)*", "*": "[^;]*;"}
SETTINGS = ("source", "build", "flags", "arguments", "exit", "symbols", "files", "heavy", "needs", "not")
DEFAULT_BUILDS = {".c": "$CC $SRC -o $OUT", ".cc": "$CXX $SRC -o $OUT"}
TROUBLE_NOTES = ("lost-stack", "stack-mismatch")


@dataclass(frozen=True)
class Toolchain:
    """One way to build and profile the cases. `tags` are what a case's `needs:` and `not:` lines name."""

    name: str
    cc: str
    cxx: str
    tags: tuple
    profiler: tuple = (CTRACE,)  # takes the tool's options, then the program
    strip: str = "strip"
    environment: tuple = ()  # (name, value) pairs for the profiler


def native(compiler, level, engine=None):
    """Without `engine`, the direct engine runs whatever it can."""
    cxx = {"gcc": "g++", "clang": "clang++"}[compiler]
    flags = f"-{level} -gdwarf-4"  # Valgrind 3.19 cannot read clang's DWARF 5
    return Toolchain("-".join(filter(None, (compiler, level, engine))), f"{compiler} {flags}", f"{cxx} {flags}",
                     (compiler, level, "amd64"), (CTRACE, f"--engine={engine}") if engine else (CTRACE,))


def matcher(pattern, at_end):
    start = "^" if pattern.startswith("^") else "(?:^|;)"
    frames = "".join(WILDCARDS.get(frame, re.escape(frame) + ";") for frame in pattern.lstrip("^").split(";"))
    regex = re.compile(start + frames + ("$" if at_end else ""))
    return lambda path: regex.search(path + ";")


def notes(profile):
    counts = {}
    for name, count in re.findall(rb"^#ct note (\S+) (\d+)", Path(profile).read_bytes(), re.MULTILINE):
        counts[name.decode()] = counts.get(name.decode(), 0) + int(count)
    return counts


class Tree:
    """A checked profile. Each `expect_KIND` returns what it found if that is not what was expected."""

    def __init__(self, profile, names=None):
        annotate("--check", profile)
        self.profile = profile
        self.calls, self.costs = (
            [(";".join((names or {}).get(frame, frame) for frame in path.split(";")), count)
             for path, count in folded(profile, show=event).items()] for event in ("calls", "Ir"))
        self.total = sum(cost for _, cost in self.costs)
        self.notes = notes(profile)

    def calls_of(self, pattern):
        matches = matcher(pattern, at_end=True)
        return sum(count for path, count in self.calls if matches(path))

    def cost_under(self, pattern):
        matches = matcher(pattern, at_end=False)
        return sum(cost for path, cost in self.costs if matches(path))

    def depth(self):
        return max((path.count(";") + 1 for path, _ in self.calls), default=0)

    def expect_calls(self, rest):
        pattern, wanted = rest.rsplit(" ", 1)
        got = self.calls_of(pattern)
        if got != int(wanted):
            leaf = matcher(pattern.split(";")[-1], at_end=True)
            return f"{got}" + "".join(f"\n    ...{path[-150:]} {count}"
                                      for path, count in [entry for entry in self.calls if leaf(entry[0])][:6])

    def expect_share(self, rest):
        pattern, low, high = rest.rsplit(" ", 2)
        got = 100 * self.cost_under(pattern) / self.total
        return None if float(low) <= got <= float(high) else f"{got:.1f}"

    def expect_absent(self, pattern):
        matches = matcher(pattern, at_end=False)
        found = [path for path, _ in self.calls + self.costs if matches(path)]
        return f"...{min(found, key=len)[-200:]}" if found else None

    def expect_maxdepth(self, limit):
        return None if self.depth() <= int(limit) else f"{self.depth()}"

    def expect_functions(self, rest):
        name, *wanted = rest.split()
        got = sorted(entry["calls"] for entry in report(self.profile)["functions"] if entry["name"] == name)
        return None if got == sorted(map(int, wanted)) else f"{got}"

    def expect_note(self, rest):
        name, *bounds = rest.split()
        got = self.notes.get(name, 0)
        return None if int(bounds[0]) <= got <= int(bounds[-1]) else f"{got}"

    def faults(self, lines=()):
        stated = re.findall(rb"^(?:summary|totals): (\d+)", Path(self.profile).read_bytes(), re.MULTILINE)
        if self.total == 0 or list(map(int, stated)) != [self.total] * 2:
            yield f"the tree sums to {self.total}; summary and totals are {stated}"
        implied = [f"note {name} 0" for name in TROUBLE_NOTES
                   if not any(line.startswith(f"note {name} ") for line in lines)]
        for line in [*lines, *implied]:
            kind, rest = line.split(" ", 1)
            got = getattr(self, f"expect_{kind}")(rest)
            if got:
                yield f"{line}: got {got}"


class Case:
    def __init__(self, expect):
        self.name = expect.stem
        self.settings = {key: [] for key in SETTINGS}
        self.sections = [[]]  # the expectations for each profile
        self.messages = []
        for line in expect.read_text().splitlines():
            if setting := re.match(r"(\w+): (.*)", line):
                self.settings[setting[1]].append(setting[2])
            elif line == "another profile":
                self.sections.append([])
            elif line.startswith("says "):
                self.messages.append(line[len("says "):])
            elif line and not line.startswith("#"):
                self.sections[-1].append(line)
        own = (path.name for path in FOLDER.glob(f"{self.name}.*") if path != expect)
        self.source = FOLDER / (self.setting("source") or next(own))

    def setting(self, key, default=""):
        return " && ".join(self.settings[key]) or default

    def applies_to(self, toolchain):
        def met(condition):
            tags, _reason = condition.split(" because ")
            return any(set(choice.split("+")) <= set(toolchain.tags) for choice in tags.split())
        return all(map(met, self.settings["needs"])) and not any(map(met, self.settings["not"]))

    def build(self, toolchain):
        """Builds in the current folder, and returns the command line of the program."""
        program = Path(self.name).absolute()
        common = f" -pthread -I{INCLUDE}"
        # Build lines leave their variables unquoted, and the checkout's path may have spaces.
        link = Path("cases")
        if not link.exists():
            link.symlink_to(FOLDER)
        run("sh", "-c", self.setting("build") or DEFAULT_BUILDS[self.source.suffix],
            env={"CC": toolchain.cc + common, "CXX": toolchain.cxx + common, "OUT": program.name,
                 "SRC": link / self.source.relative_to(FOLDER), "DIR": link, "STRIP": toolchain.strip})
        return [program, *shlex.split(self.setting("arguments"))]

    def run(self, toolchain, command, *options):
        result = run(*toolchain.profiler, *shlex.split(self.setting("flags")), *options, *command, status=None,
                     env=dict(toolchain.environment))
        status = 128 - result.returncode if result.returncode < 0 else result.returncode
        assert status == int(self.setting("exit", 0)), f"exit status {status}\n{result.stderr[-3000:]}"
        return result

    def names(self):
        """Maps the name that each function of a stripped program must get to the symbol that it had."""
        if not self.setting("symbols"):
            return {}
        rows = (line.split() for line in run("nm", "--defined-only", self.setting("symbols")).stdout.splitlines())
        return {f"{self.name}+{int(offset, 16):#x}": name for offset, kind, name in rows if kind in "tT"}

    def faults(self, toolchain):
        """Builds and profiles in the current folder, which must be empty; returns what is wrong."""
        log = self.run(toolchain, self.build(toolchain), "--self-check=yes", "--ctrace-out-file=profile.%p").stderr
        trees = [Tree(path, self.names()) for path in sorted(Path().glob("profile.*"))]
        if len(trees) != int(self.setting("files", len(self.sections))):
            return [f"got {len(trees)} profiles\n{log}"]
        found = [f"says {text}: got\n{log[:1500]}" for text in self.messages if text not in log]
        first_process = re.search(r"==(\d+)==", log)[1]
        candidates = [tree for tree in trees if first_process in tree.profile.name]
        for lines in self.sections:
            faults, best = min(((list(tree.faults(lines)), tree) for tree in candidates), key=lambda pair: len(pair[0]))
            found += faults
            trees.remove(best)
            candidates = trees
        return found


CASES = [Case(path) for path in sorted(FOLDER.glob("*.expect"))]
