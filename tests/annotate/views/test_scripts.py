"""Reports on Python and JavaScript programs show the user's functions, charged with all that they call."""

import re
from pathlib import Path

import pytest

from profile_writer import ProfileWriter
from sketch import section, show
from support import CONDA_PYTHON, ctrace, folded, report

PYTHON = """\
import json
import numpy


def innocent(values):
    return json.dumps([float(value) for value in values[:2000]])


def guilty(values):
    return [numpy.sort(values)[0] for _ in range(12)]


class Report:
    def build(self):
        values = numpy.sin(numpy.arange(400_000))
        return len(innocent(values)) + len(guilty(values))


print(Report().build())
"""

JAVASCRIPT = """\
function innocent(n) { let sum = 0; for (let i = 0; i < n; i++) sum += i % 7; return sum; }
function guilty(list) { for (let i = 0; i < 20; i++) list = JSON.parse(JSON.stringify(list)); return list.length; }
console.log(innocent(300000) + guilty(Array(3000).fill({ key: 'value' })));
"""


def last_words(text, heading, count):
    return [" ".join(row.split()[-count:]) for row in section(text, heading)]


def chain(*names):
    """A profile with one path of generated functions, the Nth of which costs 10 ** N."""
    writer = ProfileWriter(["Ir"], "runtime")
    code, caller, context = writer.object("<generated>"), 0, 0
    for index, name in enumerate(names):
        function = writer.function(name, code, 0x1000 * (index + 1), kind="generated")
        context = writer.context(context, writer.edge(caller, function), 1, [10 ** index])
        writer.add("set", context, writer.add("counter", function, f"0:{0x1000 * (index + 1):x}"), 10 ** index)
        caller = function
    return writer.write("chain.out")


@pytest.mark.parametrize("name, short, file, line", [
    ("py::Shop.open:/home/me/a b:c.py", "Shop.open", "/home/me/a b:c.py", 0),
    ("py::<module>:<string>", "<module>", "<string>", 0),
    ("JS:*get total /home/me/my shop.js:12:7", "get total", "/home/me/my shop.js", 12),
    ("JS:~ file:///home/me/shop.mjs:1:1", "<module>", "/home/me/shop.mjs", 1),
    ("JS:^ node:internal/timers:30:2", "<anonymous>", "node:internal/timers", 30),
    ("LazyCompile:*open /home/me/shop.js:4", "open", "/home/me/shop.js", 4),
])
def test_names(name, short, file, line):
    profile = chain(name)
    [function] = report(profile, f"--focus={short}")["functions"]
    assert (function["name"], function["file"], function["line"]) == (name, file, line)
    assert f" {short} " in section(show(profile), "Top functions")[0]


def test_whose_code_it_is():
    runtime = ["py::run:<frozen runpy>", "py::loads:/opt/lib/python3.12/json/__init__.py"]
    package = "py::sort:/opt/lib/python3.12/site-packages/numpy/core.py"
    own = "py::work:/home/me/work.py"
    assert folded(chain(runtime[0], own, package, runtime[1]), "--mine") == {"<hidden>": 1, own: 1110}
    assert folded(chain(runtime[0], package, runtime[1]), "--mine") == {"<hidden>": 1, package: 110}


def test_the_copies_of_a_javascript_function_are_one():
    copies = [f"JS:{sign}walk /home/me/walk.js:3:14" for sign in "~^*"]
    [function] = report(chain(*copies), "--mine")["functions"]
    assert (function["calls"], function["self"]["Ir"]) == (3, 111)


@pytest.mark.heavy
def test_python_with_numpy():
    Path("report.py").write_text(PYTHON)
    profile = ctrace(CONDA_PYTHON / "bin/python3.12", "-X", "perf", "report.py",
                     env={"OPENBLAS_NUM_THREADS": 1}).profile
    text = show(profile, width=100)
    assert len(text.splitlines()) <= 36
    assert last_words(text, "Hot path", 1) == ["<module>", "Report.build", "guilty"]
    assert last_words(text, "Top functions", 2)[0] == "guilty report.py"
    assert re.fullmatch(r"guilty report.py _multiarray_umath\S+", last_words(text, "Where your", 3)[0])
    assert "_PyEval_EvalFrameDefault" in show("--only=*", "--limit=30", profile)

    [whole] = [entry for entry in report(profile, "--inlines=no")["functions"] if "::guilty:" in entry["name"]]
    [mine] = [entry for entry in report(profile, "--inlines=no", "--mine")["functions"] if "::guilty:" in entry["name"]]
    assert mine["self"] == whole["inclusive"] and whole["self"]["Ir"] < 10


@pytest.mark.heavy
def test_python_without_its_frames_gets_a_hint():
    assert "-X perf" in show(ctrace(CONDA_PYTHON / "bin/python3.12", "-I", "-S", "-c", "pass").profile)


@pytest.mark.heavy
def test_node():
    Path("report.js").write_text(JAVASCRIPT)
    profile = ctrace("node", "--perf-basic-prof", "--interpreted-frames-native-stack", "report.js",
                     env={"NODE_EXTRA_CA_CERTS": ""}).profile
    top = last_words(show(profile), "Top functions", 2)
    assert top[0] == "guilty report.js:2" and top.count("innocent report.js:1") == 1
    assert all("report.js" in row for row in top)
