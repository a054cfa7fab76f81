// Ten Boost.Context fibers, each resumed ten times. Half run to their end; the rest are destroyed while parked,
// which unwinds their stacks.
// True tree: main;drive;..;resumed, and task;step;burn and task;release under a root of their own.
#include <boost/context/fiber.hpp>
#include "case.h"

using boost::context::fiber;

FRAME void release() { burn(1); }
FRAME void resumed() { burn(10); }

struct Guard {
    __attribute__((always_inline)) ~Guard() { release(); }
};

FRAME void step(fiber &caller)
{
    caller = std::move(caller).resume();
    burn(1000);
}

FRAME void task(fiber &caller, int steps)
{
    Guard guard;
    while (steps--)
        step(caller);
}

FRAME void drive(int steps)
{
    fiber other([steps](fiber &&caller) {
        task(caller, steps);
        return std::move(caller);
    });
    for (int i = 0; i < 10; i++) {
        other = std::move(other).resume();
        resumed();
    }
}

int main()
{
    for (int i = 0; i < 10; i++)
        drive(i % 2 ? 9 : 1000);
    CHECK(burned == 10 * (1 + 100 + 9000));
}
