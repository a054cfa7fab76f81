"""Debug files from debuginfod's cache, and from a real debuginfod on 127.0.0.1."""

import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from tool.code.code_support import (HERE, STEPS, assert_complete, build_id, build_work, hottest_path, record,
                                    recorded_lines, split_off_debug_file, warnings)
from support import compile_program, ctrace


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as answer:
        return answer.read()


class Server:
    def __init__(self, program):
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def has_the_file(self):
        try:
            return fetch(f"{self.url}/buildid/{build_id(self.program)}/debuginfo")
        except OSError:
            return False

    def settings(self):
        return {"DEBUGINFOD_URLS": self.url, "DEBUGINFOD_CACHE_PATH": Path("cache").absolute(),
                "no_proxy": "127.0.0.1"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debuginfod")
    served = Server(build_work(output=folder / "work"))
    split_off_debug_file(served.program, folder / "served/work.debug")
    shim = compile_program(HERE / "loopback_only.c", "-shared", "-fPIC", output=folder / "loopback_only.so")
    command = ["env", f"LD_PRELOAD={shim}", "debuginfod", "-F", "-d", ":memory:", "-p", str(served.port),
               folder / "served"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not served.has_the_file():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            listeners = [line.split()[1] for table in Path("/proc/net").glob("tcp*")
                         for line in table.read_text().splitlines() if re.search(f":{served.port:04X} 0+:0000 ", line)]
            assert listeners and all(address.endswith(f"0100007F:{served.port:04X}") for address in listeners)
            yield served
        finally:
            process.kill()


@pytest.mark.parametrize("variable, value, cache", [
    ("DEBUGINFOD_CACHE_PATH", "cache", "cache"),
    pytest.param("XDG_CACHE_HOME", "cache", "cache/debuginfod_client", marks=pytest.mark.heavy),
    pytest.param("HOME", "home", "home/.cache/debuginfod_client", marks=pytest.mark.heavy)])
def test_the_cache_needs_no_server(variable, value, cache, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.delenv("DEBUGINFOD_CACHE_PATH", raising=False)
    program = build_work()
    split_off_debug_file(program, f"{cache}/{build_id(program)}/debuginfo")
    monkeypatch.setenv(variable, str(Path(value).absolute()))
    assert_complete(record(program))


@pytest.mark.heavy
def test_recording_downloads_and_shows_it(server):
    result = ctrace("-q", server.program, env=server.settings())
    assert any(f"debuginfod: {server.program}: got its debug information" in line for line in warnings(result))
    assert all("debuginfod: " in line for line in warnings(result))
    assert recorded_lines(result.profile)[5] >= STEPS
    assert_complete(result.profile, env={**server.settings(), "DEBUGINFOD_URLS": ""})


@pytest.mark.heavy
def test_a_report_downloads_and_shows_it(server):
    path, said = hottest_path(record(server.program), env=server.settings())
    assert path == ["work", "inner"] and f"debuginfod: {server.program}: got its debug information" in said


@pytest.mark.heavy
def test_it_can_be_turned_off(server):
    """The crash makes Valgrind's core read the program too, and that has a debuginfod client of its own."""
    settings = server.settings()
    ctrace("-q", "--debuginfod=no", server.program, "abort", env=settings, status=-6)
    profile = record("--debuginfod=no", server.program, env=settings)
    assert hottest_path(profile, "--debuginfod=no", env=settings)[0][-1].startswith("work+0x")
    assert not Path("cache").exists()


@pytest.mark.heavy
def test_a_server_that_is_down_is_named_once():
    down = Server(build_work("-s"))
    result = ctrace("-q", down.program, env=down.settings())
    [said] = [line for line in warnings(result) if "waiting for a server" not in line]
    assert "debuginfod failed" in said and "Connection refused" in said
    assert hottest_path(result.profile)[0][-1].startswith("work+0x")
