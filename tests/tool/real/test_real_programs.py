"""Real programs behave as they do under --tool=none, and their profiles hold together."""

import socket
import subprocess
import time
from pathlib import Path

import pytest

from cases.known_tree import Tree
from support import CONTROL, CTRACE, ROOT, annotate, ctrace, function, report, run, valgrind

pytestmark = pytest.mark.heavy
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")


def assert_same_behaviour(*command):
    plain = valgrind("none", "-q", *command, text=False)
    traced = ctrace("-q", *command, text=False, output="out.%p")
    assert plain.stdout and (traced.stdout, traced.stderr) == (plain.stdout, plain.stderr)
    profiles = list(Path().glob("out.*"))
    assert profiles
    for profile in profiles:
        annotate("--check", profile)
    return max(profiles, key=lambda profile: profile.stat().st_size)


def test_git():
    run(*GIT, "init", "-q")
    for text in (ROOT / "COPYING").read_text(), (ROOT / "COPYING").read_text().replace("the", "a"):
        Path("file").write_text(text)
        run(*GIT, "add", "file")
        run(*GIT, "commit", "-qm", "change")
    assert not list(Tree(assert_same_behaviour("git", "log", "-p", "--word-diff")).faults())


def test_perl():
    script = r"""$SIG{USR1} = sub { die "signal\n" }; eval { kill USR1 => $$; sleep 9 }; print $@;
                 $n{lc $_}++ for map split, <>; fork or exit; wait; print "$_ $n{$_}\n" for sort keys %n"""
    assert not list(Tree(assert_same_behaviour("perl", "-e", script, ROOT / "COPYING")).faults())


def test_node():
    script = """let sum = 0; const odd = n => { if (n % 5000 == 0) throw n; return n & 1; };
                for (let i = 0; i < 30000; i++) try { sum += odd(i); } catch { sum--; }
                setTimeout(() => console.log(sum), 1);"""
    assert_same_behaviour("node", "-e", script)


def test_rust():
    run("rustc", "-O", "-g", "--edition=2021", ROOT / "examples/unique.rs", "-o", "unique")
    assert not list(Tree(assert_same_behaviour("./unique")).faults())


def test_threaded_xz():
    Path("text").write_bytes((ROOT / "COPYING").read_bytes() * 30)
    profile = assert_same_behaviour("xz", "-T4", "-1", "--block-size=64KiB", "-c", "text")
    assert not list(Tree(profile).faults(["share start_thread 80 100", "absent <coroutine>"]))


def test_redis_with_a_live_dump():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address = ("-h", "127.0.0.1", "-p", port)
    command = [CTRACE, "-q", "--ctrace-out-file=out", "redis-server", "--bind", "127.0.0.1", "--port", port,
               "--save", ""]
    with open("log", "w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while "Ready to accept" not in Path("log").read_text():
                assert server.poll() is None, Path("log").read_text()
                time.sleep(0.1)
            run("redis-benchmark", *address, "-n", 2000, "-t", "incr", "-q")
            run(CONTROL, "--dump", server.pid)
            run("redis-benchmark", *address, "-n", 1000, "-t", "incr", "-q")
            assert run("redis-cli", *address, "get", "counter:__rand_int__").stdout == "3000\n"
            run("redis-cli", *address, "shutdown")
            assert server.wait(120) == 0
        finally:
            server.kill()
    for profile, commands in ("out.1", 2000), ("out", 1000):
        annotate("--check", profile)
        assert function(report(profile), "incrCommand")["calls"] == commands
