"""Settings for the whole suite: each test runs in its own empty folder, and a skipped test is a failure."""

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)
