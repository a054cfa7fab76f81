"""A short, repeatable run of the reader's fuzzer."""

from pathlib import Path

import pytest

from support import run


@pytest.mark.heavy
def test_the_reader_survives_fuzzing():
    assert "Done 5000 runs" in run(Path(__file__).parent / "fuzz/run", ".", "-seed=1", "-runs=5000").stderr
