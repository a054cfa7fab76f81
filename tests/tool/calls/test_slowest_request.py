"""The slowest request to a real server can be told from the rest."""

import subprocess
import time
from pathlib import Path

import pytest

from sketch import section, show
from support import CTRACE, function, report, run


@pytest.mark.heavy
def test_redis():
    command = [CTRACE, "-q", "--ctrace-out-file=out", "--trace-calls=processCommand", "--trace-calls=lrangeCommand",
               "--trace-calls=incrCommand", "redis-server", "--port", "0", "--unixsocket", "socket", "--save", ""]
    requests = [f"rpush list {' '.join(map(str, range(start, start + 100)))}" for start in range(0, 20000, 100)]
    requests += ["incr counter", "lrange list 0 9"] * 150 + ["lrange list 0 -1"] + ["lrange list 0 9"] * 50
    with open("log", "w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while "ready to accept" not in Path("log").read_text().lower():
                assert server.poll() is None, Path("log").read_text()
                time.sleep(0.1)
            run("redis-cli", "-s", "socket", input="\n".join(requests) + "\n")
            run("redis-cli", "-s", "socket", "shutdown")
            assert server.wait(120) == 0
        finally:
            server.kill()

    functions = report("out", "--inlines=no")
    ranges, every = function(functions, "lrangeCommand"), function(functions, "processCommand")
    assert ranges["per_call"]["count"] == 201
    assert ranges["per_call"]["maximum"] > 100 * ranges["per_call"]["p99"]
    # The request that holds the slow command is the slowest of all, and begins just before it.
    request, slow = every["slowest"][0], ranges["slowest"][0]
    assert request["clock"] < slow["clock"] < slow["clock"] + slow["cost"] < request["clock"] + request["cost"]
    assert slow["path"][-3:] == ["processCommand", "call", "lrangeCommand"]
    listed = [row.split()[-2] for row in section(show("--view=calls", "out"), "Instructions per call")]
    assert listed == ["processCommand", "lrangeCommand", "incrCommand"]
