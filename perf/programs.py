"""The programs that perf/run measures, and how to prepare their inputs."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "perf/workloads"
INPUTS = ROOT / "build/perf/inputs"  # Workloads run here,
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "PYTHONHASHSEED": "0"}  # and see only this.


@dataclass(frozen=True)
class Input:
    """A file that a shell command makes from one in workloads/, called $SOURCE there."""

    name: str
    source: str
    recipe: str = 'cat "$SOURCE" >"$OUTPUT"'

    def prepare(self) -> None:
        output, source = INPUTS / self.name, SOURCES / self.source
        if output.exists() and output.stat().st_mtime > max(source.stat().st_mtime, Path(__file__).stat().st_mtime):
            return
        unfinished = INPUTS / f"{self.name}.new"
        subprocess.run(self.recipe, shell=True, check=True,
                       env={**os.environ, "SOURCE": str(source), "OUTPUT": str(unfinished)})
        unfinished.replace(output)


@dataclass(frozen=True)
class Workload:
    name: str
    command: str  # Split at spaces. {cc1plus} is the compiler's path.
    input: Input | None = None
    batch: int = 1  # The runs in one sample, for a program too short to time once.

    def prepare(self) -> list[str]:
        """Makes the input, and returns the command."""
        INPUTS.mkdir(parents=True, exist_ok=True)
        if self.input:
            self.input.prepare()
        compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
        return [word.format(cc1plus=compiler) for word in self.command.split()]


def compiled(name: str, source: str, compiler: str, libraries: str = "") -> Workload:
    return Workload(name, f"./{name}", Input(name, source, f'{compiler} -g "$SOURCE" -o "$OUTPUT" {libraries}'))


TEXT = Input("text.txt", "words.pl", 'perl "$SOURCE" >"$OUTPUT"')

STANDARD = [
    Workload("bzip2", "bzip2 -c text.txt", TEXT),
    Workload("xz", "xz -T1 -2 -c text.txt", TEXT),
    Workload("sqlite", "sqlite3 :memory: -init queries.sql .quit", Input("queries.sql", "queries.sql")),
    Workload("lua", "lua5.4 trees.lua", Input("trees.lua", "trees.lua")),
    Workload("python", "python3 records.py", Input("records.py", "records.py")),
    compiled("stl", "containers.cc", "g++ -O2"),
    Workload("cc1plus", "{cc1plus} -quiet -O1 containers.ii -o /dev/null",
             Input("containers.ii", "containers.cc", 'g++ -E "$SOURCE" -o "$OUTPUT"')),
]
EXTRA = [
    compiled("stl-O0", "containers.cc", "g++ -O0"),
    compiled("exceptions", "exceptions.cc", "g++ -O2"),
    compiled("threads", "threads.c", "gcc -O2 -pthread"),
    compiled("coroutines", "coroutines.c", "gcc -O2"),
    compiled("rust", "index.rs", "rustc -O --edition=2021"),
]
NUMERIC = [
    compiled("saxpy", "saxpy.c", "gcc -O3 -mavx2 -mfma"),
    compiled("openblas", "matrices.c", "gcc -O2", "-lopenblas"),
    compiled("x87", "long_double.c", "gcc -O2", "-lm"),
]
JIT = [
    Workload("node", "node words.js", Input("words.js", "words.js")),
    Workload("java", "java Words", Input("Words.class", "Words.java",
                                         'javac -d "$OUTPUT.d" "$SOURCE" && mv "$OUTPUT.d/Words.class" "$OUTPUT"')),
    Workload("luajit", "luajit trees.lua", Input("trees.lua", "trees.lua")),
]
MILLION_CALLS = compiled("million-calls", "million_calls.c", "gcc -O2")
TRIVIAL = Workload("true", "true", batch=10)

ALL = STANDARD + EXTRA + NUMERIC + JIT
GROUPS = {"standard": STANDARD, "extra": EXTRA, "numeric": NUMERIC, "jit": JIT, "all": ALL,
          **{workload.name: [workload] for workload in [*ALL, MILLION_CALLS, TRIVIAL]}}
