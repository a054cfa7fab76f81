"""ctrace_control, the stock callgrind_control and a debugger, on a run that only they can see."""

import fcntl
import os
import re
import select
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tool.callgrind_file import read_parts
from tool.compat_support import program
from support import CONTROL, CTRACE, VALGRIND, annotate, function, report, run

pytestmark = pytest.mark.every_valgrind

LAUNCHERS = {
    "ctrace": [CTRACE],
    "as-callgrind": [CTRACE, "--as-callgrind", "valgrind", "--tool=callgrind"],
    "callgrind": [VALGRIND, "--tool=callgrind"],
}


def private_prefix():
    return f"--vgdb-prefix={Path.cwd()}/vgdb"


class Server:
    def __init__(self, launcher, options, flags):
        command = [*LAUNCHERS[launcher], "-q", private_prefix(), *options, program("monitor/server.c", *flags)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.pid = self.process.pid

    def wait_until_blocked(self):
        assert self.process.stdout.read(1)
        tasks = Path(f"/proc/{self.pid}/task")
        while [(task / "stat").read_text().rsplit(")")[-1].split()[0] for task in tasks.iterdir()] != ["S", "S"]:
            time.sleep(0.01)

    def serve(self, count):
        for _ in range(count):
            self.process.stdin.write(b".")
            self.wait_until_blocked()

    def control(self, *options, command=CONTROL, **more):
        return run(command, private_prefix(), *options, self.pid, **more)

    def stock(self, *options):
        path = f"{VALGRIND.parent}:/usr/bin:/bin"
        return self.control(*options, command=VALGRIND.parent / "callgrind_control", env={"PATH": path}).stdout

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(60) == 0


@pytest.fixture
def start():
    servers = []

    def start_server(*options, launcher="ctrace", flags=()):
        servers.append(Server(launcher, options, flags))
        servers[-1].wait_until_blocked()
        return servers[-1]

    yield start_server
    for server in servers:
        server.process.kill()
        server.process.wait()


def served(path):
    """The trigger of a dump, and the requests in it."""
    annotate("--check", path)
    [part] = read_parts(path)
    return part.trigger, part.calls["await_requests", "serve"]


@pytest.mark.parametrize("options", [
    [], pytest.param(["--cache-sim=yes", "--collect-systime=usec", "--timeline=yes"], marks=pytest.mark.heavy)])
def test_dump_zero_and_instrumentation_while_blocked(start, options):
    server = start("--instr-atstart=no", *options)
    name = f"ctrace.out.{server.pid}"
    server.serve(1)
    assert "instrumentation: off" in server.control("-s").stdout
    assert server.control("--instr=on").stdout == f"PID {server.pid}: {program('monitor/server.c')}\n  OK.\n"
    server.serve(2)
    server.control("--dump=two $(words); *")
    assert served(f"{name}.1") == ("dump two $(words); *", 2)
    server.serve(1)
    server.control("-z")
    server.serve(3)
    server.control("-i", "off")
    server.serve(1)
    server.control("-d")
    assert served(f"{name}.2") == ("dump", 3)
    assert re.search(r"2 thread\(s\) running.*parts written: +2", server.control("--stat").stdout, re.DOTALL)
    server.finish()
    assert served(name) == ("Program termination", 0)


def test_backtrace_after_a_late_start(start):
    server = start("--instr-atstart=no")
    server.control("-i", "on")
    server.serve(2)
    first, second = re.split(r"thread \d+\n", server.control("-b").stdout)[1:]
    assert re.search(r" 2  \S*read\n +0  await_requests\n +0  main\n", first)
    assert re.search(r"pause\n +0  idle\n +0  start_thread\n", second)

    text = server.control("-b", "-e", "Ir").stdout
    server.finish()
    serve_cost = function(report(f"ctrace.out.{server.pid}"), "serve")["self"]["Ir"]
    cost = re.search(r"([\d,]+) +0  await_requests", text)[1]
    assert re.search(rf" {cost}  thread 1\n +0  thread 2\n", text)
    assert serve_cost < int(cost.replace(",", "")) < serve_cost + 300


def test_a_thread_in_the_shared_tree_has_no_costs_but_instructions(start):
    server = start("--branch-sim=yes", flags=("-static", "-DEARLIER_THREADS=1030"))
    text = server.control("-e", "Ir,Bc").stdout
    assert re.search(r"\d +[1-9][\d,]*  thread 1\n +[1-9][\d,]* +\?  thread 1032\n", text)


def test_dump_and_kill_while_busy(start):
    server = start()
    server.process.stdin.write(b"s")
    while "spin" not in server.control("-b").stdout:
        pass
    server.control("--dump")
    annotate("--check", f"ctrace.out.{server.pid}.1")
    assert read_parts(f"ctrace.out.{server.pid}.1")[0].calls["spin", "serve"] > 0
    assert server.control("-k").stdout.endswith("  OK.\n")
    assert server.process.poll() is not None


def test_lists_only_runs_of_ctrace(start):
    assert run(CONTROL, private_prefix()).stdout == "No program is running under ctrace.\n"
    ours = [start(), start(launcher="as-callgrind")]
    other = start(launcher="callgrind")
    listing = "".join(f"PID {pid}: {program('monitor/server.c')}\n" for pid in sorted(server.pid for server in ours))
    assert run(CONTROL, private_prefix()).stdout == listing
    assert run(CONTROL, private_prefix(), program("monitor/server.c").name).stdout == listing
    assert other.control("-k", status=1).stderr == f"ctrace_control: no run of ctrace is {other.pid}\n"


def test_failures_are_reported(start):
    Path("folder").mkdir()
    server = start("--ctrace-out-file=folder/out")
    assert "counts no such event, only Ir" in server.control("-e", "Dr", status=1).stderr
    server.serve(2)
    Path("folder").rmdir()
    assert "could not be written" in server.control("--dump", status=1).stderr
    Path("folder").mkdir()
    server.control("--dump")
    assert served("folder/out.1") == ("dump", 2)


def test_a_run_that_is_killed_during_a_dump(start):
    """The dump goes to a pipe that is too small for it, so it has begun and cannot end when the run is killed."""
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe, ThreadPoolExecutor() as pool:
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
        server = start("--ctrace-out-file=pipe")
        asking = pool.submit(server.control, "--dump", status=1)
        select.select([pipe], [], [], 60)
        server.process.kill()
        assert "OK" not in asking.result().stdout
        assert asking.result().stderr.startswith(f"ctrace_control: {server.pid}: ")


def test_without_vgdb():
    Path("control").write_text(re.sub(r"(?m)^vgdb=.*", "vgdb=/absent/vgdb", CONTROL.read_text()))
    result = run("sh", "control", status=1)
    assert result.stdout == "" and "/absent/vgdb is missing" in result.stderr


def test_a_function_called_error_is_no_failure(start):
    server = start(flags=("-static", "-Dawait_requests=error"))
    assert "\n  error: 1 frame\n" in server.control("--active=error").stdout


@pytest.mark.parametrize("options, status, message", [
    (["-z"], 1, "no program is running under ctrace"),
    (["--frob"], 2, "unknown option --frob"),
    (["-i"], 2, "can be on or off"),
    (["-z", "-k"], 2, "only one of"),
])
def test_bad_use(options, status, message):
    assert message in run(CONTROL, private_prefix(), *options, status=status).stderr


@pytest.mark.heavy
def test_stock_callgrind_control(start):
    """Needs the script of Valgrind 3.19: that of 3.27 dies on `-e -b`, with Callgrind too."""

    def session(launcher):
        server = start(launcher=launcher)
        server.serve(1)
        server.stock("-z")
        server.serve(2)
        status, backtrace = server.stock("-s"), server.stock("-e", "-b")
        server.stock("--dump=label")
        server.stock("-i", "off")
        off = server.stock("-b").split("\n", 1)[1]
        server.stock("-k")
        server.process.wait(60)
        [part] = read_parts(f"callgrind.out.{server.pid}.1")
        return {
            "status": re.findall(r"Number of running threads.*\n.*Events collected.*", status),
            "functions": re.findall(r"\] +[\d,.]+ (read|await_requests|main|pause|idle) \((\d+) x", backtrace),
            "costs": re.findall(r"Th \d +([\d,]+)|([\d,]+) (?:await_requests|main) \(", backtrace),
            "dump": (part.trigger, part.calls["await_requests", "serve"]),
            "off": off,
        }

    ours, theirs = session("as-callgrind"), session("callgrind")
    assert ours == theirs
    assert (len(ours["status"]), len(ours["functions"]), len(ours["costs"])) == (1, 5, 4)


@pytest.mark.heavy
@pytest.mark.parametrize("options", [[], ["--cache-sim=yes", "--branch-sim=yes"]])
def test_commands_at_a_debuggers_breakpoint(start, options):
    """The commands arrive in the middle of a block."""
    server = start(*options)
    commands = [f"target remote | {VALGRIND.parent}/vgdb {private_prefix()} --pid={server.pid}", "break *mid_block",
                f"shell printf ..... >/proc/{server.pid}/fd/0", "continue", "monitor zero", "continue", "continue",
                "monitor dump", "monitor instrumentation off", "continue", "monitor instrumentation on", "delete",
                "detach"]
    run("gdb", "-nx", "-batch", *(f"-ex={command}" for command in commands), program("monitor/server.c"))
    server.finish()
    assert served(f"ctrace.out.{server.pid}.1") == ("dump", 2)
    assert served(f"ctrace.out.{server.pid}") == ("Program termination", 1)
