"""The requests on x86, and on arm64 under emulation."""

from pathlib import Path

import pytest
from api_support import HERE, paths_to
from tool.platforms.toolchains import ARM64, X86, prepare_arm64
from support import INCLUDE, ROOT, annotate, run
from test_labels import TREES
from test_named_code import UNNAMED, costs

pytestmark = pytest.mark.heavy


@pytest.fixture(params=[X86, ARM64], ids=lambda toolchain: toolchain.name)
def profile(request):
    """Compiles a program, profiles it into the file `out`, checks that, and gives the program's output."""
    toolchain = request.param
    if toolchain is ARM64:
        prepare_arm64()

    def compile_and_profile(source, *arguments):
        run(*toolchain.cc.split(), "-O2", "-pthread", "-Wl,-z,now", f"-I{INCLUDE}", source, "-o", "program")
        result = run(*toolchain.profiler, "-q", "--ctrace-out-file=out", "./program", *arguments,
                     env=dict(toolchain.environment), timeout=120)
        annotate("--check", "out")
        return result.stdout
    return compile_and_profile


def test_labels(profile):
    profile(HERE / "labels.c", *TREES)
    for scenario, tree in TREES.items():
        assert paths_to("out", "leaf", scenario) == tree


def test_call_traces(profile):
    assert profile(HERE / "traces.c", "untouched", "fault", "sampled") == "done\n"


def test_named_code(profile):
    Path(profile(HERE / "generated.c", "split", "mapped").strip()).unlink()
    assert costs("out", "split") == {UNNAMED: (110, 260), f"{UNNAMED};target": (100, 400)}
    assert costs("out", "mapped")["second"] == (100, 500)


def test_pausing_and_replacing(profile):
    profile(HERE / "threads.c", "contended", "replaced")
    assert sum(paths_to("out", "new_leaf", "new_version").values()) == 6


def test_the_live_update(profile):
    assert profile(ROOT / "examples/live_update.c") == "moved 4 of 4 frames\nprices: 125 125 125 125\n"
