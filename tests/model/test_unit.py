"""Builds each *_test.c with ct/common and ct/model, natively under ASan and UBSan, and runs it. Status 0 is a pass."""

from pathlib import Path

import pytest

from support import ROOT, run

FLAGS = ["-std=gnu11", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined",
         "-fno-sanitize-recover=all", f"-I{ROOT}/ct"]
HERE = Path(__file__).parent
TESTS = sorted(HERE.glob("*_test.c"))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """The model and the helpers beside the tests. From an archive, a test links only what it uses."""
    folder = tmp_path_factory.mktemp("model")
    helpers = sorted(set(HERE.glob("*.c")) - set(TESTS))
    sources = sorted([*ROOT.glob("ct/common/*.c"), *ROOT.glob("ct/model/**/*.c")])
    run("gcc", *FLAGS, "-c", *sources, *helpers, cwd=folder)
    run("ar", "rc", folder / "model.a", *folder.glob("*.o"))
    return folder / "model.a"


@pytest.mark.parametrize("source", TESTS, ids=[source.stem for source in TESTS])
def test_model(source, library):
    run("gcc", *FLAGS, source, library, "-o", "test")
    run("./test")
