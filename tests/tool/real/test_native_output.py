"""Runtimes that generate code, and libraries that choose it by CPUID, print under the direct engine what they do
natively."""

from pathlib import Path

import pytest

from support import run
from tool.direct.direct_support import on_engine

pytestmark = pytest.mark.heavy
HERE = Path(__file__).resolve().parent


def node():
    return ["node", "-e", r"""
        const add = (a, b) => a + b;
        let sum = 0;
        for (let i = 0; i < 3e5; i++) sum = add(sum, Math.sin(i) * (i % 7));
        const words = Array.from({length: 5000}, (_, i) => add("w", i * 7919 % 1009)).sort().join(" ");
        console.log(sum, words.match(/w\d*77\b/g).length, require("zlib").gzipSync(words).length,
                    require("crypto").createHash("sha256").update(words).digest("hex"));
        try { (function deep() { deep(); })(); } catch (error) { console.log(error.name); }"""]


def java():
    run("javac", "-d", ".", HERE / "Busy.java")
    return ["java", "-XX:-UsePerfData", "-Xmx64m", "Busy"]


def go():
    run("go", "build", "-o", "workers", HERE / "workers.go", env={"GOCACHE": Path("cache").absolute()})
    return ["./workers"]


def ruby():
    return ["ruby", "--disable-gems", "-rdigest", "-e", """
        squares = Enumerator.new { |out| 1.step { |n| out << n * n } }
        p Array.new(2000) { squares.next }.sum
        p 2.times.map { |n| Thread.new { (1..20000).sum { _1**0.5 + n } } }.map(&:value)
        p((1..3000).count { |n| Integer("x" * (n % 2) + "1") rescue false })
        p(Digest::SHA256.hexdigest((7**9000).to_s))"""]


def python():
    return ["/usr/bin/python3", "-c", """if True:
        import decimal, hashlib, json, math, zlib
        from concurrent.futures import ThreadPoolExecutor
        text = json.dumps([{"n": n, "root": math.sqrt(n), "sine": math.sin(n)} for n in range(5000)]).encode()
        print(list(ThreadPoolExecutor(2).map(lambda level: len(zlib.compress(text, level)), range(4))))
        print(hashlib.sha256(text).hexdigest(), decimal.Decimal(2).sqrt())"""]


def ffmpeg():
    return ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=size=320x240:duration=0.6", "-vf", "scale=192:108",
            "-sws_flags", "bicubic+bitexact+accurate_rnd", "-c:v", "libx264", "-threads", "1", "-x264-params",
            "cpu-independent=1", "-f", "framemd5", "-"]


@pytest.mark.parametrize("prepare", [node, java, go, ruby, python, ffmpeg])
def test_output(prepare):
    command = prepare()
    native = run(*command)
    assert native.stdout
    for cpu in "valgrind", "host":
        result = on_engine("direct", "-q", "--fair-sched=yes", f"--cpu={cpu}", *command)
        assert (result.stdout, result.stderr) == (native.stdout, native.stderr)
