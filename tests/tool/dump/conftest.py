from pathlib import Path

import pytest

from support import compile_program


@pytest.fixture(scope="session")
def scripted():
    """Static, because that halves Valgrind's start-up."""
    return compile_program(Path(__file__).with_name("scripted.c"), "-static")
