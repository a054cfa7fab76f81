/* Works out the signatures (common/signature.h) of one object's functions.
 *
 * There are two witnesses to where an argument is. The calling convention knows every argument of any build,
 * but an optimiser may leave the convention. DWARF's locations follow the optimiser, but say nothing about
 * the entry of unoptimised code. So the convention is used if nothing suggests that the function left it, and
 * otherwise only what the locations say. */
#ifndef PROFILE_SIGNATURE_SIGNATURES_H
#define PROFILE_SIGNATURE_SIGNATURES_H

#include "profile/dwarf/debug_file.h"

/* The file must have DWARF, with its locations. Both last as long as the program. */
struct signatures *signatures_new(struct debug_file *file);

/* The signature of the function whose entry has this object offset, or NULL if DWARF does not give its types.
 */
GByteArray *signatures_find(struct signatures *signatures, uint64_t entry);

#endif
