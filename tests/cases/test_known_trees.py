"""Every program with an .expect file, built in every way that it allows, and run on both engines."""

import pytest

from cases.known_tree import CASES, native

QUICK = native("gcc", "O1")
ON_VEX = native("gcc", "O1", "vex")
TOOLCHAINS = [QUICK, ON_VEX, native("gcc", "O2"), native("clang", "O2")]


def variants():
    for case in CASES:
        for toolchain in filter(case.applies_to, TOOLCHAINS):
            marks = [pytest.mark.every_valgrind] if toolchain in (QUICK, ON_VEX) else []
            if toolchain is not QUICK or case.setting("heavy"):
                marks.append(pytest.mark.heavy)
            yield pytest.param(case, toolchain, id=f"{case.name}-{toolchain.name}", marks=marks)


@pytest.mark.parametrize("case, toolchain", variants())
def test_tree(case, toolchain):
    faults = case.faults(toolchain)
    assert not faults, "\n".join(faults)
