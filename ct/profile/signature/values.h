/* Decides from its type how a value is shown, and which of its bytes the recorder must read for that. */
#ifndef PROFILE_SIGNATURE_VALUES_H
#define PROFILE_SIGNATURE_VALUES_H

#include <glib.h>

#include "profile/signature/place.h"

/* The parts of a signature that its values add to. */
struct values {
    const struct machine *machine;
    bool is_rust;
    GArray *enumerators; /* of struct signature_enumerator */
    GString *names;
    GHashTable *namespaces; /* remembers the namespace of each string type, by the address of its entry */
};

/* Gives the offset of a name. */
uint32_t values_add_name(struct values *values, const char *name);

/* Describes the value of a parameter, or the result of a function, that is at `place`. */
struct signature_value values_describe(struct values *values, Dwarf_Die *owner, const struct place *place);

#endif
