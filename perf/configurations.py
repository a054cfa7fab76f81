"""What perf/run compares: each configuration is a few ways to run the same workloads."""

from dataclasses import dataclass

from programs import MILLION_CALLS, TRIVIAL, Workload


@dataclass(frozen=True)
class Runner:
    label: str
    tool: str | None  # None runs the program natively.
    options: str = ""
    prefix: str | None = None  # An installation of ctrace other than the one being measured.


@dataclass(frozen=True)
class Configuration:
    """The last runner is the subject, which is compared with the rest. A native run is added to them."""

    runners: list[Runner]
    workload: Workload | None = None  # The only one that makes sense here.


NATIVE = Runner("native", None)
NONE = Runner("none", "none")
CALLGRIND = Runner("Callgrind", "callgrind")
CTRACE = Runner("ctrace", "ctrace")
CACHES = "--cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"


def callgrind_and_ctrace(options: str) -> list[Runner]:
    return [Runner("Callgrind", "callgrind", options), Runner("ctrace", "ctrace", options)]


CONFIGURATIONS = {
    "plain": Configuration(
        [NONE, Runner("Cachegrind", "cachegrind", "--cache-sim=no"), CALLGRIND, CTRACE]),
    "engines": Configuration([NONE, Runner("ctrace on VEX", "ctrace", "--engine=vex"), CTRACE]),
    "cache-sim": Configuration([NONE, Runner("Cachegrind", "cachegrind", CACHES), *callgrind_and_ctrace(CACHES)]),
    "instrumentation-off": Configuration([NONE, *callgrind_and_ctrace("--instr-atstart=no")]),
    "timeline": Configuration([NONE, CTRACE, Runner("ctrace with timeline", "ctrace", "--timeline=yes")]),
    "repeatable": Configuration([NONE, CTRACE, Runner("ctrace, repeatable", "ctrace", "--repeatable=yes")]),
    "toggle-collect": Configuration(
        [NONE, Runner("ctrace without toggling", "ctrace"), *callgrind_and_ctrace("--toggle-collect=measured")],
        MILLION_CALLS),
    "start-up": Configuration([NONE, CALLGRIND, CTRACE], TRIVIAL),
}
