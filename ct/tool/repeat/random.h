/* All chance in a repeatable run, derived from --seed. The schedule has a stream of its own, so a program
 * gets the same bytes however often its threads have taken turns. None of it is secret. */
#ifndef REPEAT_RANDOM_H
#define REPEAT_RANDOM_H

#include "model/host.h"

typedef enum { RANDOM_PROGRAM, RANDOM_SCHEDULE } RandomStream;

void random_seed(uint64_t seed);
void random_rewind_schedule(void);
uint64_t random_next(RandomStream stream);
/* Takes the bytes from the program's stream. */
void random_fill(void *bytes, size_t size);

#endif
