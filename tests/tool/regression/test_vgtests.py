"""Runs each .vgtest file through Valgrind's own vg_regtest."""

import os
import shutil
from pathlib import Path

import pytest

from support import BUILD, PREFIX, TOOL_DIR, VALGRIND, compile_program, run

HERE = Path(__file__).parent
TEMPLATE = Path(os.environ.get("VALGRIND_SOURCE", BUILD / "valgrind-source")).absolute() / "tests/vg_regtest.in"

pytestmark = pytest.mark.every_valgrind


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """vg_regtest takes the tool's name from the folder above `tests`, and allows no spaces in its paths."""
    assert TEMPLATE.exists(), "vg_regtest is missing: set VALGRIND_SOURCE to a Valgrind source tree"
    top = tmp_path_factory.mktemp("regression")
    script = TEMPLATE.read_text().replace("@DIFF@", "diff -u").replace("@SED@", "sed").replace("@PERL@", "perl")
    (top / "vg_regtest").write_text(script)
    (top / "lib").symlink_to(TOOL_DIR)
    (top / "valgrind").write_text(f'#!/bin/sh\nexec "{VALGRIND}" "$@"\n')
    (top / "valgrind").chmod(0o755)
    shutil.copytree(HERE, top / "ctrace/tests")
    (top / "ctrace/tests").chmod(0o755)
    for source in HERE.glob("*.c"):
        compile_program(source, "-O0", output=top / "ctrace/tests" / source.stem)
    return top


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("*.vgtest")))
def test_vgtest(name, stage):
    result = run("perl", "vg_regtest", f"--valgrind={stage}/valgrind", f"--valgrind-lib={stage}/lib",
                 f"ctrace/tests/{name}.vgtest", cwd=stage, env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"},
                 status=None)
    differences = "".join(path.read_text() for path in stage.glob(f"ctrace/tests/{name}.*.diff*"))
    assert result.returncode == 0 and "== 1 test, 0 stderr failures" in result.stdout, (
        result.stdout + result.stderr + differences)
