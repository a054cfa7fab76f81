/* A stand-in for the tool: runs made-up functions on a recorder, as generated code and its helpers would. */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include "model/landing.h"

enum { MACHINE_FUNCTIONS = 12, MACHINE_FRAME = 64, MACHINE_STACK = 0x70000000 };

typedef struct {
    Recorder recorder;
    Thread thread;
    NodeGroup nodes;
    Function *functions[MACHINE_FUNCTIONS]; /* named a, b, c... */
    Counter *counters[MACHINE_FUNCTIONS];
    uint64_t runs, next_check;
} Machine;

/* Starts in function 0. */
Machine *machine_start(uint32_t max_contexts, Address return_slot);
/* Runs instructions in the top frame, and checks the invariants. */
void machine_run(Machine *machine, uint64_t instructions);
void machine_check(Machine *machine);
/* Calls from one of the top function's sites, which is also the return address; gives the new frame's
 * outer_sp. */
Address machine_call(Machine *machine, int callee, int site);
void machine_tail_call(Machine *machine, int callee);
void machine_return(Machine *machine);
/* The names on the top frame's path, as "a;b;c". */
const char *machine_path(const Machine *machine);

#endif
