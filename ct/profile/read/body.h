/* Reads the standard body of a Callgrind-format file, as any producer writes it, into flat costs and calls.
 */
#ifndef PROFILE_BODY_H
#define PROFILE_BODY_H

#include "profile/read/scanner.h"

struct body;

/* One body serves all the parts of a file, because compressed names carry over between them. */
struct body *body_new(struct scanner *scanner, bool keeps_addresses);
void body_free(struct body *body);

/* Reads the rest of a `positions:` line. */
void body_read_positions(struct body *body);

/* Whether that line named instructions. */
bool body_has_instructions(const struct body *body);

/* With `signed_costs`, a minus sign makes a cost negative, as Xdebug means it, and not relative to the last.
 */
void body_begin_part(struct body *body, struct profile *profile, bool signed_costs);

/* Reads the current line: a cost line, or one of the form `key=...`. */
void body_read_line(struct body *body);

void body_end_part(struct body *body);

#endif
