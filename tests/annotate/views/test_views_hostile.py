"""Names, paths, labels and source lines stay text, whatever bytes they hold."""

import html
import json
import re
import unicodedata
from pathlib import Path

import pytest

from sketch import Sketch, show
from support import run

PLAIN = "%s%n|`\\|``*b*[c](d)<img src=x>&amp;\"z"
HOSTILE = "a\033[2J\033]0;x\007\r\nFAILED\u009b\u202e\udcff\udcc3" + PLAIN
ESCAPED = "a\\x1b[2J\\x1b]0;x\\x07\\x0d\\x0aFAILED\\xc2\\x9b\\xe2\\x80\\xae\\xff\\xc3" + PLAIN


def write(path, cost):
    line = HOSTILE.replace("\n", "")
    Path(HOSTILE).write_text(f"{line}\0\n" * 3, errors="surrogateescape")
    sketch = Sketch(source=HOSTILE, program=HOSTILE, command=line).add([("main", 1), (HOSTILE, 2)], cost)
    sketch.records.append("mark 1 1 2 \\x1b[2J \\x1b[2J\\x0a")
    text = sketch.text(trigger=line).replace("worker-1", "\\x1b[2J")
    Path(path).write_text(text, errors="surrogateescape")
    return path


def assert_inert(output):
    text = output.decode()
    assert not [c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf")]
    assert not re.search("^FAILED", text, re.MULTILINE)
    return text


@pytest.mark.parametrize("options", [
    [], ["--function=*"], ["--tree=both"], ["--source=main"], ["--view=spread", "new"], ["--diff", "new"],
    *([f"--view={view}"] for view in "top-down bottom-up lines objects files threads parts marks".split()),
], ids=str)
def test_text_views(options):
    files = [*options, write(HOSTILE + ".out", 10)]
    write("new", 20)
    assert_inert(show(*files, width=80, text=False))
    text = assert_inert(show(*files, "--full-names", width=1000, text=False))
    assert ESCAPED in text


def test_json():
    text = assert_inert(show("--diff", "--format=json", write("old", 10), write("new", 20), text=False))
    assert json.loads(text)["paths"][0]["path"][1] == HOSTILE.replace("\udcff\udcc3", "\\xff\\xc3")


@pytest.mark.heavy
def test_markdown_as_github_renders_it():
    text = assert_inert(show("--diff", "--format=markdown", "--full-names", write("old", 10), write("new", 20),
                             text=False))
    page = run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", input=text).stdout
    assert set(re.findall(r"<(\w+)", page)) == {"h3", "h4", "p", "table", "thead", "tbody", "tr", "th", "td", "code"}
    shown = ESCAPED.replace("\\|", "\\x5c|")
    assert {shown, "main > " + shown} <= {html.unescape(code) for code in re.findall("<code>(.*?)</code>", page)}
