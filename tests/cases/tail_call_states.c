/* A machine of 32 states makes 320,000 indirect tail calls. Each round visits every state once, in a new order,
 * so the paths without a repeated state are beyond counting.
 * True tree: a chain of states of bounded depth under main, each calling note_step, then main;afterwards. */
#include "case.h"

enum { STATES = 32, ROUNDS = 10000 };
typedef void State(void);
static State *order[STATES];
static unsigned steps, seed = 1;

FRAME void done(void) { burn(1000); }
FRAME void afterwards(void) { burn(1000); }

FRAME State *note_step(void)
{
    if (steps == STATES * ROUNDS)
        return done;
    unsigned place = steps++ % STATES;
    seed = seed * 1103515245 + 12345;
    unsigned other = place + (seed >> 16) % (STATES - place);
    State *next = order[other];
    order[other] = order[place];
    return order[place] = next;
}

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, a) EIGHT(X, b) EIGHT(X, c) EIGHT(X, d)
#define DEFINE(name) FRAME void state_##name(void) { note_step()(); }
#define LIST(name) state_##name,
ALL(DEFINE)
static State *order[STATES] = { ALL(LIST) };

int main(void)
{
    note_step()();
    afterwards();
    CHECK(burned == 2000);
    return 0;
}
