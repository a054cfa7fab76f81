"""Settings for the whole suite: each test runs in its own empty folder, and a skipped test is a failure, unless
it needs an instruction that the CPU lacks."""

import os
from pathlib import Path

import pytest

CPU_FEATURES = set(Path("/proc/cpuinfo").read_text().split())


@pytest.fixture(autouse=True, scope="session")
def outside_the_checkout(tmp_path_factory):
    """Catches what fixtures of a wider scope write, and keeps the user's Valgrind settings away."""
    os.chdir(tmp_path_factory.mktemp("session"))
    for name in ("VALGRIND_OPTS", "VALGRIND_LIB", "DEBUGINFOD_URLS", "MAKEFLAGS", "MAKELEVEL"):
        os.environ.pop(name, None)
    os.environ["DEBUGINFOD_CACHE_PATH"] = str(tmp_path_factory.mktemp("debuginfod-cache"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def missing_features(item):
    return sorted({feature for mark in item.iter_markers("needs_cpu") for feature in mark.args} - CPU_FEATURES)


def pytest_runtest_setup(item):
    if missing_features(item):
        pytest.skip(f"{item.name} did not run: this CPU lacks {', '.join(missing_features(item))}")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and not missing_features(item):
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
