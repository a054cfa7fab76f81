"""For --focus and --collect-in, the name of an async function or a coroutine includes its body."""

from pathlib import Path

import pytest

from sketch import Sketch
from support import annotate, compile_program, ctrace, folded, run
from tool.compat_support import heavy

HERE = Path(__file__).parent
STEPS = {"app::handle": 1, "app::Server::serve": 300, "app::generic": 4000}


def build(compiler, *flags):
    if compiler != "rustc":
        return compile_program(HERE / "coroutines.cc", "-std=c++20", "-static", *flags, compiler=compiler)
    run("rustc", "--edition=2021", "--crate-name=app", "-g", *flags, HERE / "coroutines.rs")
    return "./app"


def steps(profile, *options):
    return sum(calls for path, calls in folded(profile, *options, show="calls").items()
               if path.split(";")[-1] in ("step()", "app::step"))


@pytest.mark.parametrize("command", ["g++ -O2", *map(heavy, [
    "g++ -O0", "clang++ -O0", "clang++ -O2", "rustc -O", "rustc -O -Csymbol-mangling-version=v0"])])
def test_a_name_includes_the_body(command):
    program = build(*command.split())
    old, new = (ctrace(program, count, output=f"{count}.out").profile for count in (1, 9))
    for name, expected in STEPS.items():
        assert annotate(f"--focus={name}", old).stderr == ""
        assert steps(old, f"--focus={name}") == expected
        collected = ctrace("-q", f"--collect-in={name}", program, 1)
        assert collected.stderr == "" and steps(collected.profile) == expected
    annotate("--diff", old, new, "--fail-above=1%", "--focus=app::handle", status=1)
    annotate("--diff", old, new, "--fail-above=1%", "--focus=app::generic", status=0)


@pytest.mark.parametrize("name, pattern, is_body", [
    ("app::handle::{{closure}}", "app::handle", True),
    ("app::handle::{{closure}}::h0123456789abcdef", "app::handle", True),
    ("app::handle::<fn() -> u8>::{closure#0}", "app::handle", True),
    ("app::handle::{async_fn#0}<alloc::string::String>", "app::handle", True),
    ("<app::Server as app::Service>::call::{{closure}}", "app::Server::call", True),
    ("app::handle::{{closure}}::helper", "app::handle", False),
    ("app::handle::helper::{{closure}}", "app::handle", False),
    ("app::spawn::<app::handle::{closure#0}>", "app::handle", False),
    ("handle(long) [clone .actor]", "handle(long)", True),
    ("handle(handle(void (*)(int))::_Z6handlePFviE.Frame*) [clone .actor] [clone .cold]",
     "handle(void (*)(int))", True),
    ("handle(handle(long)::_Z6handlel.Frame*) [clone .actor]", "handle(int)", False),
    ("handle(long)::{lambda()#1}::operator()() const", "handle", False)])
def test_names_of_bodies(name, pattern, is_body):
    path = Sketch().add("main:1", 5).add([("main", 2), (name, 9)], 70).write()
    result = annotate("--format=folded", "--inlines=no", f"--focus={pattern}", path, status=0 if is_body else 2)
    assert result.stdout.endswith(" 70\n") if is_body else "no function matches" in result.stderr
