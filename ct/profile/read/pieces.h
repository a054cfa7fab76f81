/* Cachegrind has no lines for inlined code. It lists a function once for each file that its code came from,
 * and so a function comes in *pieces*. */
#ifndef PROFILE_PIECES_H
#define PROFILE_PIECES_H

#include "profile/profile.h"

/* Makes one function of all that have one name, in a profile that has neither paths nor calls. A name that is
 * in several .c or .cc files is most likely that of several static functions, and those stay apart. */
void pieces_join(struct profile *profile);

#endif
